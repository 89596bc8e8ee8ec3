"""Bakes a mesh into a grid of signed distances, for colliders.

Inside is whatever can't be reached from the border along grid lines without crossing a triangle, so winding and
overlapping parts don't matter. Holes are closed first. A surface with no inside behind it, such as a sheet or a glass,
becomes a shell just thick enough for the grid to hold.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from particles.errors import SceneError
from particles.formats.holes import hole_patches
from particles.formats.readers.cache import cached
from particles.formats.readers.common import Doubles, Floats, Integers
from particles.formats.readers.mesh import read_mesh
from particles.formats.readers.numbers import count_within

PADDING = 3  # cells between the mesh and the grid's border
SHELL = 0.75  # cells on each side of a thin surface; interpolation would lose one of 0.5 or less
_CANDIDATES = 6
_BATCH = 500_000
_MOST_TESTS = 100_000_000
_NUDGE = np.array([1.1e-4, 1.7e-4, 2.3e-4])  # keeps the faces of tidy meshes from lying exactly on samples

Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class DistanceField:
    """Sample [k][j][i] lies at `minimum + cell * (i, j, k)`."""

    values: Floats  # [z][y][x], in the mesh's units, negative inside
    minimum: Floats  # (3,)
    cell: float


@cached
def bake_distance(path: Path, resolution: int = 64, close_mouths: bool = False) -> DistanceField:
    """`resolution` counts the cells along the mesh's longest side. `close_mouths` makes a vessel solid, to fill it."""
    mesh = read_mesh(path)
    size = extent_of(path, mesh.vertices[None], mesh.faces)
    return bake_pose(path, mesh.vertices, mesh.faces, size, resolution, close_mouths)


def extent_of(path: Path, poses: Floats, faces: NDArray[np.int32]) -> Doubles:
    """Return the size of a box that holds the faces in each of the poses, if it may move along with them."""
    if len(faces) == 0:
        raise SceneError(f"{path}: has points but no faces, so nothing can collide with it. Use a mesh with faces.")
    size: Doubles = np.max([np.ptp(_bounds(vertices, faces), axis=0) for vertices in poses], axis=0)
    if not size.any():
        raise SceneError(f"{path}: all its faces lie in one point, so nothing can collide with it.")
    return size


def _bounds(vertices: Floats, faces: NDArray[np.int32]) -> Doubles:
    used = np.zeros(len(vertices), bool)
    used[faces] = True
    return np.array([(axis.min(), axis.max()) for axis in vertices[used].T], np.float64).T


def bake_pose(
    path: Path, vertices: Floats, faces: NDArray[np.int32], size: Doubles, resolution: int, close_mouths: bool = False
) -> DistanceField:
    """Bake the faces into a grid of that `size`, centred on them."""
    corners, (low, high), cell = (
        vertices[faces].astype(np.float64),
        _bounds(vertices, faces),
        float(size.max()) / resolution,
    )
    if (high > low).any():  # an animation may shrink a mesh to nothing
        corners = np.concatenate([corners, hole_patches(vertices, faces, close_mouths)])
    counts = np.ceil(size / cell - 1e-6).astype(np.int64) + 2 * PADDING + 1
    minimum = (low + high - (counts - 1) * cell) / 2
    triangles = (corners - minimum) / cell + _NUDGE
    spans = (_lines_near(triangles, axis)[1] for axis in range(3))
    if sum(span[:, 0] @ span[:, 1] + span.sum() for span in spans) > _MOST_TESTS:
        raise SceneError(f"{path}: has too many large, overlapping faces. Simplify it or lower the resolution.")
    values = _signed_distances(triangles, tuple(counts)) * cell
    return DistanceField(np.ascontiguousarray(values.T, np.float32), minimum.astype(np.float32), cell)


def _signed_distances(triangles: Doubles, shape: tuple[int, ...]) -> Floats:
    """Return signed distances in cells, indexed [x][y][z].

    Samples near the surface are measured to the triangles. Each other sample is measured to the surface point that
    its nearest such sample found.
    """
    from scipy import ndimage

    blocked = np.zeros((3, *shape), bool)  # whether a triangle lies between a sample and the next along each axis
    marks = [_thinned(points, owners) for points, owners in _outlines(triangles)]
    for axis in range(3):
        for points, owners in _crossings(triangles, axis):
            blocked[axis][tuple(points.astype(np.int64).T)] = True
            marks.append(_thinned(points, owners))
    inside = _enclosed(blocked)

    points, owners = _thinned(*(np.concatenate(parts) for parts in zip(*marks, strict=True)))
    close = np.zeros(shape, bool)
    close[tuple(np.rint(points).astype(np.int64).T)] = True
    source = ndimage.distance_transform_edt(~close, return_distances=False, return_indices=True)
    close = ndimage.binary_dilation(ndimage.maximum_filter(close, 3))  # about 2 cells each way
    samples = np.argwhere(close)
    nearest = _nearest_points(samples, triangles, points, owners)
    thickness = _thickness(nearest, samples[inside[close]])

    numbers = np.zeros(shape, np.int32)
    numbers[close] = np.arange(len(samples))
    values = np.empty(shape, np.float32)
    ys, zs = np.indices(shape[1:], sparse=True)
    for x in range(shape[0]):  # a slab at a time, since the finest grids have 18 million samples
        used = np.where(close[x], numbers[x], numbers[tuple(source[:, x])])
        at = nearest[used]
        distances = np.sqrt((at[..., 0] - x) ** 2 + (at[..., 1] - ys) ** 2 + (at[..., 2] - zs) ** 2)
        values[x] = np.where(inside[x], -distances, distances - thickness[used])
    return values


