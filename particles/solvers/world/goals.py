"""Goal forces as kernels/world/goals.h takes them: their tables of places, and their turns in time."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from particles.compute.structs import Struct
from particles.formats.readers.common import Floats
from particles.formats.surface import WHOLE, SpawnSurface, surface_of
from particles.scene.forces import Goal
from particles.scene.ramps import linear_rgba
from particles.scene.shapes import SAMPLED, ShapeName
from particles.solvers.blocks import BASIS
from particles.solvers.shapes.block import KINDS, SHAPE, pack_shape, patches_of

GOAL = Struct(
    "Goal",
    shape=SHAPE,
    rotation=BASIS,
    position="float3",
    tint="float3",
    reach="float",
    strength="float",
    damping="float",
    shuffle="float",
    since="float",  # its latest start; negative before the first
    fade_in="float",
    duration="float",
    transition="float",
    stagger="float",
    tints="uint",
    inherits="uint",  # the colours of its places
    table="uint",  # where its table starts
    guide_bits="uint",
    pixel="float",  # the side of one, at a scale of 1
)

_PIXEL_SHAPES = ("picture", "svg", "text")
_STRIPS = 256
_MOST_SPLIT = 2**18  # pixels
_LONG_AGO = 1e9
_TINT_SCALE = 1023  # as in kernels/tint.h


@dataclass(frozen=True, eq=False)
class GoalTable:
    """`values` has the entries' running share of the weight, a guide to search that by, and then the entries.

    A pixel is its lowest corner's x and y, and a tint. Any other entry is a patch of kernels/spawning/shapes.h.
    """

    values: Floats
    surface: SpawnSurface | None = None
    guide_bits: int = 0
    has_colors: bool = False


def goal_table(goal: Goal) -> GoalTable:
    if goal.shape not in SAMPLED:
        return GoalTable(np.empty(0, np.float32))
    return _table_of(surface_of(goal), goal.shape)


def goal_members(goal: Goal, table: GoalTable, start: int, begin: float, dt: float) -> dict[str, Any]:
    """Return the members of a GOAL that aren't the force's own keys, for the step from `begin`."""
    since, inherits = begin + dt / 2 - goal.start, goal.inherit_color and table.has_colors
    laps = math.floor(since / goal.repeat) if goal.repeat and since > 0 else 0
    has_always_been = not goal.start and not laps
    corners = table.surface.corners[0] if table.surface else np.zeros((3, 3))
    return {
        "shape": pack_shape(goal, table.surface, begin + dt / 2),
        "tint": linear_rgba(goal.color)[:3] if goal.color else (1, 1, 1),
        "since": max(since, 0) if has_always_been else since - laps * goal.repeat,
        "fade_in": 0 if has_always_been and not goal.stagger else goal.transition,
        "duration": goal.duration or _LONG_AGO,
        "tints": inherits or goal.color is not None,
        "inherits": inherits,
        "table": start,
        "guide_bits": table.guide_bits,
        "pixel": corners[1, 0] - corners[0, 0],
    }


def goal_functions(goals: dict[str, Goal], weights: dict[str, str]) -> list[str]:
    """Return `scene_goals`, in OpenCL C. The keys are members of the World struct; `weights` are C expressions."""
    lines = ['#include "world/goals.h"', "Goals scene_goals(WORLD_PARAMETERS, Body body) { Goals goals = {0};"]
    lines += [
        f"const float turn_{member} = goal_begun(WORLD_BLOCK.{member}, body) * {weights[member]};" for member in goals
    ]
    for member, goal in goals.items():
        later = (
            f" * goal_left_by(WORLD_BLOCK.{member}, WORLD_BLOCK.{other}, turn_{other})"
            for other in goals
            if other != member
        )
        lines.append(
            f"add_goal(&goals, WORLD_BLOCK.{member}, {KINDS[goal.shape]}, body, tables, turn_{member}{''.join(later)});"
        )
    return [*lines, "return averaged(goals); }"]


@lru_cache(maxsize=4)
def _table_of(surface: SpawnSurface, shape: ShapeName) -> GoalTable:
    if shape in _PIXEL_SHAPES:
        surface = _finer(surface)
    weights = np.diff(surface.cumulative, prepend=np.uint32(0))
    order = np.arange(len(weights)) if shape == "curve" else _morphing_order(surface.corners.sum(axis=1), weights)
    cumulative = np.cumsum(weights[order], dtype=np.uint32)
    if shape in _PIXEL_SHAPES:
        levels = np.rint(np.sqrt(np.clip(surface.colors[:, 0, :3], 0, 1)) * _TINT_SCALE).astype(np.uint32)
        tints = levels[:, 0] | levels[:, 1] << 10 | levels[:, 2] << 20
        entries = np.column_stack([surface.corners[:, 0, :2].view(np.uint32), tints])[order]
    else:
        entries = patches_of(surface, order).view(np.uint32)
    bits = max(len(cumulative).bit_length() - 1, 1)
    guide = np.searchsorted(cumulative, np.minimum(np.arange(2**bits + 1, dtype=np.int64) << 32 - bits, WHOLE))
    values = np.concatenate([cumulative, guide.astype(np.uint32), entries.ravel()]).view(np.float32)
    return GoalTable(values, surface, bits, bool((surface.colors[..., :3] != 1).any()) and not surface.is_black)


def _finer(pixels: SpawnSurface) -> SpawnSurface:
    """Split the pixels of a small picture until no column outweighs a strip, so that each strip spans its height."""
    weights = np.diff(pixels.cumulative, prepend=np.uint32(0))
    columns = np.bincount(np.unique(pixels.corners[:, 0, 0], return_inverse=True)[1], weights)
    parts = min(math.ceil(columns.max() / WHOLE * _STRIPS), math.isqrt(_MOST_SPLIT // len(weights)))
    if parts < 2:
        return pixels
    edges = (pixels.corners[0] - pixels.corners[0, 0]) / np.float32(parts)
    offsets = np.indices((parts, parts), np.float32).reshape(2, -1).T @ edges[1:]
    corners = (pixels.corners[:, None, :1] + offsets[:, None] + edges).reshape(-1, 3, 3)
    running = np.repeat(weights, parts**2).cumsum(dtype=np.float64)
    cumulative = np.rint(running / running[-1] * WHOLE).astype(np.uint32)
    normals, colors = (np.repeat(values, parts**2, axis=0) for values in (pixels.normals, pixels.colors))
    return SpawnSurface(corners, normals, colors, cumulative, parallelograms=True)


def _morphing_order(places: Floats, weights: NDArray[np.uint32]) -> NDArray[np.intp]:
    """Order the entries in upright strips of equal weight, from left to right, and up and down the strips in turn.

    Every shape has as many strips, so particles that are neighbours on one are neighbours on the next
    (the Knothe–Rosenblatt rearrangement).
    """
    across = np.lexsort((places[:, 1], places[:, 0]))
    strips = (np.cumsum(weights[across], dtype=np.int64) - weights[across] // 2) * _STRIPS >> 32
    return across[np.lexsort((np.where(strips % 2, -1, 1) * places[across, 1], strips))]
