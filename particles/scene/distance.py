"""Bakes a mesh into a grid of signed distances, for colliders.

Inside is whatever can't be reached from the border along grid lines without crossing a triangle, so winding and
overlapping parts don't matter. A surface with no inside behind it, such as a sheet or an open mesh, becomes a shell
just thick enough for the grid to hold.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from particles.errors import SceneError
from particles.scene.readers.common import Doubles, Floats, Integers, cached
from particles.scene.readers.mesh import read_mesh
from particles.scene.readers.numbers import count_within

PADDING = 3  # cells between the mesh and the grid's border
SHELL = 0.75  # cells on each side of a thin surface; interpolation would lose one of 0.5 or less
_BAND = 2.0  # cells from the surface within which distances are measured to the triangles themselves
_CANDIDATES = 6
_BATCH = 500_000
_MOST_TESTS = 100_000_000
_NUDGE = np.array([1.1e-4, 1.7e-4, 2.3e-4])  # keeps the faces of tidy meshes from lying exactly on samples


@dataclass(frozen=True, eq=False)
class DistanceField:
    """Sample [k][j][i] lies at `minimum + cell * (i, j, k)`."""

    values: Floats  # [z][y][x], in the mesh's units, negative inside
    minimum: Floats  # (3,)
    cell: float


@cached
def bake_distance(path: Path, resolution: int = 64) -> DistanceField:
    """`resolution` counts the cells along the mesh's longest side."""
    mesh = read_mesh(path)
    corners = mesh.vertices[mesh.faces].astype(np.float64)
    if len(corners) == 0:
        raise SceneError(f"{path}: has points but no faces, so nothing can collide with it. Use a mesh with faces.")
    low, high = (np.array([extreme(corners[..., axis]) for axis in range(3)]) for extreme in (np.min, np.max))
    cell = float((high - low).max()) / resolution
    if cell == 0:
        raise SceneError(f"{path}: all its faces lie in one point, so nothing can collide with it.")
    counts = np.ceil((high - low) / cell - 1e-6).astype(np.int64) + 2 * PADDING + 1
    minimum = (low + high - (counts - 1) * cell) / 2
    triangles = (corners - minimum) / cell + _NUDGE
    if sum(_lines_near(triangles, axis)[1].prod(axis=1).sum() for axis in range(3)) > _MOST_TESTS:
        raise SceneError(f"{path}: has too many large, overlapping faces. Simplify it or lower the resolution.")
    values = _signed_distances(triangles, tuple(counts)) * cell
    return DistanceField(np.ascontiguousarray(values.T, np.float32), minimum.astype(np.float32), cell)


def _signed_distances(triangles: Doubles, shape: tuple[int, ...]) -> Doubles:
    """In cells, indexed [x][y][z]."""
    from scipy import ndimage

    # Samples lie at even places of this finer grid, and the links between them at the places in between.
    passable = np.zeros([2 * count - 1 for count in shape], bool)
    passable[:, ::2, ::2] = passable[::2, :, ::2] = passable[::2, ::2, :] = True
    marks = [_thinned(*_scatter(triangles))]
    for axis in range(3):
        for points, owners in _crossings(triangles, axis):
            links = 2 * np.floor(points).astype(np.int64)
            links[:, axis] += 1
            passable[tuple(links.T)] = False
            marks.append(_thinned(points, owners))
    regions = ndimage.label(passable)[0][::2, ::2, ::2]
    inside = regions != regions[0, 0, 0]

    points, owners = _thinned(*(np.concatenate(parts) for parts in zip(*marks, strict=True)))
    nearest = _nearest_points(triangles, points, owners, shape)
    distances = np.linalg.norm(nearest - np.indices(shape), axis=0)
    thickness: Doubles | float = SHELL
    if inside.any():
        to_inside = ndimage.map_coordinates(ndimage.distance_transform_edt(~inside), nearest, order=1)
        thickness = np.clip(to_inside - 2, 0, SHELL)
    return np.where(inside, -distances, distances - thickness)


def _lines_near(triangles: Doubles, axis: int) -> tuple[Integers, Integers]:
    """The first of the grid lines along `axis` within each triangle's bounds, and how many there are each way."""
    a, b, c = (triangles[:, corner, [(axis + 1) % 3, (axis + 2) % 3]] for corner in range(3))
    first = np.ceil(np.minimum(np.minimum(a, b), c)).astype(np.int64)
    return first, np.maximum(np.maximum(a, b), c).astype(np.int64) - first + 1


