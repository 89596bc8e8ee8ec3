"""Changing the stops of curves and gradients."""

import bisect
from typing import Any

import numpy as np

from particles.scene.params import MOST_STOPS, Gradient
from particles.scene.ramps import hex_color, srgba

Stops = tuple[tuple[float, Any], ...]


def inserted(stops: Stops, place: float, value: Any) -> tuple[Stops, int]:
    """Return the stops with one added, and its index. If there is no room, the index is the nearest stop's."""
    if len(stops) >= MOST_STOPS:
        return stops, min(range(len(stops)), key=lambda index: abs(stops[index][0] - place))
    place = round(min(max(place, 0.0), 1.0), 3)
    index = bisect.bisect_right([stop[0] for stop in stops], place)
    return (*stops[:index], (place, value), *stops[index:]), index


def moved(stops: Stops, index: int, place: float, value: Any) -> Stops:
    """Move a stop, but not past its neighbours, so that its index stays the same through a drag."""
    least = stops[index - 1][0] if index else 0.0
    most = stops[index + 1][0] if index + 1 < len(stops) else 1.0
    return (*stops[:index], (min(max(round(place, 3), least), most), value), *stops[index + 1 :])


def removed(stops: Stops, index: int) -> Stops:
    """Remove a stop, unless it is the only one."""
    return (*stops[:index], *stops[index + 1 :]) or stops


def color_at(gradient: Gradient, place: float) -> str:
    places, channels = [stop[0] for stop in gradient], zip(*(srgba(color) for _, color in gradient), strict=True)
    return hex_color([float(np.interp(place, places, channel)) for channel in channels])
