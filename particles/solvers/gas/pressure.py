"""The projection, by multigrid. kernels/gas/multigrid.h says how the levels are laid out."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from particles.compute.array import Array
from particles.compute.kernel import Kernel
from particles.compute.program import Program
from particles.compute.runtime import Runtime
from particles.compute.structs import Packed, Struct
from particles.scene.gas import GasGrid
from particles.solvers.gas.fields import GasFields
from particles.solvers.gas.walk import groups_for, walk, walk_defines
from particles.solvers.volume import GAS_BOX

LEVEL = Struct("GasLevel", size="int3", number="int", pitch="int", each_colour="int", start="int")
TOTAL_SMOKE, TOTAL_DIVERGENCE, TOTAL_PROJECTION = range(3)

OVER_RELAXATION = 1.15
FINEST_SWEEPS, COARSE_SWEEPS = 1, 2  # of both colours, on the way down and again on the way up

_MOST_TOGETHER = {True: 4096, False: 1024}  # cells of a level that one work-group takes, by `Runtime.is_cpu`


@dataclass(frozen=True)
class MultigridLevel:
    size: tuple[int, ...]
    number: int = 0
    start: int = 0  # of its slots, among those of all levels but the finest

    @cached_property
    def pairs(self) -> tuple[int, int, int]:
        """The block that a sweep of one colour walks through."""
        return -(-self.size[0] // 2), self.size[1], self.size[2]

    @cached_property
    def slots(self) -> int:
        return 2 * self.pairs[0] * self.pairs[1] * self.pairs[2]

    @cached_property
    def packed(self) -> Packed:
        return LEVEL.pack(
            size=self.size, number=self.number, pitch=self.pairs[0], each_colour=self.slots // 2, start=self.start
        )


def levels_of(grid: GasGrid) -> list[MultigridLevel]:
    """From the finest, down to at most two cells along each side."""
    levels = [MultigridLevel(grid.size)]
    while max((last := levels[-1]).size) > 2:
        size = tuple(-(-cells // 2) for cells in last.size)
        levels.append(MultigridLevel(size, last.number + 1, last.start + last.slots * bool(last.number)))
    return levels


class Projection:
    """The finest level lives in the fields' spare quads, so the caller must have no use for those meanwhile."""

    def __init__(self, runtime: Runtime, fields: GasFields) -> None:
        self._runtime, self._fields, self._program = runtime, fields, self.program(runtime)
        self._levels = levels_of(fields.grid)
        slots = sum(level.slots for level in self._levels[1:])
        self._links = runtime.empty(16 * slots, np.uint8)
        self._coarse = self._links, runtime.empty(2 * slots, np.float32), slots
        self._repeats: dict[object, tuple[Kernel, int]] = {}
        self._smallest = next(each for each in self._levels[1:] if each.slots <= _MOST_TOGETHER[runtime.is_cpu])
        self.parts = runtime.empty(groups_for(runtime, fields.grid.size)[0], np.float32, 4)  # of what kernels measure

    @staticmethod
    def program(runtime: Runtime) -> Program:
        defines = walk_defines(runtime) | {"OVER_RELAXATION": f"{OVER_RELAXATION}f", "COARSE_SWEEPS": COARSE_SWEEPS}
        return runtime.program("gas/pressure.cl", structs=(GAS_BOX, LEVEL), defines=defines)

    @staticmethod
    def sizes(grid: GasGrid) -> list[int]:
        slots = sum(level.slots for level in levels_of(grid)[1:])
        return [16 * slots, 8 * slots, 16 * grid.size[1] * grid.size[2]]

    def find_openings(self, box: Packed, solid: Array | None) -> None:
        """After the walls or the colliders have changed. `solid` starts with a byte for each cell."""
        fields = self._fields
        self._walk("find_openings", fields.grid.size, box, solid and solid.buffer, fields.openings)
        for level, coarser in pairwise(self._levels):
            self._walk("link_coarser", coarser.size, box, level.packed, fields.openings, self._links)

    def project(self, box: Packed, dt: float, cycles: int, *, closed: bool) -> None:
        """From the spare faces to the faces and the flow."""
        fields, finest = self._fields, self._levels[0]
        posed = fields.openings, fields.spare_faces, fields.scalars, fields.spare.buffer, self.parts
        self._walk("find_divergence", finest.size, box, finest.packed, *posed)
        if closed:
            self.tally(TOTAL_DIVERGENCE)
        for cycle in range(cycles):
            self._cycle(box, finest, posed=cycle == 0)
        self._relax(box, finest, first=0)  # most of what is left is rough, and one more sweep removes two thirds
        arrays = fields.spare_faces, fields.faces, fields.flow, self.parts
        self._walk("project", finest.size, box, finest.packed, dt, *self._fine, *arrays)
        self.tally(TOTAL_PROJECTION)

    def tally(self, which: int, *, conserves: bool = False) -> None:
        """Add up what the last kernel left in `parts`."""
        self._program["tally"](1, self.parts.length, self.parts, which, int(conserves), self._fields.totals)

    @property
    def _fine(self) -> tuple[object, ...]:
        return self._fields.openings, self._fields.spare.buffer, self._fields.totals

    def _cycle(self, box: Packed, level: MultigridLevel, *, posed: bool = True) -> None:
        """A level that has just been `posed` has had its first red sweep."""
        if level is self._smallest:
            self._program["cycle_smallest"](1, box, level.packed, self._levels[-1].number - level.number, *self._coarse)
            return
        coarser = self._levels[level.number + 1]
        self._relax(box, level, first=int(posed))
        if level.number:
            self._repeat((level.number, "restrict_coarse"), coarser.size, level.packed, *self._coarse)
        else:
            self._walk("restrict_finest", coarser.size, box, level.packed, *self._fine, *self._coarse)
        self._cycle(box, coarser)
        if level.number:
            self._repeat((level.number, "correct"), coarser.size, box, level.packed, self._coarse[1], *self._coarse)
        else:
            self._walk("correct", coarser.size, box, level.packed, self._fields.spare.buffer, *self._coarse)
        self._relax(box, level, first=0)

    def _relax(self, box: Packed, level: MultigridLevel, first: int) -> None:
        for sweep in range(first, 2 * (COARSE_SWEEPS if level.number else FINEST_SWEEPS)):
            if level.number:
                self._repeat((level.number, sweep % 2, "relax"), level.pairs, level.packed, *self._coarse, sweep % 2)
            else:
                self._walk("relax_finest", level.pairs, box, level.packed, *self._fine, sweep % 2)

    def _repeat(self, key: tuple[int | str, ...], extent: tuple[int, ...], *arguments: object) -> None:
        """Walk the kernel that `key` ends with. The coarse levels' many short launches never change their arguments."""
        if key in self._repeats:
            kernel, items = self._repeats[key]
            kernel.again(items)
        else:
            kernel = self._program.own_kernel(str(key[-1]))
            self._repeats[key] = kernel, walk(self._runtime, kernel, extent, *arguments)

    def _walk(self, name: str, extent: tuple[int, ...], *arguments: object) -> None:
        walk(self._runtime, self._program[name], extent, *arguments)
