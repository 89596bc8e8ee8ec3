"""The keys in a lane: drawing them, and selecting, dragging, adding and deleting them."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from imgui_bundle import imgui

from particles.scene.model import Scene
from particles.ui import theme
from particles.ui.editing import keys
from particles.ui.editing.editor import Editor
from particles.ui.editing.keys import KeyPlace
from particles.ui.theme import faded, px
from particles.ui.timeline.axis import Axis
from particles.ui.timeline.curves import Height, keys_in_view, part_colors
from particles.ui.timeline.rows import Row
from particles.ui.widgets import basic

_REACH = 8
_LEAST_SPACING = 5  # pixels for each key; closer ones, such as a recording's, show once the user zooms in


@dataclass(frozen=True)
class Mark:
    """A key's diamond. A row that sums up several tracks has one for all their keys at a time."""

    x: float
    y: float
    time: float
    keys: frozenset[KeyPlace]
    color: int
    part: int | None = None  # on a curve: which of the value's numbers


def marks_of(scene: Scene, row: Row, axis: Axis, middle: float, height: Height | None) -> list[Mark]:
    """With a `height`, they lie on the track's curves."""
    marks, at = list[Mark](), dict[float, set[KeyPlace]]()
    for index in row.tracks:
        track = scene.keyframe[index]
        shown = keys_in_view(track, axis)
        for place in shown if len(shown) * px(_LEAST_SPACING) <= axis.right - axis.left else ():
            time = track.times[place]
            if not height:
                at.setdefault(time, set()).add((index, time))
                continue
            parts, own = np.ravel(track.values[place]).tolist(), frozenset([(index, time)])
            for part, color in enumerate(part_colors(len(parts))):
                marks.append(Mark(axis.x_of(time), height.y_of(parts[part]), time, own, color, part))
    color = theme.DIM if row.muted else theme.KEYED
    return marks + [Mark(axis.x_of(time), middle, time, frozenset(own), color) for time, own in at.items()]


@dataclass(frozen=True)
class _Drag:
    scene: Scene  # as it was when the drag began
    chosen: frozenset[KeyPlace]
    mark: Mark
    height: Height | None


class KeyMouse:
    """Call `begin` and `end` around the lanes, and `update` after each lane's item."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._drag: _Drag | None = None
        self._box_from: frozenset[KeyPlace] | None = None  # while a box is drawn: the selection that it adds to
        self._seen: list[Mark] = []

    def frozen_height(self, row: Row) -> Height | None:
        """A curve keeps its scale while one of its keys is dragged, or the key would flee."""
        drag = self._drag
        return drag.height if drag and row.tracks == tuple(index for index, _ in drag.mark.keys) else None

    def update(self, row: Row, marks: list[Mark], axis: Axis, height: Height | None) -> bool:
        """Draw the marks and handle the mouse. Returns whether it is busy with a key."""
        editor, mouse = self._editor, tuple(imgui.get_mouse_pos())
        near = None
        if marks and imgui.is_item_hovered() and not self._drag and self._box_from is None:
            near = min(marks, key=lambda mark: math.dist((mark.x, mark.y), mouse))
            near = near if math.dist((near.x, near.y), mouse) <= px(_REACH) else None
        self._seen += marks
        for mark in marks:
            chosen = mark.keys <= editor.chosen_keys
            basic.diamond(mark.x, mark.y, px(6 if mark is near else 5), theme.TEXT if chosen else mark.color)
        if near:
            self._on_key(row, near, height)
        elif row.tracks and imgui.is_item_hovered() and imgui.is_mouse_double_clicked(0):
            editor.add_keys(row.tracks, axis.snapped(axis.time_at(mouse[0]), editor.controls.time))
        elif row.emitter is None:
            basic.hint("Double-click to add a key. Drag a box to select several.")
            if imgui.is_item_activated():
                self.start_box()
        if self._drag and basic.is_dragged():
            self._move(self._drag, axis)
        return bool(near or self._drag)

    def start_box(self) -> None:
        self._box_from = self._editor.chosen_keys if imgui.get_io().key_shift else frozenset()

    def begin(self) -> None:
        self._seen = []
        if imgui.is_mouse_clicked(0) or not (imgui.is_mouse_down(0) or imgui.is_mouse_released(0)):
            self._drag = self._box_from = None

    def end(self) -> None:
        if self._box_from is None or not imgui.is_mouse_pos_valid():
            return
        mouse, moved = imgui.get_mouse_pos(), imgui.get_mouse_drag_delta(0, 0)
        (left, right), (top, bottom) = sorted((mouse.x, mouse.x - moved.x)), sorted((mouse.y, mouse.y - moved.y))
        inside = (
            mark.keys for mark in self._seen if left <= mark.x <= right and top - px(4) <= mark.y <= bottom + px(4)
        )
        self._editor.choose_keys(self._box_from.union(*inside))
        draw = imgui.get_window_draw_list()
        draw.add_rect_filled((left, top), (right, bottom), faded(theme.ACCENT, 0.12))
        draw.add_rect((left, top), (right, bottom), faded(theme.ACCENT, 0.6))

    def _on_key(self, row: Row, mark: Mark, height: Height | None) -> None:
        editor, chosen = self._editor, self._editor.chosen_keys
        basic.hint(
            f"{row.title} at {mark.time:.4g} s", "Drag to move it, double-click to go there, right-click to delete"
        )
        if imgui.is_mouse_clicked(imgui.MouseButton_.right):
            editor.delete_keys(mark.keys)
        elif imgui.is_mouse_double_clicked(0):
            editor.go_to_key(min(mark.keys))
        elif imgui.is_item_activated():
            if imgui.get_io().key_shift and not (height and mark.keys <= chosen):
                editor.choose_keys(chosen - mark.keys if mark.keys <= chosen else chosen | mark.keys)
            elif not mark.keys <= chosen:
                editor.choose_keys(mark.keys)
            if mark.keys <= editor.chosen_keys:
                self._drag = _Drag(editor.scene, editor.chosen_keys, mark, height)

    def _move(self, drag: _Drag, axis: Axis) -> None:
        """On a curve a key's value follows too. With Shift, only one of the two does."""
        editor, mark, (dx, dy) = self._editor, drag.mark, imgui.get_mouse_drag_delta(0, 0)
        if drag.height and imgui.get_io().key_shift:
            dx, dy = (dx, 0.0) if abs(dx) > abs(dy) else (0.0, dy)
        scene, magnets = drag.scene, (mark.time, *[editor.controls.time] * editor.controls.paused)
        if drag.height and mark.part is not None and dy:
            index, time = min(mark.keys)
            value = drag.height.value_at(mark.y + dy)
            scene = _with_part(scene, index, time, mark.part, _rounded(value, drag.height))
        editor.move_keys(scene, drag.chosen, axis.snapped(mark.time + dx / axis.pixels_a_second, *magnets) - mark.time)


def _rounded(value: float, height: Height) -> float:
    return round(value, 2 - math.floor(math.log10(height.high - height.low))) + 0.0


def _with_part(scene: Scene, index: int, time: float, part: int, number: float) -> Scene:
    track = scene.keyframe[index]
    old: Any = track.values[track.times.index(time)]
    low, high = keys.limits_of(scene, index)
    number = min(max(number, low), high)
    return keys.with_key(
        scene, index, time, (*old[:part], number, *old[part + 1 :]) if isinstance(old, tuple) else number
    )
