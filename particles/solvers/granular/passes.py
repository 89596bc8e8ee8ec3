"""The launches of one sub-step of grains, and the memory that they work in. See kernels/granular/grains.cl."""

from dataclasses import dataclass

import numpy as np

from particles.compute.array import Array
from particles.compute.grid import Box, Grid
from particles.compute.program import Program
from particles.compute.runtime import Runtime
from particles.compute.structs import Packed
from particles.solvers import bulk
from particles.solvers.dense.set import DenseSet
from particles.solvers.world.world import World

_CELLS_EACH = 4
# By `Runtime.is_cpu`. A box that fits keeps neighbouring rows together, which saves a GPU a fifth of its time.
_CELLS_EACH_IN_A_BOX = {True: 4, False: 14}
_REWRITTEN = {"contacts", "slack", "record"}  # by every sub-step, so a sort needn't move them
_MOVED = ("position", "velocity", "spin", "contacts", "slack")  # a sub-step writes these to their spares


@dataclass(frozen=True)
class GrainStep:
    """What holds for all the sub-steps of one step."""

    program: Program
    world: World
    reach: float
    box: Box | None
    fastest: Array  # see SpeedMeter


class GrainPasses:
    def __init__(self, runtime: Runtime, capacity: int) -> None:
        self._grid = Grid(runtime, capacity, _CELLS_EACH, _CELLS_EACH_IN_A_BOX[runtime.is_cpu])
        self._at_walls = runtime.empty(capacity, np.uint32, 4) if bulk.suits(runtime) else None
        self._listed = bulk.DeferredCount(runtime)
        self._binned = False

    @staticmethod
    def bytes_for(capacity: int) -> list[int]:
        return [Grid.bytes_for(capacity, max(_CELLS_EACH_IN_A_BOX.values())), 16 * capacity]

    def take(self, step: GrainStep, settings: Packed, particles: DenseSet, then: float, continues: bool) -> None:
        """`then` is the time from its end to the step's. If it `continues`, the next one follows at once."""
        grid, spare, count = self._grid, particles.spare, particles.count
        binned, self._binned = self._binned, continues
        particles.sort(grid, step.reach, step.box, leave=_REWRITTEN.intersection(spare), binned=binned)
        world = step.world.arguments
        bins = grid.bins if continues else (None, None)
        moved = spare["position"], spare["velocity"], spare["spin"], step.fastest, *bins
        listed, next_listed = self._listed.take_turns()
        walls = then, self._at_walls, listed
        own = *particles.arguments, grid.order, *moved, spare["contacts"], spare.get("slack")
        step.program["grains_step"].splittable()(count, settings, *grid.arguments, *world, *own, *walls)
        if self._at_walls and step.world.layout.colliders:
            arguments = settings, grid.arguments[0], *world, particles.columns["position"], *moved, *walls, next_listed
            bulk.finish_deferred(step.program["grains_meet_walls"], count, *arguments)
        particles.swap(*(name for name in _MOVED if name in spare))
