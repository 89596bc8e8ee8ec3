"""When particles are stepped and splatted in bulk, as kernels/bulk.h describes.

The choice never depends on what draws them, since those kernels may round differently.
"""

from particles.compute.runtime import Runtime

MOST_ROUNDS = 16  # particles for each work-item; a ushort has a bit for each
DEFERRED_SHARE = 4  # work-items in bulk for each that finishes their deferred particles
OPERATIONS = 1500  # to step and draw one particle, for `Kernel.splittable`

_FEWEST_SLOTS = 2**21  # fewer take less time than a second launch does
_FEWEST_ITEMS = 2**18  # that keep a large GPU busy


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
