"""The `fluid` solver. kernels/fluid/fluid.cl has the method."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import astuple
from functools import partial
from typing import ClassVar

import numpy as np

from particles.compute.array import Array
from particles.compute.readback import Readback
from particles.compute.runtime import Runtime
from particles.scene.emitters import Emitter
from particles.scene.params import ORIGIN
from particles.scene.shapes import Shaped
from particles.scene.solvers import SolverName
from particles.scene.systems import Origin, System
from particles.solvers.attributes import Attribute, Attributes
from particles.solvers.base import Tick
from particles.solvers.dense.origin import groups_about, local_origin, rounding_notice, solids_about
from particles.solvers.dense.plan import DensePlan
from particles.solvers.dense.residence import residence_time
from particles.solvers.dense.set import dense_attributes
from particles.solvers.dense.solver import DenseSolver
from particles.solvers.fluid.mixture import Mixture
from particles.solvers.fluid.motion import LAG, MotionMeter
from particles.solvers.fluid.nozzle import Nozzle, flow_of, nozzle_of
from particles.solvers.fluid.pbf import CLEARANCE, MOST_NEIGHBOURS, Passes, Step, build_program
from particles.solvers.fluid.placement import lay_out_liquid
from particles.solvers.fluid.substeps import Body, plan_substeps
from particles.solvers.fluid.tension import Capillarity
from particles.solvers.fluid.whitewater import Whitewater, has_whitewater
from particles.solvers.groups import spacing_for
from particles.solvers.liquid_field import REACH, LiquidField
from particles.solvers.particle_set import ParticleSet
from particles.solvers.saved import Saved, is_tame, part, require
from particles.solvers.sorted_copy import SortedCopy
from particles.solvers.state import Arrays
from particles.solvers.world.layout import Layout
from particles.solvers.world.world import World

_MEASURERS = 4096
_WATERY = 1e-5  # m²/s: a viscosity up to this asks for a liquid that is as thin as can be


class FluidSolver(DenseSolver):
    ATTRIBUTES = dense_attributes(
        Attribute("compression", packed_with="position"),  # its density over that at rest, less 1
        Attribute("whitewater", "float3", optional=True),  # its potentials for spray, foam and bubbles, from 0 to 1
        Attribute("inflow", optional=True),  # spacings for which it keeps the velocity of its birth
        Attribute("remainder", "float3", optional=True),  # far from the origin, what `position` is rounded by
    )
    POSITION_W = "compression"
    DERIVED = ("density",)
    HEALTH: ClassVar[dict[str, str]] = {"density error": "%", "speed": "m/s"}

    def __init__(self, runtime: Runtime, system: System, plan: DensePlan) -> None:
        spacing = spacing_for(system, system.settings.spacing)
        start = lay_out_liquid(system, spacing)
        super().__init__(runtime, system, plan, start)
        self.particles.upload("value", 0.0)
        self._system, self._body = system, Body.of(start, spacing)
        self._sums = runtime.zeros(_MEASURERS, np.float32, 4)
        self._readback = Readback(runtime, self._sums)
        self._crowded = 0.0  # particles with a full list, at the last measurement
        self._meter, self._whitewater = MotionMeter(runtime), Whitewater(runtime)
        self._sites: dict[Nozzle, Array] = {}
        self._mixture: Mixture | None = None
        self._sorted, self._is_sorted = SortedCopy(runtime), False
        whole = self._body.with_emitters(system)
        self._origin = local_origin(whole.low, whole.high, spacing)
        self._make_local_world()
        if self._origin != ORIGIN:  # laid out again, with all the digits
            local = lay_out_liquid(groups_about(self._origin, system), spacing).position
            rounded = local + np.array(self._origin, np.float32)
            self.particles.keep({"remainder"})
            self.particles.upload("position", rounded)
            self.particles.upload("remainder", local - (rounded - np.array(self._origin, np.float32)))

    @classmethod
    def lattice_spacing(cls, system: System) -> float:
        return float(system.settings.spacing)

    @classmethod
    def expected(cls, system: System) -> dict[Origin, float]:
        """Where a liquid drains, what is poured takes the place of the groups' liquid, and doesn't add to it."""
        counts = super().expected(system)
        poured = sum(count for origin, count in counts.items() if origin.table == "emitter")
        total = sum(counts.values())
        share = max(poured, total - poured) / total if system.drains and total else 1.0
        return {origin: count * share for origin, count in counts.items()}

    @classmethod
    def expected_births(cls, system: System, emitter: Emitter, seconds: float) -> float:
        spacing = system.settings.spacing
        return min(flow_of(emitter, spacing) * min(seconds, emitter.duration or seconds), _room(system, spacing))

    @classmethod
    def time_to_drain(cls, system: System, emitter: Emitter, limit: float) -> float:
        spacing = system.settings.spacing
        return residence_time(system, emitter, limit, splash=0.6, flow=flow_of(emitter, spacing) * spacing**3)

    @classmethod
    def scratch_bytes(cls, system: System, capacity: int) -> list[int]:
        copies = len(system.neighbours & {"effects", "granular"})
        shared = copies * (SortedCopy.bytes_for(capacity) + 16 * capacity)
        return [*Passes.bytes_for(capacity, system), shared, 2**20]

    @classmethod
    def optional_attributes(cls, system: System) -> frozenset[str]:
        needs = {"whitewater": has_whitewater(system), "inflow": bool(system.emitter)}
        return super().optional_attributes(system) | {name for name, needed in needs.items() if needed}

    @classmethod
    def initial_conditions(cls, system: System) -> object:
        return super().initial_conditions(system), system.settings.spacing

    @classmethod
    def finest_length(cls, system: System, item: Shaped) -> float | None:
        """It steps in local coordinates, and says itself when those aren't enough."""
        return None

    @classmethod
    def prepare(cls, runtime: Runtime, system: System, parents: Mapping[SolverName, Attributes]) -> DensePlan:
        layout = Layout(system.surroundings, walls=True)
        programs = {"fluid": build_program(runtime, layout, system.surroundings)}
        if has_whitewater(system):
            programs["whitewater"] = LiquidField.program(runtime, "fluid/whitewater.cl", cls.ATTRIBUTES)
        if "granular" in system.neighbours:
            programs["mixture"] = Mixture.program(runtime)
        return DensePlan.make(runtime, system, parents, layout, programs)

    @property
    def spacing(self) -> float:
        return self._body.spacing

    @property
    def radius(self) -> float:
        return CLEARANCE * self.spacing

    @property
    def size_scale(self) -> float:
        return float(self.spacing / self._system.settings.spacing)

    @property
    def substep_count(self) -> int:
        """How many the last step took, or the first one will."""
        return self._step.substeps.count

    def adopt(self, system: System, plan: DensePlan) -> None:
        super().adopt(system, plan)
        self._make_local_world()

    def allocate(self, capacity: int) -> None:
        self._passes = Passes(self.runtime, capacity)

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
        system, around = tick.system, tick.system.surroundings
        self.world.advance(tick)
        if self._local_world:
            around = solids_about(self._origin, around)
            self._local_world.advance(tick, around)
        self._system = system
        self._step = Step(
            self.plan.programs["fluid"],
            system.settings,
            Capillarity.of(system, self.spacing),
            self.spacing,
            plan_substeps(system, self._body, self._meter.peak),
            self._origin,
            self._local_world or self.world,
            (around.bounds.min, around.bounds.max) if around.bounds else None,
        )

    def start(self, tick: Tick) -> None:
        """Leave out the particles that start in a solid, which would otherwise burst out of it."""
        self.place_solids(tick)
        particles, fits = self.particles, self.runtime.empty(self.particles.count, np.uint8)
        self._to_local(0)
        self._step.program["fluid_fits"](
            particles.count,
            *self._step.world.arguments,
            particles.count,
            self.spacing,
            particles.columns["position"],
            fits,
        )
        self._to_scene()
        self.leave_out(self.runtime.download(fits) == 0)
        if fits.length and not particles.count:
            self.note("All of the liquid starts inside a collider, so there is none. Move its groups.")
        super().start(tick)

    def substeps(self, tick: Tick) -> Iterator[float]:
        self._meter.advance(tick.dt)
        self.place_solids(tick)
        step, particles, mixture, done = self._step, self.particles, self._begin_mixture(tick), 0
        self._to_local(0)
        for index, substeps in enumerate(step.substeps.rounds):
            if particles.count:
                self._passes.take_round(step, index, done, particles, mixture)
            done += substeps
            if done == step.substeps.count:  # before the last births, which have no lists yet
                lists, horizon = self._passes.lists(step, particles.count), 2 * LAG * tick.dt
                state = particles.columns["position"], particles.columns["velocity"]
                self._meter.measure(
                    step.program["fluid_measure_motion"], *lists, *step.world.arguments, horizon, *state
                )
            first_newborn = particles.count
            if self.emit(tick, done / step.substeps.count):
                self._to_local(first_newborn)
                self._begin_inflow(first_newborn, tick.dt * done / step.substeps.count)
            yield done / step.substeps.count
        if mixture:
            mixture.finish()
        self._to_scene()
        self._is_sorted = False
        if "whitewater" in particles.columns and (field := self.liquid_field()):
            self._whitewater.find(self.plan.programs["whitewater"], particles, field, step.substeps.speed)

    def written(self, names: Collection[str]) -> None:
        self._is_sorted = False
        if "velocity" in names and self.particles.count:
            squares = (self.particles.download("velocity").astype(float) ** 2).sum(axis=1)
            self._meter.expect(math.sqrt(squares.max()), float(squares.mean()) / 2)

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
        lists = self._passes.lists(self._step, particles.count)
        state = particles.columns["position"], particles.columns["velocity"]
        self.plan.programs["fluid"]["fluid_measure"](_MEASURERS, *lists, *state, self._sums)
        sums = self._readback.fetch(wait=wait)
        if sums is None:
            return {}
        totals = sums.sum(axis=0, dtype=np.float64)
        self._crowded = float(totals[2])
        compression, square = totals[:2] / max(particles.count, 1)
        return {"density error": 100 * float(compression), "speed": float(square**0.5)}

    def notices(self, *, wait: bool = False) -> list[str]:
        if wait:
            self.health(wait=True)
        plan, fluid = self._step.substeps, self._step.settings
        sentences = {
            f"The liquid needs {plan.wanted:,} sub-steps and gets {plan.count:,}, so it is softer and thinner than "
            f"asked, and forces are held to {plan.most_acceleration:.3g} m/s². "
            "Shorten the step, or raise fluid.most_substeps.": plan.wanted > plan.count,
            f"The liquid's smoothing makes it thicker than its viscosity of {fluid.viscosity:g} m²/s. "
            "Lower fluid.smoothing or fluid.spacing.": _WATERY < fluid.viscosity < self._step.numerical_viscosity / 1.1,
            f"Some of the liquid is so crushed that particles feel only {MOST_NEIGHBOURS - 1} of their neighbours. "
            "Give it more room, and keep groups from overlapping.": self._crowded > 0.001 * self.particles.count,
        }
        sentences |= {
            f"emitter.{index} pours nothing, since a liquid's emitter delivers its area times its speed. "
            "Give it a velocity.": not (emitter.parent or any(emitter.velocity) or self._system.tracks)
            for index, emitter in self._system.emitter.items()
        }
        whole = self._body.with_emitters(self._system)
        rounding = rounding_notice("liquid", whole.low, whole.high, whole.spacing)
        return super().notices() + rounding + [sentence for sentence, holds in sentences.items() if holds]

    def read(self, particles: ParticleSet) -> Arrays:
        rest, arrays = self._system.settings.density, super().read(particles)
        density = (1 + particles.download("compression")[particles.living()[1]]) * np.float32(rest)
        return arrays | {"density": density, "mass": np.full(len(density), rest * self.spacing**3, np.float32)}

    def save(self) -> Saved:
        own = {"body": astuple(self._body), "origin": self._origin, "motion": self._meter.save()}
        return super().save() | own | ({"local_world": self._local_world.save()} if self._local_world else {})

    def restore(self, saved: Saved, tick: Tick) -> None:
        spacing, low, high, breadth, speed = part(saved, "body", [0.0, ORIGIN, ORIGIN, 0.0, 0.0])
        require(min(spacing, breadth) > 1e-9 and is_tame(np.array([spacing, *low, *high, breadth, speed])), "body")
        self._body = Body(spacing, tuple(low), tuple(high), breadth, speed)
        self._origin = tuple(part(saved, "origin", ORIGIN))
        require(is_tame(np.array(self._origin)), "origin")
        self._meter.restore(saved.get("motion"))
        self._make_local_world()
        super().restore(saved, tick)
        if self._local_world:
            require(is_tame(self.particles.download("remainder")), "particles.remainder")
            self._local_world.restore(part(saved, "local_world", {}))

    def from_format_1(self, saved: Saved, tick: Tick) -> Saved:
        state = super().from_format_1(saved, tick)
        return state | {"local_world": state["world"]}

    def _keep(self, optional: frozenset[str]) -> None:
        super()._keep(optional | {"remainder"} if self._local_world else optional)

    def _make_local_world(self) -> None:
        """`world` stays in the scene's coordinates, for the emitters."""
        self._local_world = World(self.runtime, self.plan.layout, self.particles) if self._origin != ORIGIN else None

    def _to_local(self, first: int) -> None:
        if self._local_world:
            count, columns = self.particles.count, self.particles.columns
            self._step.program["fluid_to_local"](
                count - first, self._step.liquid(count), first, columns["position"], columns["remainder"]
            )

    def _to_scene(self) -> None:
        if self._local_world:
            count, columns = self.particles.count, self.particles.columns
            self._step.program["fluid_to_scene"](
                count, self._step.liquid(count), columns["position"], columns["remainder"]
            )

    def _begin_inflow(self, first: int, elapsed: float) -> None:
        count, columns = self.particles.count, self.particles.columns
        own = columns["velocity"], columns["age"], columns["inflow"]
        self._step.program["fluid_begin_inflow"](count - first, self._step.liquid(count), first, elapsed, *own)

    def _begin_mixture(self, tick: Tick) -> Mixture | None:
        if "mixture" not in self.plan.programs or not self.particles.count:
            return None
        self._mixture = self._mixture or Mixture(self.runtime)
        return self._mixture.begin(tick, self.spacing, self._origin)


def _room(system: System, spacing: float) -> float:
    """The particles that fill the bounds."""
    bounds = system.surroundings.bounds
    return (
        math.prod(high - low for low, high in zip(bounds.min, bounds.max, strict=True)) / spacing**3
        if bounds
        else math.inf
    )
