"""The search box: type a parameter's name to go to it, or to animate it."""

from imgui_bundle import imgui

from particles.scene.solvers import SOLVERS
from particles.ui import theme
from particles.ui.editing import keys, search
from particles.ui.editing.editor import Editor
from particles.ui.editing.search import SearchEntry
from particles.ui.theme import Icon, px
from particles.ui.widgets import basic
from particles.ui.workflow import Workflow

_NAME = "finder"
_WIDTH = 540
_ROWS = 10
_ROW = 24


class Finder:
    def __init__(self, editor: Editor, workflow: Workflow) -> None:
        self._editor, self._workflow = editor, workflow
        self._opening = self._animating = False
        self._entries: list[SearchEntry] = []
        self._found: list[SearchEntry] = []
        self._text = ""
        self._chosen = self._first = 0  # the row that Enter takes, and the first one in view

    def open(self, *, animating: bool = False) -> None:
        scene = self._editor.scene
        self._opening, self._animating, self._entries = True, animating, search.entries_of(self._editor.scene_now)
        if animating:
            shown = (entry for entry in self._entries if not (entry.adds or entry.switch))
            self._entries = [entry for entry in shown if keys.can_animate(scene, entry.path)]
        self._search("")

    def draw(self) -> None:
        if self._opening:
            self._opening = False
            imgui.open_popup(_NAME)
        if not imgui.is_popup_open(_NAME):
            return
        width = imgui.get_io().display_size.x
        imgui.set_next_window_pos((width // 2, px(2)), imgui.Cond_.always, (0.5, 0.0))
        imgui.set_next_window_size((min(px(_WIDTH), width), 0), imgui.Cond_.always)
        if not imgui.begin_popup(_NAME, imgui.WindowFlags_.no_move | imgui.WindowFlags_.no_nav):
            return
        entered = self._box()
        clicked = self._rows()
        entry = self._found[self._chosen] if self._found else None
        imgui.separator()
        basic.small(entry.help if entry else "Nothing in this scene has that name.", theme.LABEL, wrap=0)
        if (entry and (entered or clicked)) or imgui.is_key_pressed(imgui.Key.escape):
            imgui.close_current_popup()
        imgui.end_popup()
        if entry and (entered or clicked):
            self._editor.attempt(lambda: self._take(entry))

    def _search(self, text: str) -> None:
        selection = self._editor.selection
        near = f"{selection[0]}.{selection[1]}" if selection else ""
        self._text, self._found = text, search.matching(self._entries, text, near)
        self._chosen = self._first = 0

    def _box(self) -> bool:
        basic.put_text(Icon.KEY if self._animating else Icon.SEARCH, *basic.cursor(), px(20), theme.ACCENT, 0.5)
        imgui.dummy((px(20), 1))
        imgui.same_line()
        if not (imgui.is_any_item_active() or imgui.is_any_mouse_down()):
            imgui.set_keyboard_focus_here()
        imgui.set_next_item_width(-1)
        prompt = (
            "Which value should be animated?"
            if self._animating
            else "A parameter's name, such as “size” or “rocket rate”"
        )
        entered, text = imgui.input_text_with_hint(
            "##find box", prompt, self._text, imgui.InputTextFlags_.enter_returns_true
        )
        if text != self._text and not imgui.is_key_pressed(imgui.Key.escape):
            self._search(text)
        return entered

    def _rows(self) -> bool:
        io, last = imgui.get_io(), max(len(self._found) - 1, 0)
        rows = max(min(_ROWS, int((io.display_size.y - px(110)) // px(_ROW))), 1)
        if step := imgui.is_key_pressed(imgui.Key.down_arrow) - imgui.is_key_pressed(imgui.Key.up_arrow):
            self._chosen = min(max(self._chosen + step, 0), last)
            self._first = min(max(self._first, self._chosen - rows + 1), self._chosen)
        self._first = min(max(self._first - round(io.mouse_wheel), 0), max(last - rows + 1, 0))
        clicked, width = False, imgui.get_content_region_avail().x
        imgui.spacing()
        for number, entry in enumerate(self._found[self._first : self._first + rows], self._first):
            x, y = imgui.get_cursor_screen_pos()
            pressed = imgui.invisible_button(f"found {number}", (width, px(_ROW - 3)))
            if pressed or (imgui.is_item_hovered() and any(io.mouse_delta)):
                self._chosen, clicked = number, pressed
            if number == self._chosen:
                imgui.get_window_draw_list().add_rect_filled((x, y), (x + width, y + px(_ROW - 3)), theme.FILL, px(4))
            basic.put_text(entry.label, x + px(8), y, 0.3 * width, theme.LABEL if entry.switch else theme.TEXT)
            basic.put_text(entry.owner, x + 0.33 * width, y, 0.37 * width, theme.ACCENT if entry.adds else theme.LABEL)
            color = (
                theme.KEYED
                if entry.path in self._editor.animated
                else theme.LABEL
                if number == self._chosen
                else theme.DIM
            )
            basic.put_text(entry.value, x + 0.7 * width, y, 0.3 * width - px(8), color, 1.0)
        return clicked

    def _take(self, entry: SearchEntry) -> None:
        editor = self._editor
        if entry.adds and entry.adds[0] == "system":
            editor.add_system("emitter", next(name for name in SOLVERS if name == entry.path))
        elif entry.adds:
            self._workflow.add(*entry.adds)
        elif self._animating:
            editor.reveal(entry.path)
            editor.animate(entry.path)
        else:
            editor.choose_keys(())
            editor.reveal(entry.switch or entry.path, typing=True)
            if entry.switch:
                editor.tell(f"{entry.label} {entry.value}.")
