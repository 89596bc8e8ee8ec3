"""Working in bulk on a GPU, as kernels/bulk.h does, and deferring the few particles that meet a collider.

The choice never depends on what draws them, since those kernels may round differently.
"""

import numpy as np

from particles.compute.array import Array
from particles.compute.kernel import Kernel
from particles.compute.runtime import Runtime

MOST_ROUNDS = 16  # particles for each work-item; a ushort has a bit for each
DEFERRED_SHARE = 8  # work-items in bulk for each that finishes their deferred particles
OPERATIONS = 1500  # to step and draw one particle, for `Kernel.splittable`

_FEWEST_SLOTS = 2**21  # fewer take less time than a second launch does
_FEWEST_ITEMS = 2**18  # that keep a large GPU busy
_LISTED_SHARE, _LISTED_GROUP = 16, 32  # particles for each work-item that takes listed ones; small groups spread widest


def suits(runtime: Runtime) -> bool:
    """A CPU has no local memory to gain from, and no lanes that wait for each other."""
    return not runtime.is_cpu


def applies(runtime: Runtime, slots: int) -> bool:
    return slots >= _FEWEST_SLOTS and suits(runtime)


def rounds_for(slots: int, *, drawn: bool = True) -> int:
    """The particles for each work-item. Many share a local accumulator better; undrawn, few use memory better."""
    return min(max(slots // _FEWEST_ITEMS, 1), MOST_ROUNDS if drawn else 2)


def defines(runtime: Runtime) -> dict[str, object]:
    return {"BULK": suits(runtime), "MOST_ROUNDS": MOST_ROUNDS, "DEFERRED_SHARE": DEFERRED_SHARE}


class DeferredCount:
    """How many particles a kernel has listed for a second one. Two counts take turns, and that one clears the next."""

    def __init__(self, runtime: Runtime) -> None:
        self._counts = [runtime.zeros(1, np.uint32) for _ in range(2)]

    def take_turns(self) -> list[Array]:
        """The count to use now, and the one to clear."""
        self._counts.reverse()
        return self._counts


def finish_deferred(kernel: Kernel, particles: int, *arguments: object) -> None:
    """Launch a kernel that strides through such a list, whose length only the device knows."""
    kernel(-(-particles // _LISTED_SHARE), *arguments, group_size=_LISTED_GROUP)
