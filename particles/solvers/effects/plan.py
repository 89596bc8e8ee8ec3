"""An effect's programs and files: everything that is slow to get."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from particles.compute.program import Program
from particles.compute.runtime import Runtime
from particles.scene.solvers import WHITEWATER, SolverName
from particles.scene.systems import System
from particles.solvers import bulk
from particles.solvers.attributes import HEADER, Attributes
from particles.solvers.drawable import DRAWABLE_STRUCTS, SPLAT, splat_defines
from particles.solvers.effects.launch import has_launch, launch_program
from particles.solvers.effects.ring import ATTRIBUTES, RingSet
from particles.solvers.liquid_field import LiquidField
from particles.solvers.spawning.plan import SPAWN_DEFINES, SpawnPlan
from particles.solvers.world.layout import Layout


@dataclass(frozen=True)
class Plan:
    layout: Layout
    spawning: SpawnPlan
    storage: Program
    upkeep: Program
    flow: Program | None
    launch: Program | None
    updates: dict[int, Program]  # by the emitter's index
    colliding: frozenset[int]  # the emitters whose programs have a collider or the walls

    @classmethod
    def make(cls, runtime: Runtime, system: System, parents: Mapping[SolverName, Attributes]) -> Self:
        held, headers = held_by_bounds(system), {HEADER: ATTRIBUTES.header()}
        layout = Layout(system.surroundings, walls=bool(held), by_value=True)

        def update_program(index: int) -> Program:
            """With just the emitter's own forces, colliders and duties."""
            emitter, defines = system.emitter[index], SPAWN_DEFINES | splat_defines(runtime)
            # A CPU takes longer to compile another variant than it would gain by leaving the children's part out.
            is_parent = index in parent_emitters(system) or not bulk.suits(runtime)
            return layout.program(
                runtime,
                "effects/update.cl",
                emitter=emitter.name,
                walls=index in held,
                structs=(*DRAWABLE_STRUCTS, SPLAT),
                defines=defines | {"HAS_LAUNCH": has_launch(emitter), "HAS_CHILDREN": is_parent},
                attributes=ATTRIBUTES,
            )

        return cls(
            layout,
            SpawnPlan.make(runtime, system, parents),
            RingSet.storage_program(runtime, ATTRIBUTES),
            runtime.program("effects/upkeep.cl", defines=SPAWN_DEFINES, headers=headers),
            LiquidField.program(runtime, "effects/flow.cl", ATTRIBUTES) if system.meets_liquid else None,
            launch_program(runtime) if any(map(has_launch, system.emitter.values())) else None,
            {index: update_program(index) for index in system.emitter},
            frozenset(system.emitter if layout.colliders.keys() - {"walls"} else held),
        )

    def precompile(self) -> None:
        self.spawning.precompile()
        for program in (*self.updates.values(), self.storage, self.upkeep, self.flow, self.launch):
            if program:
                program.precompile()


def held_by_bounds(system: System) -> list[int]:
    """The emitters of spray, foam and bubbles, which are part of a liquid and so stay in its tank."""
    whitewater = [index for index in system.parents if system.emitter[index].trigger in WHITEWATER]
    return whitewater if system.surroundings.bounds else []


def parent_emitters(system: System) -> list[int]:
    return sorted({origin.place for origin, _ in system.triggers})
