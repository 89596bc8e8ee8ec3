"""Curves as lines of short, straight segments."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from particles.formats.readers.svg import Polyline, trace_svg
from particles.scene.params import Vector

_STEPS_PER_SPAN = 32


def curve_lines(file: Path | None, points: tuple[Vector, ...], smooth: bool, closed: bool) -> tuple[Polyline, ...]:
    """Return the paths of an SVG file, or without one, the curve through the points."""
    return trace_svg(file).lines if file else (_through(points, smooth, closed),)


@lru_cache(maxsize=64)
def _through(points: tuple[Vector, ...], smooth: bool, closed: bool) -> Polyline:
    places = np.array([*points, *points[:closed]], np.float64)
    lengths = np.linalg.norm(np.diff(places, axis=0), axis=1)
    apart = lengths > 1e-9 * lengths.max()
    places = places[np.concatenate([[True], apart])]
    if not smooth or len(places) < 3:
        return Polyline(places)
    from scipy.interpolate import CubicSpline

    # Centripetal knots (Lee, 1989) keep the spline from swinging wide where points are unevenly spaced.
    knots = np.concatenate([[0], np.sqrt(lengths[apart]).cumsum()])
    if closed:
        places[-1] = places[0]
    spline = CubicSpline(knots, places, bc_type="periodic" if closed else "natural")
    steps = np.arange((len(places) - 1) * _STEPS_PER_SPAN) / _STEPS_PER_SPAN
    return Polyline(np.concatenate([spline(np.interp(steps, np.arange(len(knots)), knots)), places[-1:]]))
