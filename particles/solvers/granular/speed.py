"""How fast the fastest grain is, which sets the number of sub-steps. `note_speed` in grains.cl measures it."""

import math
from collections import deque
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from particles.compute.readback import Readback
from particles.compute.runtime import Runtime
from particles.scene.forces import Drag, Gravity, Wind
from particles.scene.params import ORIGIN, Vector
from particles.scene.systems import Surroundings
from particles.solvers.saved import Saved, number, part, require
from particles.solvers.world.layout import active_forces

LAG = 2  # readings between a measurement and its use: enough that the host needn't wait for the device

_SUBSTEPS_A_READING = 32  # at least
_KEPT = 0.95  # of the speed at each reading, so that what the host has announced lasts until the device reports it
_FASTEST = 1e10
_FALL_MARGIN = 1.05  # for the rounding of a long fall


class FreeFall(NamedTuple):
    """Below everything that could stop them, grains all gain the same speed, which never brings two together.

    So that part of a speed doesn't count, or sand that spills off a table would slow its scene down for good.
    """

    gravity: Vector = ORIGIN
    level: float = 0.0  # gravity · position, where the fall begins

    @classmethod
    def below(cls, scene: Surroundings, balls: list[tuple[Any, float]]) -> "FreeFall":
        """`balls` are centres and radii that hold all colliders, and the places where grains start."""
        forces = active_forces(scene).values()
        if not all(isinstance(force, Gravity | Drag | Wind) and force.falloff == "none" for force in forces):
            return cls()
        pulls = [force.acceleration for force in forces if isinstance(force, Gravity)]
        gravity = _FALL_MARGIN * np.sum([ORIGIN, *pulls], axis=0)
        level = max((gravity @ centre + radius * math.hypot(*gravity) for centre, radius in balls), default=0.0)
        return cls(tuple(gravity.tolist()), float(level))

    def speeds(self, position: NDArray[Any], velocity: NDArray[Any]) -> NDArray[np.float64]:
        """Return the speeds that count."""
        gained = 2 * np.maximum(position @ np.array(self.gravity) - self.level, 0)
        return np.asarray(np.sqrt(np.maximum((velocity.astype(float) ** 2).sum(axis=1) - gained, 0)))


class SpeedMeter:
    """Uses each measurement exactly LAG readings late, so that nothing stalls and runs repeat to the bit."""

    def __init__(self, runtime: Runtime) -> None:
        self.fastest = 0.0
        self.square = runtime.zeros(1, np.float32)  # of the largest speed since the last reading; 0 if it is safe
        self._runtime = runtime
        self._readbacks = deque(Readback(runtime, self.square) for _ in range(LAG + 1))
        self._pending: deque[float | Readback] = deque()
        self._unread = 0  # sub-steps

    def expect(self, speed: float) -> None:
        """Take up at once a speed that the host knows of."""
        self.fastest = max(self.fastest, min(speed, _FASTEST))

    def advance(self, substeps: int) -> None:
        """Call this after each step."""
        self._unread += substeps
        if self._unread < _SUBSTEPS_A_READING:
            return
        self._unread = 0
        self._readbacks.rotate()
        self._readbacks[0].request()
        self._pending.append(self._readbacks[0])
        self._runtime.fill(self.square, 0)
        self.fastest = self.fastest * _KEPT if self.fastest > 1e-6 else 0.0
        if len(self._pending) > LAG:
            self.expect(_arrived(self._pending.popleft()))

    def save(self) -> Saved:
        own = {"fastest": self.fastest, "square": float(self._runtime.download(self.square)[0]), "unread": self._unread}
        return own | {"pending": list(map(_arrived, self._pending))}

    def restore(self, saved: Saved) -> None:
        self.fastest, self._unread = number(saved, "fastest", 0, _FASTEST), part(saved, "unread", 0)
        self.square = self._runtime.upload(np.array([number(saved, "square", 0, _FASTEST**2)], np.float32))
        self._readbacks = deque(Readback(self._runtime, self.square) for _ in range(LAG + 1))
        pending = part(saved, "pending", [])
        require(len(pending) <= LAG and all(type(one) is float and 0 <= one <= _FASTEST for one in pending), "pending")
        self._pending = deque(pending)


def _arrived(reading: float | Readback) -> float:
    if not isinstance(reading, Readback):
        return reading
    square = reading.wait()
    assert square is not None
    return math.sqrt(square[0])
