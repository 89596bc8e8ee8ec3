"""Makes the meshes of the bundled scene `waterfall`: python scripts/make_waterfall.py"""

import numpy as np
from make_hourglass import Floats, Part, turned, write
from scipy.spatial import ConvexHull

# For each ledge: its height, the z of its lip, and the x of its middle and half its width.
LEDGES = ((1.7, -1.75, -0.35, 0.42), (1.22, -0.8, -0.15, 0.55), (0.7, 0.1, 0.05, 0.7))
BACK = -2.4
POOL = (0.1, 0.8), (1.2, 0.85)  # its middle and its radii, in x and z
OUTLET = np.radians(52)  # the direction in which its rim is lowest

RANDOM = np.random.default_rng(7)


def hull(points: Floats) -> Part:
    """Without normals, so that each facet is drawn flat."""
    shell = ConvexHull(points)
    used, faces = np.unique(shell.simplices, return_inverse=True)
    return np.pad(points[used], ((0, 0), (0, 3))), faces.reshape(-1, 3)


def moss(x: float, base: float, z: float) -> Part:
    directions = RANDOM.normal(size=(24, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    return hull(directions * (0.17, RANDOM.uniform(0.05, 0.1), 0.17) + (x, base, z))


def column(x: float, z: float, radius: float, bottom: float, top: float) -> Part:
    """A prism of basalt, with a worn edge."""
    angles = np.arange(6) * np.pi / 3 + np.pi / 6 + RANDOM.normal(0, 0.06, 6)
    ring = np.stack([np.cos(angles), np.zeros(6), np.sin(angles)], axis=1) * radius
    levels = ((0.8, bottom - 0.1), (1, bottom), (1, top - 0.03), (0.86, top))
    return hull(np.concatenate([ring * width + (x, height, z) for width, height in levels]))


def pool_distance(x: float, z: float) -> float:
    """From the pool's middle, where 1 is its rim."""
    return float(np.hypot(*(np.subtract((x, z), POOL[0]) / POOL[1])))


def bed(upstream: float, is_source: bool) -> float:
    """The stream's bed, relative to a ledge's lip. A basin behind the lip breaks the fall from the ledge above."""
    return 0.1 * upstream if is_source else -0.2 * (upstream > 0.25)


def ground(x: float, z: float) -> tuple[float, bool] | None:
    """The height of the column at a place, and whether it stays dry; None beyond the island."""
    for height, lip, middle, half in LEDGES:
        bank = abs(x - middle) - half
        if z < lip and bank < 1.55 - 0.4 * height - 0.22 * (z + 1) ** 2:
            if bank < 0:
                return height + bed(lip - z, height == LEDGES[0][0]) + RANDOM.uniform(-0.01, 0.01), False
            return height + RANDOM.uniform(0.25, 0.45) - 0.75 * max(bank - 0.25, 0), True
    distance = pool_distance(x, z)
    if distance < 1:
        return RANDOM.uniform(-0.03, 0.01), False
    if distance > 1.42:
        return None
    if abs(np.arctan2(z - POOL[0][1], x - POOL[0][0]) - OUTLET) < 0.36:
        return 0.12 - 0.2 * (distance - 1), False
    return RANDOM.uniform(0.36, 0.44) + 0.35 * max(POOL[0][1] - z, 0), True


def fir(x: float, base: float, z: float, height: float) -> Part:
    radii = np.array([0, 0.3, 0.12, 0.23, 0.07, 0.15, 0]) * height
    vertices, faces = turned(radii, base + np.array([0.04, 0.06, 0.36, 0.34, 0.64, 0.62, 1]) * height, 7, (x, z))
    return vertices * (1, 1, 1, 0, 0, 0), faces


def island() -> dict[str, list[Part]]:
    """The rock, and what grows on each bank. One mesh for both banks would shade the gorge between them."""
    rock, left, right, pitch = list[Part](), list[Part](), list[Part](), 0.27
    for row, z in enumerate(np.arange(BACK, 2.1, pitch * 3**0.5 / 2).tolist()):
        for x in ((np.arange(-10, 10) + row % 2 / 2) * pitch).tolist():
            if not (found := ground(x, z)):
                continue
            top, dry = found
            root = -0.05 - max(1 - 0.5 * float(np.hypot(x, z + 0.3)), 0) - RANDOM.uniform(0, 0.25)
            rock.append(column(x, z, 0.6 * pitch, root, top))
            if dry and abs(x + 0.1) > 0.6 and z < 0.6 and RANDOM.random() < 0.7:
                plants = left if x < 0 else right
                plants.append(moss(x, top, z))
                if abs(x + 0.1) > 0.85 and z < 0.2 and RANDOM.random() < 0.4:
                    plants.append(fir(x, top, z, RANDOM.uniform(0.4, 0.85)))
    return {"rock": rock, "left-bank": left, "right-bank": right}


if __name__ == "__main__":
    for name, parts in island().items():
        write(f"waterfall-{name}.ply", parts)
