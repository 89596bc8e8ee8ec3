"""Editors for colours, gradients and curves."""

from itertools import pairwise

from imgui_bundle import imgui

from particles.scene.params import Curve, Gradient
from particles.scene.ramps import hex_color, srgba
from particles.ui import theme
from particles.ui.editing import stops
from particles.ui.editing.numbers import Scale, brief
from particles.ui.theme import Icon, packed, px
from particles.ui.widgets.basic import icon_button, put_text, small
from particles.ui.widgets.entry import number
from particles.ui.widgets.graph import Graph

CURVE_HEIGHT = 58
GRADIENT_HEIGHT = 2 * theme.ROW + 10

_PLACE = Scale(0.0, 1.0, (0.0, 1.0))
_PICKER = (
    imgui.ColorEditFlags_.alpha_bar
    | imgui.ColorEditFlags_.no_side_preview
    | imgui.ColorEditFlags_.no_small_preview
    | imgui.ColorEditFlags_.display_hex
    | imgui.ColorEditFlags_.no_options
)
_SWATCH = (
    imgui.ColorEditFlags_.alpha_preview_half | imgui.ColorEditFlags_.no_tooltip | imgui.ColorEditFlags_.no_drag_drop
)


def color(name: str, value: str, width: float) -> str | None:
    """A swatch that opens a picker."""
    channels, changed = srgba(value), None
    if imgui.color_button(name, channels, _SWATCH, (width, px(theme.ROW))):
        imgui.open_popup(f"{name} picker")
    imgui.get_window_draw_list().add_rect(imgui.get_item_rect_min(), imgui.get_item_rect_max(), theme.LINE, px(4))
    if imgui.begin_popup(f"{name} picker"):
        imgui.set_next_item_width(px(220))
        edited, picked = imgui.color_picker4("##picker", list(channels), _PICKER)
        changed = hex_color(picked) if edited else None
        imgui.end_popup()
    return changed


def gradient_button(name: str, value: Gradient, width: float) -> bool:
    """A button that only shows a gradient."""
    (left, top), draw = imgui.get_cursor_screen_pos(), imgui.get_window_draw_list()
    pressed = imgui.invisible_button(name, (width, px(theme.ROW)))
    for (start, first), (end, second) in pairwise([(0.0, value[0][1]), *value, (1.0, value[-1][1])]):
        corners = (left + start * width, top + 1), (left + end * width, top + px(theme.ROW) - 1)
        draw.add_rect_filled_multi_color(*corners, *map(packed, (first, second, second, first)))
    return pressed


def gradient(name: str, value: Gradient, width: float) -> Gradient | None:
    """The bar with its stops; under it, the colour and place of the stop that was touched last."""
    storage, key = imgui.get_state_storage(), imgui.get_id(name)
    chosen, edited = min(storage.get_int(key), len(value) - 1), value
    imgui.begin_group()
    graph = Graph(name, (width, px(theme.ROW + 7)), (0.0, 1.0), (0.0, 1.0))
    _draw_gradient(graph, value, chosen)
    if act := graph.act([(place, 0.0) for place, _ in value], level=True):
        chosen = act.index
        if act.verb == "add":
            edited, chosen = stops.inserted(value, act.x, stops.color_at(value, act.x))
            graph.grip(chosen)
        elif act.verb == "move":
            edited = stops.moved(value, chosen, act.x, value[chosen][1])
        elif act.verb == "delete":
            edited, chosen = stops.removed(value, chosen), max(chosen - 1, 0)
        storage.set_int(key, chosen)
    edited = _stop_row(name, edited, chosen, width)
    imgui.end_group()
    return None if edited == value else edited


def curve(name: str, value: Curve, scale: Scale, width: float) -> Curve | None:
    top = max(scale.high, *(height for _, height in value))
    graph = Graph(name, (width, px(CURVE_HEIGHT)), (0.0, 1.0), (scale.low, top))
    graph.line([(0.0, 1.0), (1.0, 1.0)], theme.LINE, 1.0)
    imgui.push_font(None, theme.SMALL_SIZE)
    put_text(brief(graph.upward[1]), graph.left, graph.top - px(1), width - px(4), theme.DIM, 1.0)
    imgui.pop_font()
    graph.line([(0.0, value[0][1]), *value, (1.0, value[-1][1])], theme.ACCENT)
    for stop in value:
        graph.dot(stop, theme.ACCENT)
    if not (act := graph.act(value)) or act.verb == "hold":
        return None
    height = round(min(max(act.y, scale.limits[0]), scale.limits[1]), 2)
    if act.verb == "add":
        edited, index = stops.inserted(value, act.x, height)
        graph.grip(index)
        return edited
    if act.verb == "delete":
        return stops.removed(value, act.index)
    edited = stops.moved(value, act.index, act.x, height)
    if imgui.begin_tooltip():
        small(f"{height:g} at {edited[act.index][0]:g}", theme.TEXT)
        imgui.end_tooltip()
    return edited


def _stop_row(name: str, value: Gradient, chosen: int, width: float) -> Gradient:
    place, shade = value[chosen]
    half = (width - px(24)) / 2
    if picked := color(f"{name} color", shade, half):
        value = stops.moved(value, chosen, place, picked)
    imgui.same_line(0, px(2))
    if (moved := number(f"{name} place", place, _PLACE, half, words=f"at {place:.0%}")) is not None:
        value = stops.moved(value, chosen, moved, shade)
    imgui.same_line(0, px(2))
    if icon_button(f"{name} delete", Icon.CLOSE, "Delete this stop", theme.DIM, width=20):
        value = stops.removed(value, chosen)
    return value


def _draw_gradient(graph: Graph, value: Gradient, chosen: int) -> None:
    top, bottom = graph.top + px(3), graph.bottom - px(9)
    spots = [(graph.to_screen(place, 0)[0], packed(shade)) for place, shade in value]
    ends = [(graph.left + px(3), spots[0][1]), *spots, (graph.right - px(3), spots[-1][1])]
    for (left, start), (right, end) in pairwise(ends):
        graph.draw.add_rect_filled_multi_color((left, top), (right, bottom), start, end, end, start)
    for index, (x, shade) in enumerate(spots):
        centre = x, graph.bottom - px(7)
        graph.draw.add_circle_filled(centre, px(6), theme.TEXT if index == chosen else theme.FIELD_HOVERED)
        graph.draw.add_circle_filled(centre, px(4), shade | packed("#000000"))
