"""Boxes for numbers and text. Drag a number to change it, or click it to type."""

from collections.abc import Sequence
from dataclasses import dataclass

from imgui_bundle import imgui

from particles.ui import theme
from particles.ui.editing.numbers import Scale, brief, parse_number
from particles.ui.letters import letters
from particles.ui.theme import px
from particles.ui.widgets.basic import put_text

_TRAVEL = 170  # pixels of drag across the usual range, whatever the box's width
_FINE = 0.1  # with Shift


@dataclass
class _ActiveBox:
    """The state of the one box that is being dragged or typed in."""

    x: float = 0.0
    share: float = 0.0
    dragged: bool = False
    typing: int = 0  # the box's id
    typing_frame: int = 0  # when that box was last drawn
    wants_focus: bool = False
    tab_frame: int = -1  # when Tab passed the typing on to the next box
    words: str = ""
    lines: str = ""  # of a text box


_active = _ActiveBox()


def number(
    name: str, value: float, scale: Scale, width: float, color: int = theme.TEXT, words: str = "", *, bar: bool = True
) -> float | None:
    """Draw a number box. `words`, if given, are shown in place of the value and its unit."""
    if _active.tab_frame == imgui.get_frame_count():
        _start_typing(name, value)
    if _active.typing and _active.typing == imgui.get_id(name) and imgui.get_frame_count() - _active.typing_frame < 2:
        return _typed(name, value, scale, width)
    x, y = imgui.get_cursor_screen_pos()
    clicked = imgui.invisible_button(name, (width, px(theme.ROW)))
    held, hovered = imgui.is_item_active() or imgui.is_item_deactivated(), imgui.is_item_hovered()
    changed = _dragged(value, scale) if held else None
    if clicked and not _active.dragged:
        _start_typing(name, value)
    if held or hovered:
        imgui.set_mouse_cursor(imgui.MouseCursor_.resize_ew)
    _draw_box(x, y, width, scale, value if bar else 0.0, held or hovered)
    unit = scale.unit if scale.unit in ("", "°", "×") else f" {scale.unit}"
    put_text(words or brief(value) + unit, x + 1, y, width - 2, color, 0.5)
    return None if changed == value else changed


def numbers(
    name: str, values: Sequence[float], scale: Scale, width: float, color: int = theme.TEXT, words: str = ""
) -> tuple[float, ...] | None:
    """Draw several number boxes side by side, without their unit."""
    changed, gap = None, px(2)
    each = (width - gap * (len(values) - 1)) / len(values)
    for index, value in enumerate(values):
        if index:
            imgui.same_line(0, gap)
        if (new := number(f"{name}.{index}", value, scale, each, color, words or brief(value))) is not None:
            changed = (*values[:index], new, *values[index + 1 :])
    return changed


def type_in_next() -> None:
    """Start typing in the next number box that is drawn."""
    _active.tab_frame = imgui.get_frame_count()


def text_box(name: str, value: str, width: float, prompt: str = "", lines: int = 1) -> str | None:
    """Draw a text box. It returns the text once the user leaves it, or presses Enter in a single-line box."""
    if lines > 1:
        size = width, px(theme.FONT_SIZE * lines + 7)
        changed, words = imgui.input_text_multiline(f"##{name}", value, size, imgui.InputTextFlags_.word_wrap)
    else:
        imgui.set_next_item_width(width)
        changed, words = imgui.input_text_with_hint(f"##{name}", prompt, value)
    letters.shown(words)
    if changed:
        _active.lines = words
    return _active.lines if imgui.is_item_deactivated_after_edit() and _active.lines != value else None


def _draw_box(x: float, y: float, width: float, scale: Scale, value: float, lit: bool) -> None:
    """Draw the box with its slider bar, which starts at 0 if the range includes 0."""
    draw, bottom, rounding = imgui.get_window_draw_list(), y + px(theme.ROW), px(4)
    draw.add_rect_filled((x, y), (x + width, bottom), theme.FIELD_HOVERED if lit else theme.FIELD, rounding)
    start = scale.share(0.0) if scale.low < 0 < scale.high else 0.0
    end = min(max(scale.share(value), 0.0), 1.0)
    if abs(end - start) * width >= 1:
        left, right = (x + share * width for share in sorted((start, end)))
        draw.add_rect_filled((left, y), (right, bottom), theme.FILL, rounding if not start else px(2))


def _dragged(value: float, scale: Scale) -> float | None:
    io = imgui.get_io()
    x = io.mouse_pos.x
    if imgui.is_item_activated():
        _active.x, _active.share, _active.dragged = x, scale.share(value), False
    if not imgui.is_mouse_pos_valid() or abs(x - _active.x) < (0.5 if _active.dragged else px(3)):
        return None
    shift = (x - _active.x) / px(_TRAVEL) * (_FINE if io.key_shift else 1.0)
    _active.x, _active.share, _active.dragged = x, scale.within_limits(_active.share + shift), True
    return scale.value(_active.share)


def _start_typing(name: str, value: float) -> None:
    _active.typing, _active.typing_frame, _active.tab_frame = imgui.get_id(name), imgui.get_frame_count(), -1
    _active.words, _active.wants_focus = f"{value:.10g}", True


def _typed(name: str, value: float, scale: Scale, width: float) -> float | None:
    """Draw the box being typed in. Text that isn't a number shows in red; the scene checks the limits."""
    _active.typing_frame = imgui.get_frame_count()
    if _active.wants_focus:
        imgui.set_keyboard_focus_here()
    imgui.set_next_item_width(width)
    imgui.push_style_color(
        imgui.Col_.text, theme.ERROR if parse_number(_active.words, scale.unit) is None else theme.TEXT
    )
    flags = imgui.InputTextFlags_.auto_select_all | imgui.InputTextFlags_.allow_tab_input
    _, words = imgui.input_text(f"##{name} typed", _active.words, flags)
    imgui.pop_style_color()
    active, tabbed = imgui.is_item_active(), "\t" in words
    _active.wants_focus &= not active
    if tabbed:
        _active.tab_frame = imgui.get_frame_count()
        imgui.internal.clear_active_id()
    else:
        _active.words = words
    if (active or _active.wants_focus) and not tabbed:
        return None
    _active.typing, typed = 0, parse_number(_active.words, scale.unit)
    if typed is None or _active.words == f"{value:.10g}":
        return None
    return round(typed) if scale.whole else typed
