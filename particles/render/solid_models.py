"""A drawn collider's model, and where it stands in view space."""

from dataclasses import dataclass
from functools import lru_cache

import moderngl
import numpy as np
from numpy.typing import NDArray

from particles.render import models
from particles.render.camera import View
from particles.render.graphics import Owner, Shader
from particles.render.poses import pose_of
from particles.render.uniforms import seen_direction, seen_point
from particles.scene.colliders import Collider, Mesh, Sphere
from particles.scene.geometry import Basis
from particles.scene.params import Color, Vector
from particles.scene.ramps import linear_rgba

_SLACK_CELLS = 0.3  # of a mesh's distance field; less than the shell that keeps particles off a sheet's far side
_PROBES = 200
_BURIED = 0.08  # a mesh's stand-in casts no shadow on a mesh that has this share of its corners inside it


class SolidModel(Owner):
    def __init__(self, gl: moderngl.Context, triangles: models.Triangles) -> None:
        super().__init__()
        self.middle, self.extent = triangles.middle, triangles.extent
        self._gl = gl
        self.probes = triangles.corners[:: len(triangles.corners) // _PROBES + 1, :3].copy()  # some of its corners
        self._arrays: dict[Shader, moderngl.VertexArray] = {}
        parts = (triangles.corners, triangles.faces) if len(triangles.faces) else ()  # a point cloud has no faces
        self._buffers = [self.own(gl.buffer(part)) for part in parts]

    def pose(self, triangles: models.Triangles) -> None:
        """Take another frame of the same animation."""
        self.middle, self.extent = triangles.middle, triangles.extent
        for buffer, part in zip(self._buffers, (triangles.corners, triangles.faces), strict=False):
            buffer.write(part)

    def draw(self, shader: Shader) -> None:
        if not self._buffers:
            return
        if shader not in self._arrays:
            corners, faces = self._buffers
            layout = [(corners, "3f 3f", "position", "normal")]
            self._arrays[shader] = self.own(self._gl.vertex_array(shader.program, layout, faces))
        self._arrays[shader].render()


@dataclass(frozen=True, slots=True)
class Placed:
    """A collider's model in view space."""

    collider: Collider
    model: SolidModel
    centre: Vector
    turn: tuple[float, ...]  # a 3×3 matrix, column after column
    extent: Vector
    moving: tuple[float, ...]  # a 3×4 matrix from a place in the model to its velocity

    @property
    def reach(self) -> float:
        return self.extent[0] * self.model.extent[0] + self.extent[1] * self.model.extent[1]

    @property
    def slack(self) -> float:
        """How far the surface that particles meet may lie from the one that is drawn."""
        match self.collider:
            case Mesh(scale=scale, resolution=resolution):
                return _SLACK_CELLS * 2 * max(self.model.extent) * scale / resolution
            case Sphere(radius=radius):
                return models.BALL_SAG * radius
        return 0.0


@lru_cache(maxsize=128)
def albedo_of(color: Color) -> tuple[float, ...]:
    return linear_rgba(color)[:3]


def place(collider: Collider, model: SolidModel, view: View, later: tuple[Collider, float] | None) -> Placed:
    """`later` is the collider after a very short time, and that time."""
    centre, axes, extent = pose_of(collider, view)
    turn = (*seen_direction(view, axes[0]), *seen_direction(view, axes[1]), *seen_direction(view, axes[2]))
    moving = (0.0,) * 12
    if later:
        now, then = (_matrix(*pose_of(each, view)) for each in (collider, later[0]))
        velocities = np.array(view.rates) @ now + np.array(view.rows) @ (then - now) / later[1]
        moving = tuple(velocities.T.ravel().tolist())
    return Placed(collider, model, seen_point(view, centre), turn, extent, moving)


def _matrix(centre: Vector, axes: Basis, extent: Vector) -> NDArray[np.float64]:
    """From the model to the world, 4×4."""
    return np.vstack([np.column_stack([np.transpose(axes) * extent, centre]), (0, 0, 0, 1)])


def blocker_uniforms(placed: Placed) -> dict[str, object]:
    centre, rounding, extent = _stand_in(placed)
    return {"turn": placed.turn, "centre": (*centre, rounding), "extent": extent}


def shading_of(blocker: Placed, shaded: Placed) -> float:
    """How far a collider's stand-in shades another collider, from 0 to 1.

    Meshes that interlock, as trees do with their hill, lie inside each other's stand-ins, and would be black there.
    """
    if blocker is shaded:
        return 0.0
    if blocker.collider.kind != "mesh" or shaded.collider.kind == "plane":
        return 1.0
    centre, rounding, extent = _stand_in(blocker)
    points = (shaded.model.probes * shaded.extent) @ np.reshape(shaded.turn, (3, 3)) + np.subtract(
        shaded.centre, centre
    )
    outside = np.maximum(np.abs(points @ np.reshape(blocker.turn, (3, 3)).T) - extent, 0)
    buried = float(np.mean((outside**2).sum(axis=1) < rounding**2))
    return max(1 - buried / _BURIED, 0.0)


def _stand_in(placed: Placed) -> tuple[tuple[float, ...], float, tuple[float, ...]]:
    """The centre, rounding and inner extent of a rounded box. A mesh fills only part of its bounding box."""
    kind, model, turn = placed.collider.kind, placed.model, placed.turn
    half = [(0.75 if kind == "mesh" else 1.0) * a * b for a, b in zip(placed.extent, model.extent, strict=True)]
    half = [max(side, 1e-9) for side in half]
    rounding = 0.0 if kind == "box" else min(half)
    x, y, z = (a * b for a, b in zip(placed.extent, model.middle, strict=True))
    centre = (placed.centre[row] + turn[row] * x + turn[3 + row] * y + turn[6 + row] * z for row in range(3))
    return tuple(centre), rounding, tuple(side - rounding for side in half)
