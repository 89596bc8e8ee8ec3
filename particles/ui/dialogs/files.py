"""Choosing a file: in the system's dialog or, on a Linux desktop that has none, by typing its path."""

import os
import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from imgui_bundle import imgui
from imgui_bundle import portable_file_dialogs as native

from particles.errors import InputError
from particles.files import check_writable
from particles.text import encodable
from particles.ui import theme
from particles.ui.dialogs.question import answer_buttons, pressed_enter
from particles.ui.dialogs.queue import Answer, Dialog, nothing
from particles.ui.widgets import basic

_is_folder = os.path.isdir  # unlike Path's, these never raise
_exists = os.path.exists


def has_native_dialogs() -> bool:
    return sys.platform in ("win32", "darwin") or any(map(shutil.which, ("zenity", "kdialog", "matedialog", "qarma")))


def typed_path(folder: Path, text: str) -> Path:
    """Return what a name or a pasted path means in `folder`. It may begin with ~, or be quoted as Windows copies it."""
    return Path(os.path.normpath(folder / os.path.expanduser(text.strip().strip('"'))))  # noqa: PTH111 (Path's raises)


class FileDialog(Dialog):
    """`start` is a folder, or a file in one. When `saving`, a name without the first suffix gets it.

    The scene keeps running meanwhile. If the system's dialog gives a path that won't do, the path box says why.
    """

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
        self._problem = ""
        self._replacing: Path | None = None  # the user has been told that it exists
        self._wants_focus = True
        self._native = self._open_native() if has_native_dialogs() else None

    def has_answer(self) -> bool:
        return self._native is not None and self._native.ready(0)

    def draw(self) -> Answer | None:
        if self._native is None:
            return self._draw_path_box()
        if self._native.ready(0):
            return self._take_native_answer(self._native)
        basic.text("Waiting for the file dialog. It may be behind this window.", theme.LABEL, wrap=0)
        return nothing if answer_buttons(["Cancel"], enter=False) else None

    def close(self) -> None:
        if self._native and not self._native.ready(0):  # or freeing it would wait for the user
            self._native.kill()
        self._native = None

    def _open_native(self) -> native.open_file | native.save_file:
        patterns = [f"*{suffix}" for suffix in self._suffixes]
        capitals = [pattern.upper() for pattern in patterns] if sys.platform == "linux" else []
        start = encodable(f"{self._folder}{os.sep}{self._name}")
        dialog = native.save_file if self._saving else native.open_file
        return dialog(self.title, start, [", ".join(patterns), " ".join(patterns + capitals)])

    def _take_native_answer(self, dialog: native.open_file | native.save_file) -> Answer | None:
        self._native = None
        try:
            self._name = "".join(dialog.result())  # one path, or a list of at most one
        except (UnicodeError, TypeError):
            self._problem = "That file's name isn't valid text. Rename it, or drop it on the window."
            return None
        self._replacing = Path(self._name)  # the system's dialog has asked about this name, but not with a suffix added
        return self._accept(Path(self._name)) if self._name else nothing

    def _draw_path_box(self) -> Answer | None:
        basic.text(f"In {self._folder}", theme.LABEL, wrap=0)
        if self._wants_focus and not imgui.is_any_mouse_down():
            imgui.set_keyboard_focus_here()
            self._wants_focus = False
        imgui.set_next_item_width(-1)
        prompt = f"A name or a path ({' '.join(self._suffixes)})"
        changed, name = imgui.input_text_with_hint(
            "##file name", prompt, self._name, imgui.InputTextFlags_.auto_select_all
        )
        if changed:
            self._name, self._problem, self._replacing = name, "", None
        path = typed_path(self._folder, self._name)
        replacing = self._replacing == self._completed(path) and _exists(self._completed(path))
        if self._problem:
            basic.text(self._problem, theme.KEYED if replacing else theme.ERROR, wrap=0)
        elif not has_native_dialogs():
            basic.text("To browse your folders, install zenity or kdialog.", theme.DIM, wrap=0)
        verb = "Open" if not self._saving else "Replace" if replacing else "Save"
        label = answer_buttons((verb, "Cancel"), enter=pressed_enter())
        return nothing if label == "Cancel" else self._accept(path) if label else None

    def _completed(self, path: Path) -> Path:
        needs_suffix = self._saving and path.suffix.lower() not in self._suffixes and not _is_folder(path)
        return Path(f"{path}{self._suffixes[0]}") if needs_suffix else path

    def _accept(self, path: Path) -> Answer | None:
        path, self._wants_focus = self._completed(path), True
        self._problem = self._objection(path)
        return None if self._problem else partial(self._chosen, path)

    def _objection(self, path: Path) -> str:
        if _is_folder(path):
            return f"{path}: is a folder. Name a file."
        if not self._saving:
            return "" if _exists(path) else f"{path}: there is no such file."
        try:
            check_writable(path)
        except InputError as error:
            return str(error)
        if _exists(path) and path != self._replacing:
            self._replacing = path
            return f"{path.name} exists already. Replace it?"
        return ""
