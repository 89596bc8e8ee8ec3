"""Launching kernels over blocks of cells. kernels/gas/walk.h is the device's side of this."""

import math
from collections.abc import Sequence
from typing import Any

from particles.compute.kernel import Kernel
from particles.compute.runtime import Runtime

TILE_WIDTH = 32
MOST_LAYERS = 8  # that one of a GPU's work-items walks through

_FEWEST_ITEMS = 2**19  # that keep a large GPU busy
_OPERATIONS = 1000  # for one cell; see `Kernel.splittable`


def walk_defines(runtime: Runtime) -> dict[str, object]:
    """What a program that includes gas/walk.h is built with."""
    return {"GROUP_SIZE": 1} if runtime.is_cpu else {"TILE_WIDTH": min(TILE_WIDTH, runtime.group_size)}


def groups_for(runtime: Runtime, extent: Sequence[int]) -> tuple[int, int]:
    """The work-groups that take a block of that size, and the layers that each walks through."""
    across, up, deep = extent
    if runtime.is_cpu:
        return up * deep, 1
    width, layers = min(TILE_WIDTH, runtime.group_size), min(max(math.prod(extent) // _FEWEST_ITEMS, 1), MOST_LAYERS)
    return -(-across // width) * -(-up // (runtime.group_size // width)) * -(-deep // layers), layers


def walk(runtime: Runtime, kernel: Kernel, extent: Sequence[int], *arguments: Any) -> None:
    """Run a CELL_KERNEL, whose first parameter is the extent."""
    groups, layers = groups_for(runtime, extent)
    kernel.splittable(_OPERATIONS * layers)(groups * kernel.group_size, (*extent, layers), *arguments)
