"""The neighbour search: particles sorted by the cell that they are in. kernels/compute/grid.h loops over the result."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from particles.compute.array import Array
from particles.compute.program import Program
from particles.compute.runtime import Runtime
from particles.compute.structs import Packed, Struct

GRID = Struct("Grid", corner="int3", stride="uint2", density="float", period="uint", columns="uint", margin="uint")

Point = tuple[float, float, float]
Box = tuple[Point, Point]
Columns = Sequence[Array | None]  # float4 position; float4 velocity and uint identity, or None; perhaps float4 spin

_FEWEST_CELLS = 4096
_MOST_CELLS = 2**29  # sums of two rows' places must fit an int
_FARTHEST = 10**9  # cells from the origin, as in grid_cell
_SLACK = 1.001  # so that rounding never puts two neighbours two cells apart
_PLASTIC = 1.324717957244746  # the powers of this number spread a lattice's rows most evenly around a ring
_GPU_PARTS, _CPU_PARTS = 1024, 8
_TABLE_GRAIN = 1024  # a multiple of any work-group's tile


class Grid:
    """Sorts up to `capacity` particles in five launches. No cell is ever full, and no place is out of range.

    The sort is stable, so its result depends on the particles alone. The table has `cells_each` cells for each
    particle. A box that fits in it, or in `most_cells_each`, gets a cell for each place; elsewhere, far-apart places
    may share one.
    """

    arguments: tuple[Packed, Array]  # for GRID_PARAMETERS; each sort sets them

    def __init__(self, runtime: Runtime, capacity: int, cells_each: float = 2, most_cells_each: float = 0) -> None:
        program = self.program(runtime)
        self._bin, self._total, self._scan = program["grid_bin"], program["grid_total"], program["grid_scan"]
        self._list, self._reorder = program["grid_list"], program["grid_reorder"]
        self._parts = _CPU_PARTS if runtime.is_cpu else _GPU_PARTS
        self._cells, self._most_cells = _cells(capacity, cells_each), _cells(capacity, max(cells_each, most_cells_each))
        self._counts = runtime.zeros(_table_length(self._most_cells), np.uint32)
        self._starts = runtime.zeros(self._counts.length, np.uint32)
        self._totals = runtime.empty(self._parts, np.uint32)
        self._tickets = runtime.empty(capacity, np.uint32, 2)
        self._members = runtime.empty(capacity, np.uint32)
        self.order = runtime.empty(capacity, np.uint32)  # for each sorted slot, the slot that its particle came from

    @staticmethod
    def program(runtime: Runtime) -> Program:
        """A solver's `prepare` calls this, so that making the grid compiles nothing."""
        # A CPU scans fastest with one work-item for each part of the table.
        return runtime.program("compute/grid.cl", structs=[GRID], defines={"GROUP_SIZE": 1} if runtime.is_cpu else {})

    @staticmethod
    def bytes_for(capacity: int, cells_each: float = 2) -> int:
        return 8 * _table_length(_cells(capacity, cells_each)) + 16 * max(capacity, 1) + 4 * _GPU_PARTS

    @property
    def bins(self) -> tuple[Array, Array]:
        """The counts and the tickets, for a kernel that calls `grid_ticket` as it moves the particles."""
        return self._counts, self._tickets

    def sort(
        self, count: int, reach: float, box: Box | None, source: Columns, target: Columns, binned: bool = False
    ) -> None:
        """Copy `source` to `target` by cell, so that kernels can find everything within `reach` of a place.

        `box` is the lowest and highest corner of where the particles are, if that is known. It is only a hint.
        `binned` says that a kernel has given every particle a ticket in `bins`, for the same reach and box.
        """
        block, used = _arrange(self._cells, self._most_cells, reach, box)
        self.arguments = block, self._starts
        group = self._scan.group_size
        tiles = -(-used // (4 * group * self._parts))
        items = -(-used // (4 * group * tiles)) * group
        crowd = 64 + 8 * math.isqrt(count)
        if not binned:
            self._bin(count, block, count, source[0], self._counts, self._tickets)
        self._total(items, tiles, self._counts, self._totals)
        self._scan(items, tiles, self._counts, self._totals, self._starts)
        lists = count, crowd, self._tickets, self._starts, self._members
        self._list(count, *lists)
        self._reorder(count, *lists, self.order, *(*source, None)[:4], *(*target, None)[:4])


def _cells(capacity: int, cells_each: float) -> int:
    return min(_FEWEST_CELLS + int(capacity * cells_each), _MOST_CELLS)


def _columns(cells: int) -> int:
    """The longest row that isn't folded: a power of two."""
    return min(1 << (cells // 8).bit_length() - 1, 2**14)


def _table_length(cells: int) -> int:
    """The last row runs on past the period, and the scan's last part is as long as the others."""
    used = cells + _columns(cells) + 3
    return used + used // _GPU_PARTS + _TABLE_GRAIN


@lru_cache(maxsize=16)
def _arrange(cells: int, most_cells: int, reach: float, box: Box | None) -> tuple[Packed, int]:
    """The device's description of the table, and how many of its entries are in use."""
    edge, columns = max(reach, 1e-12) * _SLACK, _columns(cells)
    low, high = box or ((0.0, 0.0, 0.0), (0.0, 0.0, 0.0))
    # An empty layer on each axis keeps the particles at one wall from being candidates at the opposite one.
    # Keyframes can turn a box inside out.
    across, up, deep = (int(max(end - start, 0) / edge) + 3 for start, end in zip(low, high, strict=True))
    across = min(across, columns + 1)
    if box and across * up * deep <= most_cells:
        period, stride = across * up * deep, (across, across * up)
    else:
        period, stride = cells, (int(cells / _PLASTIC), int(cells / _PLASTIC**2))
    corner = [min(max(math.floor(start / edge), -_FARTHEST), _FARTHEST) for start in low]
    margin = max(columns - across, 0) // 2
    block = GRID.pack(corner=corner, stride=stride, density=1 / edge, period=period, columns=columns, margin=margin)
    return block, period + columns + 3
