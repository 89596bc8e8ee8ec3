"""Cuts the polygons of OBJ and PLY files into triangles, keeping the shape of concave ones."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from particles.formats.readers.common import ContentError, Doubles, Integers, checked_floats
from particles.formats.readers.geometry import check_indices, check_size
from particles.formats.readers.numbers import count_within, starts_of

_MOST_CONCAVE_CORNERS = 100_000  # in one polygon; ear clipping can take time in their square


def triangulate(vertices: NDArray[Any], corners: Integers, sides: Integers) -> tuple[Integers, Integers]:
    """Return the triangles as (m, 3) places in `corners`, and the polygon that each came from.

    `corners` has the vertex numbers of all the polygons, end to end, and `sides` says how many each polygon has.
    """
    if (sides < 3).any():
        raise ContentError(f"face {np.argmax(sides < 3) + 1} has fewer than 3 corners. Is the file cut short?")
    check_size(len(vertices), int((sides - 2).sum()))
    check_indices(corners, len(vertices), "vertex")
    starts, polygon_of = starts_of(sides), np.repeat(np.arange(len(sides)), sides - 2)
    first = starts[polygon_of]
    second = first + 1 + count_within(sides - 2)
    triangles = np.stack([first, second, second + 1], axis=1)
    if len(triangles) == len(sides):
        return triangles, polygon_of

    # A fan covers its polygon exactly if none of its triangles faces the other way.
    points = checked_floats(vertices, "vertex")
    apex, left, right = (points[corners[column]].astype(np.float64) for column in triangles.T)
    areas, fan_starts = np.cross(left - apex, right - apex), starts_of(sides - 2)
    normals = np.add.reduceat(areas, fan_starts)
    facing = np.einsum("ij,ij->i", areas, normals[polygon_of])
    is_concave = np.minimum.reduceat(facing, fan_starts) < -1e-6 * np.einsum("ij,ij->i", normals, normals)

    quads = np.flatnonzero(is_concave & (sides == 4))  # cut along their other diagonal
    triangles[fan_starts[quads, None] + (0, 1)] = starts[quads, None, None] + np.array([[1, 2, 3], [1, 3, 0]])
    kept = np.ones(len(triangles), bool)
    for polygon in np.flatnonzero(is_concave & (sides > 4)):
        start, fan_start, count = starts[polygon], fan_starts[polygon], sides[polygon]
        outline, normal = points[corners[start : start + count]].astype(np.float64), normals[polygon]
        ears = _clip_ears(outline, normal)[: count - 2]
        if len(ears) < count - 2 and np.ptp(outline @ normal) > 0.01 * np.linalg.norm(normal) ** 1.5:
            continue  # it is so far from flat that corners hide behind its edges, and only the fan reaches them
        triangles[fan_start : fan_start + len(ears)] = start + ears
        kept[fan_start + len(ears) : fan_start + count - 2] = False  # corners in a straight line need no triangle
    return triangles[kept], polygon_of[kept]


def _clip_ears(outline: Doubles, normal: Doubles) -> Integers:
    """Return one polygon's triangles, wound as the polygon is."""
    from mapbox_earcut import triangulate_float64

    if len(outline) > _MOST_CONCAVE_CORNERS:
        raise ContentError(f"has a concave face of over {_MOST_CONCAVE_CORNERS:,} corners. Export it as triangles.")
    axis = int(np.abs(normal).argmax())
    flat = np.ascontiguousarray(outline[:, [(axis + 1) % 3, (axis + 2) % 3]])
    ears = np.asarray(triangulate_float64(flat, np.array([len(flat)], np.uint32)), np.int64).reshape(-1, 3)
    left, right = flat[ears[:, 1]] - flat[ears[:, 0]], flat[ears[:, 2]] - flat[ears[:, 0]]
    area = (left[:, 0] * right[:, 1] - left[:, 1] * right[:, 0]).sum()
    return ears if area * normal[axis] > 0 else ears[:, ::-1]
