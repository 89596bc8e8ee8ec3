"""Choosing a file. It is drawn in the window, so it needs nothing of the desktop and the scene runs on."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from imgui_bundle import imgui

from particles.errors import InputError
from particles.files import check_writable
from particles.text import encodable
from particles.ui import theme
from particles.ui.dialogs.question import answer_buttons, pressed_enter
from particles.ui.dialogs.queue import Answer, nothing
from particles.ui.editing.folders import Entry, list_folder, typed_path
from particles.ui.theme import Icon, px
from particles.ui.widgets import basic

_is_folder = os.path.isdir  # unlike Path's, these never raise
_exists = os.path.exists


class FileDialog:
    """`start` is a folder, or a file in one. When `saving`, a name without the first suffix gets it."""

    width = 560.0

    def __init__(
        self,
        title: str,
        start: Path,
        suffixes: tuple[str, ...],
        chosen: Callable[[Path], object],
        *,
        saving: bool = False,
    ) -> None:
        self.title = title
        self._suffixes = suffixes
        self._chosen = chosen
        self._saving = saving
        self._folder = start if _is_folder(start) else start.parent
        self._name = "" if _is_folder(start) or not saving else encodable(start.name)
        self._entries: list[Entry] = []
        self._problem = ""
        self._replacing: Path | None = None  # the user has been told that it exists
        self._wants_focus = True
        self._enter(self._folder)

    def draw(self) -> Answer | None:
        self._place()
        opened = self._listing()
        if self._wants_focus and not imgui.is_any_mouse_down():
            imgui.set_keyboard_focus_here()
            self._wants_focus = False
        imgui.set_next_item_width(-1)
        prompt = f"A name or a path ({' '.join(self._suffixes)})"
        changed, name = imgui.input_text_with_hint(
            "##file name", prompt, encodable(self._name), imgui.InputTextFlags_.auto_select_all
        )
        if changed:
            self._name, self._problem, self._replacing = name, "", None
        if self._problem:
            basic.text(self._problem, theme.KEYED if self._replacing else theme.ERROR, wrap=0)
        verb = "Replace" if self._replacing else "Save" if self._saving else "Open"
        label = answer_buttons((verb, "Cancel"), enter=opened or pressed_enter())
        return nothing if label == "Cancel" else self._accept() if label else None

    def _place(self) -> None:
        if basic.icon_button("folder up", Icon.UP, "Up one folder"):
            self._enter(self._folder.parent)
        imgui.same_line(0, 0)
        if basic.icon_button("folder home", Icon.HOME, "Home"):
            self._enter(typed_path(self._folder, "~"))
        imgui.same_line()
        x, y = imgui.get_cursor_screen_pos()
        width = imgui.get_content_region_avail().x
        imgui.dummy((width, 1))
        backwards, _ = basic.shortened(str(self._folder)[::-1], width - px(8))  # the end of a path says most
        basic.put_text(backwards[::-1], x, y, width, theme.LABEL)

    def _listing(self) -> bool:
        """True if a file was double-clicked."""
        opened, entries = False, self._entries
        imgui.push_style_color(imgui.Col_.child_bg, theme.WELL)
        size = 0, min(px(270), imgui.get_io().display_size.y / 2)
        imgui.begin_child("entries", size, imgui.ChildFlags_.always_use_window_padding)
        imgui.pop_style_color()
        for index in basic.visible_rows(len(entries)):
            entry = entries[index]
            words = f"{Icon.FILE if entry.is_file else Icon.FOLDER}   {entry.name}"
            color = theme.TEXT if entry.is_file else theme.LABEL
            pressed = basic.list_row(f"entry {index}", words, entry.name == self._name, color=color)
            twice = imgui.is_item_hovered() and imgui.is_mouse_double_clicked(imgui.MouseButton_.left)
            if entry.is_file and (pressed or twice):
                self._name, self._problem, self._replacing, opened = entry.name, "", None, twice
            elif twice:
                self._enter(self._folder / entry.name)
            elif pressed and not self._saving:
                self._name = entry.name
        if not entries:
            basic.text("No folders here, and no files of this kind.", theme.DIM)
        imgui.end_child()
        return opened

    def _enter(self, folder: Path) -> None:
        try:
            self._entries = list_folder(folder, self._suffixes)
        except InputError as error:
            self._problem = str(error)
        else:
            self._folder, self._problem, self._replacing = folder, "", None
            self._name = self._name if self._saving else ""

    def _accept(self) -> Answer | None:
        path, self._wants_focus = typed_path(self._folder, self._name), True
        if _is_folder(path):
            self._enter(path)
            self._name = ""
            return None
        if self._saving and path.suffix.lower() not in self._suffixes:
            path = path.with_name(path.name + self._suffixes[0])
        self._problem = self._objection(path)
        return None if self._problem else partial(self._chosen, path)

    def _objection(self, path: Path) -> str:
        if not self._saving:
            return "" if _exists(path) else f"{path}: there is no such file."
        try:
            check_writable(path)
        except (InputError, OSError) as error:
            return str(error)
        if _exists(path) and path != self._replacing:
            self._replacing = path
            return f"{path.name} exists already. Replace it?"
        return ""
