"""Exclusive prefix sums."""

import numpy as np

from particles.compute.array import Array
from particles.compute.program import Program
from particles.compute.runtime import Runtime

_ITEMS = 8  # for each work-item


class Scan:
    """Replaces each of up to `capacity` uint32 values with the sum of those before it. `total` gets the sum of all."""

    def __init__(self, runtime: Runtime, capacity: int) -> None:
        program = self.program(runtime)
        self._scan_tiles, self._add_offsets = program["scan_tiles"], program["scan_add_offsets"]
        self._tile = runtime.group_size * _ITEMS
        self.total = runtime.zeros(1, np.uint32)
        self._sums: list[Array] = []
        while capacity > self._tile:
            capacity = -(-capacity // self._tile)
            self._sums.append(runtime.empty(capacity, np.uint32))

    @staticmethod
    def program(runtime: Runtime) -> Program:
        return runtime.program("compute/scan.cl", defines={"ITEMS": _ITEMS})

    def __call__(self, values: Array, count: int | None = None) -> None:
        self._scan(values, values.length if count is None else count, 0)

    def _scan(self, values: Array, count: int, level: int) -> None:
        tiles = max(-(-count // self._tile), 1)
        sums = self.total if tiles == 1 else self._sums[level]
        self._scan_tiles(tiles * self._scan_tiles.group_size, values, count, sums)
        if tiles > 1:
            self._scan(sums, tiles, level + 1)
            self._add_offsets(count, values, count, sums)
