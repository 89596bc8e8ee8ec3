"""A stable radix sort."""

import numpy as np

from particles.compute.array import Array
from particles.compute.runtime import Runtime

_DIGIT_BITS = 8
_DIGITS = 1 << _DIGIT_BITS
_ITEMS = 9  # of a tile, for each work-item; odd, so that their runs start in different banks of local memory
_MOST_CHUNKS = 1024
_CPU_TILE = 16384


class Sort:
    """Sorts up to `capacity` uint32 keys, with a uint32 value each. Equal keys keep their order.

    It takes three launches for every eight bits, and holds 8 bytes for each key.
    """

    def __init__(self, runtime: Runtime, capacity: int) -> None:
        program = runtime.program("compute/sort.cl", defines={"ITEMS": _ITEMS})
        self._count, self._sum, self._move = program["sort_count"], program["sort_sum"], program["sort_move"]
        self._runtime = runtime
        self._group = 1 if runtime.is_cpu else runtime.group_size
        self._tile = _CPU_TILE if runtime.is_cpu else runtime.group_size * _ITEMS
        self._spare = runtime.empty(capacity, np.uint32), runtime.empty(capacity, np.uint32)
        self._places = runtime.empty(_DIGITS * min(-(-capacity // self._tile), _MOST_CHUNKS), np.uint32)
        self._totals = runtime.empty(_DIGITS, np.uint32)

    def sort(self, keys: Array, values: Array, count: int, bits: int = 32) -> None:
        """Order the first `count` pairs, in place, by the lowest `bits` bits of their keys."""
        if count > min(keys.length, values.length, self._spare[0].length):
            raise ValueError(f"Can't sort {count:,} keys: the arrays, or the sort's capacity, are smaller.")
        if count < 2:
            return
        span = -(-count // (self._tile * _MOST_CHUNKS)) * self._tile
        chunks, group = -(-count // span), self._group
        source, target = (keys, values), self._spare
        for shift in range(0, bits, _DIGIT_BITS):
            digit = count, span, shift, (1 << min(bits - shift, _DIGIT_BITS)) - 1, self._places
            self._count(chunks * group, source[0], *digit, group_size=group)
            self._sum(_DIGITS * group, self._places, chunks, self._totals, group_size=group)
            self._move(chunks * group, *source, *digit, self._totals, *target, group_size=group)
            source, target = target, source
        if source is self._spare:
            for home, spare in zip(target, source, strict=True):
                self._runtime.copy(home, Array(spare.buffer, count, 1, spare.dtype))
