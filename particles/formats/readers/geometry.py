"""The mesh that every mesh format is read into, and the checks of its size, indices and colours."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from particles.formats.readers.common import (
    MIB,
    ContentError,
    Floats,
    checked_floats,
    linear_from_srgb,
    unit_vectors,
)

MESH_BYTES = 512 * MIB
MOST_TRIANGLES = 10_000_000
MOST_VERTICES = 30_000_000


@dataclass(frozen=True, eq=False)
class TriangleMesh:
    """Triangles in the file's own coordinates. A point cloud has no faces."""

    vertices: Floats  # (n, 3)
    faces: NDArray[np.int32]  # (m, 3)
    normals: Floats | None = None  # (n, 3), of length 1, or 0 where the file's has no direction
    colors: Floats | None = None  # (n, 4), linear, with straight alpha


def checked_mesh(
    vertices: NDArray[Any], faces: NDArray[Any], normals: NDArray[Any] | None, colors: NDArray[Any] | None
) -> TriangleMesh:
    if len(vertices) == 0:
        raise ContentError("has no vertices. Export it again with the mesh selected.")
    check_size(len(vertices), len(faces))
    check_indices(faces, len(vertices), "vertex")
    return TriangleMesh(
        checked_floats(vertices, "vertex"),
        faces.astype(np.int32).reshape(-1, 3),
        # Exporters write NaN for the normal of a triangle without area, which is no reason to refuse a mesh.
        None if normals is None else unit_vectors(np.nan_to_num(normals.astype(np.float32), posinf=0, neginf=0)),
        None if colors is None else checked_floats(colors, "the colour of vertex"),
    )


def check_size(vertices: int, triangles: int) -> None:
    for count, limit, what in ((triangles, MOST_TRIANGLES, "triangles"), (vertices, MOST_VERTICES, "vertices")):
        if count > limit:
            raise ContentError(f"has {count:,} {what}; the limit is {limit:,}. Decimate it.")


def check_indices(indices: NDArray[Any], count: int, item: str) -> None:
    if indices.size and not (indices.min() >= 0 and indices.max() < count):
        raise ContentError(f"a face names a {item} that isn't among the file's {count:,}. Export it again.")


def linear_colors(stored: NDArray[Any]) -> Floats:
    """Linear RGBA from sRGB colours with or without alpha, which run to 1, 255 or 65535."""
    values = checked_floats(stored, "the colour of vertex")
    top = values.max(initial=0)
    full = 65535 if top > 255 else 255 if stored.dtype.kind != "f" or top > 2 else 1
    colors = np.ones((len(values), 4), np.float32)
    colors[:, : values.shape[1]] = np.clip(values / full, 0, 1)
    colors[:, :3] = linear_from_srgb(colors[:, :3])
    if not colors[:, 3].any():  # some scanners leave alpha at 0
        colors[:, 3] = 1
    return colors
