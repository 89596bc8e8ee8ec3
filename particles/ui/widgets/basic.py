"""Text, buttons, lists and panels.

Dear ImGui reads % in some texts and ## in labels. Everything here draws its text as it is, and takes its identity
from a separate `name`, so that anything a user wrote can pass through.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from imgui_bundle import imgui

from particles.ui import theme
from particles.ui.letters import letters
from particles.ui.theme import Icon, px

Choice = TypeVar("Choice")
Point = tuple[float, float]

_LONGEST = 4000  # characters of one text that are laid out
_PANEL = (
    imgui.WindowFlags_.no_decoration
    | imgui.WindowFlags_.no_move
    | imgui.WindowFlags_.no_focus_on_appearing
    | imgui.WindowFlags_.no_nav
)


def text(words: str, color: int = theme.TEXT, *, wrap: float | None = None) -> None:
    """Draw text. `wrap` is the width to wrap at, or 0 for the panel's width."""
    imgui.push_style_color(imgui.Col_.text, color)
    imgui.push_text_wrap_pos(-1.0 if wrap is None else wrap and imgui.get_cursor_pos_x() + wrap)
    imgui.text_unformatted(letters.shown(words[:_LONGEST]))
    imgui.pop_text_wrap_pos()
    imgui.pop_style_color()


def text_size(words: str, wrap: float) -> imgui.ImVec2:
    """Return the size that `text` would take."""
    return imgui.calc_text_size(letters.shown(words[:_LONGEST]), wrap_width=wrap)


def heading(words: str, size: float = theme.FONT_SIZE, color: int = theme.TEXT) -> None:
    imgui.push_font(theme.current.bold, size)
    text(words, color)
    imgui.pop_font()


def small(words: str, color: int = theme.DIM, *, wrap: float | None = None) -> None:
    imgui.push_font(None, theme.SMALL_SIZE)
    text(words, color, wrap=wrap)
    imgui.pop_font()


def shortened(words: str, width: float) -> tuple[str, float]:
    """Return the text cut to one line that fits `width`, and the width that it takes."""
    words = letters.shown(words[:300]).replace("\n", " ")
    while (needed := imgui.calc_text_size(words).x) > width and len(words) > 1:
        words = words[: max(min(int(len(words) * width / needed), len(words) - 2), 0)] + "…"
    return words, needed


def put_text(words: str, x: float, y: float, width: float, color: int = theme.TEXT, align: float = 0.0) -> None:
    """Draws one line in a row whose top is at `y`, without making an item. `align` is 0 for left, 1 for right."""
    words, needed = shortened(words, width)
    imgui.get_window_draw_list().add_text((x + (width - needed) * align, y + px(3)), color, words)


def cursor() -> Point:
    """Where on the screen the next item goes."""
    x, y = imgui.get_cursor_screen_pos()
    return x, y


def key_names(keys: str) -> str:
    """Return a shortcut as the keyboard labels it. On macOS, Dear ImGui reads Cmd wherever we ask for Ctrl."""
    return keys.replace("Ctrl", "Cmd") if imgui.get_io().config_mac_osx_behaviors else keys


def is_dragged() -> bool:
    """Whether the last item is being dragged. The frame of the release counts, since it may bring a last move."""
    held = imgui.is_item_active() or imgui.is_item_deactivated()
    if not (held and imgui.is_mouse_pos_valid()):
        return False
    dx, dy = imgui.get_mouse_drag_delta(0, 0)
    return max(imgui.get_io().mouse_drag_max_distance_sqr[0], dx * dx + dy * dy) > px(2) ** 2


def is_hinting() -> bool:
    """Whether the pointer has rested on the last item."""
    return imgui.is_item_hovered(imgui.HoveredFlags_.for_tooltip) and not imgui.is_any_item_active()


def hint(words: str, footnote: str = "") -> None:
    if words and is_hinting() and imgui.begin_tooltip():
        text(words, wrap=px(300))
        if footnote:
            small(footnote, wrap=px(300))
        imgui.end_tooltip()