def _enclosed(blocked: Mask) -> Mask:
    """The samples that can't be reached from the border. Each unblocked run along z is one node of a graph."""
    from scipy.sparse import coo_array, csgraph

    begins = np.roll(blocked[2], 1, axis=2)
    begins[..., 0] = True
    runs = np.cumsum(begins, dtype=np.int32).reshape(begins.shape) - 1
    links = []
    for axis, here, beyond in ((0, np.s_[:-1], np.s_[1:]), (1, np.s_[:, :-1], np.s_[:, 1:])):
        new = begins[here] | begins[beyond] | np.roll(blocked[axis][here], 1, axis=2)
        joined = new & ~blocked[axis][here]
        links.append((runs[here][joined], runs[beyond][joined]))
    pairs = np.concatenate(links, axis=1)
    graph = coo_array((np.ones(pairs.shape[1]), tuple(pairs)), shape=(runs.max() + 1,) * 2)
    regions = csgraph.connected_components(graph, directed=False)[1]
    inside: Mask = (regions != regions[0])[runs]
    return inside


def _thickness(surface: Doubles, inside: Integers) -> Doubles:
    """Return how much to thicken each surface point: 0 with an inside within 2 cells, and up to SHELL without."""
    from scipy.spatial import KDTree

    gaps: Doubles = KDTree(inside, balanced_tree=False).query(surface, distance_upper_bound=2 + SHELL)[0]
    return np.clip(gaps - 2, 0, SHELL)


def _lines_near(triangles: Doubles, axis: int) -> tuple[Integers, Integers]:
    """The first of the grid lines along `axis` within each triangle's bounds, and how many there are each way."""
    a, b, c = (triangles[:, corner, [(axis + 1) % 3, (axis + 2) % 3]] for corner in range(3))
    first = np.ceil(np.minimum(np.minimum(a, b), c)).astype(np.int64)
    return first, np.maximum(np.maximum(a, b), c).astype(np.int64) - first + 1


def _crossings(triangles: Doubles, axis: int) -> Iterator[tuple[Doubles, Integers]]:
    """Batches of the points where grid lines along `axis` pierce triangles, and of those triangles' numbers."""
    across = [(axis + 1) % 3, (axis + 2) % 3]
    first, spans = _lines_near(triangles, axis)
    for owners, line in _batches(spans[:, 0] * spans[:, 1]):
        lines = first[owners] + np.stack(np.divmod(line, spans[owners, 1]), axis=1)
        u, v = (triangles[owners, :, side] - lines[:, [place]] for place, side in enumerate(across))
        weights = u[:, [1, 2, 0]] * v[:, [2, 0, 1]] - u[:, [2, 0, 1]] * v[:, [1, 2, 0]]
        total = weights.sum(axis=1)
        hit = ((weights >= 0).all(axis=1) | (weights <= 0).all(axis=1)) & (total != 0)
        points = np.empty((hit.sum(), 3))
        points[:, across] = lines[hit]
        points[:, axis] = _dot(weights[hit], triangles[owners[hit], :, axis]) / total[hit]
        yield points, owners[hit]


def _outlines(triangles: Doubles) -> Iterator[tuple[Doubles, Integers]]:
    """Batches of triangles' centres and of points along their edges, where grid lines may pass them by."""
    centres = (triangles[:, 0] + triangles[:, 1] + triangles[:, 2]) / 3
    yield centres, np.arange(len(triangles))
    for corner in range(3):
        edges = triangles[:, corner - 1] - triangles[:, corner]
        steps = (np.sqrt(_dot(edges, edges)) + 0.5).astype(np.int64)
        for owners, step in _batches(steps):
            points = triangles[owners, corner] + (step / steps[owners])[:, None] * edges[owners]
            yield points + 1e-3 * (centres[owners] - points), owners


def _batches(counts: Integers) -> Iterator[tuple[Integers, Integers]]:
    """Yield batches of (triangle, i) pairs, as two arrays, with i running from 0 up to that triangle's count."""
    splits = np.searchsorted(np.cumsum(counts), np.arange(_BATCH, counts.sum(), _BATCH))
    for batch in np.split(np.arange(len(counts)), splits):
        yield np.repeat(batch, counts[batch]), count_within(counts[batch])


def _thinned(points: Doubles, owners: Integers) -> tuple[Doubles, Integers]:
    """Keep one point in each third of a cell, so that a dense mesh costs no more than a usual one."""
    _, kept = np.unique((points * 3).astype(np.int64) @ (1 << 40, 1 << 20, 1), return_index=True)
    return points[kept], owners[kept]


def _nearest_points(samples: Integers, triangles: Doubles, points: Doubles, owners: Integers) -> Doubles:
    """The surface's nearest point to each sample, sought on the triangles that own the nearest few of `points`."""
    from scipy.spatial import KDTree

    nearest, tree = [], KDTree(points, balanced_tree=False)
    for batch in np.array_split(samples, len(samples) // 4000 + 1):
        found = tree.query(batch, list(range(1, min(_CANDIDATES, len(points)) + 1)))[1]
        origins = np.repeat(batch, found.shape[1], axis=0)
        offsets = _closest_to_origin(triangles[owners[found.ravel()]] - origins[:, None]).reshape(*found.shape, 3)
        nearest.append(batch + offsets[np.arange(len(batch)), _dot(offsets, offsets).argmin(axis=1)])
    return np.concatenate(nearest)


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
