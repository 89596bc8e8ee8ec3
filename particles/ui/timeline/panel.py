"""The timeline's panel, along the bottom of the window."""

from imgui_bundle import imgui

from particles.editing.document import Document
from particles.scene.model import Scene
from particles.ui import theme
from particles.ui.commands import Command
from particles.ui.editing.editor import Editor
from particles.ui.theme import Icon, faded, px
from particles.ui.timeline import key_fields, lanes, ruler
from particles.ui.timeline.axis import Axis, Zoom
from particles.ui.timeline.rows import Row, length_of, rows_of
from particles.ui.timeline.waveform import Waveform
from particles.ui.transport import PlayButtons
from particles.ui.widgets import basic

_HEADER = 33
_NAMES = 184
_GUTTER = 10  # for the scroll bar
_TRANSPORT = 290
_VIEW_BUTTONS = 68
_SOUND = 34
_USUAL_SHARE, _LARGEST_SHARE = 0.235, 0.7  # of the window's height


class TimelinePanel:
    def __init__(self, editor: Editor, commands: dict[str, Command]) -> None:
        self.folded = False
        self.transport = PlayButtons(editor)
        self.waveform = Waveform()
        self._editor, self._commands = editor, commands
        self._zoom, self._ruler, self._lanes = Zoom(), ruler.Ruler(editor), lanes.Lanes(editor)
        self._share = _USUAL_SHARE
        self._document: Document | None = None
        self._rows: tuple[Scene | None, list[Row], float] = None, [], 0.0

    def draw(self, left: float, *, cramped: bool) -> float:
        """Return its top edge. While `cramped`, another panel needs the room of its lanes."""
        right, bottom = imgui.get_io().display_size
        self._follow()
        two_lines = right - left < px(_TRANSPORT + key_fields.WIDTH + _VIEW_BUTTONS)
        header = px(_HEADER + (_HEADER - 8) * two_lines)
        fixed = header + px(ruler.HEIGHT) + px(_SOUND) * bool(self._editor.scene.timeline.sound)
        folded = self.folded or cramped
        top = round(bottom - (fixed if folded else max(self._height(fixed, bottom), fixed + px(lanes.ROW))))
        names = min(px(_NAMES), (right - left) / 3)
        axis = Axis(left + names, max(right - px(_GUTTER), left + names + 1), self._zoom.start, self._zoom.end)
        with basic.dock("timeline", left, top, right, bottom, padded=False):
            self._grip(left, top, right, bottom)
            self._header(left, top, right, two_lines=two_lines, folded=folded)
            self._keying_buttons(left + px(8), top + header + px(3), names - px(16))
            self._ruler.draw(axis, top + header)
            self._sound(left, axis, top + header + px(ruler.HEIGHT))
            if not folded:
                self._draw_lanes(left, top + fixed, right, bottom, axis)
            self._pan_and_zoom(axis, top + header, top + fixed)
        return top

    def _follow(self) -> None:
        editor, controls = self._editor, self._editor.controls
        scene = editor.scene
        if controls.document is not self._document:
            self._document = controls.document
            self._lanes.reset()
            self._zoom.fit()
        self.waveform.follow(scene)
        if not imgui.is_any_item_active():
            first, loop = controls.playback.first_time, controls.playback.loop.of(scene)
            end = max(scene.timeline.end or max(self._current_rows()[1], self.waveform.end_in(scene)), *(loop or (0,)))
            length = end - first if end > first + scene.step else self._current_rows()[1]
            time = controls.time
            if self.transport.looping and loop and not controls.paused:  # it is about to go back
                time = min(time, loop[1])
            self._zoom.follow(first, length, time, playing=not controls.paused)
        if editor.revealed_track is not None:
            for row in self._current_rows()[0]:
                if row.track and row.tracks == (editor.revealed_track,):
                    self.folded = False
                    self._lanes.reveal(row)
            editor.revealed_track = None

    def _current_rows(self) -> tuple[list[Row], float]:
        if self._rows[0] is not (scene := self._editor.scene):
            rows = rows_of(scene)
            self._rows = scene, rows, length_of(scene, rows)
        return self._rows[1:]

    def _height(self, fixed: float, window: float) -> float:
        """It grows to hold an open curve."""
        tallest = max(map(self._lanes.height_of, self._current_rows()[0]), default=0)
        wanted = self._share * window + px(_SOUND / 2) * bool(self._editor.scene.timeline.sound)
        return min(max(wanted, fixed + tallest + px(lanes.ROW)), _LARGEST_SHARE * window)

    def _grip(self, left: float, top: float, right: float, bottom: float) -> None:
        imgui.set_cursor_screen_pos((left, top))
        imgui.invisible_button("timeline edge", (max(right - left, 1), px(5)))
        if imgui.is_item_hovered() or imgui.is_item_active():
            imgui.set_mouse_cursor(imgui.MouseCursor_.resize_ns)
            imgui.get_window_draw_list().add_rect_filled((left, top), (right, top + px(2)), theme.ACCENT)
        if imgui.is_item_active() and imgui.is_mouse_dragging(0, px(2)) and imgui.is_mouse_pos_valid():
            self._share, self.folded = min(1 - imgui.get_mouse_pos().y / bottom, _LARGEST_SHARE), False

    def _header(self, left: float, top: float, right: float, *, two_lines: bool, folded: bool) -> None:
        paused, y = self._editor.controls.paused, top + px(6)
        imgui.set_cursor_screen_pos((left + px(8), y))
        for name, icon, color in (
            ("restart", Icon.RESTART, theme.LABEL),
            ("step_back", Icon.STEP_BACK, theme.LABEL),
            ("pause", Icon.PLAY if paused else Icon.PAUSE, theme.ACCENT if paused else theme.TEXT),
            ("step", Icon.STEP, theme.LABEL),
            ("loop", Icon.LOOP, theme.ACCENT if self.transport.looping else theme.DIM),
        ):
            self._button(name, icon, color)
            imgui.same_line(0, px(8) * (name == "loop"))
        self.transport.draw_boxes()
        if self._editor.chosen_keys:
            x = left + px(8) if two_lines else right - px(key_fields.WIDTH + _VIEW_BUTTONS)
            imgui.set_cursor_screen_pos((x, y + px(_HEADER - 8) * two_lines))
            key_fields.draw_key_fields(self._editor)
        imgui.set_cursor_screen_pos((right - px(_VIEW_BUTTONS - 4), y))
        if basic.icon_button(
            "fit", Icon.FIT, "Show all of the scene's time", theme.ACCENT if self._zoom.manual else theme.DIM
        ):
            self._zoom.fit()
        imgui.same_line(0, 0)
        self._button("timeline", Icon.FOLD if folded else Icon.DOWN, theme.DIM)

    def _keying_buttons(self, x: float, y: float, width: float) -> None:
        """The camera's lights up once the view has been moved, since that is what it would key."""
        imgui.push_font(None, theme.SMALL_SIZE + 1)
        half, moved = (width - px(4)) / 2, self._editor.controls.navigation.moved
        for name, label, lit in (
            ("track", f"{Icon.KEY}  Animate", False),
            ("key_camera", f"{Icon.VIDEO}  Camera", moved),
        ):
            imgui.set_cursor_screen_pos((x, y))
            if basic.button(f"{label}###{name}", primary=lit, width=max(half, 1)):
                self._editor.attempt(self._commands[name].run)
            basic.hint(self._commands[name].title, self._commands[name].keys)
            x += half + px(4)
        imgui.pop_font()

    def _button(self, name: str, icon: Icon, color: int) -> None:
        command = self._commands[name]
        if basic.icon_button(name, icon, command.title, color, width=30, keys=command.keys):
            self._editor.attempt(command.run)

    def _sound(self, left: float, axis: Axis, top: float) -> None:
        scene, bottom = self._editor.scene, top + px(_SOUND)
        if not scene.timeline.sound:
            return
        imgui.set_cursor_screen_pos((left, top))
        if imgui.invisible_button("sound name", (axis.left - left, px(_SOUND))):
            self._editor.reveal("timeline.sound")
        imgui.push_font(None, theme.SMALL_SIZE + 1)
        basic.put_text(Icon.MUSIC, left + px(6), top + px(7), px(16), theme.SOUND)
        basic.put_text(scene.timeline.sound.name, left + px(21), top + px(7), axis.left - left - px(25))
        imgui.pop_font()
        imgui.set_cursor_screen_pos((axis.left, top))
        self._ruler.scrub("waveform", axis, top, bottom)
        self._backdrop(axis, top, bottom)
        self.waveform.draw(scene, axis, top + px(2), bottom - px(2))
        self._foreground(axis, top, bottom)

    def _draw_lanes(self, left: float, top: float, right: float, bottom: float, axis: Axis) -> None:
        imgui.set_cursor_screen_pos((left, top))
        imgui.push_style_var(imgui.StyleVar_.item_spacing, (0, 0))
        imgui.begin_child("lanes", (max(right - left, 1), max(bottom - top, 1)))
        self._backdrop(axis, top, bottom)
        self._lanes.draw(self._current_rows()[0], axis)
        self._foreground(axis, top, bottom)
        imgui.end_child()
        imgui.pop_style_var()

    def _backdrop(self, axis: Axis, top: float, bottom: float) -> None:
        draw = imgui.get_window_draw_list()
        draw.add_rect_filled((axis.left, top), (axis.right, bottom), theme.PLOT_BACKGROUND)
        for x in map(axis.x_of, axis.labels()):
            if axis.left <= x <= axis.right:
                draw.add_line_v(round(x), top, bottom, faded(theme.LINE, 0.55))

    def _foreground(self, axis: Axis, top: float, bottom: float) -> None:
        """Shade what lies outside the loop, and draw the playhead."""
        draw, controls = imgui.get_window_draw_list(), self._editor.controls
        draw.push_clip_rect((axis.left, top), (axis.right, bottom), True)
        if self.transport.looping and (loop := controls.playback.loop.of(self._editor.scene)):
            for start, end in (
                (axis.left, axis.x_of(loop[0]) if loop[0] else axis.left),
                (axis.x_of(loop[1]), axis.right),
            ):
                draw.add_rect_filled((start, top), (max(start, end), bottom), faded(theme.RULER, 0.5))
        x = round(axis.x_of(controls.time))
        draw.add_rect_filled((x - 1, top), (x + 1, bottom), faded(theme.ACCENT, 0.8))
        draw.pop_clip_rect()

    def _pan_and_zoom(self, axis: Axis, ruler_top: float, lanes_top: float) -> None:
        """Over the lanes the plain wheel scrolls them, so zooming takes Ctrl."""
        io = imgui.get_io()
        x, y = io.mouse_pos
        if not imgui.is_window_hovered(imgui.HoveredFlags_.child_windows) or x < axis.left or y < ruler_top:
            return
        pixels = px(40) * (io.mouse_wheel_h + io.mouse_wheel * io.key_shift)
        pixels += io.mouse_delta.x * imgui.is_mouse_down(imgui.MouseButton_.middle)
        if pixels:
            self._zoom.pan(-pixels / axis.pixels_a_second)
        elif io.mouse_wheel and (io.key_ctrl or y < lanes_top):
            self._zoom.zoom(io.mouse_wheel, axis.time_at(x), self._editor.scene.step)
