"""The triangles that colliders and mesh particles are drawn with."""

from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from particles.formats.readers.cache import cached
from particles.formats.readers.common import Floats, unit_vectors
from particles.formats.readers.gltf_animation import Clip
from particles.formats.readers.mesh import read_faces, read_mesh
from particles.scene.params import Vector

_SPHERE_RINGS = 48
BALL_SAG = (np.pi / _SPHERE_RINGS) ** 2 / 4  # how far the middle of a face of `ball` lies under the true sphere
_CREASE_COSINE = 0.85  # a corner whose smooth normal leans further than this from its face's is on a sharp edge
_MOST_CREASED_FACES = 300_000  # beyond, faces are too small for creases to show, and too many to unshare
_MOST_SHARED_FACES = 50_000  # finding the equal corners of more would take longer than it saves


@dataclass(frozen=True)
class Triangles:
    """A mesh whose faces are anticlockwise, seen from outside."""

    corners: Floats  # (n, 6): position and normal; or (n, 9), with a colour
    faces: NDArray[np.int32]
    middle: Vector  # of the bounding box
    extent: Vector  # half its size


def square() -> Triangles:
    """A square from -1 to 1 in x and z, facing up."""
    return _shaded(np.array([[-1, 0, -1], [-1, 0, 1], [1, 0, 1], [1, 0, -1]]), np.array([[0, 1, 2], [0, 2, 3]]))


def cube() -> Triangles:
    """A cube from -1 to 1."""
    vertices = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])
    sides = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
    return _shaded(vertices, _halves(sides), np.zeros((8, 3)))


def ball() -> Triangles:
    """A sphere of radius 1."""
    rings, columns = _SPHERE_RINGS + 1, 2 * _SPHERE_RINGS + 1
    down, around = np.meshgrid(np.linspace(0, np.pi, rings), np.linspace(0, 2 * np.pi, columns), indexing="ij")
    vertices = np.stack([np.sin(down) * np.sin(around), np.cos(down), np.sin(down) * np.cos(around)], -1).reshape(-1, 3)
    first = np.arange(rings * columns).reshape(rings, columns)[:-1, :-1].reshape(-1, 1)
    faces = _halves(first + np.array([0, columns, columns + 1, 1]))
    return Triangles(np.hstack([vertices, vertices]).astype(np.float32), faces.astype(np.int32), (0, 0, 0), (1, 1, 1))


def from_file(path: Path) -> Triangles:
    mesh = read_mesh(path)
    return _shaded(mesh.vertices, mesh.faces, mesh.normals)


def from_clip(clip: Clip, progress: float) -> Triangles:
    return _shaded(clip.pose(progress), clip.mesh.faces)


@cached
def particle_model(path: Path | None) -> Triangles:
    """A file's mesh with its colours, or else the built-in rock. It is centred, and its longest extent is 1."""
    if path:
        mesh = read_faces(path)
        colors = np.ones_like(mesh.vertices) if mesh.colors is None else mesh.colors[:, :3]
        model = _shaded(mesh.vertices, mesh.faces, mesh.normals, colors)
    else:
        model = _rock()
    corners, faces, longest = model.corners.copy(), model.faces, max(*model.extent, 1e-20)
    corners[:, :3] = (corners[:, :3] - model.middle) / (2 * longest)
    if len(faces) <= _MOST_SHARED_FACES:  # a corner that faces share is transformed only once for each particle
        corners, places = np.unique(corners, axis=0, return_inverse=True)
        faces = places.ravel()[faces].astype(np.int32)
    x, y, z = (part / (2 * longest) for part in model.extent)
    return Triangles(corners, faces, (0, 0, 0), (x, y, z))


def _rock() -> Triangles:
    """The hull of a few scattered points, longest along z. Its normals are 0, so its faces are flat."""
    steps = np.arange(12)
    height, around = 1 - (2 * steps + 1) / len(steps), 2.4 * steps
    points = np.stack([np.sqrt(1 - height**2) * np.cos(around), np.sqrt(1 - height**2) * np.sin(around), height], 1)
    points += np.random.default_rng(4).normal(0, 0.24, points.shape)
    points = unit_vectors(points.astype(np.float32)) * np.array([0.85, 0.7, 1.1], np.float32)
    triples = np.array(list(combinations(steps.tolist(), 3)))
    triples = np.vstack([triples, triples[:, ::-1]])
    a, b, c = points[triples.T]
    heights = np.einsum("tk,tpk->tp", np.cross(b - a, c - a), points - a[:, None])
    faces = triples[heights.max(axis=1) < 1e-6].astype(np.int32)
    low, high = points.min(axis=0), points.max(axis=0)
    corners = np.hstack([points, np.zeros_like(points), np.ones_like(points)])
    return Triangles(corners, faces, tuple(((low + high) / 2).tolist()), tuple(((high - low) / 2).tolist()))


def _halves(quads: NDArray[np.int64]) -> NDArray[np.int64]:
    return quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def _shaded(
    vertices: NDArray[np.generic],
    faces: NDArray[np.integer],
    normals: NDArray[np.generic] | None = None,
    colors: Floats | None = None,
) -> Triangles:
    """A file's mesh, with smooth normals except at creases. Where a normal is 0, the shader uses the face's."""
    places = vertices.astype(np.float32)
    low, high = places.min(axis=0), places.max(axis=0)
    middle, extent = (low + high) / 2, (high - low) / 2
    a, b, c = ((places[faces[:, corner]] - middle) / max(extent.max(), 1e-20) for corner in range(3))
    areas = np.cross(b - a, c - a)
    if (a * areas).sum(dtype=np.float64) < -1e-6:  # a negative volume: the file is inside out
        faces, areas = faces[:, ::-1], -areas
    if normals is None:
        sums = [np.bincount(faces.ravel(), np.repeat(areas[:, axis], 3), len(places)) for axis in range(3)]
        normals = unit_vectors(np.stack(sums, axis=1).astype(np.float32))
    corners = np.hstack([places, normals] if colors is None else [places, normals, colors], dtype=np.float32)
    if len(faces) <= _MOST_CREASED_FACES:
        corners, flat = corners[faces.ravel()], np.repeat(unit_vectors(areas), 3, axis=0)
        creased = np.abs((corners[:, 3:6] * flat).sum(axis=1)) < _CREASE_COSINE
        corners[creased, 3:6] = flat[creased]
        faces = np.arange(len(corners)).reshape(-1, 3)
    return Triangles(corners, np.ascontiguousarray(faces, np.int32), tuple(middle.tolist()), tuple(extent.tolist()))
