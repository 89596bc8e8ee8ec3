"""Where an item stands in the world: the matrix that a gizmo moves, and the outline that shows its extent."""

import math
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from particles.formats.curves import curve_lines
from particles.scene.gas import Gas
from particles.scene.geometry import Basis, basis, unit
from particles.scene.params import FAR, Item, specs

Tool = Literal["move", "turn", "size"]
Points = NDArray[np.float64]

_KEYS: dict[Tool, tuple[str, ...]] = {
    "move": ("position",),
    "turn": ("rotation", "normal", "axis"),
    "size": ("size", "radius", "scale", "length", "reach"),
}
_PLACED_FORCES = ("attractor", "vortex", "goal", "follow")  # the others have a place only to fall off from
_ANGLES = np.linspace(0, 2 * math.pi, 49)
_CIRCLE = np.stack([np.cos(_ANGLES), 0 * _ANGLES, np.sin(_ANGLES)], axis=1)
_SQUARE = np.array([(-1, 0, -1), (1, 0, -1), (1, 0, 1), (-1, 0, 1), (-1, 0, -1)], float)
_UP = np.array((0.0, 1.0, 0.0))


def is_placed(item: Any) -> bool:
    return hasattr(item, "position") and (getattr(item, "falloff", "") != "none" or item.kind in _PLACED_FORCES)


def key_for(item: Item, tool: Tool) -> str | None:
    """The key that a tool changes, if the item has one."""
    declared = specs(type(item))
    return next((key for key in _KEYS[tool] if key in declared and declared[key].applies_to(item)), None)


def matrix_of(item: Any) -> list[float]:
    """Return the item's position and rotation as a column-major 4×4 matrix, without its size."""
    x, y, z = _axes(item)
    return [*x, 0.0, *y, 0.0, *z, 0.0, *item.position, 1.0]


def value_from(item: Any, key: str, matrix: Sequence[float]) -> Any:
    """The key's value, once a gizmo has changed the item's matrix into this one."""
    columns = [(matrix[start], matrix[start + 1], matrix[start + 2]) for start in (0, 4, 8)]
    if key == "position":
        return _rounded(np.clip(matrix[12:15], -FAR, FAR), 3)
    if key == "rotation":
        return _rounded(_angles(*map(unit, columns)), 1)
    if key in _KEYS["turn"]:
        return _rounded(unit(columns[1]), 3)
    factors, limits = [math.hypot(*column) for column in columns], _limits(item, key)
    if key == "size":
        return tuple(np.clip(np.round(np.multiply(item.size, factors), 3), *limits).tolist())
    factor = max(factors, key=lambda factor: abs(factor - 1))
    return min(max(float(f"{getattr(item, key) * factor:.4g}"), limits[0]), limits[1])


def outline(item: Any) -> list[Points]:
    """Return polylines in world space that show the item's extent."""
    lines = _shape_lines(item, getattr(item, "shape", None) or item.kind)
    if getattr(item, "falloff", "none") != "none":
        lines += _ball(item.reach)
    axes = np.array(_axes(item))
    return [line @ axes + item.position for line in lines]


def gas_outline(gas: Gas) -> list[Points]:
    return [line + np.add(gas.min, gas.max) / 2 for line in _box(np.subtract(gas.max, gas.min))]


def _limits(item: Item, key: str) -> tuple[float, float]:
    return specs(type(item))[key].limits


def _shape_lines(item: Any, shape: str) -> list[Points]:
    match shape:
        case "sphere" | "plummer" | "attractor":
            return _ball(item.radius)
        case "disc" | "ring" | "galaxy":
            return [_CIRCLE * item.radius]
        case "vortex":
            return [_CIRCLE * item.radius, np.array([-_UP, _UP]) * item.radius]
        case "cone":
            base = _CIRCLE * item.radius + _UP * item.length
            return [base, *(np.array([base[start], 0 * _UP, base[start + 24]]) for start in (0, 12))]
        case "line":
            return [np.array([(-0.5, 0, 0), (0.5, 0, 0)]) * item.length]
        case "box":
            return _box(item.size)
        case "curve" | "follow" if not item.file:
            return [line.points * item.scale for line in curve_lines(None, item.points, item.smooth, item.closed)]
        case "plane":
            return [_SQUARE]
    return []


def _box(size: Any) -> list[Points]:
    edges = [_SQUARE - _UP, _SQUARE + _UP, *(np.array([corner - _UP, corner + _UP]) for corner in _SQUARE[:4])]
    return [edge * size / 2 for edge in edges]


def _ball(radius: float) -> list[Points]:
    return [np.roll(_CIRCLE, turn, axis=1) * radius for turn in range(3)]


def _axes(item: Any) -> Basis:
    """Return the item's local axes, with its normal or axis as y."""
    direction = getattr(item, "normal", None) or getattr(item, "axis", None)
    if direction is None:
        return basis(getattr(item, "rotation", (0.0, 0.0, 0.0)))
    x, y, z = unit(direction)
    return basis((math.degrees(math.acos(min(max(y, -1.0), 1.0))), math.degrees(math.atan2(x, z)), 0.0))


def _angles(x: Sequence[float], y: Sequence[float], z: Sequence[float]) -> list[float]:
    """Return Euler angles: the inverse of `basis`. In gimbal lock, the first angle takes the whole rotation."""
    level = math.hypot(x[0], x[1])
    first, last = (math.atan2(y[2], z[2]), math.atan2(x[1], x[0])) if level > 1e-4 else (math.atan2(-z[1], y[1]), 0.0)
    return [math.degrees(angle) for angle in (first, math.atan2(-x[2], level), last)]


def _rounded(numbers: Any, digits: int) -> tuple[float, ...]:
    return tuple(round(float(number), digits) + 0.0 for number in numbers)
