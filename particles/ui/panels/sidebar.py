"""The scene's pages: tabs, the list of a page's items, and the chosen one's keys."""

from contextlib import AbstractContextManager

from imgui_bundle import imgui

from particles.editing.document import Document
from particles.scene.model import Scene
from particles.scene.solvers import SOLVERS
from particles.ui import theme
from particles.ui.dialogs.queue import Dialogs
from particles.ui.editing import keys, placement
from particles.ui.editing.editor import Editor
from particles.ui.editing.forms import pages_for
from particles.ui.panels.add_menu import draw_add_menu
from particles.ui.panels.bindings import BindingsPage
from particles.ui.panels.code import CodePanel
from particles.ui.panels.inspector import Inspector
from particles.ui.theme import Icon, px
from particles.ui.widgets import basic, entry
from particles.ui.workflow import Workflow

_ICONS = {
    "solver": Icon.SOLVER,
    "emitter": Icon.EMITTER,
    "group": Icon.GROUP,
    "force": Icon.FORCE,
    "collider": Icon.COLLIDER,
    "binding": Icon.MUSIC,
    "view": Icon.PHOTO,
    "scene": Icon.SCENE,
}
_TOOLS: dict[placement.Tool, tuple[Icon, str]] = {
    "move": (Icon.MOVE, "W"),
    "turn": (Icon.TURN, "E"),
    "size": (Icon.SIZE, "S"),
}
_EMPTY = {
    "emitter": "No emitters yet. Add one, or drop a mesh or a picture on the window.",
    "group": "No groups yet. Add one, or drop a mesh or a particle list on the window.",
    "force": "No forces yet. Add one, or drop a vector field on the window.",
    "collider": "No colliders yet. Add one, or drop a mesh on the window.",
}
_TAB_HEIGHT = 40
_HANDLE_HEIGHT = 12
_LIST_ROWS = 5.5  # a longer list scrolls, and half a row shows that it does


