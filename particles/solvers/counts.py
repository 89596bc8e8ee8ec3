"""How many particles to run on a device, and how the systems share them."""

import math
from dataclasses import replace

from particles.compute.devices import describe, is_integrated
from particles.compute.runtime import Runtime
from particles.errors import InputError
from particles.formats.soundtrack import driven_keys
from particles.scene.model import MOST_PARTICLES, Scene
from particles.scene.solvers import SOLVERS, SolverName
from particles.scene.systems import Origin, System, running_solvers, systems_of
from particles.solvers.base import Footprint
from particles.solvers.registry import solver_class

_USABLE_MEMORY = 0.9  # the rest is for the driver, the desktop and the picture
_DEFAULT_MEMORY = 0.25  # a count that nobody asked for leaves more


def with_count_for(runtime: Runtime, scene: Scene, drawing_bytes: int = 0) -> Scene:
    """`scene` with its budget turned into a count. One that can't fit is refused, with the largest that would.

    `drawing_bytes` is the memory that the renderer needs for each particle.
    """
    for name in running_solvers(scene):
        scene = solver_class(name).fitted(runtime, scene)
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


def counted_systems(scene: Scene) -> dict[SolverName, System]:
    """The scene's systems, each with its share of the count.

    One multiplier holds for all, so their proportions stay.
    """
    systems, expected = _estimate(scene)
    written = sum(expected.values())
    if not scene.count or written < 1e-6:
        return systems
    fixed = sum(expected[origin] for system in systems.values() for origin in _opted_out(system))
    multiplier = max(scene.count - fixed, scene.count / 2) / (written - fixed) if written - fixed > 1e-6 else 1.0

    def share(name: SolverName) -> int:
        return max(round(multiplier * sum(count for origin, count in expected.items() if origin.solver == name)), 1)

    return {name: replace(system, count=share(name), multiplier=multiplier) for name, system in systems.items()}


def expected_counts(scene: Scene) -> dict[Origin, float]:
    """How many particles each emitter and group has alive as the scene is written, leaving its count aside."""
    return _estimate(scene)[1]


def nominal_count(scene: Scene) -> int:
    return round(sum(expected_counts(scene).values()))


def count_of(scene: Scene) -> int:
    return scene.count or nominal_count(scene)


def footprint(scene: Scene) -> Footprint:
    parts = [solver_class(name).footprint(system) for name, system in counted_systems(scene).items()]
    return Footprint(sum(part.total for part in parts), max(part.largest for part in parts))


def largest_count(runtime: Runtime, scene: Scene, drawing_bytes: int = 0, share: float = _USABLE_MEMORY) -> int:
    """The most particles that fit, rounded down to three digits."""
    low, high = 0, MOST_PARTICLES + 1
    while high - low > max(1, low // 2000):
        middle = (low + high) // 2
        low, high = (middle, high) if _fits(runtime, _counted(scene, middle), drawing_bytes, share) else (low, middle)
    return low - low % int(10 ** max(len(str(low)) - 3, 0))


def _estimate(scene: Scene) -> tuple[dict[SolverName, System], dict[Origin, float]]:
    systems, expected = systems_of(scene, driven_keys(scene)), dict[Origin, float]()
    order = list(systems)
    parents = [(name, parent) for name, system in systems.items() for parent in system.parents.values()]
    lives = dict[Origin, float]()
    for name in {parent.solver for _, parent in parents}:
        lives |= solver_class(name).mean_lives(systems[name])
    # A parent in a later system is known only in the next round.
    for _ in range(1 + sum(order.index(parent.solver) > order.index(name) for name, parent in parents)):
        for name, system in systems.items():
            systems[name] = replace(system, parent_counts=dict(expected), parent_lives=lives)
            expected |= solver_class(name).expected(systems[name])
    return systems, expected


def _opted_out(system: System) -> list[Origin]:
    """The emitters of grains, birds and bodies that stay as written. An effect shares its own count out."""
    traits, found = SOLVERS[system.solver], list[Origin]()
    if traits.interacting and "emitter.rate" not in traits.unused:
        for index, emitter in system.emitter.items():
            if system.parents[index] in found if emitter.parent else not emitter.follow_count:
                found.append(system.origin("emitter", index))
    return found


def _counted(scene: Scene, count: int) -> Scene:
    return scene.model_copy(update={"count": count})


def _fits(runtime: Runtime, scene: Scene, drawing_bytes: int, share: float) -> bool:
    memory, drawing = footprint(scene), drawing_bytes * count_of(scene)
    device = runtime.device
    return bool(
        memory.total + drawing <= share * device.global_mem_size
        and max(memory.largest, drawing) <= device.max_mem_alloc_size
    )
