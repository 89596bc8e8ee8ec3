"""The `gas` solver: incompressible air on a staggered grid, which carries smoke, heat and burning fuel."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from particles.compute.array import Array
from particles.compute.program import Program
from particles.compute.readback import Readback
from particles.compute.runtime import Runtime
from particles.compute.structs import Packed
from particles.scene.gas import AIR_TEMPERATURE, Gas, GasGrid
from particles.scene.model import Scene
from particles.scene.params import ORIGIN
from particles.scene.shapes import Shaped
from particles.scene.solvers import SolverName
from particles.scene.systems import Origin, System
from particles.solvers.attributes import Attributes
from particles.solvers.base import Footprint, Solver, Tick
from particles.solvers.blocks import block_of, pack_block
from particles.solvers.drawable import Drawable
from particles.solvers.drivers import NOISE_PERIOD
from particles.solvers.gas import limits
from particles.solvers.gas.fields import FieldsCopy, GasFields
from particles.solvers.gas.memory import gas_footprint, with_resolution_for
from particles.solvers.gas.pressure import TOTAL_PROJECTION, TOTAL_SMOKE, Projection
from particles.solvers.gas.sources import GasEmitter, SourcePlan, Substep, sources_structure
from particles.solvers.gas.walk import walk, walk_defines
from particles.solvers.particle_set import ParticleSet
from particles.solvers.saved import MisfitError, Saved, is_tame, number, part, require, within
from particles.solvers.spawning.plan import has_colors, is_tinted
from particles.solvers.state import Arrays
from particles.solvers.volume import GAS_BOX, DeviceVolume, pack_box
from particles.solvers.world.layout import Layout, world_structure
from particles.solvers.world.world import World

STEP = block_of(
    Gas,
    "GasStep",
    dt="float",
    cells_per_speed="float",  # that gas at 1 m/s crosses
    age="float",  # the scene's time, for forces with `ages` or a mask
    lasting="float",  # the share of the smoke that outlasts the sub-step
    coasting="float",  # and of the speed
    burning="float",  # the share of the fuel that burns in it
    conserves="uint",
    frequency="float",  # of the turbulence, as is the next
    drift="float",
    side="uint",
    dither="uint",
)

_MOST_CONFINEMENT = 0.5  # of an eddy's speed, in one sub-step


@dataclass(frozen=True)
class GasPlan:
    layout: Layout
    world: Program
    advection: Program
    pressure: Program
    sources: SourcePlan


class GasSolver(Solver[GasPlan]):
    ATTRIBUTES = Attributes(alive="false")
    HEALTH = {"divergence": "", "smoke": "m³", "top speed": "m/s", "cells a step": ""}  # noqa: RUF012

    def __init__(self, runtime: Runtime, system: System, plan: GasPlan) -> None:
        self._runtime, self.grid = runtime, GasGrid.of(system.settings)
        self.fields = GasFields(runtime, self.grid)
        self.projection = Projection(runtime, self.fields)
        self._readback = Readback(runtime, self.fields.totals)
        self._world = World(runtime, plan.layout)
        self._serial = 0  # of the next sub-step
        self._drift = 0.0  # of the turbulence: summed, so that changing its speed doesn't make it jump
        self._obstacles: object = None  # that the openings were found for
        self._gas: Gas = system.settings  # as in the last step
        self._step, self._notices = system.step, list[str]()
        self._use(system, plan)

    @classmethod
    def expected(cls, system: System) -> dict[Origin, float]:
        return {}

    @classmethod
    def mean_lives(cls, system: System) -> dict[Origin, float]:
        return {}

    @classmethod
    def footprint(cls, system: System) -> Footprint:
        return gas_footprint(GasGrid.of(system.settings), tinted=any(map(has_colors, system.emitter.values())))

    @classmethod
    def fitted(cls, runtime: Runtime, scene: Scene) -> Scene:
        return with_resolution_for(runtime, scene)

    @classmethod
    def structure(cls, system: System) -> object:
        return world_structure(system.surroundings), sources_structure(system)

    @classmethod
    def initial_conditions(cls, system: System) -> object:
        return GasGrid.of(system.settings)

    @classmethod
    def finest_length(cls, system: System, item: Shaped) -> float | None:
        return 10 * GasGrid.of(system.settings).cell  # only the emitters' and colliders' places are rounded

    @classmethod
    def prepare(cls, runtime: Runtime, system: System, parents: Mapping[SolverName, Attributes]) -> GasPlan:
        layout, structs = Layout(system.surroundings), (GAS_BOX, STEP)
        constants = {"NOISE_PERIOD": NOISE_PERIOD, "AIR_TEMPERATURE": f"{AIR_TEMPERATURE}f"}
        return GasPlan(
            layout,
            layout.program(runtime, "gas/world.cl", structs=structs, defines=walk_defines(runtime) | constants),
            runtime.program("gas/advect.cl", structs=structs, defines=walk_defines(runtime)),
            Projection.program(runtime),
            SourcePlan.make(runtime, system, parents),
        )

    @classmethod
    def precompile(cls, plan: GasPlan) -> None:
        for program in (plan.world, plan.advection, plan.pressure, *plan.sources.programs.values()):
            program.precompile()

    def adopt(self, system: System, plan: GasPlan) -> None:
        self._world.use(plan.layout)
        self._use(system, plan)

    def retune(self, system: System) -> None:
        self._step, self._notices = system.step, limits.foreseen_notices(system, self.grid)
        animated = {track.steps[1] for track in system.tracks if track.steps[0] == "emitter"}
        smoking = (index for index, emitter in system.emitter.items() if emitter.smoke or index in animated)
        self._tinted = any(is_tinted(system, index) for index in smoking)

    def warm_up_times(self, system: System) -> list[float]:
        steps = min(limits.warm_up_steps(system), limits.MOST_WARM_UP_STEPS)
        return [-left * system.step for left in range(steps, 0, -1)] + [0.0]

    def start(self, tick: Tick) -> None:
        self._follow_world(tick)

    def step(self, tick: Tick) -> None:
        self._follow_world(tick)
        if self._tinted:
            self.fields.add_tint()
        count = self._gas.substeps
        for done in range(count):
            begin, end = (tick.time + tick.dt * parts / count for parts in (done, done + 1))
            self._substep(tick, Substep(begin, end, self._serial), tick.dt / count, is_last=done == count - 1)
            self._serial += 1

    def volume(self, ahead: float = 0.0) -> DeviceVolume:
        fields = self.fields
        scalars, tint = fields.scalars, fields.tint
        if ahead:
            block = self._pack(ahead, Substep(0.0, ahead, 0))
            scalars = self._carry(block, scalars, fields.spare)
            tint = tint and self._carry(block, tint, fields.spare_faces)
        return DeviceVolume(self.grid, self._box, scalars, fields.flow, tint)

    def write_volume(self, arrays: Arrays) -> None:
        self.fields.write(arrays)

    def approach_volume(self, goal: Self, motion: float, matter: float) -> None:
        self.fields.approach(goal.fields, motion, matter)

    def particle_sets(self) -> dict[Origin, ParticleSet]:
        return {}

    def drawables(self, system: System) -> list[Drawable]:
        return []

    def alive(self, *, wait: bool = False) -> int:
        return 0

    def health(self, *, wait: bool = False) -> dict[str, float]:
        if (totals := self._readback.fetch(wait=wait)) is None:
            return {}
        before, after, _, fastest = np.sqrt(totals[TOTAL_PROJECTION]).tolist()
        return {
            "divergence": after / before if before else 0.0,
            "smoke": float(totals[TOTAL_SMOKE, 1]) * self.grid.cell**3,
            "top speed": fastest,
            "cells a step": fastest * self._step / self._gas.substeps / self.grid.cell,
        }

    def notices(self, *, wait: bool = False) -> list[str]:
        return self._notices + limits.measured_notices(self.health(wait=wait))

    def checkpoint_bytes(self) -> int:
        return sum(array.nbytes for array in self.fields.state.values())

    def save(self) -> Saved:
        poses = {str(index): list(emitter.pose) for index, emitter in self._emitters.items()}
        history = {"serial": self._serial, "drift": self._drift, "poses": poses, "world": self._world.save()}
        return history | {"fields": self.fields}

    def restore(self, saved: Saved, tick: Tick) -> None:
        self._serial, self._drift = part(saved, "serial", 0), number(saved, "drift", 0, NOISE_PERIOD)
        poses = part(saved, "poses", {str(index): [] for index in self._emitters})
        for index, emitter in self._emitters.items():
            pose = poses[str(index)] and part(poses, str(index), [ORIGIN, ORIGIN])
            require(is_tame(np.array(pose)), "poses")
            emitter.pose = [(x, y, z) for x, y, z in pose]
        fields = saved["fields"] if isinstance(saved.get("fields"), FieldsCopy) else part(saved, "fields", {})
        with within("fields"):
            self.fields.restore(fields)
        self._obstacles = None
        self._follow_world(tick)
        self._world.restore(part(saved, "world", {}))

    def from_format_1(self, saved: Saved, tick: Tick) -> Saved:
        raise MisfitError("solver")  # no such snapshot has a gas

    @property
    def _box(self) -> Packed:
        return pack_box(self.grid, self._gas.walls)

    def _use(self, system: System, plan: GasPlan) -> None:
        self._plan = plan
        self._emitters = {
            index: GasEmitter(self._runtime, self.fields, plan.sources, index) for index in system.emitter
        }
        self._obstacles = None

    def _follow_world(self, tick: Tick) -> None:
        """Take up the step's numbers, and find the openings again if the walls or the colliders have changed."""
        self._gas, fields = tick.system.settings, self.fields
        self._world.advance(tick)
        obstacles = self._gas.walls, tick.system.surroundings.collider
        if self._world.moving or obstacles != self._obstacles:
            self._obstacles, solid = obstacles, fields.spare if self._plan.layout.colliders else None
            if solid:
                self._walk(self._plan.world, "find_solids", *self._world.arguments, solid.buffer)
            self.projection.find_openings(self._box, solid)

    def _substep(self, tick: Tick, substep: Substep, dt: float, *, is_last: bool) -> None:
        gas, fields, plan, world = self._gas, self.fields, self._plan, self._world
        self._drift = (self._drift + gas.turbulence_speed * dt) % NOISE_PERIOD
        block = self._pack(dt, substep)
        pushed = fields.openings, fields.scalars, fields.flow, fields.faces
        self._walk(plan.world, "push", block, *world.arguments, *pushed)
        self._advect(block)
        for index, emitter in self._emitters.items():
            if index not in tick.system.parents:
                emitter.feed(tick, self._box, substep)
            elif is_last:
                emitter.feed(tick, self._box, substep, gas.substeps)
        if world.moving:
            self._walk(plan.world, "stir", *world.arguments, fields.openings, fields.spare_faces)
        passes, rate = limits.viscosity_passes(gas.viscosity, dt, self.grid)
        for _ in range(passes):
            self._walk(plan.advection, "diffuse", rate, fields.openings, fields.spare_faces, fields.faces)
            fields.faces, fields.spare_faces = fields.spare_faces, fields.faces
        self.projection.project(self._box, dt, gas.cycles, closed=gas.walls == "closed")

    def _advect(self, block: Packed) -> None:
        fields, parts = self.fields, self.projection.parts
        if fields.tint:
            fields.tint, fields.spare = self._carry(block, fields.tint, fields.spare, fields.scalars), fields.tint
        before = fields.openings, fields.flow, fields.faces, fields.scalars, fields.totals
        self._walk(self._plan.advection, "advect", block, *before, fields.spare_faces, fields.spare, parts)
        fields.scalars, fields.spare = fields.spare, fields.scalars
        self.projection.tally(TOTAL_SMOKE, conserves=self._gas.walls == "closed")

    def _carry(self, block: Packed, field: Array, into: Array, scalars: Array | None = None) -> Array:
        """Return `field`, carried along the flow, in the memory of `into`."""
        fields = self.fields
        arrays = fields.openings, fields.flow, scalars, fields.totals, field, into.buffer
        self._walk(self._plan.advection, "carry", block, *arrays)
        return into if into.dtype == field.dtype else Array(into.buffer, field.length, field.width, field.dtype)

    def _pack(self, dt: float, substep: Substep) -> Packed:
        gas = self._gas
        return pack_block(
            STEP,
            gas,
            dt=dt,
            cells_per_speed=dt / self.grid.cell,
            age=max(substep.begin + dt / 2, 0.0),
            vorticity=min(gas.vorticity, _MOST_CONFINEMENT / dt),
            lasting=math.exp(-gas.dissipation * dt),
            coasting=math.exp(-gas.drag * dt),
            burning=-math.expm1(-gas.burn_rate * dt),
            conserves=gas.walls == "closed",
            frequency=1 / gas.turbulence_scale,
            drift=self._drift,
            side=substep.side,
            dither=substep.dither,
        )

    def _walk(self, program: Program, name: str, *arguments: object) -> None:
        walk(self._runtime, program[name], self.grid.size, self._box, *arguments)
