"""The `granular` solver: the discrete element method, with a neighbour search in every sub-step."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

import numpy as np

from particles.compute.grid import GRID, Grid
from particles.compute.runtime import Runtime
from particles.compute.structs import Packed
from particles.formats.readers.common import Floats
from particles.scene.emitters import Emitter
from particles.scene.granular import Granular
from particles.scene.params import ORIGIN, Vector
from particles.scene.shapes import Shaped
from particles.scene.solvers import SolverName
from particles.scene.systems import Surroundings, System
from particles.solvers import bulk
from particles.solvers.attributes import Attribute, Attributes
from particles.solvers.base import Tick
from particles.solvers.blocks import block_of, pack_block
from particles.solvers.dense.origin import groups_about, local_origin, rounding_notice, solids_about
from particles.solvers.dense.plan import DensePlan
from particles.solvers.dense.residence import residence_time
from particles.solvers.dense.set import dense_attributes
from particles.solvers.dense.solver import DenseSolver
from particles.solvers.drawable import DRAWABLE_DEFINES, DRAWABLE_STRUCTS, Drawable
from particles.solvers.granular.packing import PITCH, pack, spacing_of
from particles.solvers.granular.passes import GrainPasses, GrainStep
from particles.solvers.granular.speed import FreeFall, SpeedMeter
from particles.solvers.granular.springs import MOST_SUBSTEPS, MOST_SUBSTEPS_FOR_SPEED, Springs, springs_for
from particles.solvers.particle_set import ParticleSet
from particles.solvers.reduction import Reduction
from particles.solvers.saved import Saved, is_tame, number, part, require, table, within
from particles.solvers.state import Arrays
from particles.solvers.world.layout import Layout, active_colliders
from particles.solvers.world.world import World

CONTACTS = 12  # that a grain remembers: as many equal spheres as can touch one

_RUINOUS_OVERLAP = 0.06  # of a diameter, as the mean of all contacts: a bed has then lost a sixth of its volume
_PACKED = 2.0  # contacts for each grain; with fewer, an overlap is that of a passing collision
_PARTING_TIME = 0.05  # seconds in which a newborn moves a diameter away from a grain that it overlaps

SETTINGS = block_of(
    Granular,
    dt="float",
    stiffness="float",
    damping="float",
    sliding_damping="float",
    hardening="float",  # see Springs
    softening="float",  # the last sub-step's hardening, over this one's
    calm_speed="float",  # up to which grains need no hardening
    fall_level="float",  # see FreeFall
    fall_gravity="float3",
    origin="float3",  # of the local coordinates; see granular/origin.h
    parting_speed="float",
    layers="uint",  # grains from the look's value 0 to its value 1
    seed="uint",
    show_load="uint",
)


class GranularSolver(DenseSolver):
    ATTRIBUTES = dense_attributes(
        Attribute("radius", public=True, packed_with="position"),  # negative if it had more contacts than it remembers
        Attribute("spin", "float3"),  # angular velocity × radius
        Attribute("mass", public=True, packed_with="spin"),
        Attribute("contacts", "uint4", "0xffffffffu", length=CONTACTS, interleaved=True),  # see granular/contact.h
        Attribute("slack", optional=True, length=CONTACTS, interleaved=True),  # of those, while springs are hardened
        Attribute("remainder", "float3", optional=True),  # far from the origin, what `position` is rounded by
        Attribute("record", "float2"),  # its number of contacts, and their total overlap; see granular/grains.cl
        # 1 while it may overlap the grains that it was born among. It shares a column, since on macOS a kernel takes
        # at most 31 buffers, and one that copies particles needs each column twice.
        Attribute("newborn", initial="1", packed_with="remainder"),
    )
    POSITION_W = "radius"
    HEALTH = {"energy": "J", "overlap": "share", "contacts": "per grain", "sub-steps": "per step"}  # noqa: RUF012

    springs: Springs
    _tuned_for: tuple[float, Springs] | None

    def __init__(self, runtime: Runtime, system: System, plan: DensePlan) -> None:
        spacing = spacing_of(system)
        start = pack(system, spacing)
        super().__init__(runtime, system, plan, start)
        self.grain_radius = spacing / PITCH
        self._layers = max(
            round(sum(self.expected(system).values()) * self.multiplier) if system.emitter else len(start.mass), 1
        )
        self._reduction, self._meter = Reduction(runtime), SpeedMeter(runtime)
        places = np.array([*_corners(start.position), *(item.position for item in system.emitter.values())] or [ORIGIN])
        low, high = places.min(axis=0), places.max(axis=0)
        self._notices += rounding_notice("sand", low, high, spacing)
        self._start_ball = (low + high) / 2, math.dist(low, high) / 2
        self._use_origin(local_origin(low, high, spacing))
        if self._local_world:  # laid out again, with all the digits
            local, origin = (
                pack(groups_about(self._origin, system), spacing).position,
                np.array(self._origin, np.float32),
            )
            self.particles.keep({"remainder"})
            self.particles.upload("newborn", float(bool(system.emitter)))
            self.particles.upload("position", local + origin)
            self.particles.upload("remainder", local - ((local + origin) - origin))
        self._meter.expect(float(np.linalg.norm(start.velocity.astype(float), axis=1).max(initial=0)))
        self._survey(system)
        self._tune(system.step)
        self.welcome(0)
        if not _weighed_by_density(system):
            self.particles.upload("mass", start.mass)

    @classmethod
    def lattice_spacing(cls, system: System) -> float:
        return float(PITCH * system.settings.radius)

    @classmethod
    def time_to_drain(cls, system: System, emitter: Emitter, limit: float) -> float:
        return residence_time(system, emitter, limit, splash=0.2)

    @classmethod
    def scratch_bytes(cls, system: System, capacity: int) -> list[int]:
        return GrainPasses.bytes_for(capacity)

    @classmethod
    def optional_attributes(cls, system: System) -> frozenset[str]:
        return super().optional_attributes(system) | ({"remainder"} if system.emitter else set())

    @classmethod
    def initial_conditions(cls, system: System) -> object:
        density = system.group and _weighed_by_density(system) and system.settings.density
        return super().initial_conditions(system), system.settings.radius, density

    @classmethod
    def finest_length(cls, system: System, item: Shaped) -> float | None:
        """It steps in local coordinates, and says itself when those aren't enough."""
        return None

    @classmethod
    def prepare(cls, runtime: Runtime, system: System, parents: Mapping[SolverName, Attributes]) -> DensePlan:
        Grid.program(runtime)
        layout = Layout(_walled(system))
        structs, defines = (
            (SETTINGS, GRID, *DRAWABLE_STRUCTS),
            {"CONTACTS": CONTACTS, "SOLID_BALLS": 1, "BULK": bulk.suits(runtime), **DRAWABLE_DEFINES},
        )
        grains = layout.program(
            runtime, "granular/grains.cl", structs=structs, defines=defines, attributes=cls.ATTRIBUTES
        )
        return DensePlan.make(runtime, system, parents, layout, {"grains": grains})

    @property
    def radius(self) -> float:
        return self.grain_radius

    def adopt(self, system: System, plan: DensePlan) -> None:
        super().adopt(system, plan)
        if self._local_world:
            self._local_world.use(plan.layout)

    def allocate(self, capacity: int) -> None:
        self._passes = GrainPasses(self.runtime, capacity)

    def place_solids(self, tick: Tick) -> None:
        if tick.system is not self._system:
            self._survey(tick.system)
        self.world.advance(tick, self._solids)
        if self._local_world:
            self._local_world.advance(tick, self._local_solids)

    def welcome(self, first: int) -> None:
        particles = self.particles
        self.plan.programs["grains"]["grains_start"](
            particles.count - first, self._settings, *particles.arguments, first
        )
        self._meter.expect(max(map(_launch_speed, self._system.emitter.values()), default=0.0))

    def written(self, names: Collection[str]) -> None:
        particles = self.particles
        if "position" in names and self._local_world:
            particles.upload("remainder", 0.0)
        if "velocity" in names:
            speeds = self._fall.speeds(particles.download("position") - self._origin, particles.download("velocity"))
            self._meter.expect(float(speeds.max(initial=0)))

    def substeps(self, tick: Tick) -> Iterator[float]:
        self.place_solids(tick)
        self._meter.expect(self.world.top_speed)
        before = self.springs.hardening
        self._tune(tick.dt)
        substeps, dt, hardening = self.springs.substeps, self.springs.dt, self.springs.hardening
        first = self._settings
        if hardening != before:
            self._keep(frozenset(self.particles.columns))
            first = self._pack(softening=before / hardening)
        yield 0.0
        program, world = self.plan.programs["grains"], self._local_world or self.world
        step = GrainStep(program, world, 2 * self.radius, self._box, self._meter.square)
        for done in range(1, substeps + 1):
            if done == 1 or self.driven:  # a liquid looks at the grains between their sub-steps
                self._convert("grains_to_local")
            if self.particles.count:
                settings, continues = first if done == 1 else self._settings, done < substeps and not self.driven
                self._passes.take(step, settings, self.particles, (substeps - done) * dt, continues)
            if done == substeps or self.driven:
                self._convert("grains_to_scene")
            if done < substeps:
                yield done / substeps
        self._meter.advance(substeps)
        if "remainder" in self.particles.columns:
            self.plan.programs["grains"]["grains_settle"](self.particles.count, *self.particles.arguments)
        self.emit(tick, 1.0)
        yield 1.0

    def drawables(self, system: System) -> list[Drawable]:
        sized = {"size": 2 * self.radius, "size_variation": system.settings.variation}
        return [
            replace(drawable, look=drawable.look.model_copy(update=sized), size_scale=1.0)
            for drawable in super().drawables(system)
        ]

    def health(self, *, wait: bool = False) -> dict[str, float]:
        means = self._measure(wait)
        if means is None:
            return {}
        energy, contacts, overlaps = means[:3]
        return {
            "energy": energy * self.particles.count,
            "overlap": overlaps / contacts / 2 if contacts else 0.0,  # of a diameter
            "contacts": contacts,
            "sub-steps": self.springs.substeps,
        }

    def notices(self, *, wait: bool = False) -> list[str]:
        _, contacts, overlaps, crushed = (self._measure(wait) or [0.0] * 4)[:4]
        notices = super().notices()
        if self._calm.sound_speed < self._system.settings.sound_speed:
            notices.append(
                f"granular.sound_speed is held to {self._calm.sound_speed:.3g} m/s, since a step takes at most "
                f"{MOST_SUBSTEPS} sub-steps. Shorten the step, or use larger grains."
            )
        if self.springs.substeps == MOST_SUBSTEPS_FOR_SPEED and self._meter.fastest > self.springs.safe_speed:
            notices.append(
                f"Grains faster than {self.springs.safe_speed:.3g} m/s may pass through others, since a step takes at "
                f"most {MOST_SUBSTEPS_FOR_SPEED:,} sub-steps. Shorten the step, or use larger grains."
            )
        if contacts >= _PACKED and (overlap := overlaps / contacts / 2) > _RUINOUS_OVERLAP:
            notices.append(
                f"Grains overlap by {overlap:.0%} of their diameter, so this sand is squashed. "
                "Raise granular.sound_speed, or give them more room."
            )
        if crushed:
            notices.append(
                "Some grains are so crushed that only a sample of their contacts is worked out. "
                "Give them more room, or weaken the forces."
            )
        return notices

    def read(self, particles: ParticleSet) -> Arrays:
        arrays = super().read(particles)
        return arrays | {"radius": np.abs(arrays["radius"])}

    def save(self) -> Saved:
        own = {"radius": self.radius, "layers": self._layers, "origin": list(self._origin), "speed": self._meter.save()}
        local_world = (self._local_world or self.world).save()
        return super().save() | own | {"hardening": self.springs.hardening, "local_world": local_world}

    def restore(self, saved: Saved, tick: Tick) -> None:
        self.grain_radius, self._layers = number(saved, "radius", 1e-9, 1e9), part(saved, "layers", 0)
        require(0 < self._layers < 2**32, "layers")
        origin = part(saved, "origin", [0.0] * 3)
        require(is_tame(np.array(origin)), "origin")
        self._use_origin(tuple(origin))
        with within("speed"):
            self._meter.restore(saved.get("speed", {}))
        self._survey(tick.system)
        self._tune(tick.system.step)
        self.springs, self._tuned_for = replace(self.springs, hardening=number(saved, "hardening", 1, 1e30)), None
        super().restore(saved, tick)
        if self._local_world:
            self._local_world.restore(part(saved, "local_world", {}))

    def from_format_1(self, saved: Saved, tick: Tick) -> Saved:
        """Its contacts lay as the device that saved them liked, which is taken to be of this one's kind."""
        state, count = super().from_format_1(saved, tick), self.particles.count
        particles = state["particles"]
        require(len(particles["id"]) == count and particles["id"].max(initial=0) < max(count, 1), "identity")
        memory = part(saved, "memory", np.empty((count * CONTACTS, 4), np.uint32))
        particles["contacts"] = (
            memory.reshape(count, CONTACTS, 4)
            if self.runtime.is_cpu
            else memory.reshape(CONTACTS, count, 4).swapaxes(0, 1)
        )
        particles["spin"], particles["record"] = table(saved, "spin", np.float32, 4)[:, :3], saved.get("records")
        particles["mass"] = self.particles.download("mass")[particles["id"]]
        return state | {"local_world": state["world"]}

    def _keep(self, optional: frozenset[str]) -> None:
        needs = {"slack": self.springs.hardening > 1, "remainder": self._local_world}
        super()._keep((optional - {"slack"}).union(name for name, needed in needs.items() if needed))

    def _use_origin(self, origin: Vector) -> None:
        """`world` stays in the scene's coordinates, for the emitters."""
        self._origin = origin
        self._local_world = World(self.runtime, self.plan.layout, self.particles) if origin != ORIGIN else None

    def _survey(self, system: System) -> None:
        """Work out what depends on the system alone. On a GPU, doing so in every step takes as long as a pass."""
        self._system, self._solids = system, _walled(system)
        self._tuned_for = None
        self._local_solids = solids_about(self._origin, self._solids) if self._local_world else self._solids
        bounds, (centre, radius) = self._local_solids.bounds, self._start_ball
        self._box = (bounds.min, bounds.max) if bounds else self.world.container_box(self._local_solids)
        balls = [(centre - self._origin, radius), *self.world.bounding_balls(self._local_solids)]
        self._fall = FreeFall.below(self._local_solids, balls)

    def _tune(self, step: float) -> None:
        grains = self.radius, self._system.settings.sound_speed, self._system.settings.bounce, step
        self._calm = self.springs = springs_for(*grains)
        if self._meter.fastest > self._calm.safe_speed:
            self.springs = springs_for(*grains, self._meter.fastest)
        if self._tuned_for != (step, self.springs):
            self._tuned_for, self._settings = (step, self.springs), self._pack()

    def _pack(self, softening: float = 1.0) -> Packed:
        system, springs = self._system, self.springs
        return pack_block(
            SETTINGS,
            system.settings,
            radius=self.radius,
            dt=springs.dt,
            stiffness=springs.stiffness,
            damping=springs.damping,
            sliding_damping=springs.sliding_damping,
            hardening=springs.hardening,
            softening=softening,
            calm_speed=self._calm.safe_speed,
            fall_level=self._fall.level,
            fall_gravity=self._fall.gravity,
            origin=self._origin,
            parting_speed=2 * self.radius / _PARTING_TIME,
            layers=self._layers,
            seed=system.seed,
            show_load=system.settings.value == "load",
        )

    def _convert(self, kernel: str) -> None:
        if self._local_world:
            self.plan.programs["grains"][kernel](self.particles.count, self._settings, *self.particles.arguments)

    def _measure(self, wait: bool) -> list[float] | None:
        kernel, particles = self.plan.programs["grains"]["grains_measure"], self.particles
        return self._reduction.means(kernel, particles.count, *particles.arguments, wait=wait)


def _corners(places: Floats) -> list[Floats]:
    return [places.min(axis=0), places.max(axis=0)] if len(places) else []


def _launch_speed(emitter: Emitter) -> float:
    return math.hypot(*emitter.velocity) + abs(emitter.outward) + abs(emitter.orbit) + emitter.scatter


def _weighed_by_density(system: System) -> bool:
    """Otherwise its groups say what their grains weigh."""
    return bool(system.emitter) or system.meets_liquid


def _walled(system: System) -> Surroundings:
    """With the bounds as one more collider, which is as rough and springy as the grains."""
    around = system.surroundings
    if not around.bounds:
        return around
    surface = {"friction": system.settings.friction, "bounce": system.settings.bounce}
    walls = active_colliders(around, walls=True)["walls"].model_copy(update=surface)
    return around.model_copy(update={"collider": (*around.collider, walls)})
