"""Turns meshes, point clouds, pictures and text into one kind of table, from which spawn positions are sampled."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from particles.errors import SceneError
from particles.formats.readers.cache import cached
from particles.formats.readers.common import Floats, unit_vectors
from particles.formats.readers.mesh import read_mesh
from particles.formats.readers.picture import draw_text, read_picture

MOST_ENTRIES_FROM_PIXELS = 2**20
WHOLE = 2**32 - 1
_LUMINANCE = np.array([0.2126, 0.7152, 0.0722], np.float32)

Weight = Literal["auto", "alpha", "brightness"]


@dataclass(frozen=True, eq=False)
class SpawnSurface:
    """Weighted triangles or parallelograms. A random 32-bit number picks the first entry whose `cumulative` reaches it.

    A point is a triangle with three equal corners; its normal is 0 unless the file has one. A pixel is a parallelogram:
    corner 0, then the ends of its two edges. Pictures lie in the xy plane, 1 wide, centred, facing +z.
    """

    corners: Floats  # (n, 3, 3)
    normals: Floats  # (n, 3, 3)
    colors: Floats  # (n, 3, 4), linear; white unless the file has colours
    cumulative: NDArray[np.uint32]  # (n,): the running share of the weight, which ends at WHOLE
    parallelograms: bool = False

    def sample(self, count: int, rng: np.random.Generator) -> Floats:
        """`count` random positions, spread by weight."""
        entries = np.searchsorted(self.cumulative, rng.integers(0, WHOLE, count, np.uint32, endpoint=True))
        along = rng.random((count, 2), np.float32)
        if not self.parallelograms:
            along = np.where(along.sum(axis=1, keepdims=True) > 1, 1 - along, along)
        origin, first, second = self.corners[entries].transpose(1, 0, 2)
        positions: Floats = origin + along[:, :1] * (first - origin) + along[:, 1:] * (second - origin)
        return positions


@cached
def mesh_surface(path: Path) -> SpawnSurface:
    """A mesh's triangles weighted by area, or the points of a file that has no faces."""
    mesh = read_mesh(path)
    if len(mesh.faces):
        origin, first, second = (mesh.vertices.take(column, axis=0).astype(np.float64) for column in mesh.faces.T)
        crossed = np.cross(first - origin, second - origin)
        areas = np.sqrt(np.einsum("ij,ij->i", crossed, crossed))
        if not areas.any():
            raise SceneError(f"{path}: its faces have no area. Remove them to emit from the vertices alone.")
        kept, cumulative = _shares(areas)
        faces, flat = mesh.faces[kept], (crossed[kept] / areas[kept, None]).astype(np.float32)
    else:
        kept, cumulative = _shares(np.ones(len(mesh.vertices)))
        faces, flat = np.repeat(kept[:, None], 3, axis=1), np.zeros((len(kept), 3), np.float32)

    if mesh.normals is None:
        normals = _at_each_corner(flat)
    else:
        normals = mesh.normals.take(faces, axis=0)
        entry, corner = np.nonzero(~np.take(mesh.normals.any(axis=1), faces))
        normals[entry, corner] = unit_vectors(flat[entry])
    colors = np.ones((len(faces), 3, 4), np.float32) if mesh.colors is None else mesh.colors.take(faces, axis=0)
    return SpawnSurface(mesh.vertices.take(faces, axis=0), normals, colors, cumulative)


@cached
def picture_surface(path: Path, weight: Weight = "auto") -> SpawnSurface:
    """A picture's pixels. `auto` weights them by alpha if the picture has clear parts, or else by brightness."""
    pixels = read_picture(path, MOST_ENTRIES_FROM_PIXELS)
    weights = pixels[..., 3]
    if weight == "brightness" or (weight == "auto" and weights.min() > 0.99):
        weights = weights * (pixels[..., :3] @ _LUMINANCE)
    if not weights.any():
        cause = "black. Weight it by alpha, or" if pixels[..., 3].any() else "transparent, so"
        raise SceneError(f"{path}: no particle can be born: every pixel is {cause} use another picture.")
    return _pixel_surface(pixels, weights)


@cached
def text_surface(text: str, font: Path | None = None) -> SpawnSurface:
    pixels = draw_text(text, font)
    return _pixel_surface(pixels, pixels[..., 3])


def _pixel_surface(pixels: Floats, weights: Floats) -> SpawnSurface:
    height, width = weights.shape
    kept, cumulative = _shares(weights.ravel())
    row, column = np.divmod(kept, width)
    corners = np.zeros((len(kept), 3, 3), np.float32)
    corners[..., 0] = (column[:, None] + (0, 1, 0)) / width - 0.5
    corners[..., 1] = (height / 2 - row[:, None] - (1, 1, 0)) / width
    normals = np.zeros_like(corners)
    normals[..., 2] = 1
    colors = pixels.reshape(-1, 4)[kept]
    colors[:, 3] = 1  # alpha has already thinned the particles out; it mustn't dim them too
    return SpawnSurface(corners, normals, _at_each_corner(colors), cumulative, parallelograms=True)


def _shares(weights: NDArray[Any]) -> tuple[NDArray[np.int64], NDArray[np.uint32]]:
    """Return the indices of the entries with a positive weight, and their cumulative distribution."""
    kept = np.flatnonzero(weights > 0)
    running = np.cumsum(weights[kept], dtype=np.float64)
    return kept, np.rint(running / running[-1] * WHOLE).astype(np.uint32)


def _at_each_corner(values: Floats) -> Floats:
    return np.repeat(values[:, None], 3, axis=1)
