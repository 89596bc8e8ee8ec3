"""A dense system's programs and files: everything that is slow to get."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from particles.compute.program import Program
from particles.compute.runtime import Runtime
from particles.compute.scan import Scan
from particles.scene.forces import Goal
from particles.scene.look import Look
from particles.scene.solvers import SolverName
from particles.scene.systems import Origin, Surroundings, System
from particles.scene.view import Mouse
from particles.solvers.attributes import Attributes
from particles.solvers.dense.set import DenseSet
from particles.solvers.spawning.plan import SPAWN_DEFINES, SpawnPlan
from particles.solvers.world.layout import Layout, active_forces

_NO_DRAINS = Surroundings.model_construct(
    force=(), collider=(), bounds=None, mouse=Mouse(), keyframe=(), needs_trust=False, masked=(), origins=(), stiff=()
)


@dataclass(frozen=True)
class DensePlan:
    layout: Layout
    drains: Layout | None  # only where particles need a lifecycle
    spawning: SpawnPlan
    programs: dict[str, Program]  # the solver's own, and "storage", "launch", "tint" and "lifecycle" if needed

    @classmethod
    def make(
        cls,
        runtime: Runtime,
        system: System,
        parents: Mapping[SolverName, Attributes],
        layout: Layout,
        programs: dict[str, Program],
    ) -> Self:
        attributes, drains = parents[system.solver], None
        programs = programs | {"storage": DenseSet.storage_program(runtime, attributes)}
        if system.emitter:
            programs["launch"] = layout.program(
                runtime, "dense/launch.cl", defines=SPAWN_DEFINES, attributes=attributes
            )
        if has_tinting_goals(system):
            programs["tint"] = layout.program(runtime, "dense/tint.cl", attributes=attributes)
        if needs_lifecycle(system):
            drains = Layout(drains_of(system))
            programs["lifecycle"] = drains.program(
                runtime, "dense/lifecycle.cl", defines=SPAWN_DEFINES, attributes=attributes
            )
            Scan.program(runtime)
        return cls(layout, drains, SpawnPlan.make(runtime, system, parents), programs)


def drains_of(system: System) -> Surroundings:
    return system.drains or _NO_DRAINS


def looks_by_origin(system: System) -> dict[Origin, Look]:
    groups = {system.origin("group", index): group.look or system.look for index, group in system.group.items()}
    return groups | {system.origin("emitter", index): emitter.look for index, emitter in system.emitter.items()}


def has_tinting_goals(system: System) -> bool:
    return any(isinstance(force, Goal) and force.tints for force in active_forces(system.surroundings).values())


def needs_lifecycle(system: System) -> bool:
    """Whether its particles come or go, have children, or must be told apart by where they came from."""
    own_looks = len(system.group) > 1 and any(group.look for group in system.group.values())
    around = system.surroundings
    limited = any(item.emitters and not item.muted for item in (*around.force, *around.collider))
    return bool(system.emitter or system.drains or system.triggers or own_looks or limited)
