"""Aiming and zooming a view without moving its eye, so that nothing in the picture shifts against anything else."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from particles.formats.flipbook import Cell
from particles.render.camera import View
from particles.scene.params import Vector

_AIMING_ROUNDS = 8


@dataclass(frozen=True)
class Framing:
    """`x` and `y` are the point to aim at, in focal lengths to the right of the view's middle and above it."""

    x: float = 0.0
    y: float = 0.0
    zoom: float = 1.0

    def apply(self, view: View) -> View:
        axes, focal = np.array([view.right, view.up, view.forward]), view.focal * self.zoom
        if view.orthographic:
            return replace(view, focal=focal, eye=_vector(view.eye + view.distance * ([self.x, self.y] @ axes[:2])))
        right, up, forward = map(_vector, self._axes @ axes)
        return replace(view, focal=focal, right=right, up=up, forward=forward)

    def points_at(self, pixels: NDArray[np.float64], view: View) -> NDArray[np.float64]:
        """Where pixels of the framed `view`, counted from its middle, lie in the unframed one, as `x` and `y` do."""
        spots = pixels / (view.focal * self.zoom)
        if view.orthographic:
            return np.add(spots, (self.x, self.y))
        return _projected(spots, self._axes)

    @classmethod
    def around(cls, points: NDArray[np.float64], view: View, margin: float) -> "Framing":
        """The closest framing that shows all of these points, with `margin` pixels to spare on each side."""
        aim = np.zeros(2)
        for _ in range(_AIMING_ROUNDS):  # turning the view changes the outline a little
            seen = points - aim if view.orthographic else _projected(points, cls(*aim)._axes.T)
            aim = aim + (seen.min(axis=0) + seen.max(axis=0)) / 2
        room = np.array(view.size) / 2 - margin
        return cls(float(aim[0]), float(aim[1]), float((room / np.abs(seen).max(axis=0)).min() / view.focal))

    @property
    def _axes(self) -> NDArray[np.float64]:
        """Right, up and forward after aiming, as rows, in terms of those before."""
        forward, right = np.array([self.x, self.y, 1.0]), np.array([1.0, 0.0, -self.x])
        axes = np.array([right, np.cross(forward, right), forward])
        return np.asarray(axes / np.linalg.norm(axes, axis=1, keepdims=True))


def cell_of(view: View) -> Cell:
    """The rectangle that a view shows, as deep as its target."""
    width, height = (side * view.distance / view.focal for side in view.size)
    return Cell(
        view.size, (width, height), _vector(view.eye + view.distance * np.array(view.forward)), view.right, view.up
    )


def _projected(spots: NDArray[np.float64], axes: NDArray[np.float64]) -> NDArray[np.float64]:
    rays = np.column_stack([spots, np.ones(len(spots))]) @ axes
    return np.asarray(rays[:, :2] / np.maximum(rays[:, 2:], 1e-3))


def _vector(numbers: NDArray[np.float64]) -> Vector:
    x, y, z = numbers.tolist()
    return x, y, z
