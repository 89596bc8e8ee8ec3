"""The timeline's rows: a name with its buttons at the left, and a lane at the right."""

from imgui_bundle import imgui

from particles.scene.animation import Track
from particles.ui import theme
from particles.ui.editing.editor import Editor
from particles.ui.theme import Icon, faded, px
from particles.ui.timeline.axis import Axis
from particles.ui.timeline.curves import Curves, Height
from particles.ui.timeline.goal_bars import GoalDrag, draw_goal
from particles.ui.timeline.key_marks import KeyMouse, marks_of
from particles.ui.timeline.rows import Row
from particles.ui.timeline.spans import SpanDrag, draw_span
from particles.ui.widgets import basic

ROW = 21
CURVE_ROW = 92

_BUTTON = 19
_INDENT = 12
_EMPTY = "To animate a value, point at it in the sidebar and click its diamond. K keys the camera."


class Lanes:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._keys, self._spans, self._goals = KeyMouse(editor), SpanDrag(editor), GoalDrag(editor)
        self._curves: dict[int, Curves] = {}
        self._toggled: set[str] = set()  # the rows that the user has opened or shut
        self.revealed = ""  # the name of a row to scroll to

    def reset(self) -> None:
        self._toggled, self._curves = set(), {}

    def height_of(self, row: Row) -> float:
        """0 for a row that is folded away."""
        if row.owner and not self._is_open(row.owner):
            return 0
        return px(CURVE_ROW if self._shows_curve(row) else ROW)

    def reveal(self, row: Row) -> None:
        self.revealed = row.name if self.height_of(row) else row.owner

    def draw(self, rows: list[Row], axis: Axis) -> None:
        """Draw into a scrolling window. If an edit takes rows away, those after it wait for the next frame."""
        editor, left = self._editor, imgui.get_cursor_screen_pos().x
        counts = len(editor.scene.keyframe), len(editor.scene.emitter), len(editor.scene.force)
        dragging = imgui.is_any_item_active() and imgui.is_window_focused()  # then even a row out of view must go on
        self._keys.begin()
        for row in rows:
            top, height = imgui.get_cursor_screen_pos().y, self.height_of(row)
            current = counts == (len(editor.scene.keyframe), len(editor.scene.emitter), len(editor.scene.force))
            if height and current and (imgui.is_rect_visible((axis.right - left, height)) or dragging):
                self._name(row, left, axis.left, top, height)
                self._lane(row, axis, top, height)
            if height:
                imgui.set_cursor_screen_pos((left, top))
                imgui.dummy((1, height))
            if row.name == self.revealed:
                self._scroll_to(top, height)
        self._rest(axis, hinted=not editor.scene.keyframe)
        self._keys.end()

    def _scroll_to(self, top: float, height: float) -> None:
        window_top, room = imgui.get_window_pos().y, imgui.get_window_height()
        shift = min(max(top + height - window_top - room, 0), top - window_top)
        imgui.set_scroll_y(imgui.get_scroll_y() + shift)
        self.revealed = ""

    def _rest(self, axis: Axis, *, hinted: bool) -> None:
        """The empty space under the last row."""
        top, room = imgui.get_cursor_screen_pos().y, imgui.get_content_region_avail().y
        if room >= 1 and not imgui.get_scroll_y():
            imgui.set_cursor_screen_pos((axis.left, top))
            imgui.invisible_button("empty lane", (axis.right - axis.left, room))
            if imgui.is_item_activated():
                self._keys.start_box()
        if hinted and room > px(ROW):
            imgui.push_font(None, theme.SMALL_SIZE)
            basic.put_text(_EMPTY, axis.left, top + (room - px(ROW)) / 2, axis.right - axis.left, theme.DIM, 0.5)
            imgui.pop_font()

    def _is_open(self, name: str) -> bool:
        """Curves start shut, and so does the camera, whose tracks are keyed together."""
        return (name in self._toggled) == (name == "camera" or name.startswith("keyframe."))

    def _shows_curve(self, row: Row) -> bool:
        return bool(row.track and not row.track.colored and self._is_open(row.name))

    def _is_chosen(self, row: Row) -> bool:
        if row.emitter is not None:
            return self._editor.selection == ("emitter", row.emitter)
        if row.goal is not None:
            return self._editor.selection == ("force", row.goal)
        return any(index in row.tracks for index, _ in self._editor.chosen_keys)

    def _name(self, row: Row, left: float, right: float, top: float, height: float) -> None:
        editor, chosen = self._editor, self._is_chosen(row)
        pointed = imgui.is_window_hovered(imgui.HoveredFlags_.allow_when_blocked_by_active_item) and (
            imgui.is_mouse_hovering_rect((left, top), (right, top + height))
        )
        if chosen or pointed:
            imgui.get_window_draw_list().add_rect_filled((left, top), (right, top + height), theme.FIELD)
        x = left + px(4) + px(_INDENT) * bool(row.owner)
        imgui.push_font(None, theme.SMALL_SIZE + 1)
        if row.tracks and not (row.track and row.track.colored):
            imgui.set_cursor_screen_pos((x, top))
            icon = Icon.DOWN if self._is_open(row.name) else Icon.RIGHT
            if basic.icon_button(
                f"{row.name} open", icon, "Its curve" if row.track else "Its tracks", theme.DIM, width=16
            ):
                self._toggled ^= {row.name}
                self.revealed = row.name
        x, buttons = x + px(17), 2 if row.emitter is not None else int(bool(row.track))
        imgui.set_cursor_screen_pos((x, top))
        if imgui.invisible_button(f"{row.name} name", (max(right - x - buttons * px(_BUTTON), 1), px(ROW))):
            self._choose(row)
        basic.hint(row.title, editor.scene.keyframe[row.tracks[0]].target if row.track else "")
        soloed = row.emitter in editor.controls.solo
        showing = pointed or row.muted or soloed
        color = theme.DIM if row.muted else theme.TEXT if chosen or not row.track else theme.LABEL
        basic.put_text(row.title, x, top + px(1), right - x - (buttons * px(_BUTTON) if showing else px(4)), color)
        if showing and buttons:
            self._buttons(row, soloed)
        imgui.pop_font()

    def _buttons(self, row: Row, soloed: bool) -> None:
        editor = self._editor
        table, index = ("keyframe", row.tracks[0]) if row.emitter is None else ("emitter", row.emitter)
        imgui.same_line(0, 0)
        if row.emitter is not None:
            if basic.solo_button(f"{row.name} lane solo", soloed, _BUTTON):
                editor.toggle_solo(index)
            imgui.same_line(0, 0)
        icon, tip = (Icon.MUTED, "Unmute") if getattr(editor.scene, table)[index].muted else (Icon.SHOWN, "Mute")
        if basic.icon_button(f"{row.name} lane mute", icon, tip, theme.DIM, width=_BUTTON):
            editor.toggle_mute((table, index))

    def _choose(self, row: Row) -> None:
        editor = self._editor
        if row.emitter is not None:
            editor.select("emitter", row.emitter)
            return
        if row.goal is not None:
            editor.select("force", row.goal)
            return
        editor.reveal(editor.scene.keyframe[row.tracks[0]].target)
        editor.choose_keys((index, time) for index in row.tracks for time in editor.scene.keyframe[index].times)

    def _lane(self, row: Row, axis: Axis, top: float, height: float) -> None:
        editor, draw, bottom = self._editor, imgui.get_window_draw_list(), top + height
        imgui.set_cursor_screen_pos((axis.left, top))
        imgui.invisible_button(f"{row.name} lane", (axis.right - axis.left, height))
        draw.add_line_h(axis.left, axis.right, bottom - 1, faded(theme.LINE, 0.5))
        if row.goal is not None:
            self._goal_lane(row, row.goal, axis, top, bottom)
            return
        curves = self._curves_of(row.tracks[0], axis) if row.track else None
        scale = None
        if curves and self._shows_curve(row):
            scale = self._keys.frozen_height(row) or Height(top + px(10), bottom - px(10), *curves.range)
            curves.draw_scale(scale)
        draw.push_clip_rect((axis.left, top), (axis.right, bottom), True)
        if curves and row.track and row.track.colored:
            curves.draw_colors(top + px(4), bottom - px(4))
        elif curves:
            curves.draw_lines(scale or Height(top + px(3), bottom - px(4), *curves.range), 1.0 if scale else 0.4)
        if row.emitter is not None and row.span:
            hidden = row.muted or (editor.controls.solo and row.emitter not in editor.controls.solo)
            strength = 0.2 if hidden else 1.0 if self._is_chosen(row) else 0.75
            draw_span(editor.scene.emitter[row.emitter], row.span, axis, top, bottom, strength)
        summed_up = row.emitter is not None and self._is_open(row.name)  # its tracks show their own keys
        marks = [] if summed_up else marks_of(editor.scene, row, axis, (top + bottom) / 2, scale)
        on_key = not summed_up and self._keys.update(row, marks, axis, scale)
        draw.pop_clip_rect()
        if row.emitter is not None and row.span and not on_key and imgui.is_mouse_pos_valid():
            if imgui.is_item_activated():
                editor.select("emitter", row.emitter)
            if basic.is_dragged() or imgui.is_item_hovered():
                self._spans.update(row.emitter, row.span, axis)

    def _goal_lane(self, row: Row, index: int, axis: Axis, top: float, bottom: float) -> None:
        draw, strength = imgui.get_window_draw_list(), 0.2 if row.muted else 1.0 if self._is_chosen(row) else 0.75
        draw.push_clip_rect((axis.left, top), (axis.right, bottom), True)
        draw_goal(self._editor.scene, index, axis, top, bottom, strength)
        draw.pop_clip_rect()
        if imgui.is_mouse_pos_valid():
            self._goals.update(index, axis)

    def _curves_of(self, index: int, axis: Axis) -> Curves:
        source, known = self._editor.scene.keyframe[index], self._curves.get(index)
        if not known or known.source is not source or known.axis != axis:
            known = self._curves[index] = Curves(Track.bind(self._editor.scene, source), source, axis)
        return known
