"""How fast the liquid really moves, which sets the number of sub-steps where the scene's numbers fall short."""

import math
from collections import deque
from dataclasses import astuple, dataclass
from typing import Any

import numpy as np

from particles.compute.kernel import Kernel
from particles.compute.readback import Readback
from particles.compute.runtime import Runtime
from particles.solvers.saved import require

LAG = 3  # steps between a measurement and its use: enough that the host needn't wait for the device

_HALF_LIFE = 0.5  # seconds for which a peak is held: each change in the sub-steps makes the liquid bob
_GPU_GROUPS, _CPU_GROUPS = 1024, 8


@dataclass(frozen=True)
class Motion:
    """Speeds are those against neighbours and nearby solids."""

    top_speed: float = 0.0
    kinetic_energy: float = 0.0  # of a kilogram, on average
    acceleration: float = 0.0  # by the scene's forces, on average


class MotionMeter:
    """Measures after each step, and hands the result over exactly LAG steps later, so that runs repeat to the bit."""

    def __init__(self, runtime: Runtime) -> None:
        self._totals = runtime.zeros(_CPU_GROUPS if runtime.is_cpu else _GPU_GROUPS, np.float32, 4)
        self._readbacks = deque(Readback(runtime, self._totals) for _ in range(LAG))
        self._pending: deque[Motion | Readback] = deque()
        self.peak = Motion()

    def measure(self, kernel: Kernel, *arguments: object) -> None:
        """Queue `fluid_measure_motion`, with all of its arguments but the last, once between two calls of `advance`."""
        kernel(self._totals.length * kernel.group_size, *arguments, self._totals)
        self._readbacks.rotate()
        self._readbacks[0].request()
        self._pending.append(self._readbacks[0])

    def expect(self, speed: float, kinetic_energy: float) -> None:
        """Take up at once a motion that the host knows of."""
        self._raise(Motion(speed, kinetic_energy), 1.0)

    def advance(self, dt: float) -> None:
        """Bring `peak` up to date for a step of `dt` seconds."""
        latest = _arrived(self._pending.popleft()) if len(self._pending) >= LAG else Motion()
        self._raise(latest, 0.5 ** (dt / _HALF_LIFE))

    def save(self) -> list[list[float]]:
        """Return the peak, and then the measurements that are still to be used."""
        return [list(astuple(motion)) for motion in (self.peak, *map(_arrived, self._pending))]

    def restore(self, saved: Any) -> None:
        require(isinstance(saved, list) and 1 <= len(saved) <= LAG + 1, "motion")
        require(all(isinstance(row, list) and len(row) == len(astuple(Motion())) for row in saved), "motion")
        require(all(type(figure) is float and 0 <= figure < 1e40 for row in saved for figure in row), "motion")
        self.peak, *pending = (Motion(*figures) for figures in saved)
        self._pending = deque(pending)

    def _raise(self, latest: Motion, kept: float) -> None:
        pairs = zip(astuple(self.peak), astuple(latest), strict=True)
        self.peak = Motion(*(max(old * kept, new) for old, new in pairs))


def _arrived(measurement: Motion | Readback) -> Motion:
    if isinstance(measurement, Motion):
        return measurement
    totals = measurement.wait()
    assert totals is not None
    squares, acceleration, count = totals[:, :3].sum(axis=0, dtype=np.float64).tolist()
    return Motion(math.sqrt(totals[:, 3].max()), squares / 2 / max(count, 1), acceleration / max(count, 1))
