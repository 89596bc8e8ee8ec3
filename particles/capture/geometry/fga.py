"""Writing vector fields as FGA: text, with three counts, two corners and then the vectors, x running fastest."""

from dataclasses import dataclass
from typing import BinaryIO

import numpy as np

from particles.capture.geometry.axes import Up
from particles.formats.readers.common import Floats
from particles.scene.params import Vector

_CENTIMETRES = 100.0


@dataclass(frozen=True)
class CellField:
    """A vector in the middle of each cell of a box."""

    vectors: Floats  # [z][y][x][3]
    low: Vector
    high: Vector


def write_fga(file: BinaryIO, field: CellField, up: Up) -> None:
    """With z up it is in Unreal's terms: centimetres, y and z swapped, and the corners of a texture's outer cells.

    With y up it is as a scene's `field` force reads it: metres, and the corners on the outer samples.
    """
    vectors, corners = field.vectors, np.array([field.low, field.high])
    if up == "z":
        vectors, corners = vectors.swapaxes(0, 1)[..., (0, 2, 1)] * _CENTIMETRES, corners[:, (0, 2, 1)] * _CENTIMETRES
    else:
        corners = corners + np.outer((0.5, -0.5), (corners[1] - corners[0]) / vectors.shape[2::-1])
    for rows in (np.array([vectors.shape[2::-1], *corners]), *np.nan_to_num(vectors)):
        file.write((b"%.7g,%.7g,%.7g,\n" * (rows.size // 3)) % tuple(rows.ravel().tolist()))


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
