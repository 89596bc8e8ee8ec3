"""The memory that a gas takes, and the resolution that a device has room for."""

import bisect
import math

from particles.compute.devices import describe, is_integrated
from particles.compute.runtime import Runtime
from particles.errors import InputError
from particles.scene.gas import FEWEST_CELLS, Gas, GasGrid
from particles.scene.model import Scene
from particles.scene.systems import feeds_volume
from particles.solvers.base import Footprint
from particles.solvers.gas.fields import GasFields
from particles.solvers.gas.pressure import Projection
from particles.solvers.spawning.plan import has_colors

_MOST_CELLS = 2**30  # kernels number them with an int
_LONGEST_SIDE = 4096  # cells
_DRAWING_BYTES = 2.5  # for each cell: the grids of light and shade
_USABLE_MEMORY, _DEFAULT_MEMORY = 0.85, 0.25  # as for a count, less some for the picture's layers


def gas_footprint(grid: GasGrid, *, tinted: bool) -> Footprint:
    sizes = [*GasFields.sizes(grid, tinted=tinted), *Projection.sizes(grid), int(_DRAWING_BYTES * grid.cells)]
    return Footprint(sum(sizes), max(sizes))


def with_resolution_for(runtime: Runtime, scene: Scene) -> Scene:
    """`scene` with its gas's budget turned into a resolution. One that can't fit is refused."""
    gas, tinted = scene.gas, any(has_colors(emitter) for emitter in scene.emitter if feeds_volume(scene, emitter))
    if gas.resolution is None:
        budget = gas.budget
        on_gpu = math.isqrt(budget.cpu * budget.gpu) if is_integrated(runtime.device) else budget.gpu
        resolution = budget.cpu if runtime.is_cpu else on_gpu
        if not _fits(runtime, gas, resolution, tinted, _DEFAULT_MEMORY):
            resolution = _largest(runtime, gas, tinted, _DEFAULT_MEMORY)
        return scene.model_copy(update={"gas": gas.model_copy(update={"resolution": resolution})})
    if not _fits(runtime, gas, gas.resolution, tinted, _USABLE_MEMORY):
        limit = f"the {runtime.device.global_mem_size / 2**30:.1f} GiB of {describe(runtime.device)}"
        if _has_memory_for(runtime, grid := GasGrid.of(gas), tinted, _USABLE_MEMORY):
            limit = f"a grid, which has at most {_LONGEST_SIDE:,} along a side and {_MOST_CELLS:,} in all"
        raise InputError(
            f"A gas of {grid.description} doesn't fit in {limit}. "
            f"The largest gas.resolution that would is {_largest(runtime, gas, tinted, _USABLE_MEMORY)}."
        )
    return scene


def _largest(runtime: Runtime, gas: Gas, tinted: bool, share: float) -> int:
    resolutions = range(FEWEST_CELLS + 1, _LONGEST_SIDE + 1)
    return FEWEST_CELLS + bisect.bisect(resolutions, False, key=lambda n: not _fits(runtime, gas, n, tinted, share))


def _fits(runtime: Runtime, gas: Gas, resolution: int, tinted: bool, share: float) -> bool:
    grid = GasGrid.of(gas, resolution)
    return grid.cells <= _MOST_CELLS and resolution <= _LONGEST_SIDE and _has_memory_for(runtime, grid, tinted, share)


def _has_memory_for(runtime: Runtime, grid: GasGrid, tinted: bool, share: float) -> bool:
    memory, device = gas_footprint(grid, tinted=tinted), runtime.device
    return bool(memory.total <= share * device.global_mem_size and memory.largest <= device.max_mem_alloc_size)
