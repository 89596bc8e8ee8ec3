"""A copy of some particles, sorted for a neighbour search of its own, so that other systems can look them up."""

from typing import Any

import numpy as np

from particles.compute.array import Array
from particles.compute.grid import Grid
from particles.compute.runtime import Runtime
from particles.scene.model import Bounds


class SortedCopy:
    grid: Grid
    position: Array  # float4, as the originals
    velocity: Array

    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._capacity = runtime, -1
        self.count = 0

    @staticmethod
    def bytes_for(capacity: int) -> int:
        return 32 * capacity + Grid.bytes_for(capacity)

    def update(self, count: int, position: Array, velocity: Array, reach: float, bounds: Bounds | None) -> None:
        if self._capacity != position.length:
            self._capacity = position.length
            self.grid = Grid(self._runtime, position.length)
            self.position, self.velocity = (self._runtime.empty(position.length, np.float32, 4) for _ in range(2))
        self.count = count
        box = (bounds.min, bounds.max) if bounds else None
        self.grid.sort(count, reach, box, (position, velocity, None), (self.position, self.velocity, None))

    @property
    def arguments(self) -> tuple[Any, ...]:
        """For GRID_PARAMETERS, and then the positions and the velocities."""
        return *self.grid.arguments, self.position, self.velocity
