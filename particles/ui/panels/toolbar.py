"""The bar along the top: files and scenes, search, recording and rendering."""

from functools import cache

from imgui_bundle import imgui

from particles.formats.scene_file import bundled_scenes
from particles.ui import theme
from particles.ui.commands import Command
from particles.ui.editing.editor import Editor
from particles.ui.theme import Icon, px
from particles.ui.widgets import basic
from particles.ui.workflow import Workflow

_FILE_MENU = (
    "new",
    "open",
    "save",
    "save_as",
    "",
    "render",
    "screenshot",
    "video",
    "snapshot",
    "log",
    "",
    "hide",
    "quit",
)
_SEARCH_WIDTH = 260
_RENDER_WIDTH = 92
_CAPTURE_WIDTH = 7 * 30 + _RENDER_WIDTH + 34

_scene_names = cache(bundled_scenes)


class Toolbar:
    def __init__(self, editor: Editor, workflow: Workflow, commands: dict[str, Command]) -> None:
        self._editor = editor
        self._workflow = workflow
        self._commands = commands

    def draw(self, performance: bool) -> None:
        width = imgui.get_io().display_size.x
        with basic.dock("toolbar", 0, -1, width + 1, px(theme.BAR)):
            self._files()
            room = width - px(_CAPTURE_WIDTH) - imgui.get_cursor_pos_x() - px(16)
            search = min(px(_SEARCH_WIDTH), room)
            _skip_to(min((width - search) / 2, width - px(_CAPTURE_WIDTH + 8) - search))
            self._search(search)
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
        imgui.same_line(0, 0)
        self._button("new", Icon.NEW)
        imgui.same_line()
        with basic.dropdown("scenes", document.title + (" •" if document.dirty else ""), px(190)) as opened:
            for name in _scene_names() if opened else ():
                if basic.list_row(f"scene {name}", name, document.path == _scene_names()[name]):
                    self._workflow.open(name)
        basic.hint(document.scene.description or "Choose a bundled scene", str(document.path or ""))
        imgui.same_line()
        self._button("undo", Icon.UNDO, theme.LABEL if document.can_undo else theme.LINE, document.undo_label)
        self._button("redo", Icon.REDO, theme.LABEL if document.can_redo else theme.LINE, document.redo_label)

    def _search(self, width: float) -> None:
        (x, y), command = imgui.get_cursor_screen_pos(), self._commands["find"]
        if imgui.button("##find", (max(width, px(26)), 0)):
            command.run()
        basic.put_text(f"{Icon.SEARCH}  {command.title}", x + px(7), y, width - px(10), theme.DIM)
        if width >= px(_SEARCH_WIDTH):
            basic.put_text(basic.key_names(command.keys), x, y, width - px(8), theme.DIM, 1.0)
        imgui.same_line(0, 0)

    def _render(self) -> None:
        """While a render runs, the button shows its progress."""
        (x, y), command, job = (
            imgui.get_cursor_screen_pos(),
            self._commands["render"],
            self._editor.controls.renders.job,
        )
        running, width = job and not job.finished, px(_RENDER_WIDTH)
        if basic.button("##render", primary=not running, width=width):
            command.run()
        basic.hint("Write a video, pictures, a flipbook or a 3-D file", basic.key_names(command.keys))
        if job and running:
            corner = x + max(width * job.share, px(4)), y + px(theme.ROW)
            imgui.get_window_draw_list().add_rect_filled((x, y), corner, theme.FILL, px(4))
        basic.put_text(
            f"{Icon.FILM}  {f'{job.share:.0%}' if job and running else 'Render'}", x, y, width, theme.TEXT, 0.5
        )
        imgui.same_line(0, px(12))

    def _capture(self, performance: bool) -> None:
        controls = self._editor.controls
        self._button("screenshot", Icon.PHOTO)
        self._button("video", Icon.VIDEO, theme.ERROR if controls.video_path else theme.LABEL)
        self._button("snapshot", Icon.SNAPSHOT)
        self._button("log", Icon.RECORD, theme.ERROR if controls.log_path else theme.LABEL)
        imgui.same_line(0, px(12))
        self._render()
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
