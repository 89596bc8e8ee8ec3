"""An effect's programs and files: everything that is slow to get."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from particles.compute.program import Program
from particles.compute.runtime import Runtime
from particles.compute.structs import Struct
from particles.scene.emitters import Emitter
from particles.scene.model import MOST_ITEMS, Scene
from particles.solvers import dust
from particles.solvers.cloud import CLOUD_DEFINES, CLOUD_STRUCTS, RING, SPLAT, splat_defines
from particles.solvers.effects.population import active_emitters
from particles.solvers.world.blocks import BASIS, block_of
from particles.solvers.world.layout import Layout

if TYPE_CHECKING:
    from particles.formats.surface import SpawnSurface

TALLIES = 32  # counters of the living, for each emitter
PALETTE_STEPS = 256

EMITTER = block_of(Emitter, shape="uint", cap_depth="float", patches="uint", slots="uint", seed="uint", number="uint")
BATCH = Struct(
    "Batch",
    last_rotation=BASIS,
    last_position="float3",
    ring=RING,
    count="uint",
    together="uint",
    stride="uint",
    first="float",
    spacing="float",
    dt="float",
)
LITTER = Struct("Litter", trigger="uint", amount="float", parent_slots="uint", seed="uint", dt="float")


@dataclass(frozen=True)
class Plan:
    layout: Layout
    emit: Program
    ring: Program
    offspring: Program | None
    updates: dict[int, Program]  # by the emitter's index
    dust_updates: dict[int, Program]  # the same, where the device suits them
    surfaces: "dict[int, SpawnSurface]"

    @classmethod
    def make(cls, runtime: Runtime, scene: Scene) -> "Plan":
        layout = Layout(scene, by_value=True)
        emitters = {index: scene.emitter[index] for index in active_emitters(scene)}
        defines = {**CLOUD_DEFINES, "TALLIES": TALLIES, "MOST_EMITTERS": MOST_ITEMS, "PALETTE_STEPS": PALETTE_STEPS}

        def build(name: str) -> Program:
            return runtime.program(
                f"effects/{name}.cl", structs=(*CLOUD_STRUCTS, EMITTER, BATCH, LITTER), defines=defines
            )

        def build_updates(name: str) -> dict[int, Program]:
            return {
                index: layout.program(
                    runtime,
                    f"effects/{name}.cl",
                    emitter=emitter.name,
                    structs=(*CLOUD_STRUCTS, SPLAT),
                    defines=defines | splat_defines(runtime),
                )
                for index, emitter in emitters.items()
            }

        surfaces = {index: surface for index, emitter in emitters.items() if (surface := _surface_of(emitter))}
        offspring = build("offspring") if any(emitter.parent for emitter in emitters.values()) else None
        updates, dust_updates = build_updates("update"), build_updates("dust") if dust.suits(runtime) else {}
        return cls(layout, build("emit"), build("ring"), offspring, updates, dust_updates, surfaces)

    def rehearse(self) -> None:
        for program in (*self.updates.values(), self.emit, self.ring, self.offspring):
            if program:
                program.precompile()


def emitter_structure(emitter: Emitter) -> object:
    files = (emitter.shape, emitter.file, emitter.text, emitter.font, emitter.weight)
    return emitter.name, emitter.muted, emitter.parent, emitter.shape in ("mesh", "picture", "text") and files


def _surface_of(emitter: Emitter) -> "SpawnSurface | None":
    if emitter.shape not in ("mesh", "picture", "text"):
        return None
    from particles.formats import surface

    if emitter.shape == "text":
        return surface.text_surface(emitter.text, emitter.font)
    assert emitter.file
    return (
        surface.mesh_surface(emitter.file)
        if emitter.shape == "mesh"
        else surface.picture_surface(emitter.file, emitter.weight)
    )
