"""Averages over all particles, for a solver's health. kernels/reduction.h is the device's side of this."""

import numpy as np

from particles.compute.kernel import Kernel
from particles.compute.readback import Readback
from particles.compute.runtime import Runtime

_GPU_GROUPS, _CPU_GROUPS = 512, 8


class Reduction:
    """Runs a kernel whose first arguments are `uint count, global float8 *totals`, and whose body is MEASURE."""

    def __init__(self, runtime: Runtime) -> None:
        self._totals = runtime.zeros(_CPU_GROUPS if runtime.is_cpu else _GPU_GROUPS, np.float32, 8)
        self._readback = Readback(runtime, self._totals)

    def means(self, kernel: Kernel, count: int, *arguments: object, wait: bool) -> list[float] | None:
        """The eight figures' means. Without `wait`, those of the last measurement that has arrived, if any has."""
        if not count:
            return [0.0] * 8
        kernel(self._totals.length * kernel.group_size, count, self._totals, *arguments)
        totals = self._readback.fetch(wait=wait)
        return None if totals is None else list(map(float, totals.sum(axis=0, dtype=np.float64) / count))
