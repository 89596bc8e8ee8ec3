"""A scene's gas on the host."""

from typing import Any

import numpy as np

from particles.capture.geometry.fga import CellField
from particles.scene.model import Scene
from particles.scene.params import Vector
from particles.scene.systems import systems_of
from particles.solvers.engine import Engine


def has_gas(scene: Scene) -> bool:
    return "gas" in map(str, systems_of(scene))


def gas_of(engine: Engine) -> Any:
    return engine.read_volume()  # type: ignore[attr-defined]


def resampled(field: CellField, low: Vector, high: Vector, sides: tuple[int, int, int]) -> CellField:
    """The field on another grid, interpolated linearly. Outside its own box it is 0."""
    vectors = field.vectors
    for axis, count in enumerate(sides):
        own = vectors.shape[2 - axis]
        centres = low[axis] + (np.arange(count) + 0.5) / count * (high[axis] - low[axis])
        shares = (centres - field.low[axis]) / (field.high[axis] - field.low[axis])
        places = np.round(shares * own - 0.5, 9).clip(0, own - 1)
        weights = np.maximum(1 - np.abs(places[:, None] - np.arange(own)), 0) * ((shares >= 0) & (shares <= 1))[:, None]
        vectors = np.moveaxis(np.tensordot(weights.astype(np.float32), vectors, (1, 2 - axis)), 0, 2 - axis)
    return CellField(vectors, low, high)
