"""Averages over all particles, for a solver's health. kernels/gauge.h is the device's side of this."""

import numpy as np

from particles.compute.kernel import Kernel
from particles.compute.readback import Readback
from particles.compute.runtime import Runtime

_GPU_GROUPS, _CPU_GROUPS = 512, 8


class Gauge:
    """Runs a kernel whose first arguments are `uint count, global float8 *totals`, and whose body is MEASURE."""

    def __init__(self, runtime: Runtime, count: int) -> None:
        self._runtime, self._count = runtime, count
        self._totals = runtime.zeros(_CPU_GROUPS if runtime.is_cpu else _GPU_GROUPS, np.float32, 8)
        self._readback = Readback(runtime, self._totals)

    def means(self, kernel: Kernel, *arguments: object, wait: bool) -> list[float] | None:
        """The eight figures' means. Without `wait`, those of the last measurement that has arrived, if any has."""
        kernel(self._totals.length * kernel.group_size, self._count, self._totals, *arguments)
        if wait:
            self._runtime.finish()  # so that there is room for the request
        self._readback.request()
        if wait:
            self._runtime.finish()
        totals = self._readback.latest()
        return None if totals is None else list(map(float, totals.sum(axis=0, dtype=np.float64) / max(self._count, 1)))
