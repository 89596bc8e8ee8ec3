"""Dust: clouds so large and so plain that the kernels built on kernels/dust.h are faster for them.

What counts as dust never depends on what draws it, since the kernels for dust may round differently.
"""

from particles.compute.runtime import Runtime
from particles.solvers.cloud import DUST_ROUNDS, Cloud

OPERATIONS = 1500  # to step and draw one particle, for `Kernel.splittable`
_FEWEST_SLOTS = 2**21  # fewer would leave part of a large GPU idle


def suits(runtime: Runtime) -> bool:
    """A CPU has no local memory to gain from."""
    return not runtime.is_cpu


def is_dust(cloud: Cloud) -> bool:
    look = cloud.look
    plain = look.color_by == look.size_by == "life" and not (look.size_variation or look.twinkle or look.stretch)
    return plain and cloud.tint is None and cloud.ring is not None and cloud.slots >= _FEWEST_SLOTS


def rounds_for(*, drawn: bool) -> int:
    """The particles for each work-item. Many fill a pool better; with nothing to pool, few use memory better."""
    return DUST_ROUNDS if drawn else 2


def work_items(cloud: Cloud, *, drawn: bool = True) -> int:
    return -(-cloud.slots // rounds_for(drawn=drawn))
