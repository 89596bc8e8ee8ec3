"""One emitter's particles on the device: a ring of slots that births fill in turn.

The oldest slot is always the next to be reused, so there is no free list, and a particle's id follows from its slot.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from particles.compute.array import Array
from particles.compute.program import Program
from particles.compute.runtime import Runtime
from particles.errors import MachineError
from particles.solvers.base import Saved
from particles.solvers.cloud import HISTORY_SAMPLES

# Type and width. The first two are always there; the others only where something needs them.
COLUMNS: dict[str, tuple[type[np.generic], int]] = {
    "position": (np.float32, 4),
    "velocity": (np.float32, 3),
    "tint": (np.uint32, 1),
    "home": (np.float32, 3),
    "history": (np.float32, 3 * HISTORY_SAMPLES),
    "events": (np.uint32, 1),
}
MOST_SLOTS = 2**32 - 2**16

_WHITE = 2**30 - 1
_DEAD_BITS = int(np.float32(math.inf).view(np.uint32))
_STUCK = np.float32(2.0**-100)


class Store:
    def __init__(self, runtime: Runtime, program: Program, tallies: Array, number: int) -> None:
        self._runtime, self._program, self._tallies, self.number = runtime, program, tallies, number
        self.slots = 0
        self.columns: dict[str, Array] = {}
        self.ring = runtime.zeros(2, np.uint64, 2)  # two Ring structs; see kernels/effects/offspring.cl

    def resize(self, slots: int) -> None:
        """Keep the newest particles that fit. Afterwards the ring's head is 0. If memory runs out, nothing changes."""
        if slots > MOST_SLOTS:
            raise MachineError(
                f"An emitter needs room for {slots:,} particles; the limit is {MOST_SLOTS:,}. "
                "Lower its rate or lifetime."
            )
        resized = {
            name: self._runtime.empty(slots, *COLUMNS[name]) for name in self.columns or ("position", "velocity")
        }
        for name, new in resized.items():
            old, filler = self.columns.get(name), _DEAD_BITS if name == "position" else 0
            self._program["relayout"](
                slots, self.ring, old and old.buffer, self.slots, new.buffer, slots, new.width, filler
            )
        if slots < self.slots:
            self._program["drop_oldest"](
                self.slots, self.ring, self.columns["position"], self.slots, slots, self._tallies, self.number
            )
        self._program["rewind_head"](1, self.ring)
        self.slots, self.columns = slots, resized

    def keep(self, wanted: frozenset[str]) -> None:
        """Add and drop optional columns. Living particles get white as their tint, and here as their past."""
        for name in self.columns.keys() - wanted - {"position", "velocity"}:
            del self.columns[name]
        for name in sorted(wanted - self.columns.keys()):
            column = self.columns[name] = self._runtime.empty(self.slots, *COLUMNS[name])
            if name in ("home", "history"):
                self.note_positions(name, 0, column.width // 3)
            else:
                self._runtime.fill(column, _WHITE if name == "tint" else 0)

    def note_positions(self, name: str, first: int, count: int) -> None:
        column = self.columns[name]
        self._program["note_positions"](
            self.slots, self.columns["position"], self.slots, column, column.width // 3, first, count
        )

    def read(self) -> tuple[NDArray[np.uint64], NDArray[np.float32], NDArray[np.float32]]:
        """The living particles' serial numbers, positions with ages, and velocities, the oldest first."""
        born, head = self.read_ring()
        places = self._runtime.download(self.columns["position"])
        ranks = np.flatnonzero(np.roll(np.isfinite(places[:, 3]), -head))
        slots = (ranks + head) % self.slots
        velocities = self._runtime.download(self.columns["velocity"])[slots]
        velocities[velocities[:, 0] == _STUCK] = 0
        return (ranks + (born - self.slots)).astype(np.uint64), places[slots], velocities

    def read_ring(self) -> tuple[int, int]:
        """How many were ever born, and the slot that the next one takes."""
        born, rest = self._runtime.download(self.ring)[0].tolist()
        return born, rest & 0xFFFFFFFF

    def save(self) -> Saved:
        arrays: dict[str, Any] = {**self.columns, "ring": self.ring}
        return {name: self._runtime.download(array) for name, array in arrays.items()}

    def restore(self, saved: Saved) -> None:
        self.columns = {name: self._runtime.upload(saved[name]) for name in COLUMNS if name in saved}
        self.ring = self._runtime.upload(saved["ring"])
        self.slots = self.columns["position"].length
