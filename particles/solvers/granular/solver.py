"""The `granular` solver: the discrete element method, with a neighbour search in every sub-step."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from particles.compute.grid import GRID, Box, Grid
from particles.compute.runtime import Runtime
from particles.compute.structs import Packed
from particles.scene.granular import Granular
from particles.scene.solvers import SolverName
from particles.scene.systems import Surroundings, System
from particles.solvers.attributes import Attribute, Attributes
from particles.solvers.base import Tick
from particles.solvers.blocks import block_of, pack_block
from particles.solvers.dense.plan import DensePlan
from particles.solvers.dense.set import dense_attributes
from particles.solvers.dense.solver import DenseSolver
from particles.solvers.drawable import DRAWABLE_DEFINES, DRAWABLE_STRUCTS, Drawable
from particles.solvers.granular.packing import PITCH, pack, spacing_of
from particles.solvers.granular.poses import moves, poses_of, wound_back
from particles.solvers.granular.springs import MOST_SUBSTEPS, springs_for
from particles.solvers.particle_set import ParticleSet
from particles.solvers.reduction import Reduction
from particles.solvers.saved import Saved, number, part, require, table
from particles.solvers.state import Arrays
from particles.solvers.world.layout import Layout, active_colliders

CONTACTS = 12  # that a grain remembers: as many equal spheres as can touch one

_CELLS_EACH = 4
_REWRITTEN = ("spin", "contacts", "record")  # by every sub-step, so a sort needn't move them
_PARTING_TIME = 0.05  # seconds in which a newborn moves a diameter away from a grain that it overlaps

SETTINGS = block_of(
    Granular,
    dt="float",
    stiffness="float",
    damping="float",
    top_speed="float",
    parting_speed="float",
    layers="uint",  # grains from the look's value 0 to its value 1
    seed="uint",
    show_load="uint",
    moving="uint",
)


class GranularSolver(DenseSolver):
    ATTRIBUTES = dense_attributes(
        Attribute("radius", public=True, packed_with="position"),  # negative if it had more contacts than it remembers
        Attribute("spin", "float3"),  # angular velocity × radius
        Attribute("mass", public=True, packed_with="spin"),
        Attribute("contacts", "uint4", "0xffffffffu", length=CONTACTS, interleaved=True),  # see granular/contact.h
        Attribute("record", "float2"),  # its number of contacts, and their total overlap; see granular/grains.cl
        Attribute("newborn", "uint", "1", optional=True),  # it may still overlap the grains that it was born among
    )
    POSITION_W = "radius"
    HEALTH = {"energy": "J", "overlap": "share", "contacts": "per grain", "sub-steps": "per step"}  # noqa: RUF012

    def __init__(self, runtime: Runtime, system: System, plan: DensePlan) -> None:
        spacing = spacing_of(system)
        start = pack(system, spacing)
        super().__init__(runtime, system, plan, start)
        self.grain_radius = spacing / PITCH
        self._layers = max(
            round(sum(self.expected(system).values()) * self.multiplier) if system.emitter else len(start.mass), 1
        )
        self.poses = poses_of(_walled(system))
        self._system: System | None = None  # of the last step; on a GPU, going through one takes as long as a pass
        self._tuned_for: tuple[float, bool] | None = None
        self._reduction = Reduction(runtime)
        self._settings = self._tune(system, system.step, moving=False)
        self.welcome(0)
        if not _weighed_by_density(system):
            self.particles.upload("mass", start.mass)

    @classmethod
    def lattice_spacing(cls, system: System) -> float:
        return float(PITCH * system.settings.radius)

    @classmethod
    def scratch_bytes(cls, system: System, capacity: int) -> list[int]:
        return [Grid.bytes_for(capacity, _CELLS_EACH)]

    @classmethod
    def optional_attributes(cls, system: System) -> frozenset[str]:
        return super().optional_attributes(system) | ({"newborn"} if system.emitter else set())

    @classmethod
    def initial_conditions(cls, system: System) -> object:
        density = system.group and _weighed_by_density(system) and system.settings.density
        return super().initial_conditions(system), system.settings.radius, density

    @classmethod
    def prepare(cls, runtime: Runtime, system: System, parents: Mapping[SolverName, Attributes]) -> DensePlan:
        Grid.program(runtime)
        layout = Layout(_walled(system))
        structs, defines = (SETTINGS, GRID, *DRAWABLE_STRUCTS), {"CONTACTS": CONTACTS, **DRAWABLE_DEFINES}
        grains = layout.program(
            runtime, "granular/grains.cl", structs=structs, defines=defines, attributes=cls.ATTRIBUTES
        )
        return DensePlan.make(runtime, system, parents, layout, {"grains": grains})

    @property
    def radius(self) -> float:
        return self.grain_radius

    def adopt(self, system: System, plan: DensePlan) -> None:
        super().adopt(system, plan)
        self.poses = {}  # a place in the list may be another collider's now, which hasn't moved there

    def allocate(self, capacity: int) -> None:
        self._grid = Grid(self.runtime, capacity, _CELLS_EACH)

    def place_solids(self, tick: Tick) -> None:
        self.world.advance(tick, _walled(tick.system))

    def welcome(self, first: int) -> None:
        particles = self.particles
        self.plan.programs["grains"]["grains_start"](
            particles.count - first, self._settings, *particles.arguments, first
        )

    def substeps(self, tick: Tick) -> Iterator[float]:
        if tick.system is not self._system:
            self._system, self._walled, self._tuned_for = tick.system, _walled(tick.system), None
            self._wanted_poses = poses_of(self._walled)
        walled, changes = self._walled, moves(self.poses, self._wanted_poses)
        self.poses = self._wanted_poses
        if self._tuned_for != (tick.dt, bool(changes)):
            self._tuned_for = tick.dt, bool(changes)
            self._settings = self._tune(tick.system, tick.dt, moving=bool(changes))
        substeps, dt, box = self.springs.substeps, self.springs.dt, self.box_of(tick.system)
        if not changes:
            self.world.advance(tick, walled)
        yield 0.0
        for done in range(substeps):
            if changes:
                between = wound_back(walled, self.poses, changes, 1 - (done + 1) / substeps)
                self.world.advance(replace(tick, time=tick.time + done * dt, dt=dt), between)
            self._substep(box)
            if done + 1 < substeps:
                yield (done + 1) / substeps
        if "newborn" in self.particles.columns:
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
        crushed, speeding = (self._measure(wait) or [0.0] * 5)[3:5]
        notices = super().notices()
        if self.springs.sound_speed < self._wanted_sound_speed:
            notices.append(
                f"granular.sound_speed is held to {self.springs.sound_speed:.3g} m/s, since a step takes at most "
                f"{MOST_SUBSTEPS} sub-steps. Shorten the step, or use larger grains."
            )
        if speeding:
            notices.append(
                f"Some grains are held to {self.springs.top_speed:.3g} m/s, so that they can't pass through others. "
                "Raise granular.sound_speed."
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
        return super().save() | {"poses": self.poses, "radius": self.radius, "layers": self._layers}

    def restore(self, saved: Saved, tick: Tick) -> None:
        super().restore(saved, tick)
        self.grain_radius, self._layers = number(saved, "radius", 1e-9, 1e9), part(saved, "layers", 0)
        require(0 < self._layers < 2**32, "layers")
        poses = part(saved, "poses", {})
        self.poses = {path: part(poses, path, [0.0] * 3) for path in poses}
        self._settings = self._tune(tick.system, tick.system.step, moving=False)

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
        return state | {"poses": saved.get("poses")}

    def _tune(self, system: System, step: float, *, moving: bool) -> Packed:
        settings = system.settings
        self._wanted_sound_speed = settings.sound_speed
        springs = self.springs = springs_for(self.radius, settings.sound_speed, settings.bounce, step)
        return pack_block(
            SETTINGS,
            settings,
            radius=self.radius,
            dt=springs.dt,
            stiffness=springs.stiffness,
            damping=springs.damping,
            top_speed=springs.top_speed,
            parting_speed=2 * self.radius / _PARTING_TIME,
            layers=self._layers,
            seed=system.seed,
            show_load=settings.value == "load",
            moving=moving,
        )

    def _substep(self, box: Box | None) -> None:
        particles, grid, spare = self.particles, self._grid, self.particles.spare
        if not particles.count:
            return
        particles.sort(grid, 2 * self.radius, box, leave=_REWRITTEN)
        moved = spare["position"], spare["velocity"], spare["spin"], spare["contacts"]
        self.plan.programs["grains"]["grains_step"].splittable()(
            particles.count,
            self._settings,
            *grid.arguments,
            *self.world.arguments,
            *particles.arguments,
            grid.order,
            *moved,
        )
        particles.swap("position", "velocity", "spin", "contacts")

    def _measure(self, wait: bool) -> list[float] | None:
        kernel, particles = self.plan.programs["grains"]["grains_measure"], self.particles
        return self._reduction.means(kernel, particles.count, self._settings, *particles.arguments, wait=wait)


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
