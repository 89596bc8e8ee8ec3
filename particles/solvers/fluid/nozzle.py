"""Where a liquid's emitter gives birth, so that the stream leaves it at rest density.

The opening is the shape as seen along its own axis that lies nearest to the velocity. It has a site for each square of
the lattice. The sites take turns, and each gives birth again when its last particle has moved on by a spacing.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from operator import attrgetter
from typing import Any

import numpy as np

from particles.formats.readers.common import Floats, stamp_of
from particles.scene.emitters import Emitter
from particles.scene.shapes import Shaped
from particles.solvers.shapes import lattice

_PLASTIC = 1.324717957244746  # its powers spread the turns of neighbouring sites most evenly
_SHAPE_KEYS = sorted(Shaped.model_fields.keys() - {"position", "rotation"})
_shape_values = attrgetter(*_SHAPE_KEYS)


@dataclass(frozen=True, eq=False)
class Nozzle:
    sites: Floats  # (n, 3), in the emitter's frame and in the order of their turns
    area: float


def flow_of(emitter: Emitter, spacing: float) -> float:
    """Births a second: the opening's area, times the speed through it."""
    speed = abs(emitter.velocity[_axis_of(emitter)]) * (1 - emitter.speed_variation / 2)
    area = _plain_area(emitter, _axis_of(emitter), spacing) or nozzle_of(emitter, spacing).area
    return speed * area / spacing**3


def nozzle_of(emitter: Emitter, spacing: float) -> Nozzle:
    return _nozzle(
        _shape_of(_shape_values(emitter)), _axis_of(emitter), spacing, emitter.file and stamp_of(emitter.file)
    )


@lru_cache(maxsize=64)
def _shape_of(values: tuple[Any, ...]) -> Shaped:
    return Shaped.model_construct(**dict(zip(_SHAPE_KEYS, values, strict=True)))


def _axis_of(emitter: Emitter) -> int:
    return max((1, 0, 2), key=lambda axis: abs(emitter.velocity[axis]))


def _plain_area(shape: Shaped, axis: int, spacing: float) -> float | None:
    """Of an opening that is a circle or a rectangle."""
    if shape.shape == "sphere" or (shape.shape in ("disc", "cone") and axis == 1):
        return math.pi * shape.radius**2
    return (
        math.prod(side or spacing for index, side in enumerate(shape.size) if index != axis)
        if shape.shape == "box"
        else None
    )


@lru_cache(maxsize=64)
def _nozzle(shape: Shaped, axis: int, spacing: float, stamp: object) -> Nozzle:
    """`stamp` keeps the cache from outliving a change to the shape's file."""
    across = [other for other in range(3) if other != axis]
    area = _plain_area(shape, axis, spacing)
    if area:  # rounded up to whole sites, since a stream that is too dense would burst
        widths = [shape.size[other] if shape.shape == "box" else 2 * shape.radius + 2 * spacing for other in across]
        lines = [
            np.arange(count) - (count - 1) / 2 for count in (max(math.ceil(w / spacing - 1e-4), 1) for w in widths)
        ]
        cells = np.stack(np.meshgrid(*lines), axis=-1).reshape(-1, 2)
        if shape.shape != "box":
            cells = cells[np.argsort(np.hypot(*cells.T), kind="stable")[: math.ceil(area / spacing**2)]]
        sites = np.zeros((len(cells), 3), np.float32)
        sites[:, across] = cells * spacing
        sites[:, axis] = shape.length if shape.shape == "cone" else 0
    else:
        places = lattice.fill(shape, spacing)
        places = places if len(places) else np.zeros((1, 3), np.float32)
        sites = places[np.unique(places[:, across], axis=0, return_index=True)[1]]
    turns = sites[:, across] / spacing @ (1 / _PLASTIC, 1 / _PLASTIC**2) % 1
    return Nozzle(sites[np.argsort(turns, kind="stable")], area or len(sites) * spacing**2)
