"""Turns meshes, point clouds, pictures, text and curves into one kind of table, from which places are sampled."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from particles.errors import SceneError
from particles.formats.curves import curve_lines
from particles.formats.readers.cache import cached
from particles.formats.readers.common import Floats, unit_vectors
from particles.formats.readers.gltf_animation import Clip, clip_of, read_clip
from particles.formats.readers.lettering import TextStyle, draw_text
from particles.formats.readers.mesh import read_mesh
from particles.formats.readers.picture import read_picture
from particles.formats.readers.svg import draw_svg
from particles.scene.groups import Group
from particles.scene.params import Vector
from particles.scene.shapes import Shape, Weight

MOST_ENTRIES_FROM_PIXELS = 2**20
WHOLE = 2**32 - 1
_WEIGHED_FRAMES = 8
_PAPER = 0.85  # linear light; what is brighter has no darkness, such as a JPEG's noise on white
_LUMINANCE = np.array([0.2126, 0.7152, 0.0722], np.float32)
_BLACK = 0.03  # linear light
_DARK = 0.25  # linear light; `lighten` leaves brighter colours as they are


@dataclass(frozen=True, eq=False)
class SpawnSurface:
    """Weighted triangles or parallelograms. A random 32-bit number picks the first entry whose `cumulative` reaches it.

    A point is a triangle with three equal corners; its normal is 0 unless the file has one. A pixel is a parallelogram:
    corner 0, then the ends of its two edges. Pictures lie in the xy plane, 1 wide, centred, facing +z. A curve's
    segment is a parallelogram whose second edge has no length.
    """

    corners: Floats  # (n, 3, 3)
    normals: Floats  # (n, 3, 3)
    colors: Floats  # (n, 3, 4), linear; white unless the file has colours
    cumulative: NDArray[np.uint32]  # (n,): the running share of the weight, which ends at WHOLE
    parallelograms: bool = False
    clip: Clip | None = None  # of a mesh that is animated; `corners` are those of its first frame
    faces: NDArray[Any] | None = None  # (n, 3): then, the vertices that each entry has in the clip

    @property
    def dark_share(self) -> float:
        """The share of the weight that would hardly show on black."""
        return self._share_below(_DARK / 2)

    @property
    def is_black(self) -> bool:
        """Whether all but a fringe is: then it is a stencil, and has no colours to give."""
        return self._share_below(_BLACK) > 0.95

    def _share_below(self, light: float) -> float:
        weights = np.diff(self.cumulative, prepend=np.uint32(0))
        return float(weights[self.colors[:, 0, :3].max(axis=1) <= light].sum() / WHOLE)

    def sample(self, count: int, rng: np.random.Generator) -> Floats:
        """`count` random positions, spread by weight."""
        entries = np.searchsorted(self.cumulative, rng.integers(0, WHOLE, count, np.uint32, endpoint=True))
        along = rng.random((count, 2), np.float32)
        if not self.parallelograms:
            along = np.where(along.sum(axis=1, keepdims=True) > 1, 1 - along, along)
        origin, first, second = self.corners[entries].transpose(1, 0, 2)
        positions: Floats = origin + along[:, :1] * (first - origin) + along[:, 1:] * (second - origin)
        return positions


def surface_of(shape: Shape) -> SpawnSurface:
    """Return the table of one of the SAMPLED shapes."""
    if shape.shape == "curve":
        return curve_surface(shape.file, shape.points, shape.smooth, shape.closed)
    if shape.shape == "text":
        style = TextStyle(shape.typeface, shape.align, shape.letter_spacing, shape.line_spacing)
        return text_surface(shape.text, shape.font, style)
    if shape.file is None:
        raise SceneError('is missing. Name a file, as in file = "folder/name".')
    if shape.shape == "mesh":
        plays = not isinstance(shape, Group) and clip_of(shape.file, shape.animation)
        return animated_surface(shape.file, shape.animation.clip) if plays else mesh_surface(shape.file)
    if shape.lighten:
        return _lightened_surface(shape.file, shape.shape == "svg", shape.weight)
    return (svg_surface if shape.shape == "svg" else picture_surface)(shape.file, shape.weight)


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
def animated_surface(path: Path, name: str) -> SpawnSurface:
    """A clip's triangles, weighted by their mean area, so that a place on the mesh stays the same as it moves."""
    clip = read_clip(path, name)
    assert clip
    mesh, faces = clip.mesh, clip.mesh.faces
    if len(faces):
        areas = np.zeros(len(faces))
        for frame in clip.frames[:: len(clip.frames) // _WEIGHED_FRAMES + 1]:
            origin, first, second = frame[faces.T].astype(np.float64)
            areas += np.linalg.norm(np.cross(first - origin, second - origin), axis=1)
        if not areas.any():
            raise SceneError(f"{path}: its faces have no area. Remove them to emit from the vertices alone.")
    else:
        faces, areas = _at_each_corner(np.arange(len(mesh.vertices))), np.ones(len(mesh.vertices))
    kept, cumulative = _shares(areas)
    corners = mesh.vertices[faces[kept]]
    colors = np.ones((len(kept), 3, 4), np.float32) if mesh.colors is None else mesh.colors[faces[kept]]
    return SpawnSurface(corners, np.zeros_like(corners), colors, cumulative, clip=clip, faces=faces[kept])


@cached
def picture_surface(path: Path, weight: Weight = "auto") -> SpawnSurface:
    """A picture's pixels. `auto` weights them by alpha if the picture has clear parts, or else by brightness."""
    pixels = read_picture(path, MOST_ENTRIES_FROM_PIXELS)
    return _pixel_surface(pixels, _weights(path, pixels, weight, pixels[..., 3].min() > 0.99))


@cached
def svg_surface(path: Path, weight: Weight = "auto") -> SpawnSurface:
    """A drawing's pixels, as a picture's. One that is all black is white instead, since black particles can't glow."""
    pixels = draw_svg(path)
    inner = pixels[1:-1, 1:-1]  # a backdrop's edge may cover its pixels in part
    has_backdrop = inner.size and inner[..., 3].min() > 0.99 and np.ptp(inner[..., :3], axis=(0, 1)).max() > 0.1
    surface = _pixel_surface(pixels, _weights(path, pixels, weight, bool(has_backdrop)))
    return replace(surface, colors=np.ones_like(surface.colors)) if surface.is_black else surface


@cached
def _lightened_surface(path: Path, is_svg: bool, weight: Weight) -> SpawnSurface:
    """Black becomes white and navy a pale blue, as in the version of a logo that is meant for dark backgrounds."""
    surface = (svg_surface if is_svg else picture_surface)(path, weight)
    colors = surface.colors.copy()
    light = colors[..., :3].max(axis=-1, keepdims=True)
    hue = (colors[..., :3] + _BLACK) / (light + _BLACK)
    colors[..., :3] += (hue - colors[..., :3]) * np.clip(2 - 2 * light / _DARK, 0, 1)
    return replace(surface, colors=colors)


@cached
def text_surface(text: str, font: Path | None = None, style: TextStyle = TextStyle()) -> SpawnSurface:  # noqa: B008
    pixels = draw_text(text, font, style)
    return _pixel_surface(pixels, pixels[..., 3])


@cached
def curve_surface(file: Path | None, points: tuple[Vector, ...], smooth: bool, closed: bool) -> SpawnSurface:
    """A curve's segments, weighted by length."""
    lines = [line.points for line in curve_lines(file, points, smooth, closed)]
    corners = np.concatenate([np.stack([line[:-1], line[1:], line[:-1]], axis=1) for line in lines])
    kept, cumulative = _shares(np.linalg.norm(corners[:, 1] - corners[:, 0], axis=1))
    segments = corners[kept].astype(np.float32)
    return SpawnSurface(segments, np.zeros_like(segments), np.ones((len(kept), 3, 4), np.float32), cumulative, True)


def _weights(path: Path, pixels: Floats, weight: Weight, is_opaque: bool) -> Floats:
    weights = pixels[..., 3]
    if weight == "darkness":
        weights = weights * np.clip(1 - (pixels[..., :3] @ _LUMINANCE) / _PAPER, 0, 1)
    elif weight == "brightness" or (weight == "auto" and is_opaque):
        weights = weights * (pixels[..., :3] @ _LUMINANCE)
    if not weights.any():
        shade = "white" if weight == "darkness" else "black"
        cause = f"{shade}. Weight it by alpha, or" if pixels[..., 3].any() else "transparent, so"
        raise SceneError(f"{path}: no particle can be born: every pixel is {cause} use another picture.")
    return weights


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


def _at_each_corner(values: NDArray[Any]) -> NDArray[Any]:
    return np.repeat(values[:, None], 3, axis=1)
