"""Meshes in metres, with y up. Each part is closed, so that it has an inside to collide with."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.integrate import solve_ivp
from scipy.spatial.transform import Rotation
from trimesh import Trimesh, creation, util

Floats = NDArray[np.float64]

_HILL_RADIUS = 9.0
# Where each fir stands, as x and z, and its height.
_FIRS = (
    (-1.15, -0.5, 3.3), (-2.3, 0.5, 2.3), (-2.45, -1.3, 2.6), (-3.45, -0.1, 1.6), (-0.1, -2.1, 2.5), (-1.5, 1.9, 1.1),
    (2.3, -1.3, 2.7), (3.1, 0.1, 1.9), (3.75, -0.9, 1.35), (2.6, 1.6, 0.9),
)  # fmt: skip
# Where each butte stands, as x and z, its radius and its height.
_BUTTES = ((14, 16, 5, 14), (22.5, 18, 1.3, 12), (40, -14, 8, 13), (-5, 34, 2, 8))


def _turned(profile: ArrayLike, sides: int) -> Trimesh:
    """An outline of radii and heights, turned about y as on a lathe."""
    mesh = creation.revolve(np.asarray(profile, float), sections=sides)
    mesh.vertices = mesh.vertices[:, [0, 2, 1]] * (1, 1, -1)
    return mesh


def _joined(parts: list[Trimesh]) -> Trimesh:
    whole = util.concatenate(parts)
    assert isinstance(whole, Trimesh)
    return whole


def _lumps(points: Floats, wavelength: float, rng: np.random.Generator) -> Floats:
    """Smooth noise of about ±1 at each point."""
    waves = rng.normal(size=(3, 8)) * np.pi / wavelength
    return np.asarray(np.sin(points @ waves + rng.uniform(0, 2 * np.pi, 8)).sum(axis=1) / 3)


def basin() -> Trimesh:
    """The fountain's rim, and the pedestal for its ball."""
    rim = [(3.3, 0), (3.75, 0), (3.75, 0.12), (3.71, 0.17), (3.34, 0.17), (3.3, 0.12), (3.3, 0)]
    pedestal = [(0, 0), (0.75, 0), (0.75, 0.1), (0.55, 0.14), (0.36, 0.25), (0.3, 0.4), (0.4, 0.55), (0, 0.55)]
    return _joined([_turned(rim, 96), _turned(pedestal, 48)])


def nozzles(count: int = 20, radius: float = 3.2, elevation: float = 62) -> str:
    """A PLY of points in a ring, whose normals aim up and inwards."""
    turns = (np.arange(count) + 0.5) * 2 * np.pi / count
    outward = np.stack([np.cos(turns), np.zeros(count), np.sin(turns)], axis=1)
    aims = np.sin(np.radians(elevation)) * np.array([0, 1, 0]) - np.cos(np.radians(elevation)) * outward
    return _point_cloud(np.hstack([radius * outward, aims]))


def lorenz_seeds(count: int = 36) -> str:
    """A PLY of points on the attractor of lorenz.toml where the flow has 2 m/s, with its direction as their normals."""

    def flow(_: float, point: Floats) -> tuple[float, float, float]:
        x, y, z = point
        return 10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z

    def excess_speed(time: float, point: Floats) -> float:
        return 0.022 * float(np.linalg.norm(flow(time, point))) - 2

    points = solve_ivp(flow, (0, 150), (1, 1, 1), events=excess_speed, rtol=1e-8).y_events[0][20::7][:count]
    aims = np.array([flow(0, point) for point in points]) * 0.011
    return _point_cloud(np.hstack([points / 10, aims])[:, [0, 2, 1, 3, 5, 4]])


def _point_cloud(rows: Floats) -> str:
    header = ["ply", "format ascii 1.0", f"element vertex {len(rows)}"]
    header += [f"property float {name}" for name in ("x", "y", "z", "nx", "ny", "nz")]
    return "\n".join([*header, "end_header", *(" ".join(f"{value:.4f}" for value in row) for row in rows), ""])


