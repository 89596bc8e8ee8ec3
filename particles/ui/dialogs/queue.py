"""Dialogs show one at a time, the newest first."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path

from imgui_bundle import imgui

from particles.ui import theme
from particles.ui.area import Area
from particles.ui.editing.editor import Editor
from particles.ui.theme import px
from particles.ui.widgets import basic

Answer = Callable[[], object]

_FLAGS = imgui.WindowFlags_.no_decoration | imgui.WindowFlags_.no_move | imgui.WindowFlags_.no_nav


class Dialog(ABC):
    title: str
    width: float

    @abstractmethod
    def draw(self) -> Answer | None:
        """Draw the contents. Once the user has answered, return the action to take."""

    def has_answer(self) -> bool:
        """Whether an answer has come from outside the window, so that an idle window must draw the dialog again."""
        return False

    def close(self) -> None:  # noqa: B027 (most have nothing to close)
        """Close any window of its own."""


def nothing() -> None:
    """The answer that cancels."""


class Dialogs:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self.offer: Dialog | None = None  # a question that can wait: it sits at the bottom, and blocks nothing
        self._open: list[Dialog] = []
        self._showing: Dialog | None = None

    def __bool__(self) -> bool:
        return bool(self._open)

    @property
    def has_answer(self) -> bool:
        return bool(self._open) and self._open[-1].has_answer()

    @property
    def folder(self) -> Path:
        """Where a search for a file starts."""
        if folder := self._editor.controls.document.folder:
            return folder
        try:
            return Path.cwd()
        except OSError:  # it has been deleted
            return Path.home()

    def ask(self, dialog: Dialog) -> None:
        self._open.append(dialog)

    def withdraw(self, dialog: Dialog | None) -> None:
        if dialog and dialog in self._open:
            self._open.remove(dialog)
            dialog.close()

    def close(self) -> None:
        while self._open:
            self._open.pop().close()

    def draw_offer(self, area: Area) -> None:
        if not (offer := self.offer):
            return
        place = round(area.middle[0]), area.bottom - px(theme.MARGIN)
        with basic.panel("offer", place, (px(offer.width), 0), (0.5, 1.0)):
            basic.heading(offer.title, color=theme.KEYED)
            answer = offer.draw()
        if answer:
            self.offer = None
            self._editor.attempt(answer)

    def draw(self) -> None:
        if not self._open:
            return
        dialog, (width, height) = self._open[-1], imgui.get_io().display_size
        name = f"dialog {len(self._open)}"
        if dialog is not self._showing or not imgui.is_popup_open(name):
            self._showing = dialog
            imgui.open_popup(name)
        imgui.set_next_window_pos((width // 2, height // 2), imgui.Cond_.always, (0.5, 0.5))
        imgui.set_next_window_size((min(px(dialog.width), width), 0), imgui.Cond_.always)
        imgui.push_style_var(imgui.StyleVar_.window_padding, (px(16), px(14)))
        shows, _ = imgui.begin_popup_modal(name, None, _FLAGS)
        imgui.pop_style_var()
        if not shows:
            return
        basic.heading(dialog.title, theme.FONT_SIZE + 2)
        imgui.dummy((1, px(4)))
        if answer := dialog.draw():
            self.withdraw(dialog)
            imgui.close_current_popup()
        imgui.end_popup()
        if answer:
            self._editor.attempt(answer)
