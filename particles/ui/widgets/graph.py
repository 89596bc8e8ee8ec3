"""A graph with points to drag, add and delete, shared by the curve and gradient editors."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from imgui_bundle import imgui

from particles.ui import theme
from particles.ui.theme import px
from particles.ui.widgets.basic import Point, hint

_INSET = 6  # so that a point on the edge can be seen and held
_REACH = 9


@dataclass(frozen=True)
class GraphAction:
    """What the user did to a point, and where, in the graph's coordinates."""

    verb: Literal["add", "hold", "move", "delete"]
    index: int
    x: float
    y: float


@dataclass
class _Grip:
    index: int | None = None
    ranges: tuple[Point, Point] = ((0.0, 1.0), (0.0, 1.0))  # they stand still during a drag, or the point would flee


_grip = _Grip()


class Graph:
    """Creating one adds its Dear ImGui item, and draws its background."""

    def __init__(self, name: str, size: Point, across: Point, upward: Point) -> None:
        self.left, self.top = imgui.get_cursor_screen_pos()
        self.right, self.bottom = self.left + size[0], self.top + size[1]
        imgui.invisible_button(name, size)
        self._pressed = imgui.is_item_activated()
        self._held = imgui.is_item_active() or imgui.is_item_deactivated()
        self._hovered = imgui.is_item_hovered()
        hint("Drag a point to move it. Click elsewhere to add one. Right-click a point to delete it.")
        if self._pressed:
            _grip.ranges = across, upward
        self.across, self.upward = _grip.ranges if self._held else (across, upward)
        self.draw = imgui.get_window_draw_list()
        self.draw.add_rect_filled((self.left, self.top), (self.right, self.bottom), theme.PLOT_BACKGROUND, px(4))

    def to_screen(self, x: float, y: float) -> Point:
        inset = px(_INSET)
        return (
            _mapped(x, self.across, (self.left + inset, self.right - inset)),
            _mapped(y, self.upward, (self.bottom - inset, self.top + inset)),
        )

    def line(self, points: Iterable[Point], color: int, thickness: float = 1.5) -> None:
        self.draw.push_clip_rect((self.left, self.top), (self.right, self.bottom), True)
        self.draw.add_polyline([self.to_screen(*point) for point in points], color, thickness * theme.current.scale, 0)
        self.draw.pop_clip_rect()

    def dot(self, point: Point, color: int) -> None:
        centre = self.to_screen(*point)
        near = self._hovered and math.dist(centre, tuple(imgui.get_mouse_pos())) <= px(_REACH)
        self.draw.add_circle_filled(centre, px(5 if near else 3.5), theme.TEXT if near else color)

    def act(self, points: Sequence[Point], *, level: bool = False) -> GraphAction | None:
        """Handle the mouse. With `level`, x alone picks a point. After an "add", pass the new index to `grip`."""
        if not (self._held or self._hovered) or not imgui.is_mouse_pos_valid():
            return None
        mouse, inset = imgui.get_mouse_pos(), px(_INSET)
        x = _mapped(mouse.x, (self.left + inset, self.right - inset), self.across)
        y = _mapped(mouse.y, (self.bottom - inset, self.top + inset), self.upward)
        if self._held and not self._pressed:
            dragging = imgui.get_io().mouse_drag_max_distance_sqr[0] > px(2) ** 2
            return (
                GraphAction("move", _grip.index, x, y)
                if dragging and _grip.index is not None and _grip.index < len(points)
                else None
            )
        if not self._pressed and not imgui.is_mouse_clicked(imgui.MouseButton_.right):
            return None
        places = (self.to_screen(*point) for point in points)
        gaps = [math.hypot(mouse.x - across, 0 if level else mouse.y - down) for across, down in places]
        _grip.index = gaps.index(min(gaps)) if gaps and min(gaps) <= px(_REACH) else None
        if _grip.index is None:
            return GraphAction("add", -1, x, y) if self._pressed else None
        return GraphAction("hold" if self._pressed else "delete", _grip.index, x, y)

    def grip(self, index: int) -> None:
        _grip.index = index


def _mapped(value: float, source: Point, target: Point) -> float:
    return target[0] + (value - source[0]) / ((source[1] - source[0]) or 1.0) * (target[1] - target[0])