def icon_button(name: str, icon: str, tip: str, color: int = theme.LABEL, *, width: float = 26, keys: str = "") -> bool:
    x, y = imgui.get_cursor_screen_pos()
    width, height = px(width), px(theme.ROW)
    pressed = imgui.invisible_button(name, (width, height))
    draw = imgui.get_window_draw_list()
    if imgui.is_item_hovered():
        draw.add_rect_filled((x, y), (x + width, y + height), theme.FIELD_HOVERED, px(4))
        hint(tip, key_names(keys))
    draw.add_text((x + (width - imgui.calc_text_size(icon).x) / 2, y + px(3)), color, icon)
    return pressed


def solo_button(name: str, on: bool, width: float) -> bool:
    x, y = imgui.get_cursor_screen_pos()
    if on:
        imgui.get_window_draw_list().add_rect_filled(
            (x + 1, y + px(2)), (x + px(width) - 1, y + px(theme.ROW - 2)), theme.KEYED, px(4)
        )
    imgui.push_font(theme.current.bold, theme.SMALL_SIZE)
    put_text("S", x, y + px(1), px(width), theme.PANEL if on else theme.DIM, 0.5)
    imgui.pop_font()
    pressed = imgui.invisible_button(name, (px(width), px(theme.ROW)))
    hint("Solo: show only this emitter's particles. The scene stays as it is.", "Shift+S")
    return pressed


def diamond(x: float, y: float, radius: float, color: int, *, filled: bool = True) -> None:
    """The sign of a key."""
    draw = imgui.get_window_draw_list()
    if filled:
        draw.add_ngon_filled((x, y), radius + px(1.5), theme.PLOT_BACKGROUND, 4)
        draw.add_ngon_filled((x, y), radius, color, 4)
    else:
        draw.add_ngon((x, y), radius, color, 4, 1.2 * theme.current.scale)


def button(label: str, *, primary: bool = False, width: float = 0.0) -> bool:
    """`label` is the product's own text, never a user's."""
    imgui.push_style_color(imgui.Col_.button, theme.FILL if primary else theme.FIELD)
    pressed = imgui.button(label, (width, 0))
    imgui.pop_style_color()
    return pressed


def switch(name: str, on: bool) -> bool:
    """A tick box, outlined so that an empty one shows. Returns whether it was clicked."""
    imgui.push_style_var(imgui.StyleVar_.frame_border_size, px(1))
    imgui.push_style_color(imgui.Col_.border, theme.DIM)
    clicked, _ = imgui.checkbox(f"##{name}", on)
    imgui.pop_style_color()
    imgui.pop_style_var()
    return clicked


def list_row(name: str, words: str, selected: bool = False, *, color: int = theme.TEXT, width: float = 0.0) -> bool:
    """Draw a selectable row, and return whether it was clicked. In a popup, that closes the popup."""
    x, y = imgui.get_cursor_screen_pos()
    width = width or imgui.get_content_region_avail().x
    pressed, _ = imgui.selectable(f"##{name}", selected, 0, (width, px(theme.ROW - 2)))
    put_text(words, x + px(5), y - px(1), width - px(8), color)
    return pressed


def begin_menu(name: str) -> bool:
    """A popup that hangs under the last item. If it is open, end it with `imgui.end_popup`."""
    if not imgui.is_popup_open(name):
        return False
    top = imgui.get_item_rect_max().y + px(3)
    imgui.set_next_window_pos((imgui.get_item_rect_min().x, top))
    imgui.set_next_window_size_constraints((0, 0), (1e6, max(imgui.get_io().display_size.y - top - px(8), px(40))))
    return imgui.begin_popup(name)


@contextmanager
def dropdown(name: str, words: str, width: float, color: int = theme.TEXT) -> Iterator[bool]:
    """A box that shows `words`. Yields whether its list is open."""
    x, y = imgui.get_cursor_screen_pos()
    imgui.set_next_item_width(width)
    opened = imgui.begin_combo(f"##{name}", "", imgui.ComboFlags_.no_arrow_button | imgui.ComboFlags_.height_large)
    yield opened
    if opened:
        imgui.end_combo()
    put_text(words, x + px(7), y, width - px(26), color)
    put_text(Icon.DOWN, x + width - px(20), y, px(16), theme.DIM, 0.5)


