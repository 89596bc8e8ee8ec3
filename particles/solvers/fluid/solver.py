"""The `fluid` solver. kernels/fluid/fluid.cl has the method."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import astuple
from functools import partial
from typing import ClassVar

import numpy as np

from particles.compute.array import Array
from particles.compute.grid import GRID, Grid
from particles.compute.readback import Readback
from particles.compute.runtime import Runtime
from particles.compute.structs import Struct
from particles.scene.colliders import Box, Collider
from particles.scene.emitters import Emitter
from particles.scene.params import ORIGIN
from particles.scene.solvers import WHITEWATER, SolverName
from particles.scene.systems import System
from particles.solvers.attributes import Attribute, Attributes
from particles.solvers.base import Tick
from particles.solvers.dense.plan import DensePlan
from particles.solvers.dense.set import dense_attributes
from particles.solvers.dense.solver import DenseSolver
from particles.solvers.fluid import smoothing
from particles.solvers.fluid.mixture import Mixture
from particles.solvers.fluid.nozzle import Nozzle, flow_of, nozzle_of
from particles.solvers.fluid.pace import Body, pace_of
from particles.solvers.groups import lay_out, spacing_for
from particles.solvers.liquid_field import REACH, LiquidField
from particles.solvers.particle_set import ParticleSet
from particles.solvers.saved import Saved, is_tame, part, require
from particles.solvers.sorted_copy import SortedCopy
from particles.solvers.state import Arrays
from particles.solvers.world.layout import Layout, active_colliders

LIQUID = Struct(
    "Liquid",
    count="uint",
    spacing="float",
    inverse_support="float",
    reach="float",  # of the neighbour lists
    dt="float",  # of a sub-step
    blending="float",  # share of the neighbours' velocity that a sub-step takes on
    clinging="float",  # the part of that which is true viscosity
    confinement="float",
    cohesion="float",
    half_swirl="float",  # the vorticity × spacing at which the look's value is a half
    most_speed="float",
    most_acceleration="float",
)

_CLEARANCE = 0.45  # the nearest that a particle's centre comes to a solid, in spacings
_REACH = 2.1  # spacings: the support, and a margin for particles that come nearer during a round
_MOST_NEIGHBOURS = 64  # water has about 38
_MEASURERS = 4096
_GROUP = 128  # the passes over the neighbours are about 6% faster than with 256 on an H200
_CONFINEMENT = 8.0  # at a vorticity of 1, in units of the rate at which smoothing wears an eddy down
_HALF_SWIRL = 0.08  # of the speed that the load can give
_DEFINES = {
    "MOST_NEIGHBOURS": _MOST_NEIGHBOURS,
    "CLEARANCE": f"{_CLEARANCE}f",
    "FULL_LIST": _MOST_NEIGHBOURS - 1,
    **{name: f"{value!r}f" for name, value in vars(smoothing).items() if type(value) is float},
}


class FluidSolver(DenseSolver):
    ATTRIBUTES = dense_attributes(
        Attribute("compression", packed_with="position"),  # its density over that at rest, less 1
        Attribute("whitewater", "float3", optional=True),  # its potentials for spray, foam and bubbles, from 0 to 1
    )
    POSITION_W = "compression"
    DERIVED = ("density",)
    HEALTH: ClassVar[dict[str, str]] = {"density error": "%", "speed": "m/s"}

    _solids: object  # the colliders and bounds of the last step

    def __init__(self, runtime: Runtime, system: System, plan: DensePlan) -> None:
        spacing = spacing_for(system, system.settings.spacing)
        start = lay_out(system, spacing)
        super().__init__(runtime, system, plan, start)
        self.particles.upload("value", 0.0)
        self._body = Body.of(start, spacing)
        self._sums = runtime.zeros(_MEASURERS, np.float32, 4)
        self._readback = Readback(runtime, self._sums)
        self._strain = np.zeros(2)  # particles at the speed limit, and with a full list, at the last measurement
        self._sites: dict[Nozzle, Array] = {}
        self._mixture: Mixture | None = None
        self._sorted, self._is_sorted = SortedCopy(runtime), False
        self._normals = runtime.empty(0, np.float32, 4)
        self._forget_pose()
        self._tune(system)

    @classmethod
    def lattice_spacing(cls, system: System) -> float:
        return float(system.settings.spacing)

    @classmethod
    def expected_births(cls, system: System, emitter: Emitter, seconds: float) -> float:
        spacing = system.settings.spacing
        return min(flow_of(emitter, spacing) * min(seconds, emitter.duration or seconds), _room(system, spacing))

    @classmethod
    def scratch_bytes(cls, system: System, capacity: int) -> list[int]:
        copies = len(system.neighbours & {"effects", "granular"})
        shared = copies * (SortedCopy.bytes_for(capacity) + 16 * capacity)
        return [4 * _MOST_NEIGHBOURS * capacity, 9 * capacity + Grid.bytes_for(capacity), shared, 2**20]

    @classmethod
    def optional_attributes(cls, system: System) -> frozenset[str]:
        return super().optional_attributes(system) | ({"whitewater"} if _foams(system) else set())

    @classmethod
    def initial_conditions(cls, system: System) -> object:
        return super().initial_conditions(system), system.settings.spacing

    @classmethod
    def prepare(cls, runtime: Runtime, system: System, parents: Mapping[SolverName, Attributes]) -> DensePlan:
        around = system.surroundings
        layout = Layout(around, walls=True)
        solids = " ".join(_solid(*entry) for entry in active_colliders(around, walls=True).items())
        defines = _DEFINES | {"EACH_SOLID": solids, "HAS_BOUNDS": around.bounds is not None}
        Grid.program(runtime)
        fluid = layout.program(
            runtime, "fluid/fluid.cl", structs=[GRID, LIQUID], defines=defines, attributes=cls.ATTRIBUTES
        )
        programs = {"fluid": fluid}
        if _foams(system):
            programs["whitewater"] = LiquidField.program(runtime, "fluid/whitewater.cl", cls.ATTRIBUTES)
        if "granular" in system.neighbours:
            programs["mixture"] = Mixture.program(runtime)
        return DensePlan.make(runtime, system, parents, layout, programs)

    @property
    def spacing(self) -> float:
        return self._body.spacing

    @property
    def radius(self) -> float:
        return _CLEARANCE * self.spacing

    @property
    def size_scale(self) -> float:
        return float(self.spacing / self._system.settings.spacing)

    def adopt(self, system: System, plan: DensePlan) -> None:
        super().adopt(system, plan)
        self._forget_pose()

    def allocate(self, capacity: int) -> None:
        self._grid = Grid(self.runtime, capacity)
        self._lists = self.runtime.empty(capacity, np.uint32, _MOST_NEIGHBOURS)
        self._lengths = self.runtime.zeros(capacity, np.uint8)
        self._densities = self.runtime.empty(capacity, np.float32, 2)

    def flow(self) -> Callable[[Emitter], float]:
        return partial(flow_of, spacing=self.spacing)

    def sites(self, emitter: Emitter) -> Array:
        nozzle = nozzle_of(emitter, self.spacing)
        if nozzle not in self._sites:
            self._sites = self._sites if len(self._sites) < 2 * len(self._system.emitter) else {}
            self._sites[nozzle] = self.runtime.upload(nozzle.sites)
        return self._sites[nozzle]

    def admit(self, tick: Tick, births: int) -> bool:
        if self.particles.count + births > _room(tick.system, self.spacing):
            self.note(
                "The liquid fills its bounds, so its emitters have stopped. "
                "Give them a duration, or add a collider that kills."
            )
            return False
        return super().admit(tick, births)

    def place_solids(self, tick: Tick) -> None:
        super().place_solids(tick)
        self.runtime.copy(self._pose, self.world.block)
        self._posed = True

    def start(self, tick: Tick) -> None:
        """Leave out the particles that start in a solid, which would otherwise burst out of it."""
        self.place_solids(tick)
        particles, fits = self.particles, self.runtime.empty(self.particles.count, np.uint8)
        self.plan.programs["fluid"]["fluid_fits"](
            particles.count, *self.world.arguments, particles.count, self.spacing, particles.columns["position"], fits
        )
        self.leave_out(self.runtime.download(fits) == 0)
        if fits.length and not particles.count:
            self.note("All of the liquid starts inside a collider, so there is none. Move its groups.")
        super().start(tick)

    def substeps(self, tick: Tick) -> Iterator[float]:
        system, particles, program = tick.system, self.particles, self.plan.programs["fluid"]
        press, move = program["fluid_press"], program["fluid_move"]
        group = min(press.group_size, move.group_size, _GROUP)
        self.world.advance(tick)
        self._tune(system)
        if not self._posed:
            self.runtime.copy(self._pose, self.world.block)
        solids = system.surroundings.collider, system.surroundings.bounds
        moving, done, mixture = solids != self._solids, 0, self._begin_mixture(tick)
        for substeps in self.pace.rounds:
            if particles.count:
                self._begin_round(system, substeps)
            pressed, own = particles.spare["position"], particles.arguments
            for substep in range(done + 1, done + substeps + 1) if particles.count else ():
                world = self._world_at(substep / self.pace.substeps) if moving else self.world.arguments
                common = particles.count, self._liquid, self._lists, self._lengths, *world
                displaced = mixture and mixture.displace(particles, self.pace.dt)
                press(*common, particles.columns["position"], displaced, pressed, self._densities, group_size=group)
                if mixture:
                    mixture.exchange(particles, pressed, substep / self.pace.substeps)
                move(*common, pressed, self._densities, *own, group_size=group)
            done += substeps
            if self.emit(tick, done / self.pace.substeps):
                self._pack_liquid()
            yield done / self.pace.substeps
        if mixture:
            mixture.finish()
        if moving:
            self.runtime.copy(self._pose, self.world.block)
        self._solids, self._posed, self._is_sorted = solids, True, False
        if "whitewater" in particles.columns:
            self._find_whitewater()

    def liquid_field(self) -> LiquidField | None:
        particles, bounds = self.particles, self._system.surroundings.bounds
        if particles.count and not self._is_sorted:
            own = particles.columns["position"], particles.columns["velocity"]
            self._sorted.update(particles.count, *own, REACH * self.spacing, bounds)
            self._is_sorted = True
        return LiquidField(self._sorted, self.spacing) if particles.count else None

    def health(self, *, wait: bool = False) -> dict[str, float]:
        """The mean of the density's excess over that at rest, and the root mean square of the speed."""
        particles = self.particles
        self.ensure_scratch()
        self.plan.programs["fluid"]["fluid_measure"](
            _MEASURERS, self._liquid, self._lists, self._lengths, *particles.arguments, self._sums
        )
        sums = self._readback.fetch(wait=wait)
        if sums is None:
            return {}
        totals = sums.sum(axis=0, dtype=np.float64)
        self._strain = totals[2:]
        compression, square = totals[:2] / max(particles.count, 1)
        return {"density error": 100 * float(compression), "speed": float(square**0.5)}

    def notices(self, *, wait: bool = False) -> list[str]:
        if wait:
            self.health(wait=True)
        pace, (fast, crowded), count = self.pace, self._strain, self.particles.count
        sentences = {
            f"The liquid needs {pace.wanted:,} sub-steps and gets {pace.substeps:,}, so it is softer and thinner than "
            f"asked, and forces are held to {pace.most_acceleration:.3g} m/s². "
            "Shorten the step, or raise fluid.most_substeps.": pace.wanted > pace.substeps,
            f"Some of the liquid is held to {pace.most_speed:.3g} m/s. "
            "Lower fluid.compression to let it go faster.": fast > 0.001 * count,
            f"Some of the liquid is so crushed that particles feel only {_MOST_NEIGHBOURS - 1} of their neighbours. "
            "Give it more room, and keep groups from overlapping.": crowded > 0.001 * count,
        }
        sentences |= {
            f"emitter.{index} pours nothing, since a liquid's emitter delivers its area times its speed. "
            "Give it a velocity.": not (emitter.parent or any(emitter.velocity) or self._system.tracks)
            for index, emitter in self._system.emitter.items()
        }
        return super().notices() + [sentence for sentence, holds in sentences.items() if holds]

    def read(self, particles: ParticleSet) -> Arrays:
        rest, arrays = self._system.settings.density, super().read(particles)
        density = (1 + particles.download("compression")[particles.living()[1]]) * np.float32(rest)
        return arrays | {"density": density, "mass": np.full(len(density), rest * self.spacing**3, np.float32)}

    def save(self) -> Saved:
        return super().save() | {"body": astuple(self._body)}

    def restore(self, saved: Saved, tick: Tick) -> None:
        spacing, low, high, breadth, speed = part(saved, "body", [0.0, ORIGIN, ORIGIN, 0.0, 0.0])
        require(min(spacing, breadth) > 1e-9 and is_tame(np.array([spacing, *low, *high, breadth, speed])), "body")
        self._body = Body(spacing, tuple(low), tuple(high), breadth, speed)
        super().restore(saved, tick)
        self._tune(tick.system)

    def _forget_pose(self) -> None:
        size = self.plan.layout.struct.size
        self._pose = self.runtime.zeros(size, np.uint8)  # the world's numbers as the last step left its colliders
        self._posed = False
        self._between = self.runtime.empty(size, np.uint8)
        self._solids = None

    def _begin_mixture(self, tick: Tick) -> Mixture | None:
        if "mixture" not in self.plan.programs or not self.particles.count:
            return None
        self._mixture = self._mixture or Mixture(self.runtime)
        return self._mixture.begin(tick, self.spacing)

    def _find_whitewater(self) -> None:
        field, particles, program = self.liquid_field(), self.particles, self.plan.programs["whitewater"]
        if not field:
            return
        if self._normals.length != particles.capacity:
            self._normals = self.runtime.empty(particles.capacity, np.float32, 4)
        program["find_normals"](particles.count, particles.count, *field.arguments, self._normals)
        found = self._normals, field.particles.grid.order, self.pace.speed
        program["find_whitewater"](particles.count, *particles.arguments, *field.arguments, *found)

    def _tune(self, system: System) -> None:
        self._system, self.pace = system, pace_of(system, self._body)
        self._pack_liquid()

    def _pack_liquid(self) -> None:
        fluid, spacing, pace = self._system.settings, self.spacing, self.pace
        clinging = fluid.viscosity * pace.dt / (smoothing.DIFFUSION * spacing**2)
        self._liquid = LIQUID.pack(
            count=self.particles.count,
            spacing=spacing,
            inverse_support=1 / (smoothing.SUPPORT * spacing),
            reach=_REACH * spacing,
            dt=pace.dt,
            blending=max(fluid.smoothing, clinging),
            clinging=clinging,
            confinement=_CONFINEMENT * fluid.vorticity * fluid.smoothing * smoothing.DIFFUSION / pace.dt,
            cohesion=min(fluid.cohesion, pace.most_acceleration),
            half_swirl=_HALF_SWIRL * pace.speed,
            most_speed=pace.most_speed,
            most_acceleration=pace.most_acceleration,
        )

    def _begin_round(self, system: System, substeps: int) -> None:
        """Sort the particles, list their neighbours and blend their velocities."""
        program, particles = self.plan.programs["fluid"], self.particles
        particles.sort(self._grid, _REACH * self.spacing, self.box_of(system))
        position, velocity = particles.columns["position"], particles.columns["velocity"]
        common = particles.count, self._liquid, self._lists, self._lengths
        program["fluid_list"](*common, *self._grid.arguments, position)
        program["fluid_blend"](
            *common, *self.world.arguments, substeps, position, velocity, particles.spare["velocity"]
        )
        particles.swap("velocity")

    def _world_at(self, share: float) -> tuple[Array, Array]:
        """WORLD_PARAMETERS with the colliders that share of the way through their move."""
        after, tables, struct = self.world.block, self.world.arguments[1], self.plan.layout.struct
        first = min((at for name, at in struct.offsets.items() if name.startswith(("collider", "walls"))), default=0)
        self.plan.programs["fluid"]["fluid_pose"](struct.size // 4, self._pose, after, first // 4, share, self._between)
        return self._between, tables


def _foams(system: System) -> bool:
    return any(trigger in WHITEWATER for _, trigger in system.triggers)


def _room(system: System, spacing: float) -> float:
    """The particles that fill the bounds."""
    bounds = system.surroundings.bounds
    return (
        math.prod(high - low for low, high in zip(bounds.min, bounds.max, strict=True)) / spacing**3
        if bounds
        else math.inf
    )


def _solid(member: str, collider: Collider) -> str:
    """A collider's entry in EACH_SOLID, which kernels/fluid/solids.h expands."""
    container = getattr(collider, "container", False)
    if isinstance(collider, Box) and container:
        return f"ROOM({member})"
    return f"SURFACE({collider.kind}, {member}, {int(container)})"
