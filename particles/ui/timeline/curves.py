"""A track's picture in its lane: the curves of its numbers, or its colour over time."""

import bisect
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from imgui_bundle import imgui
from numpy.typing import NDArray

from particles.scene.animation import Track
from particles.scene.keyframes import Keyframes
from particles.ui import theme
from particles.ui.editing.numbers import brief
from particles.ui.editing.stops import color_at
from particles.ui.theme import faded, packed, px
from particles.ui.timeline.axis import Axis

_PIXELS_A_SAMPLE = 6
_PIXELS_A_SWATCH = 20
_MOST_CORNERS = 400  # keys in view that the curve passes through exactly


def part_colors(count: int) -> list[int]:
    return [theme.AXES[part % len(theme.AXES)] for part in range(count)] if count > 1 else [theme.KEYED]


def keys_in_view(keys: Keyframes, axis: Axis) -> range:
    return range(
        bisect.bisect_left(keys.times, axis.time_at(axis.left)), bisect.bisect(keys.times, axis.time_at(axis.right))
    )


@dataclass(frozen=True)
class Height:
    """Where in a lane each value is."""

    top: float
    bottom: float
    low: float
    high: float

    def y_of(self, value: float) -> float:
        return self.bottom - (value - self.low) / (self.high - self.low) * (self.bottom - self.top)

    def value_at(self, y: float) -> float:
        return self.low + (self.bottom - y) / (self.bottom - self.top) * (self.high - self.low)


class Curves:
    """One track, sampled for one stretch of time. `source` is its keyframes in the scene."""

    def __init__(self, track: Track, source: Keyframes, axis: Axis) -> None:
        self.source, self.axis = source, axis
        self._swatches: list[tuple[float, int, int]] = []
        self._lines: tuple[Height | None, list[list[imgui.ImVec2]]] = None, []
        if track.colored:
            times = self._times(track.keys, _PIXELS_A_SWATCH)
            self._swatches = [(axis.x_of(time), *_ends_of(track.value_at(time))) for time in times]
            return
        times = self._times(track.keys, _PIXELS_A_SAMPLE)
        self._x = list(map(axis.x_of, times))
        self._values: NDArray[np.float64] = np.array([np.ravel(track.keys.value_at(time)) for time in times])
        self._values = self._values.clip(*track.spec.limits)
        low, high = float(self._values.min()), float(self._values.max())
        room = 0.0 if high - low > 1e-9 * abs(high) else abs(high) / 2 or 1.0
        self.range = low - room, high + room

    def draw_colors(self, top: float, bottom: float) -> None:
        """A gradient runs from the top of the strip to its bottom."""
        draw = imgui.get_window_draw_list()
        for (left, upper, lower), (right, next_upper, next_lower) in pairwise(self._swatches):
            draw.add_rect_filled_multi_color((left, top), (right, bottom), upper, next_upper, next_lower, lower)

    def draw_lines(self, height: Height, strength: float) -> None:
        if self._lines[0] != height:
            lines = [list(map(imgui.ImVec2, self._x, map(height.y_of, part))) for part in self._values.T.tolist()]
            self._lines = height, lines
        draw = imgui.get_window_draw_list()
        for line, color in zip(self._lines[1], part_colors(len(self._lines[1])), strict=True):
            draw.add_polyline(line, faded(color, strength), (1.0 + strength / 2) * theme.current.scale, 0)  # type: ignore[arg-type]

    def draw_scale(self, height: Height) -> None:
        draw, axis = imgui.get_window_draw_list(), self.axis
        imgui.push_font(None, theme.SMALL_SIZE - 1)
        for value in (height.low, height.high):
            y, words = round(height.y_of(value)), brief(value)
            draw.add_line_h(axis.left, axis.right, y, theme.LINE)
            draw.add_text(
                (axis.right - imgui.calc_text_size(words).x - px(5), y - px(13) * (value == height.low) + 1),
                theme.DIM,
                words,
            )
        imgui.pop_font()

    def _times(self, keys: Keyframes, pixels: int) -> list[float]:
        axis, shown = self.axis, keys_in_view(keys, self.axis)
        count = max(round((axis.right - axis.left) / px(pixels)), 2)
        if len(shown) > _MOST_CORNERS:
            count, shown = max(count, _MOST_CORNERS), range(0)
        corners = np.array(keys.times[shown.start : shown.stop])
        just_before = corners - 0.1 / axis.pixels_a_second if keys.ease == "step" else corners
        even = np.linspace(max(axis.time_at(axis.left), 0.0), axis.time_at(axis.right), count)
        return list(np.unique(np.concatenate([even, corners, just_before.clip(0)])).tolist())


def _ends_of(value: str | tuple[tuple[float, str], ...]) -> tuple[int, int]:
    upper, lower = (value, value) if isinstance(value, str) else (color_at(value, 0.15), color_at(value, 0.7))
    return packed(upper[:7]), packed(lower[:7])