def choice(name: str, value: Choice, choices: Sequence[Choice], width: float, empty: str = "none") -> Choice | None:
    chosen = None
    with dropdown(name, str(value) or empty, width) as opened:
        for index, option in enumerate(choices if opened else ()):
            if list_row(f"{name}={index}", str(option) or empty, option == value):
                chosen = option
    return chosen


def section(name: str, title: str, *, opened: bool = True, unfold: bool = False) -> bool:
    """A title that folds what is under it. Returns whether that shows. `opened` is how it starts."""
    storage, key = imgui.get_state_storage(), imgui.get_id(name)
    if unfold:
        storage.set_bool(key, True)
    opened = storage.get_bool(key, opened)
    x, y = imgui.get_cursor_screen_pos()
    width = imgui.get_content_region_avail().x
    if imgui.invisible_button(name, (width, px(theme.ROW + 3))):
        storage.set_bool(key, not opened)
    if imgui.is_item_visible():
        color, y = theme.TEXT if opened or imgui.is_item_hovered() else theme.LABEL, y + px(3)
        imgui.get_window_draw_list().add_line_h(x, x + width, y - px(1), theme.LINE)
        put_text(Icon.DOWN if opened else Icon.RIGHT, x, y, px(14), theme.DIM, 0.5)
        imgui.push_font(theme.current.bold, 0.0)
        put_text(title, x + px(17), y, width - px(17), color)
        imgui.pop_font()
    return opened


@contextmanager
def panel(name: str, place: Point, size: Point, pivot: Point = (0.0, 0.0), flags: int = 0) -> Iterator[None]:
    """A fixed window. A side of 0 fits what is in it."""
    imgui.set_next_window_pos(place, imgui.Cond_.always, pivot)
    imgui.set_next_window_size(size, imgui.Cond_.always)
    imgui.begin(name, None, _PANEL | flags)
    yield
    imgui.end()


@contextmanager
def dock(name: str, left: float, top: float, right: float, bottom: float, *, padded: bool = True) -> Iterator[None]:
    """A panel that covers just that part of the window. Lines part it from whatever is above and at its right."""
    imgui.push_style_var(imgui.StyleVar_.window_rounding, 0.0)
    imgui.push_style_var(imgui.StyleVar_.window_border_size, 0.0)
    imgui.push_style_var(imgui.StyleVar_.window_padding, imgui.get_style().window_padding if padded else (0, 0))
    flags = imgui.WindowFlags_.no_scroll_with_mouse | imgui.WindowFlags_.no_bring_to_front_on_focus
    with panel(name, (left, top), (right - left, bottom - top), flags=flags):
        imgui.pop_style_var(3)
        draw = imgui.get_window_draw_list()
        draw.push_clip_rect((left, top), (right, bottom))
        draw.add_line_h(left, right, top, theme.LINE)
        draw.add_line_v(right - 1, top, bottom, theme.LINE)
        draw.pop_clip_rect()
        yield
        imgui.dummy((0, 0))  # Dear ImGui wants an item after the cursor has been placed


@contextmanager
def scrolling(name: str, tallest: float, *, rewind: bool = False, width: float = 0.0) -> Iterator[None]:
    """A region that fits its contents, and scrolls once they exceed `tallest`. `rewind` scrolls to the top."""
    if rewind:
        imgui.set_next_window_scroll((0, 0))
    imgui.set_next_window_size_constraints((0, 0), (1e6, max(tallest, px(theme.ROW))))
    imgui.begin_child(name, (width, 0), imgui.ChildFlags_.auto_resize_y | imgui.ChildFlags_.always_auto_resize)
    yield
    imgui.end_child()


def visible_rows(count: int) -> Iterator[int]:
    """The indices of those of many equally tall rows that are in view."""
    clipper = imgui.ListClipper()
    clipper.begin(count)
    while clipper.step():
        yield from range(clipper.display_start, clipper.display_end)
