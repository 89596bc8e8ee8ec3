"""An emitter's bar: when it gives birth, and how long its last particles live on. Drag it, or either end."""

import math

from imgui_bundle import imgui

from particles.scene.emitters import Emitter
from particles.scene.ramps import hex_color, srgba
from particles.scene.spans import ActiveSpan
from particles.ui.editing import keys
from particles.ui.editing.editor import Editor
from particles.ui.theme import faded, packed, px
from particles.ui.timeline.axis import Axis
from particles.ui.widgets import basic

_GRIP = 6
_MOST_BURSTS = 100  # that are marked
_HINTS = {"whole": "Drag to change when it starts.", "start": "Drag its start.", "end": "Drag to set its duration."}


def emitter_color(emitter: Emitter) -> int:
    """The most vivid of its colours, lightened, so that bars can be told apart as their particles are."""
    colors = [srgba(color) for _, color in (*emitter.look.color, *emitter.palette)]
    vivid = max(colors, key=lambda color: (max(color[:3]) - min(color[:3])) * (0.3 + color[3]))[:3]
    return packed(hex_color([0.25 + 0.75 * channel for channel in vivid]))


def draw_span(emitter: Emitter, span: ActiveSpan, axis: Axis, top: float, bottom: float, strength: float) -> None:
    """A sub-emitter's bar is thinner, since its parent decides it."""
    draw, color, inset = imgui.get_window_draw_list(), emitter_color(emitter), px(7 if emitter.parent else 4)
    left, right, gone = map(axis.x_of, (span.first_birth, span.last_birth, span.last_death))
    top, bottom, tail = top + inset, bottom - inset, faded(color, 0.5 * strength)
    if gone > right:
        tail = faded(color, 0.2 * strength) if span.last_death == math.inf else tail
        clear = tail if span.last_death == math.inf else faded(color, 0.07 * strength)
        draw.add_rect_filled_multi_color((right, top + 1), (gone, bottom - 1), tail, clear, clear, tail)
    if right > left:
        draw.add_rect_filled((left, top), (right, bottom), faded(color, 0.6 * strength), px(3))
        draw.add_rect((left, top), (right, bottom), faded(color, strength), px(3))
    for time in _bursts(emitter, span, axis):
        x = round(axis.x_of(time))
        draw.add_rect_filled((x - px(2), top - px(1)), (x + px(2), bottom + px(1)), faded(color, strength), px(2))


class SpanDrag:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._part = ""
        self._held = (0.0, 0.0, 0.0)  # the start, the duration and the pointer's time, when the drag began

    def update(self, index: int, span: ActiveSpan, axis: Axis) -> None:
        """Handle the mouse on the last item, which is the emitter's lane."""
        emitter, x = self._editor.scene_now.emitter[index], imgui.get_mouse_pos().x
        if imgui.is_item_activated() or not (imgui.is_item_active() or imgui.is_item_deactivated()):
            self._part = _part_at(emitter, span, axis, x)
            self._held = emitter.start, emitter.duration, axis.time_at(x)
        if not self._part:
            return
        imgui.set_mouse_cursor(imgui.MouseCursor_.hand if self._part == "whole" else imgui.MouseCursor_.resize_ew)
        basic.hint(_HINTS[self._part])
        if basic.is_dragged():
            self._drag(index, axis, axis.time_at(x), emitter.prewarm)

    def _drag(self, index: int, axis: Axis, time: float, prewarm: float) -> None:
        editor, (start, duration, began) = self._editor, self._held
        step, now = editor.scene.step, editor.controls.time
        if self._part == "end":
            endless = time > axis.time_at(axis.right)
            values = {"duration": 0.0 if endless else max(axis.snapped(time, now) - start + prewarm, step)}
        else:
            values = {"start": axis.snapped(start + time - began, now)}
        if self._part == "start" and duration:
            values["start"] = min(values["start"], start + duration - step)
            values["duration"] = start + duration - values["start"]
        for key, value in values.items():
            editor.set(f"emitter.{index}.{key}", keys.key_time(editor.scene, value), merge_as=f"emitter.{index}")


def _part_at(emitter: Emitter, span: ActiveSpan, axis: Axis, x: float) -> str:
    """An endless bar has its end at the edge of the view."""
    left, right = axis.x_of(span.first_birth), axis.x_of(span.last_birth)
    right = axis.right - px(_GRIP) if span.last_birth == math.inf else right
    if emitter.parent or not left - px(_GRIP) <= x <= right + px(_GRIP):
        return ""
    if right - left > px(_GRIP) and x >= right - px(_GRIP):
        return "end"
    if span.first_birth != emitter.start - emitter.prewarm:  # with a count, it starts in its steady state
        return ""
    return "start" if right - left > 3 * px(_GRIP) and x <= left + px(_GRIP) else "whole"


def _bursts(emitter: Emitter, span: ActiveSpan, axis: Axis) -> list[float]:
    start, interval = emitter.start - emitter.prewarm, emitter.burst_interval
    if emitter.parent or not emitter.burst:
        return []
    if not interval:
        return [start]
    first = max(math.floor((axis.start - start) / interval), 0)
    stop = math.ceil((min(span.last_birth, axis.time_at(axis.right)) - start) / interval - 1e-9)
    return [start + number * interval for number in range(first, stop)] if stop - first <= _MOST_BURSTS else []
