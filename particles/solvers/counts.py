"""How many particles to run on a device."""

import math

from particles.compute.devices import describe, is_integrated
from particles.compute.runtime import Runtime
from particles.errors import InputError
from particles.scene.model import MOST_PARTICLES, Scene
from particles.solvers.registry import solver_class

_USABLE_MEMORY = 0.9  # the rest is for the driver, the desktop and the picture
_DEFAULT_MEMORY = 0.25  # a count that nobody asked for leaves more


def with_count_for(runtime: Runtime, scene: Scene, drawing_bytes: int = 0) -> Scene:
    """`scene` with its budget turned into a count. One that can't fit is refused, with the largest that would.

    `drawing_bytes` is the memory that the renderer needs for each particle.
    """
    if scene.count is None and scene.budget:
        budget = scene.budget
        on_gpu = math.isqrt(budget.cpu * budget.gpu) if is_integrated(runtime.device) else budget.gpu
        scene = _counted(scene, budget.cpu if runtime.is_cpu else on_gpu)
        if not _fits(runtime, scene, drawing_bytes, _DEFAULT_MEMORY):
            scene = _counted(scene, max(largest_count(runtime, scene, drawing_bytes, _DEFAULT_MEMORY), 1))
    if not _fits(runtime, scene, drawing_bytes, _USABLE_MEMORY):
        raise InputError(
            f"{count_of(scene):,} particles don't fit in the {runtime.device.global_mem_size / 2**30:.1f} GiB of "
            f"{describe(runtime.device)}. "
            f"The largest count that would is {largest_count(runtime, scene, drawing_bytes):,}."
        )
    return scene


def count_of(scene: Scene) -> int:
    return scene.count or solver_class(scene.solver).nominal_count(scene)


def largest_count(runtime: Runtime, scene: Scene, drawing_bytes: int = 0, share: float = _USABLE_MEMORY) -> int:
    """The most particles that fit, rounded down to three digits."""
    low, high = 0, MOST_PARTICLES + 1
    while high - low > max(1, low // 2000):
        middle = (low + high) // 2
        low, high = (middle, high) if _fits(runtime, _counted(scene, middle), drawing_bytes, share) else (low, middle)
    return low - low % int(10 ** max(len(str(low)) - 3, 0))


def _counted(scene: Scene, count: int) -> Scene:
    return scene.model_copy(update={"count": count})


def _fits(runtime: Runtime, scene: Scene, drawing_bytes: int, share: float) -> bool:
    footprint, drawing = solver_class(scene.solver).footprint(scene), drawing_bytes * count_of(scene)
    device = runtime.device
    return bool(
        footprint.total + drawing <= share * device.global_mem_size
        and max(footprint.largest, drawing) <= device.max_mem_alloc_size
    )