def _log(foot: Floats, head: Floats, radius: float, rng: np.random.Generator) -> Trimesh:
    """Its colours are those of its glow: cracks that grow hotter towards the middle of the fire."""
    length, sides = float(np.linalg.norm(head - foot)), 14
    log = _turned(
        [(0, 0), *((radius * (1 - 0.25 * along), along * length) for along in np.linspace(0, 1, 20)), (0, length)],
        sides,
    )
    bark = 1 + 0.13 * _lumps(log.vertices * (1, 0.12, 1), 0.04, rng)
    log.vertices = log.vertices * np.stack([bark, np.ones_like(bark), bark], axis=1)
    lean, _ = Rotation.align_vectors(head - foot, (0, 1, 0))
    log.vertices = foot + log.vertices @ lean.as_matrix().T
    nearness = np.exp(-((np.linalg.norm(log.vertices - (0, 0.2, 0), axis=1) / 0.36) ** 2))
    heat = np.clip(nearness * (0.75 + 0.8 * _lumps(log.vertices, 0.06, rng)), 0, 1)
    colors = np.rint(255 * heat[:, None] ** np.array([0.7, 1.2, 2])).astype(np.uint8)
    return Trimesh(log.vertices, log.faces, vertex_colors=colors, process=False)


def logs(count: int = 7) -> Trimesh:
    """Leaning on each other."""
    rng = np.random.default_rng(3)
    parts = []
    for turn in (np.arange(count) + rng.uniform(-0.15, 0.15, count)) * 2 * np.pi / count:
        foot = np.array([np.cos(turn), 0.06, np.sin(turn)]) * rng.uniform(0.48, 0.58)
        head = np.array([0.09 * np.cos(turn + 1.7), rng.uniform(0.3, 0.42), 0.09 * np.sin(turn + 1.7)])
        parts.append(_log(foot, head, rng.uniform(0.048, 0.065), rng))
    return _joined(parts)


def stones(count: int = 17) -> Trimesh:
    """In a ring around the fire."""
    rng = np.random.default_rng(5)
    parts = []
    for turn in np.arange(count) * 2 * np.pi / count:
        stone = creation.icosphere(2)
        swell = 1 + 0.13 * _lumps(stone.vertices, 2.0, rng)
        stone.vertices = stone.vertices * swell[:, None] * rng.uniform((0.09, 0.06, 0.12), (0.12, 0.095, 0.15))
        stone.apply_translation((rng.uniform(0.72, 0.77), 0.035, 0))
        stone.vertices = stone.vertices @ Rotation.from_euler("y", turn).as_matrix().T
        parts.append(stone)
    return _joined(parts)


def _ground_height(x: Floats | float, z: Floats | float) -> Floats:
    dome = 1.5 * np.exp(-((np.hypot(x, z) / 5) ** 2)) - 0.6
    return np.asarray(dome + 0.09 * np.sin(1.1 * x + 1.4 * z + 1) + 0.06 * np.sin(1.8 * z - 0.9 * x))


def hill() -> Trimesh:
    ground = _turned([(0, -2.5), *((radius, 0) for radius in np.linspace(_HILL_RADIUS, 0, 28))], 72)
    x, y, z = ground.vertices.T
    ground.vertices = np.stack([x, np.where(y < -0.1, y, _ground_height(x, z)), z], axis=1)
    return ground


def _fir(height: float, rng: np.random.Generator) -> Trimesh:
    """Tiers of drooping boughs on a trunk."""
    tiers = 3 + round(1.2 * height)
    outline = [(0, -0.1), (0.03, -0.1), (0.03, 0.14)]
    for share in np.arange(tiers) / tiers:
        reach, level, rise = 0.27 * (1 - 0.93 * share), 0.12 + 0.84 * share, 0.84 / tiers
        outline += [(reach, level), (0.8 * reach, level + 0.45 * rise), (0.42 * reach, level + 1.05 * rise)]
    fir = _turned([*outline, (0, 1.03)], 18)
    x, y, z = fir.vertices.T
    boughs = 1 + 0.13 * np.cos(9 * np.arctan2(z, x)) + 0.1 * _lumps(fir.vertices, 0.2, rng)
    fir.vertices = height * np.stack([x * boughs, y - 0.5 * np.hypot(x, z) * (boughs - 1), z * boughs], axis=1)
    return fir


