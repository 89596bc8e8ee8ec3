"""The bar along the top: files and scenes, time, and recording."""

from functools import cache

from imgui_bundle import imgui

from particles.formats.scene_file import bundled_scenes
from particles.ui import theme
from particles.ui.commands import Command
from particles.ui.editing.editor import Editor
from particles.ui.editing.numbers import Scale
from particles.ui.theme import Icon, px
from particles.ui.widgets import basic, entry
from particles.ui.workflow import Workflow

_SPEED = Scale(0.05, 4.0, (0.0, 100.0), log=True, unit="×")
_FILE_MENU = ("new", "open", "save", "save_as", "", "screenshot", "video", "snapshot", "log", "", "hide", "quit")
_TIME_WIDTH = 236
_CAPTURE_WIDTH = 7 * 30 + 22

_scene_names = cache(bundled_scenes)


class Toolbar:
    def __init__(self, editor: Editor, workflow: Workflow, commands: dict[str, Command]) -> None:
        self._editor = editor
        self._workflow = workflow
        self._commands = commands

    def draw(self, performance: bool) -> None:
        width = imgui.get_io().display_size.x
        imgui.push_style_var(imgui.StyleVar_.window_rounding, 0.0)
        imgui.push_style_var(imgui.StyleVar_.window_border_size, 0.0)
        with basic.panel("toolbar", (0, 0), (width, px(theme.BAR)), flags=imgui.WindowFlags_.no_scroll_with_mouse):
            imgui.pop_style_var(2)
            self._files()
            _skip_to((width - px(_TIME_WIDTH)) / 2)
            self._time()
            _skip_to(width - px(_CAPTURE_WIDTH))
            self._capture(performance)

    def _files(self) -> None:
        document = self._editor.controls.document
        if basic.icon_button("menu", Icon.MENU, "New, open, save and more"):
            imgui.open_popup("files")
        if basic.begin_menu("files"):
            for name in _FILE_MENU:
                if not (command := self._commands.get(name)):
                    imgui.separator()
                elif imgui.menu_item_simple(command.title, f"    {basic.key_names(command.keys)}"):
                    self._editor.attempt(command.run)
            imgui.end_popup()
        imgui.same_line()
        with basic.dropdown("scenes", document.title + (" •" if document.dirty else ""), px(190)) as opened:
            for name in _scene_names() if opened else ():
                if basic.list_row(f"scene {name}", name, document.path == _scene_names()[name]):
                    self._workflow.open(name)
        basic.hint(document.scene.description or "Choose a bundled scene", str(document.path or ""))
        imgui.same_line()
        self._button("undo", Icon.UNDO, theme.LABEL if document.can_undo else theme.LINE, document.undo_label)
        self._button("redo", Icon.REDO, theme.LABEL if document.can_redo else theme.LINE, document.redo_label)

    def _time(self) -> None:
        controls = self._editor.controls
        self._button("restart", Icon.RESTART)
        self._button(
            "pause", Icon.PLAY if controls.paused else Icon.PAUSE, theme.ACCENT if controls.paused else theme.TEXT
        )
        self._button("step", Icon.STEP)
        x, y = imgui.get_cursor_screen_pos()
        imgui.dummy((px(76), 1))
        seconds = f"{controls.time:,.2f} s" if controls.time < 1000 else f"{controls.time:,.0f} s"
        basic.put_text(seconds, x, y, px(68), theme.LABEL, 1.0)
        imgui.same_line()
        if (speed := entry.number("time scale", controls.time_scale, _SPEED, px(64))) is not None:
            controls.time_scale = min(max(speed, _SPEED.limits[0]), _SPEED.limits[1])
        if imgui.is_item_clicked(imgui.MouseButton_.right):
            controls.time_scale = 1.0
        basic.hint("Time scale", "Right-click for normal speed")
        imgui.same_line()

    def _capture(self, performance: bool) -> None:
        controls = self._editor.controls
        self._button("screenshot", Icon.PHOTO)
        self._button("video", Icon.VIDEO, theme.ERROR if controls.video_path else theme.LABEL)
        self._button("snapshot", Icon.SNAPSHOT)
        self._button("log", Icon.RECORD, theme.ERROR if controls.log_path else theme.LABEL)
        imgui.same_line(0, px(12))
        self._button("performance", Icon.CHART, theme.ACCENT if performance else theme.LABEL)
        self._button("fullscreen", Icon.FULLSCREEN)
        self._button("help", Icon.HELP)

    def _button(self, name: str, icon: Icon, color: int = theme.LABEL, detail: str = "") -> None:
        command = self._commands[name]
        tip = f"{command.title}: {detail}" if detail else command.title
        if basic.icon_button(name, icon, tip, color, width=30, keys=command.keys):
            self._editor.attempt(command.run)
        imgui.same_line(0, 0)


def _skip_to(x: float) -> None:
    imgui.set_cursor_pos_x(max(imgui.get_cursor_pos_x(), round(x)))
