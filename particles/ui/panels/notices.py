"""What the user should know: lasting problems at the top, and passing notes under them."""

import time

from imgui_bundle import imgui

from particles.scene.systems import has_volume
from particles.ui import theme
from particles.ui.editing import keys
from particles.ui.editing.editor import Editor
from particles.ui.theme import Icon, px
from particles.ui.widgets import basic

_SECONDS = 4.0
_LETTERS_A_SECOND = 25  # a longer note stays longer
_MOST_LINES = 10
_WIDEST = 560
_GAP = 8  # between an icon and its words


def expire_notes(editor: Editor) -> bool:
    """Remove the notes whose time is up. Returns whether there were any."""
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


def passing_states(editor: Editor) -> list[tuple[str, str, int]]:
    """Why the picture isn't the whole scene at the playhead."""
    controls, states = editor.controls, list[tuple[str, str, int]]()
    if controls.playback.catching_up:
        states.append((Icon.TURN, f"Simulating up to {controls.time:,.2f} s. Esc stops here.", theme.DIM))
    if names := [
        keys.item_title(editor.scene, "emitter", index)
        for index in range(len(editor.scene.emitter))
        if index in controls.solo
    ]:
        states.append((Icon.SHOWN, f"Solo: {', '.join(names)}", theme.KEYED))
    if (look := editor.scene.gas.look).slice != "none" and has_volume(editor.scene):
        unit, most = look.slice_scale
        states.append(
            (Icon.SHOWN, f"A slice of the gas's {look.slice}: white is {most:g} {unit}".rstrip(), theme.KEYED)
        )
    return states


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
    rows = [(icon, _first_lines(words), color) for icon, words, color in (*lasting, *passing)]
    wrap = max(min(right - left - px(50), px(_WIDEST)), px(120))
    with basic.panel("notices", place, _size_of(rows, wrap), (0.5, 0.0), imgui.WindowFlags_.no_inputs):
        for icon, words, color in rows:
            basic.text(icon, color)
            imgui.same_line(0, px(_GAP))
            basic.text(words, wrap=wrap)


def _first_lines(words: str) -> str:
    lines = words.split("\n", _MOST_LINES)
    return "\n".join(lines[:_MOST_LINES]) + ("\n…" if len(lines) > _MOST_LINES else "")


def _size_of(rows: list[tuple[str, str, int]], wrap: float) -> basic.Point:
    """Measure the messages. Dear ImGui's auto-fit is a frame late, which would cut a new one off."""
    style, sizes = imgui.get_style(), [basic.text_size(words, wrap) for _, words, _ in rows]
    width = max(imgui.calc_text_size(icon).x for icon, _, _ in rows) + px(_GAP) + max(size.x for size in sizes)
    height = sum(size.y for size in sizes) + style.item_spacing.y * (len(rows) - 1)
    return width + 2 * style.window_padding.x, height + 2 * style.window_padding.y
