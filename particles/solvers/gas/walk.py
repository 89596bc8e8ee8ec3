"""Launching kernels over blocks of cells. kernels/gas/walk.h is the device's side of this."""

import math
from collections.abc import Sequence
from typing import Any

from particles.compute.kernel import Kernel
from particles.compute.runtime import Runtime

TILE_WIDTH = 32
MOST_LAYERS = 8  # that one of a GPU's work-items walks through

_MOST_TOGETHER = 128  # work-items in a GPU's group: 5% faster than 256 on an H200
_FEWEST_ITEMS = 2**19  # that keep a large GPU busy


def walk_defines(runtime: Runtime, width: int = TILE_WIDTH) -> dict[str, object]:
    """What a program that includes gas/walk.h is built with. Its launches must name the same `width` of a tile."""
    group = min(runtime.group_size, _MOST_TOGETHER)
    return {"GROUP_SIZE": 1} if runtime.is_cpu else {"GROUP_SIZE": group, "TILE_WIDTH": min(width, group)}


def groups_for(runtime: Runtime, extent: Sequence[int], width: int = TILE_WIDTH) -> tuple[int, int]:
    """The work-groups that take a block of that size, and the layers that each walks through."""
    across, up, deep = extent
    if runtime.is_cpu:
        return up * deep, 1
    group = min(runtime.group_size, _MOST_TOGETHER)
    width, layers = min(width, group), min(max(math.prod(extent) // _FEWEST_ITEMS, 1), MOST_LAYERS)
    return -(-across // width) * -(-up // (group // width)) * -(-deep // layers), layers


def walk(
    runtime: Runtime,
    kernel: Kernel,
    extent: Sequence[int],
    *arguments: Any,
    width: int = TILE_WIDTH,
    operations: int = 1000,
) -> int:
    """Run a CELL_KERNEL, whose first parameter is the extent, and return its work-items. `operations` are a cell's."""
    groups, layers = groups_for(runtime, extent, width)
    kernel.splittable(operations * min(layers, extent[2]))(groups * kernel.group_size, (*extent, layers), *arguments)
    return groups * kernel.group_size
