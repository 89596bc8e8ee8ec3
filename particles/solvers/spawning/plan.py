"""The programs and files that a system's emitters need."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Self

from particles.compute.program import Program
from particles.compute.runtime import Runtime
from particles.compute.scan import Scan
from particles.compute.structs import Struct
from particles.formats.surface import SpawnSurface, surface_of
from particles.scene.emitters import Emitter
from particles.scene.model import MOST_ITEMS
from particles.scene.shapes import FROM_FILES, SAMPLED
from particles.scene.solvers import SolverName
from particles.scene.systems import System
from particles.solvers.attributes import HEADER, Attributes
from particles.solvers.blocks import BASIS, block_of
from particles.solvers.drawable import DRAWABLE_DEFINES, DRAWABLE_STRUCTS, RING
from particles.solvers.shapes.block import SHAPE

ALIVE_COUNTERS = 32  # for each emitter
PALETTE_STEPS = 256
SPAWN_DEFINES = {"ALIVE_COUNTERS": ALIVE_COUNTERS, "MOST_EMITTERS": MOST_ITEMS, "PALETTE_STEPS": PALETTE_STEPS}

EMITTER = block_of(Emitter, shape=SHAPE, cap_depth="float", seed="uint", source="uint")
BATCH = Struct(
    "Batch",
    first_rotation=BASIS,
    first_position="float3",
    turn="float3",
    ring=RING,
    count="uint",
    together="uint",
    stride="uint",
    first="float",
    spacing="float",
    opens="float",  # seconds from the step's start to the span's
    dt="float",  # the span's length
    sites="uint",
    first_site="uint",
)
CHILD_SPAWN = Struct(
    "ChildSpawn",
    trigger="uint",
    amount="float",  # for each event, or each second
    distance_rate="float",
    delay="float",
    window="float2",  # the shares of the step between which an event counts
    source="uint",  # of the parents, where their set has several
    seed="uint",
    dt="float",
)


_READ_FROM_PARENTS = {
    *("position", "velocity", "id", "source", "age", "tint", "whitewater"),
    *("events", "previous_position", "previous_age", "travelled"),
}


@cache
def as_parent(attributes: Attributes) -> Attributes:
    """What children.cl takes of a parent. Two whole sets would pass the 31 buffers that macOS binds to a kernel."""
    return attributes.only(_READ_FROM_PARENTS)


@dataclass(frozen=True)
class SpawnPlan:
    emit: Program | None
    children: dict[SolverName, Program]  # by the parents' solver
    surfaces: dict[int, SpawnSurface]  # by the emitter's index

    @classmethod
    def make(cls, runtime: Runtime, system: System, attributes: Mapping[SolverName, Attributes]) -> Self:
        def build(file: str, header: str) -> Program:
            structs = *DRAWABLE_STRUCTS, EMITTER, BATCH, CHILD_SPAWN
            return runtime.program(
                file, structs=structs, defines=DRAWABLE_DEFINES | SPAWN_DEFINES, headers={HEADER: header}
            )

        own = attributes[system.solver].header()
        children = {
            parent.solver: build(
                "spawning/children.cl", f"{own}\n{as_parent(attributes[parent.solver]).header('parent_')}"
            )
            for parent in system.parents.values()
        }
        if children:
            Scan.program(runtime)
        surfaces = {index: surface_of(item) for index, item in system.emitter.items() if item.shape in SAMPLED}
        return cls(build("spawning/emit.cl", own) if system.emitter else None, children, surfaces)

    def precompile(self) -> None:
        for program in (self.emit, *self.children.values()):
            if program:
                program.precompile()


def spawn_structure(system: System) -> object:
    """Equal for two systems that one SpawnPlan serves, with the same emitters in the same places."""
    return system.parents, [(index, item.name, item.table_keys) for index, item in system.emitter.items()]


def is_tinted(system: System, index: int) -> bool:
    keyed = any(track.steps[:3] == ("emitter", index, "palette") for track in system.tracks)
    return keyed or has_colors(system.emitter[index])


def has_colors(emitter: Emitter) -> bool:
    """Whether its tint may be anything but white, keyframes aside."""
    return emitter.palette != ((0.0, "#ffffff"),) or emitter.shape in FROM_FILES or emitter.inherit_color
