"""Closes the holes of a mesh so that it has an inside, while leaving vessels and sheets open.

A hole's patch is a fan from its rim to the rim's centre. For a flat rim that is exactly where the mesh's winding number
passes 1/2, and unlike winding numbers it doesn't need the faces to be wound consistently.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from particles.formats.readers.common import Doubles, Integers

# The area of an opening, as a share of the area of the connected part that has it.
_PINHOLE = 0.001  # below this, any opening is a flaw
_HOLE = 0.08  # below this, an opening is a flaw unless it is a neck; a fishbowl's mouth has 0.11 or more
_FILLABLE = 0.4  # below this, a part has a volume to fill; a hemisphere has 0.5 and a flat sheet 1
_NECK_COSINE = 0.5  # the faces around a hole run on across it, while those of a bottle's neck stand at a right angle


def hole_patches(vertices: NDArray[Any], faces: NDArray[Any], close_mouths: bool = False) -> Doubles:
    """Return the (n, 3, 3) corners of the triangles that close the holes.

    A part with a mouth, such as a glass, gets none, so that its drain stays open too. `close_mouths` closes it as well.
    """
    points, faces = _welded(vertices, faces)
    start, end, opposite = _open_edges(faces, len(points))
    if len(start) == 0:
        return np.empty((0, 3, 3))
    hole_of = np.unique(_components(start, end, len(points))[start], return_inverse=True)[1]
    part_of = _components(faces[:, :2].ravel(), faces[:, 1:].ravel(), len(points))
    part_areas = np.bincount(part_of[faces[:, 0]], _lengths(_normals(*points[faces.T])), len(points))

    a, b = points[start], points[end]
    lengths = _lengths(b - a)
    sums = np.stack([np.bincount(hole_of, lengths * middle) for middle in (a + b).T / 2], axis=1)
    centres = (sums / np.bincount(hole_of, lengths)[:, None])[hole_of]
    patch_normals, face_normals = _normals(b, a, centres), _normals(a, b, points[opposite])
    areas = _lengths(patch_normals)
    aligned = np.einsum("ij,ij->i", patch_normals, face_normals) / np.maximum(_lengths(face_normals), 1e-300)

    part = part_of[start]  # this and the following have a value for each open edge
    hole_area = np.maximum(np.bincount(hole_of, areas), 1e-300)[hole_of]
    share = hole_area / np.maximum(part_areas[part], 1e-300)
    is_flush = np.bincount(hole_of, aligned)[hole_of] / hole_area > _NECK_COSINE
    is_one_triangle = (np.bincount(hole_of)[hole_of] == 3) & (share < 2 * _HOLE)
    is_flaw = (share < _PINHOLE) | (is_flush & (share < _HOLE)) | is_one_triangle
    closed = ~np.isin(part, part[~is_flaw])
    if close_mouths:
        closed |= np.bincount(part, areas)[part] < _FILLABLE * part_areas[part]
    return np.stack([b, a, centres], axis=1)[closed]


def _welded(vertices: NDArray[Any], faces: NDArray[Any]) -> tuple[Doubles, Integers]:
    """Merge vertices that lie in one place, as along seams and in STL files, and drop the faces that collapse."""
    points = vertices.astype(np.float64)
    cells = np.rint((points - points.min(axis=0)) / np.ptp(points, axis=0).max() * 2**20).astype(np.int64)
    _, first, merged = np.unique(cells @ (1 << 42, 1 << 21, 1), return_index=True, return_inverse=True)
    faces = merged[faces]
    return points[first], faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]


def _open_edges(faces: Integers, count: int) -> tuple[Integers, Integers, Integers]:
    """Return the two ends of each edge that only one face has, and that face's third corner."""
    start, end, opposite = (np.roll(faces, -turn, axis=1).ravel() for turn in range(3))
    keys = np.minimum(start, end) * count + np.maximum(start, end)
    _, first, uses = np.unique(keys, return_index=True, return_counts=True)
    lone = first[uses == 1]
    return start[lone], end[lone], opposite[lone]


def _components(start: Integers, end: Integers, count: int) -> Integers:
    from scipy.sparse import coo_array, csgraph

    graph = coo_array((np.ones(len(start), bool), (start, end)), shape=(count, count))
    labels: Integers = csgraph.connected_components(graph, directed=False)[1]
    return labels


def _normals(a: Doubles, b: Doubles, c: Doubles) -> Doubles:
    """Each is twice as long as its triangle's area."""
    return np.cross(b - a, c - a)


def _lengths(vectors: Doubles) -> Doubles:
    lengths: Doubles = np.linalg.norm(vectors, axis=1)
    return lengths
