"""Level meters, a spectrum whose band can be dragged, and a binding's level around the playhead."""

import math

import numpy as np
from imgui_bundle import imgui
from numpy.typing import NDArray

from particles.formats.spectrum import EDGES
from particles.scene.signals import Pulses, Signal
from particles.ui import theme
from particles.ui.theme import faded, px
from particles.ui.widgets import basic

_LOWEST, _HIGHEST = 28.0, 20_480.0  # Hz, at the spectrum's two ends
_MARKS = {100: "100", 1000: "1k", 10_000: "10k Hz"}
_DECIBELS = 66.0  # from the top of the spectrum to its bottom
_TRACE_SECONDS = 4.0
_TRACE_POINTS = 120


def level_bar(level: float | None, x: float, y: float, width: float, height: float) -> None:
    """A level of None, which has no source, leaves the bar dark."""
    draw = imgui.get_window_draw_list()
    draw.add_rect_filled((x, y), (x + width, y + height), theme.PLOT_BACKGROUND, px(2))
    if level is not None:
        draw.add_rect_filled((x, y), (x + max(width * level, px(2)), y + height), theme.SOUND, px(2))


def spectrum(
    name: str, amplitudes: NDArray[np.floating], band: tuple[float, float] | None, width: float
) -> tuple[float, float] | None:
    """Draw a bar for each band, lit within `band`. Returns a new one while the user drags across it."""
    (x, y), height, draw = imgui.get_cursor_screen_pos(), px(54), imgui.get_window_draw_list()
    imgui.invisible_button(name, (width, height))
    bottom, octaves = y + height - px(14), math.log2(_HIGHEST / _LOWEST)

    def across(hertz: float) -> float:
        return x + width * math.log2(min(max(hertz, _LOWEST), _HIGHEST) / _LOWEST) / octaves

    draw.add_rect_filled((x, y), (x + width, y + height), theme.PLOT_BACKGROUND, px(4))
    if band:
        draw.add_rect_filled((across(band[0]), y), (across(band[1]), y + height), faded(theme.SOUND, 0.16), px(2))
    shares = np.clip(1 + 20 * np.log10(np.maximum(amplitudes.astype(float), 1e-9)) / _DECIBELS, 0.02, 1)
    for low, high, share in zip(EDGES[:-2].tolist(), EDGES[1:-1].tolist(), shares.tolist(), strict=False):
        color = theme.SOUND if not band or band[0] <= (low + high) / 2 <= band[1] else faded(theme.DIM, 0.6)
        draw.add_rect_filled((across(low) + 1, bottom - share * (bottom - y - px(2))), (across(high), bottom), color)
    imgui.push_font(None, theme.SMALL_SIZE - 1.5)
    for hertz, label in _MARKS.items():
        basic.put_text(label, across(hertz) - px(24), bottom - px(2), px(48), theme.DIM, 0.5)
    imgui.pop_font()
    basic.hint("Drag across it to choose the pitches that the binding listens to." if band else "")
    if not (band and imgui.is_item_active() and abs(dragged := imgui.get_mouse_drag_delta().x) > px(3)):
        return None
    shares = np.clip((imgui.get_mouse_pos().x - x - np.array([0, dragged])) / width, 0, 1)
    low, high = sorted(float(f"{_LOWEST * 2 ** (share * octaves):.2g}") for share in shares)
    return (low, high) if high > low else None


def trace(signal: Signal, time: float, time_scale: float, width: float) -> None:
    """Draw a signal for a few seconds around the playhead."""
    (x, y), height, draw = imgui.get_cursor_screen_pos(), px(34), imgui.get_window_draw_list()
    imgui.dummy((width, height))
    draw.add_rect_filled((x, y), (x + width, y + height), theme.PLOT_BACKGROUND, px(4))
    span = _TRACE_SECONDS * time_scale
    begin, spacing = time - span / 2, span / _TRACE_POINTS
    times = ((math.ceil(begin / spacing) + np.arange(_TRACE_POINTS)) * spacing).tolist()  # fixed, so it doesn't shimmer
    if isinstance(signal, Pulses):
        times += [moment + shift for moment in signal.corners(begin, begin + span) for shift in (-1e-6, 1e-6)]
    points = [
        imgui.ImVec2(
            x + width * (moment - begin) / span, y + height - px(3) - signal.level_at(moment) * (height - px(6))
        )
        for moment in sorted(times)
    ]
    draw.add_polyline(points, theme.SOUND, theme.current.scale, 0)  # type: ignore[arg-type]
    draw.add_line((x + width / 2, y), (x + width / 2, y + height), theme.ACCENT)