def _cabin() -> Trimesh:
    """Its gable faces +z. snow.toml puts the light in its windows."""
    gable = [(-0.55, -0.3), (0.55, -0.3), (0.55, 0.65), (0, 1.15), (-0.55, 0.65)]
    walls = Trimesh([(x, y, z) for x, y in gable for z in (-0.6, 0.6)]).convex_hull
    parts = [walls, creation.box(bounds=[(0.22, 0.7, -0.3), (0.42, 1.35, -0.1)])]
    for side in (-1, 1):
        slope = [(0, 1.12), (0, 1.24), (0.76 * side, 0.56), (0.72 * side, 0.47)]
        parts.append(Trimesh([(x, y, z) for x, y in slope for z in (-0.74, 0.74)]).convex_hull)
    return _joined(parts)


def woods() -> Trimesh:
    """Firs and a cabin, standing on the hill."""
    rng = np.random.default_rng(8)
    parts = [_cabin().apply_translation((0.8, 0.85, 0.6))]
    parts += [_fir(height, rng).apply_translation((x, float(_ground_height(x, z)), z)) for x, z, height in _FIRS]
    return _joined(parts)


def _butte(radius: float, height: float, rng: np.random.Generator) -> Trimesh:
    """Fluted cliffs under a cap of harder rock, on a skirt of scree."""
    outline = [(2.5, -0.05), (1.9, 0.1), (1.45, 0.25), (1.38, 0.31), (1.08, 0.44), (1, 0.5), (0.97, 0.68), (0.92, 0.7)]
    outline += [(0.9, 0.88), (0.94, 0.9), (0.92, 0.95), (0.7, 0.96), (0.62, 1)]
    butte = _turned([(0, -0.05), *outline, (0, 1)], 56)
    x, y, z = butte.vertices.T
    around = np.stack([x, 0.15 * y, z], axis=1) / np.maximum(np.hypot(x, z), 0.01)[:, None]
    swell = 1 + 0.2 * _lumps(around, 1.6, rng) + 0.11 * np.minimum(2 * y, 1) * _lumps(around, 0.3, rng)
    butte.vertices = np.stack([radius * swell * x, height * y, radius * swell * z], axis=1)
    return butte


def buttes() -> Trimesh:
    """The rocks that stand in the dust storm's way."""
    rng = np.random.default_rng(4)
    return _joined([_butte(radius, height, rng).apply_translation((x, 0, z)) for x, z, radius, height in _BUTTES])


def downs() -> Trimesh:
    """A ring of far hills, on the skyline of the starlings' roost."""
    ring = _turned([(660, -0.3), (760, -0.3), (700, 1), (660, -0.3)], 360)
    x, y, z = ring.vertices.T
    around = np.stack([x, 0 * y, z], axis=1) / np.hypot(x, z)[:, None]
    rng = np.random.default_rng(11)
    ring.vertices = np.stack([x, y * (32 + 12 * _lumps(around, 0.3, rng) + 2 * _lumps(around, 0.08, rng)), z], axis=1)
    return ring


def roost() -> Trimesh:
    """A plain, with belts of trees and poplars."""
    rng = np.random.default_rng(2)
    parts = [_turned([(0, -30), (560, -30), (560, 0), (0, 0)], 48)]
    for _ in range(12):
        turn, radius = rng.uniform(-0.8, 0.8), rng.uniform(170, 420)
        for along in rng.normal(0, 24, 9):
            foot = np.array([radius * np.sin(turn) + along, 0, -radius * np.cos(turn)])
            poplar = rng.random() < 0.25
            spread, height = (0.4, rng.uniform(12, 17)) if poplar else rng.uniform((3.5, 5), (6, 9))
            size = np.array([2, 3.4, 2]) if poplar else (0.6 * spread + 0.5) * np.array([1, 0.8, 1])
            for level in np.linspace(0.1, 0.9, 8):  # boughs, which narrow towards the top
                offset = rng.uniform(-spread, spread) * np.sqrt(1 - level), level * height, 0
                bough = creation.icosahedron().apply_scale(size * (1.2 - 0.7 * level))  # type: ignore[no-untyped-call]
                parts.append(bough.apply_translation(foot + offset))
    return _joined(parts)
