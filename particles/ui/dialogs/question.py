"""A question with a button for each answer."""

from collections.abc import Sequence
from dataclasses import dataclass

from imgui_bundle import imgui

from particles.errors import SceneError
from particles.files import read_text
from particles.formats.code import LARGEST_FILE
from particles.scene.forces import Code
from particles.text import encodable
from particles.ui import theme
from particles.ui.dialogs.queue import Answer, Dialog
from particles.ui.editing.editor import Editor
from particles.ui.theme import px
from particles.ui.widgets import basic
from particles.ui.widgets.code_box import draw_code_box, new_code_box

_RISK = (
    "It would run on your OpenCL device. On a CPU that is native code, which can do anything that you can. "
    "Run it only if you trust where the scene came from. "
    "A yes is remembered for exactly this code, unless it reads other files."
)


@dataclass(eq=False)
class Question(Dialog):
    """A text with a button for each answer. With `keys`, Enter gives the first answer, and Escape the last."""

    title: str
    text: str
    answers: dict[str, Answer]
    keys: bool = True
    width: float = 440

    def draw(self) -> Answer | None:
        basic.text(self.text, theme.LABEL, wrap=0)
        label = answer_buttons(list(self.answers), enter=self.keys and pressed_enter(), escape=self.keys)
        return self.answers[label] if label else None


class TrustQuestion(Dialog):
    """Asks whether a scene's code may run, and shows all of it. Only a click says yes, never a key."""

    title = "This scene brings its own code"
    width = 660.0

    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._box = new_code_box()
        self._box.set_read_only_enabled(True)
        self._box.set_word_wrap_enabled(True)  # so that nothing can hide far to the right
        self._shown = ""

    def draw(self) -> Answer | None:
        listing = "\n\n".join(map(_listing, self._editor.foreign_code))  # it may change on disk meanwhile
        if listing != self._shown:
            self._shown = listing
            self._box.set_text(encodable(listing).replace("\0", " "))
        basic.text(_RISK, theme.LABEL, wrap=0)
        imgui.spacing()
        draw_code_box(self._box, "foreign code", min(px(260), imgui.get_io().display_size.y / 2))
        answers = {"Run the code": self._editor.trust, "Go on without it": self._editor.mute_code}
        label = answer_buttons(list(answers), enter=False)
        return answers[label] if label else None


def pressed_enter() -> bool:
    keys = (imgui.Key.enter, imgui.Key.keypad_enter)
    return not imgui.is_window_appearing() and any(imgui.is_key_pressed(key, False) for key in keys)


def answer_buttons(labels: Sequence[str], *, enter: bool, escape: bool = True) -> str | None:
    """Draw a right-aligned row of buttons. Returns the label that was chosen, by the mouse or a key."""
    widths = [max(imgui.calc_text_size(label).x + px(24), px(84)) for label in labels]
    imgui.dummy((1, px(8)))
    imgui.set_cursor_pos_x(
        imgui.get_cursor_pos_x() + imgui.get_content_region_avail().x - sum(widths) - px(6) * (len(labels) - 1)
    )
    chosen = labels[0] if enter else None
    for index, (label, width) in enumerate(zip(labels, widths, strict=True)):
        if index:
            imgui.same_line(0, px(6))
        if basic.button(label, primary=not index, width=width):
            chosen = label
    escaped = escape and imgui.is_key_pressed(imgui.Key.escape, False) and not imgui.is_window_appearing()
    return labels[-1] if escaped else chosen


def _listing(force: Code) -> str:
    try:
        text = read_text(force.file, LARGEST_FILE, SceneError) if force.file else force.code
    except SceneError as error:
        text = f"// {error}"
    return f"// ---- {' '.join(str(force.file or force.name or 'code').split())} ----\n{text.rstrip()}"
