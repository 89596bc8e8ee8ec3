"""Changing the stops of curves and gradients."""

import bisect
from collections.abc import Sequence
from typing import Any

import numpy as np

from particles.scene.params import MOST_STOPS, Gradient
from particles.scene.ramps import srgba

Stops = tuple[tuple[float, Any], ...]


def inserted(stops: Stops, place: float, value: Any) -> tuple[Stops, int]:
    """The stops with one more, and its index. Where there is no room for it, the nearest one's."""
    if len(stops) >= MOST_STOPS:
        return stops, min(range(len(stops)), key=lambda index: abs(stops[index][0] - place))
    place = round(min(max(place, 0.0), 1.0), 3)
    index = bisect.bisect_right([stop[0] for stop in stops], place)
    return (*stops[:index], (place, value), *stops[index:]), index


def moved(stops: Stops, index: int, place: float, value: Any) -> Stops:
    """A stop can't pass its neighbours, so its index holds through a drag."""
    least = stops[index - 1][0] if index else 0.0
    most = stops[index + 1][0] if index + 1 < len(stops) else 1.0
    return (*stops[:index], (min(max(round(place, 3), least), most), value), *stops[index + 1 :])


def removed(stops: Stops, index: int) -> Stops:
    """The last one stays."""
    return (*stops[:index], *stops[index + 1 :]) or stops


def color_at(gradient: Gradient, place: float) -> str:
    places, channels = [stop[0] for stop in gradient], zip(*(srgba(color) for _, color in gradient), strict=True)
    return hex_color([float(np.interp(place, places, channel)) for channel in channels])


def hex_color(channels: Sequence[float]) -> str:
    """From red, green, blue and alpha. An opaque colour is written without its alpha."""
    text = "#" + bytes(round(min(max(channel, 0.0), 1.0) * 255) for channel in channels).hex()
    return text.removesuffix("ff") if len(channels) == 4 else text
