"""The controls that only shapes have: a list of the installed fonts, and a curve's points."""

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache

import numpy as np
from imgui_bundle import imgui

from particles.formats.readers.fonts import Face, installed_fonts
from particles.scene.params import Vector
from particles.ui import theme
from particles.ui.editing.numbers import Scale
from particles.ui.theme import px
from particles.ui.widgets import basic, entry

_DEFAULT_TYPEFACE = "Roboto Bold"
_LISTED_ROWS = 12
_BUTTON = 16


@dataclass
class _Search:
    words: str = ""


_search = _Search()


@cache
def _listing() -> Future[dict[str, Face]]:
    """A machine may have thousands of fonts, so they are read on another thread."""
    return ThreadPoolExecutor(1, "fonts").submit(installed_fonts)


def typeface(name: str, value: str, width: float) -> str | None:
    """Draw a list of the installed fonts, which typing narrows down. Returns the one that was chosen."""
    chosen, listing = None, _listing()
    with basic.dropdown(name, value or _DEFAULT_TYPEFACE, width) as opened:
        if opened:
            if imgui.is_window_appearing():
                _search.words = ""
                imgui.set_keyboard_focus_here()
            imgui.set_next_item_width(max(width, px(220)))
            _, _search.words = imgui.input_text_with_hint(f"##{name} search", "Search", _search.words)
            words = _search.words.casefold().split()
            fonts = listing.result() if listing.done() else {}
            found = [font for font in fonts if all(word in font.casefold() for word in words)]
            if not found:
                basic.small("No font has such a name." if fonts else "Looking for fonts…")
            elif imgui.is_key_pressed(imgui.Key.enter, False):
                chosen = found[0]
            with basic.scrolling(f"{name} fonts", px(theme.ROW * _LISTED_ROWS)):
                for index in basic.visible_rows(len(found)):
                    if basic.list_row(f"{name}={found[index]}", found[index], found[index] == value):
                        chosen = found[index]
            if chosen:
                imgui.close_current_popup()
    return "" if chosen == _DEFAULT_TYPEFACE else chosen


def points(name: str, value: tuple[Vector, ...], scale: Scale, width: float) -> tuple[tuple[float, ...], ...] | None:
    """Draw a row for each point, with buttons to add one after it and to remove it."""
    changed: tuple[tuple[float, ...], ...] | None = None
    imgui.begin_group()
    for index, point in enumerate(value):
        before, after = value[:index], value[index + 1 :]
        if moved := entry.numbers(f"{name}.{index}", point, scale, width - 2 * px(_BUTTON)):
            changed = (*before, moved, *after)
        imgui.same_line(0, 0)
        if basic.icon_button(f"{name}.{index} add", "+", "Add a point after this one", width=_BUTTON):
            new = np.add(point, after[0]) / 2 if after else np.multiply(point, 2) - before[-1]
            changed = (*before, point, tuple(new.round(4).tolist()), *after)
        imgui.same_line(0, 0)
        if basic.icon_button(f"{name}.{index} remove", "−", "Remove this point", width=_BUTTON):
            changed = (*before, *after)
    imgui.end_group()
    return changed
