"""Which drawables are so large, and have so simple a look, that the kernels of kernels/specialised.h are faster.

The choice never depends on what draws them, since those kernels may round differently.
"""

from particles.compute.runtime import Runtime
from particles.solvers.drawable import SPECIALISED_ROUNDS, Drawable

OPERATIONS = 1500  # to step and draw one particle, for `Kernel.splittable`
_FEWEST_SLOTS = 2**21  # fewer would leave part of a large GPU idle


def suits(runtime: Runtime) -> bool:
    """A CPU has no local memory to gain from."""
    return not runtime.is_cpu


def is_large(slots: int) -> bool:
    return slots >= _FEWEST_SLOTS


def applies_to(drawable: Drawable) -> bool:
    look = drawable.look
    simple = look.color_by == look.size_by == "life" and not (look.size_variation or look.twinkle or look.stretch)
    simple = simple and not look.is_driven
    return simple and drawable.tint is None and drawable.ring is not None and is_large(drawable.slots)


def rounds_for(*, drawn: bool) -> int:
    """The particles for each work-item. Many share a local accumulator better; undrawn, few use memory better."""
    return SPECIALISED_ROUNDS if drawn else 2


def work_items(drawable: Drawable, *, drawn: bool = True) -> int:
    return -(-drawable.slots // rounds_for(drawn=drawn))