def _crossings(triangles: Doubles, axis: int) -> Iterator[tuple[Doubles, Integers]]:
    """Batches of the points where grid lines along `axis` pierce triangles, and of those triangles' numbers."""
    across = [(axis + 1) % 3, (axis + 2) % 3]
    first, spans = _lines_near(triangles, axis)
    tests = spans[:, 0] * spans[:, 1]
    splits = np.searchsorted(np.cumsum(tests), np.arange(_BATCH, tests.sum(), _BATCH))
    for batch in np.split(np.arange(len(triangles)), splits):
        owners = np.repeat(batch, tests[batch])
        lines = first[owners] + np.stack(np.divmod(count_within(tests[batch]), spans[owners, 1]), axis=1)
        u, v = (triangles[owners, :, side] - lines[:, [place]] for place, side in enumerate(across))
        weights = u[:, [1, 2, 0]] * v[:, [2, 0, 1]] - u[:, [2, 0, 1]] * v[:, [1, 2, 0]]
        total = weights.sum(axis=1)
        hit = ((weights >= 0).all(axis=1) | (weights <= 0).all(axis=1)) & (total != 0)
        points = np.empty((hit.sum(), 3))
        points[:, across] = lines[hit]
        points[:, axis] = _dot(weights[hit], triangles[owners[hit], :, axis]) / total[hit]
        yield points, owners[hit]


def _scatter(triangles: Doubles) -> tuple[Doubles, Integers]:
    """Points along each triangle's medians, a cell or less apart, for the small and slim ones that lines miss."""
    centres = (triangles[:, 0] + triangles[:, 1] + triangles[:, 2]) / 3
    spokes = (triangles - centres[:, None]).reshape(-1, 3)
    steps = (np.sqrt(_dot(spokes, spokes)) + 0.75).astype(np.int64)
    spoke = np.repeat(np.arange(len(spokes)), steps)
    along = (count_within(steps) + 0.9) / steps[spoke]
    points = np.concatenate([centres, centres[spoke // 3] + along[:, None] * spokes[spoke]])
    return points, np.concatenate([np.arange(len(triangles)), spoke // 3])


def _thinned(points: Doubles, owners: Integers) -> tuple[Doubles, Integers]:
    """One point for each third of a cell, so that a dense mesh costs no more than a usual one."""
    _, kept = np.unique((points * 3).astype(np.int64) @ (1 << 40, 1 << 20, 1), return_index=True)
    return points[kept], owners[kept]


def _nearest_points(triangles: Doubles, points: Doubles, owners: Integers, shape: tuple[int, ...]) -> Doubles:
    """The surface's nearest point to each sample, as [3][x][y][z]. Far samples borrow that of the nearest close one."""
    from scipy import ndimage
    from scipy.spatial import KDTree

    untouched = np.ones(shape, bool)
    untouched[tuple(np.rint(points).astype(np.int64).T)] = False
    reach, source = ndimage.distance_transform_edt(untouched, return_indices=True)
    nearest, tree = np.zeros((*shape, 3)), KDTree(points)
    band = np.argwhere(reach <= _BAND)
    for samples in np.array_split(band, len(band) * _CANDIDATES // 50_000 + 1):
        found = tree.query(samples, list(range(1, min(_CANDIDATES, len(points)) + 1)))[1]
        origins = np.repeat(samples, found.shape[1], axis=0)
        offsets = _closest_to_origin(triangles[owners[found.ravel()]] - origins[:, None]).reshape(*found.shape, 3)
        nearest[tuple(samples.T)] = samples + offsets[np.arange(len(samples)), _dot(offsets, offsets).argmin(axis=1)]
    far = reach > _BAND
    nearest[far] = nearest[tuple(source[:, far])]
    return np.moveaxis(nearest, -1, 0)


def _closest_to_origin(triangles: Doubles) -> Doubles:
    """The foot of the perpendicular if it falls within the triangle, or else the closest point of its edges."""
    edges = np.roll(triangles, -1, axis=1) - triangles
    along = np.clip(-_dot(triangles, edges) / np.maximum(_dot(edges, edges), 1e-30), 0, 1)
    on_edges = triangles + along[..., None] * edges
    on_edge = on_edges[np.arange(len(triangles)), _dot(on_edges, on_edges).argmin(axis=1)]
    normals = np.cross(edges[:, 0], edges[:, 1])
    squares = _dot(normals, normals)
    within = (_dot(np.cross(triangles, edges), normals[:, None]) >= 0).all(axis=1) & (squares > 1e-20)
    foot = normals * (_dot(triangles[:, 0], normals) / np.maximum(squares, 1e-20))[:, None]
    return np.where(within[:, None], foot, on_edge)


def _dot(first: Doubles, second: Doubles) -> Doubles:
    products: Doubles = np.einsum("...i,...i->...", first, second)
    return products
