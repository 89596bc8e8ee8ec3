"""What the user should know: lasting problems at the top, and passing notes under them."""

import time

from imgui_bundle import imgui

from particles.ui import theme
from particles.ui.editing.editor import Editor
from particles.ui.theme import Icon, px
from particles.ui.widgets import basic

_SECONDS = 4.0
_LETTERS_A_SECOND = 25  # a longer note stays longer
_MOST_LINES = 10
_WIDEST = 560


def expire_notes(editor: Editor) -> bool:
    """True if any went."""
    now = time.monotonic()
    over = [note for note in editor.notes if note.ends is not None and note.ends <= now]
    for note in over:
        editor.notes.remove(note)
    return bool(over)


def lasting_problems(editor: Editor, *, code_shows_it: bool) -> list[tuple[str, str, int]]:
    controls = editor.controls
    problems = [controls.document.problem, "" if code_shows_it or editor.scene.needs_trust else controls.problem]
    return [
        *((Icon.WARNING, words, theme.ERROR) for words in dict.fromkeys(problems) if words),
        *((Icon.WARNING, words, theme.KEYED) for words in controls.notices),
    ]


def draw_notices(editor: Editor, lasting: list[tuple[str, str, int]], left: float, right: float) -> None:
    for note in editor.notes:
        note.ends = note.ends or time.monotonic() + _SECONDS + min(len(note.text), 400) / _LETTERS_A_SECOND
    passing = [
        (Icon.WARNING, note.text, theme.ERROR) if note.is_error else (Icon.DONE, note.text, theme.GOOD)
        for note in editor.notes
    ]
    if not lasting and not passing:
        return
    place = round((left + right) / 2), px(theme.BAR + theme.MARGIN)
    with basic.panel("notices", place, (0, 0), (0.5, 0.0), imgui.WindowFlags_.no_inputs):
        for icon, words, color in (*lasting, *passing):
            lines = words.split("\n", _MOST_LINES)
            basic.text(icon, color)
            imgui.same_line(0, px(8))
            shown = "\n".join(lines[:_MOST_LINES]) + ("\n…" if len(lines) > _MOST_LINES else "")
            basic.text(shown, wrap=max(min(right - left - px(50), px(_WIDEST)), px(120)))
