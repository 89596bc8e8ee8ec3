"""Keyframes of colours and gradients. They blend as rows of numbers, in sRGB, as a gradient's own stops do."""

from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter, ValidationError

from particles.errors import SceneError
from particles.scene.params import MOST_STOPS, Color, Gradient
from particles.scene.ramps import hex_color, srgba

_STOP = 5  # numbers: its place, red, green, blue and alpha


def color_rows(values: Sequence[Any], *, gradients: bool) -> tuple[tuple[float, ...], ...]:
    """Return a row for each key, all of one length.

    Gradients with equally many stops blend stop by stop, so that stops can slide. Others are sampled at common places.
    """
    try:
        parsed = _parser(gradients).validate_python(values)
    except ValidationError:
        wanted = 'a colour "#rrggbb" or "#rrggbbaa"' + ", a list of colours, or a list of [place, colour]" * gradients
        raise SceneError(f"each of the keyframes' values must be {wanted}.") from None
    if not gradients:
        return tuple(map(srgba, parsed))
    stops = [np.array([(place, *srgba(color)) for place, color in gradient]) for gradient in parsed]
    if len(set(map(len, stops))) > 1:
        places = np.array(sorted({place for place, _ in chain(*parsed)}))
        places = places if len(places) <= MOST_STOPS else np.linspace(0, 1, MOST_STOPS)
        stops = [np.stack([places, *(np.interp(places, own[:, 0], part) for part in own.T[1:])], 1) for own in stops]
    return tuple(tuple(own.ravel().tolist()) for own in stops)


def color_of(row: NDArray[np.float64]) -> Color | Gradient:
    """The colour or gradient that a row, or a blend of rows, stands for."""
    if len(row) < _STOP:
        return hex_color(row.tolist())
    stops = row.reshape(-1, _STOP)
    places = np.maximum.accumulate(stops[:, 0].clip(0, 1)).round(4)  # a spline may overshoot
    return tuple(zip(places.tolist(), map(hex_color, stops[:, 1:].tolist()), strict=True))


@cache
def _parser(gradients: bool) -> TypeAdapter[Any]:
    return TypeAdapter(list[Gradient] if gradients else list[Color])