class Sidebar:
    def __init__(self, editor: Editor, dialogs: Dialogs, workflow: Workflow, code: CodePanel) -> None:
        self._editor = editor
        self._workflow = workflow
        self._code = code
        self._inspector = Inspector(editor, dialogs)
        self._bindings = BindingsPage(editor, workflow, self._inspector)
        self._shown: tuple[str, int] | None = None
        self._document: Document | None = None
        self._seen: set[str] = set()  # the scrolling parts that have shown this document
        self._folded: object = None  # what was selected when it was folded; selecting anything else opens it
        self._wanted = True  # until the user folds it

    @property
    def busy(self) -> bool:
        return self._inspector.busy

    def draw(self) -> float:
        """Return the width that it takes from the picture. Folded, its tabs float over it."""
        margin, top, width = px(theme.MARGIN), px(theme.BAR), px(theme.SIDEBAR)
        self._follow()
        if self._folded:
            with basic.panel("folded sidebar", (margin, top + margin), (width, 0)):
                self._tabs()
                self._handle()
            return 0.0
        bottom = imgui.get_io().display_size.y
        with basic.dock("sidebar", 0, top, width, bottom):
            self._tabs()
            self._page()
            imgui.set_cursor_screen_pos((imgui.get_cursor_screen_pos().x, bottom - px(_HANDLE_HEIGHT + 2)))
            self._handle()
        return width

    def _follow(self) -> None:
        """Folded, it stays so while the user goes through the bundled scenes. Any other is opened to be edited."""
        editor, document = self._editor, self._editor.controls.document
        if document is not self._document:
            self._document, self._seen, self._shown = document, set(), None
            bundled = document.path is not None and not document.can_save_in_place
            self._folded = (editor.page, editor.selection) if bundled and not self._wanted else None
        elif self._folded != (editor.page, editor.selection) or editor.revealed:
            self._folded = None

    def _show(self, wanted: bool) -> None:
        self._wanted, self._folded = wanted, None if wanted else (self._editor.page, self._editor.selection)

    def _scrolling(self, name: str, tallest: float) -> AbstractContextManager[None]:
        fresh = name not in self._seen
        self._seen.add(name)
        return basic.scrolling(name, tallest, rewind=fresh)

    def _page(self) -> None:
        page = self._editor.page
        imgui.spacing()
        if page.name == "binding":
            self._bindings.draw_sources()
        if page.name == "binding" and not self._editor.selection:
            self._bindings.draw_empty()
            return
        if not page.keys:
            self._list(page.name)
            self._list_buttons(page.name)
        if page is self._editor.page and (page.keys or self._editor.selection):
            below = px(_HANDLE_HEIGHT + 6)
            room = imgui.get_io().display_size.y - imgui.get_cursor_screen_pos().y - below
            with self._scrolling(f"{page.name} keys", room):
                self._keys()

    def _handle(self) -> None:
        x, y = imgui.get_cursor_screen_pos()
        width = imgui.get_content_region_avail().x
        if imgui.invisible_button("fold", (width, px(_HANDLE_HEIGHT - 3))):
            self._show(bool(self._folded))
        basic.hint("Open the sidebar" if self._folded else "Fold the sidebar away")
        color = theme.TEXT if imgui.is_item_hovered() else theme.DIM
        basic.put_text(Icon.DOWN if self._folded else Icon.FOLD, x, y - px(4), width, color, 0.5)

    def _tabs(self) -> None:
        pages, current = pages_for(self._editor.scene), None if self._folded else self._editor.page
        imgui.push_font(None, theme.SMALL_SIZE - 0.5)
        widths = [imgui.calc_text_size(page.title).x for page in pages]
        imgui.pop_font()
        spare, draw = (imgui.get_content_region_avail().x - sum(widths)) / len(pages), imgui.get_window_draw_list()
        for index, page in enumerate(pages):
            width = max(widths[index] + spare, 1)
            if index:
                imgui.same_line(0, 0)
            x, y = imgui.get_cursor_screen_pos()
            if imgui.invisible_button(f"{page.name} tab", (width, px(_TAB_HEIGHT))):
                self._editor.select(page.name)
                self._show(page is not current)
            if page is current:
                basic.hint("Click to fold the sidebar away.")
            if page is current or imgui.is_item_hovered():
                draw.add_rect_filled((x, y), (x + width, y + px(_TAB_HEIGHT)), theme.FIELD, px(5))
            basic.put_text(_ICONS[page.name], x, y + px(1), width, theme.ACCENT if page is current else theme.DIM, 0.5)
            imgui.push_font(None, theme.SMALL_SIZE - 0.5)
            basic.put_text(
                page.title, x - px(3), y + px(20), width + px(6), theme.TEXT if page is current else theme.LABEL, 0.5
            )
            imgui.pop_font()

    def _list(self, table: str) -> None:
        editor = self._editor
        scene, selection = editor.scene, editor.selection
        if not selection:
            basic.text(_EMPTY[table], theme.DIM, wrap=0)
            return
        solos = table == "emitter"
        with self._scrolling(f"{table} list", px(theme.ROW + 3) * _LIST_ROWS):
            for index, item in enumerate(getattr(scene, table)):
                x, y = imgui.get_cursor_screen_pos()
                width, chosen = imgui.get_content_region_avail().x - px(26 + 20 * solos), selection[1] == index
                title = keys.item_title(scene, table, index)
                if basic.list_row(
                    f"{table}.{index}", title, chosen, color=theme.DIM if item.muted else theme.TEXT, width=width
                ):
                    editor.select(table, index)
                if chosen and selection != self._shown:
                    imgui.set_scroll_here_y()
                if (note := _note_on(item, scene)) and (room := width - basic.shortened(title, width)[1] - px(24)) > px(
                    30
                ):
                    basic.put_text(
                        note, x + width - room - px(5), y - px(1), room, theme.LABEL if chosen else theme.DIM, 1.0
                    )
                if table == "binding":
                    self._bindings.draw_level(item, x + width, y)
                imgui.same_line()
                if solos:
                    if basic.solo_button(f"emitter.{index} solo", index in editor.controls.solo, 20):
                        editor.toggle_solo(index)
                    imgui.same_line(0, 0)
                icon, tip = (Icon.MUTED, "Unmute") if item.muted else (Icon.SHOWN, "Mute")
                if basic.icon_button(f"{table}.{index}.muted", icon, tip, theme.DIM, width=22, keys="M"):
                    editor.toggle_mute((table, index))
        self._shown = selection

    def _list_buttons(self, table: str) -> None:
        editor = self._editor
        if basic.button(f"{Icon.ADD}  Add###add", primary=not editor.selection):
            imgui.open_popup("add")
        if table == "binding":
            self._bindings.draw_add_menu()
        else:
            draw_add_menu(editor, self._workflow, table)
        if not editor.selection or editor.selection[0] != table:  # a group's new sub-emitter opens another page
            return
        item = getattr(editor.scene, table)[editor.selection[1]]
        tools = [tool for tool in _TOOLS if placement.is_placed(item) and placement.key_for(item, tool)]
        imgui.same_line()
        room = imgui.get_content_region_avail().x - px(24) * (2 + len(tools)) - px(2)
        if (name := entry.text_box(f"{table}.{editor.selection[1]}.name", item.name, room, "name")) is not None:
            editor.rename(name)
        basic.hint("Rename it. Whatever refers to it follows.")
        imgui.same_line(0, px(2))
        for tool in tools:
            (icon, key), color = _TOOLS[tool], theme.ACCENT if editor.tool == tool else theme.LABEL
            if basic.icon_button(
                f"{tool} tool", icon, f"{tool.capitalize()} it in the view", color, width=24, keys=key
            ):
                editor.tool = None if editor.tool == tool else tool
            imgui.same_line(0, 0)
        if basic.icon_button("duplicate", Icon.COPY, "Duplicate", width=24, keys="Ctrl+D"):
            editor.duplicate()
        imgui.same_line(0, 0)
        if basic.icon_button("delete", Icon.TRASH, "Delete", width=24, keys="Delete"):
            editor.delete()
        imgui.spacing()

    def _keys(self) -> None:
        editor = self._editor
        scene = editor.scene_now
        self._inspector.begin()
        if not editor.selection:
            if editor.page.name == "view" and editor.controls.navigation.moved:
                self._view_buttons()
            self._inspector.page(scene, editor.page.keys)
            return
        table, index = editor.selection
        self._code.draw_parameters(self._inspector, scene)
        if table == "binding":
            self._bindings.draw_chosen(index)
        self._inspector.table(f"{table}.{index}", getattr(scene, table)[index])

    def _view_buttons(self) -> None:
        if basic.button("Keep this view", primary=True):
            self._editor.keep_view()
        basic.hint("Make your orbit, pan and zoom the scene's own camera.")
        imgui.same_line()
        if basic.button("Back to the scene's"):
            self._editor.controls.navigation.reset()


def _note_on(item: object, scene: Scene) -> str:
    if parent := getattr(item, "parent", ""):
        return f"{getattr(item, 'trigger', '')} of {parent}"
    if (solver := getattr(item, "solver", None)) and solver != scene.solver:
        return SOLVERS[solver].title.lower()
    kind, name = getattr(item, "kind", "") or getattr(item, "shape", ""), getattr(item, "name", "")
    return "" if name.startswith(kind) or (not name and hasattr(item, "kind")) else kind
