"""The ruler: its ticks, the playhead to scrub, the loop's range, and the stretch that has checkpoints."""

from imgui_bundle import imgui

from particles.ui import theme
from particles.ui.editing import keys
from particles.ui.editing.editor import Editor
from particles.ui.editing.numbers import brief_time
from particles.ui.theme import faded, px
from particles.ui.timeline.axis import Axis
from particles.ui.widgets import basic

HEIGHT = 29

_STRIP = 9  # the loop's, along the top
_GRIP = 7


class Ruler:
    def __init__(self, editor: Editor) -> None:
        self._editor, self._controls = editor, editor.controls
        self._was_paused = False  # before a scrub
        self._held = (0.0, 0.0, 0.0)  # the loop's two ends and the pointer's time, when a drag began
        self._moves_whole = self._has_scrubbed = False

    def draw(self, axis: Axis, top: float) -> None:
        draw, bottom = imgui.get_window_draw_list(), top + px(HEIGHT)
        self._drag_loop(axis, top)
        self.scrub("ruler", axis, top + px(_STRIP), bottom)
        draw.push_clip_rect((axis.left, top), (axis.right, bottom), True)
        draw.add_rect_filled((axis.left, top), (axis.right, bottom), theme.RULER)
        imgui.push_font(None, theme.SMALL_SIZE - 0.5)
        self._draw_loop(axis, top)
        self._draw_ticks(axis, bottom)
        self._draw_progress(axis, bottom)
        self._draw_playhead(axis, top + px(_STRIP), bottom)
        imgui.pop_font()
        draw.pop_clip_rect()

    def scrub(self, name: str, axis: Axis, top: float, bottom: float) -> None:
        """Time stands still under the pointer, and plays on from there if it was playing."""
        controls = self._controls
        imgui.set_cursor_screen_pos((axis.left, top))
        imgui.invisible_button(name, (axis.right - axis.left, bottom - top))
        if not self._has_scrubbed:  # after that it would only cover the lanes
            basic.hint("Drag to scrub. The wheel zooms, and with Shift it pans.")
        if imgui.is_item_activated():
            self._was_paused, controls.paused, self._has_scrubbed = controls.paused, True, True
        if basic.is_dragged() or imgui.is_item_activated():
            x = min(max(imgui.get_mouse_pos().x, axis.left), axis.right)
            controls.playback.seek(max(axis.time_at(x), 0.0))
        if imgui.is_item_deactivated():
            controls.paused = self._was_paused

    def _drag_loop(self, axis: Axis, top: float) -> None:
        scene, loop = self._editor.scene, self._controls.playback.loop
        imgui.set_cursor_screen_pos((axis.left, top))
        imgui.invisible_button("loop range", (axis.right - axis.left, px(_STRIP)))
        basic.hint("Drag to choose a range to loop, or to change it.", "Right-click for the scene's own")
        if imgui.is_item_clicked(imgui.MouseButton_.right):
            loop.chosen = None
        if not (imgui.is_item_hovered() or basic.is_dragged()) or not imgui.is_mouse_pos_valid():
            return
        imgui.set_mouse_cursor(imgui.MouseCursor_.resize_ew)
        x = imgui.get_mouse_pos().x
        time = axis.snapped(axis.time_at(x), self._controls.time)
        if imgui.is_item_activated():
            start, end = loop.of(scene) or (time, time)
            near_start, near_end = (abs(axis.x_of(at) - x) <= px(_GRIP) for at in (start, end))
            self._moves_whole = bool(loop.chosen) and start < time < end and not (near_start or near_end)
            fixed = start if near_end or self._moves_whole else end if near_start else time
            self._held = fixed, end, time
        if basic.is_dragged():
            start, end, began = self._held
            shift = max(time - began, -start)
            ends = (start + shift, end + shift) if self._moves_whole else sorted((start, time))
            start, end = (keys.key_time(scene, at) for at in ends)
            if end > start:
                loop.chosen, loop.enabled = (start, end), True

    def _draw_loop(self, axis: Axis, top: float) -> None:
        draw, loop = imgui.get_window_draw_list(), self._controls.playback.loop
        draw.add_rect_filled((axis.left, top), (axis.right, top + px(_STRIP)), theme.PLOT_BACKGROUND)
        if span := loop.of(self._editor.scene):
            color, (left, right) = theme.ACCENT if loop.enabled else theme.DIM, map(axis.x_of, span)
            draw.add_rect_filled((left, top + px(2)), (right, top + px(_STRIP - 2)), faded(color, 0.4))
            for x in (left, right):
                draw.add_rect_filled((x - px(2), top + 1), (x + px(2), top + px(_STRIP) - 1), color, px(1))

    def _draw_ticks(self, axis: Axis, bottom: float) -> None:
        draw, (spacing, parts) = imgui.get_window_draw_list(), axis.spacing
        playhead, room, gap = axis.x_of(self._controls.time), px(18), px(4)
        tick, tick_top = spacing / parts * axis.pixels_a_second, bottom - px(5)
        for time in axis.labels():
            x = round(exact := axis.x_of(time))
            draw.add_line_v(x, bottom - px(16), bottom, theme.GUIDE)
            words = f"{time:.7g}"
            end = x + gap + imgui.calc_text_size(words).x
            if end < axis.right and not x - room < playhead < end + room:
                draw.add_text((x + gap, bottom - room), theme.DIM, words)
            for part in range(1, parts):
                draw.add_line_v(round(exact + tick * part), tick_top, bottom, theme.GUIDE)

    def _draw_progress(self, axis: Axis, bottom: float) -> None:
        draw, playback = imgui.get_window_draw_list(), self._controls.playback
        if playback.cached:
            left, right = axis.x_of(min(playback.cached)), axis.x_of(max(playback.cached))
            draw.add_rect_filled((left, bottom - px(2)), (right, bottom), faded(theme.GOOD, 0.7))
        if playback.reached is not None and playback.reached < self._controls.time:
            left, right = axis.x_of(playback.reached), axis.x_of(self._controls.time)
            draw.add_rect_filled((left, bottom - px(2)), (right, bottom), theme.KEYED)

    def _draw_playhead(self, axis: Axis, top: float, bottom: float) -> None:
        draw, time = imgui.get_window_draw_list(), self._controls.time
        x, words = round(axis.x_of(time)), brief_time(time)
        if axis.left <= x <= axis.right:
            half = imgui.calc_text_size(words).x / 2 + px(5)
            middle = min(max(x, axis.left + half), axis.right - half)
            draw.add_rect_filled((x - 1, top + px(8)), (x + 1, bottom), theme.ACCENT)
            draw.add_rect_filled((middle - half, top + 1), (middle + half, top + px(16)), theme.ACCENT, px(4))
            draw.add_text((middle - half + px(5), top + px(2)), theme.PLOT_BACKGROUND, words)
