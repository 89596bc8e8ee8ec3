"""One emitter's particles on the device: a ring of slots that births fill in turn.

The oldest slot is always the next to be reused, so there is no free list, and a particle's id follows from its slot.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from particles.compute.structs import Packed
from particles.solvers.attributes import PARENTHOOD, POSITION, TINT, VELOCITY, Attribute, Attributes
from particles.solvers.drawable import HISTORY_SAMPLES, RING
from particles.solvers.particle_set import ID_SHIFT, DeviceCopy, ParticleSet
from particles.solvers.saved import Saved, part, require

ATTRIBUTES = Attributes(
    POSITION,
    Attribute("age", initial="INFINITY", public=True, packed_with="position"),  # infinite in an empty slot
    VELOCITY,
    TINT,
    Attribute("home", "float3", "position", optional=True),  # the birth place, for springs
    Attribute("history", "float3", "position", optional=True, length=HISTORY_SAMPLES),  # for ribbons
    Attribute("wait", initial="INFINITY", optional=True),  # seconds until a delayed birth
    Attribute("flow", "float4", optional=True),  # the liquid's velocity here, and how deep in it the particle is
    Attribute("goal_coordinate", "uint", optional=True),  # picks its place on any goal; 0 if it was born before them
    Attribute("launch", "float4", "0, 0, 0, 1", optional=True),  # see kernels/effects/launch.h
    *PARENTHOOD,
    alive="position_column[slot].w != INFINITY",
)

_STUCK = np.float32(2.0**-100)  # as in kernels/spawning/events.h


class RingSet(ParticleSet):
    # The host follows the cursor through scheduled births only. Children move it on the device.
    _born = 0
    _head = 0

    def claim(self, births: int) -> Packed:
        before = RING.pack(born=self._born, head=self._head, fresh=0)
        self._born += births
        self._head = (self._head + births) % self.capacity
        return before

    def born(self) -> int:
        """How many ever were. It waits for the device."""
        return self._read_cursor()[0]

    def living(self) -> tuple[NDArray[np.uint64], NDArray[np.intp]]:
        born, head = self._read_cursor()
        ranks = np.flatnonzero(np.roll(self.download("age") != np.inf, -head))
        serials = (ranks + (born - self.capacity)).astype(np.uint64)
        return serials + np.uint64(self.number << ID_SHIFT), (ranks + head) % max(self.capacity, 1)

    def read(self) -> dict[str, NDArray[Any]]:
        arrays = super().read()
        arrays["velocity"][arrays["velocity"][:, 0] == _STUCK] = 0
        return arrays | {"age": np.maximum(arrays["age"], 0)}

    def resize(self, slots: int) -> None:
        """Keep the newest particles that fit. Afterwards the ring's head is 0. If memory runs out, nothing changes."""
        resized = self._allocate(self.columns.keys() or self.attributes.required, slots)
        self._storage["unroll_ring"](slots, *self.arguments, *self.arguments_for(resized, slots, slots), self.cursor)
        self._storage["rewind_ring"](1, self.cursor)
        self.columns, self.count, self.capacity, self._head = resized, slots, slots, 0

    def save(self) -> Saved:
        born, head = self._read_cursor()
        return {"particles": self, "born": born, "head": head}

    def restore(self, saved: Saved) -> None:
        if copied := isinstance(saved.get("particles"), DeviceCopy):
            self._restore_copy(saved["particles"])
        else:
            self._restore_attributes(part(saved, "particles", {}))
        self._born, self._head = part(saved, "born", 0), part(saved, "head", 0)
        require(self._head < self.capacity, "head")
        self.runtime.write(self.cursor, self.claim(0))
        if not copied:
            self._check_restored(saved["particles"])

    def _read_cursor(self) -> tuple[int, int]:
        """How many were ever born, and the slot that the next one takes."""
        born, rest = self.runtime.download(self.cursor)[0].tolist()
        return born, rest & 0xFFFFFFFF
