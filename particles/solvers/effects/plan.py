"""An effect's programs and files: everything that is slow to get."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Self

from particles.compute.program import Program
from particles.compute.runtime import Runtime
from particles.scene.solvers import WHITEWATER, SolverName
from particles.scene.systems import System
from particles.solvers import specialised
from particles.solvers.attributes import HEADER, Attributes
from particles.solvers.drawable import DRAWABLE_STRUCTS, SPLAT, splat_defines
from particles.solvers.effects.launch import has_launch, launch_program
from particles.solvers.effects.population import populations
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
    specialised_updates: dict[int, Program]  # for the large ones, where the device suits them

    @classmethod
    def make(cls, runtime: Runtime, system: System, parents: Mapping[SolverName, Attributes]) -> Self:
        held, headers = held_by_bounds(system), {HEADER: ATTRIBUTES.header()}
        layout = Layout(system.surroundings, walls=bool(held), by_value=True)

        def build_updates(name: str, indices: Collection[int]) -> dict[int, Program]:
            return {
                index: layout.program(
                    runtime,
                    f"effects/{name}.cl",
                    emitter=emitter.name,
                    walls=index in held,
                    structs=(*DRAWABLE_STRUCTS, SPLAT),
                    defines=SPAWN_DEFINES | splat_defines(runtime) | {"HAS_LAUNCH": has_launch(emitter)},
                    attributes=ATTRIBUTES,
                )
                for index, emitter in system.emitter.items()
                if index in indices
            }

        return cls(
            layout,
            SpawnPlan.make(runtime, system, parents),
            RingSet.storage_program(runtime, ATTRIBUTES),
            runtime.program("effects/upkeep.cl", defines=SPAWN_DEFINES, headers=headers),
            LiquidField.program(runtime, "effects/flow.cl", ATTRIBUTES) if system.meets_liquid else None,
            launch_program(runtime) if any(map(has_launch, system.emitter.values())) else None,
            build_updates("update", system.emitter),
            build_updates("specialised", large_emitters(system) if specialised.suits(runtime) else ()),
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


def large_emitters(system: System) -> list[int]:
    """Those that the specialised kernel may take. Only they get one, since it doubles the time to compile."""
    parents = {origin.place for origin, _ in system.triggers}
    return [
        index
        for index, population in populations(system).items()
        if specialised.is_large(population.slots) and index not in parents
    ]
