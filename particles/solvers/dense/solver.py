"""The part of a step that liquids, grains, flocks and bodies share: births and storage, around their own sub-steps."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from particles.compute.array import Array
from particles.compute.grid import Box
from particles.compute.runtime import Runtime
from particles.errors import MachineError
from particles.scene.emitters import Emitter
from particles.scene.look import Look
from particles.scene.model import MOST_ITEMS
from particles.scene.solvers import SOLVERS
from particles.scene.systems import Origin, System
from particles.solvers.base import Footprint, Solver, Tick
from particles.solvers.dense.bounds import overhang
from particles.solvers.dense.lifecycle import Lifecycle
from particles.solvers.dense.plan import DensePlan, has_tinting_goals, looks_by_origin, needs_lifecycle
from particles.solvers.dense.set import LIFECYCLE, DenseSet
from particles.solvers.drawable import Drawable, Ramps
from particles.solvers.groups import Start, groups_key, planned_count, written_counts
from particles.solvers.particle_set import ParticleSet
from particles.solvers.saved import LATEST, Saved, number, part, require, table, within
from particles.solvers.spawning.estimates import births_within, child_rate, follows_count, mean_life, on_average
from particles.solvers.spawning.matching import match_emitters
from particles.solvers.spawning.plan import is_tinted, spawn_structure
from particles.solvers.spawning.spawner import Spawner, source_of
from particles.solvers.state import Arrays
from particles.solvers.world.layout import world_structure
from particles.solvers.world.world import World

HORIZON = 10.0  # seconds of an endless emitter's births that a count, and the memory, are planned for

_FIXED_BYTES = 2**17  # ample for ramps, parameter blocks and reductions
_SPARE_ROOM = 1.5  # that a growing set may have


class DenseSolver(Solver[DensePlan]):
    """A subclass declares its attributes with `dense_attributes`, and moves the particles in `substeps`."""

    # The attribute that snapshots of format 1 held in the fourth lane of the position.
    POSITION_W: ClassVar[str]

    def __init__(self, runtime: Runtime, system: System, plan: DensePlan, start: Start) -> None:
        self.runtime, self.plan = runtime, plan
        self.time = 0.0
        self.driven = False  # another solver takes it through its steps, in their shared sub-steps
        own_number = 0 if system.is_main else MOST_ITEMS + list(SOLVERS).index(system.solver)
        self.particles = DenseSet(runtime, self.ATTRIBUTES, own_number, len(start.mass))
        self.world = World(runtime, plan.layout, self.particles)
        self.particles.upload("position", start.position)
        self.particles.upload("velocity", start.velocity)
        self.particles.upload("value", start.value)
        self._group_ends = np.bincount(start.group, minlength=MOST_ITEMS).cumsum()  # of their ids
        self._notices = list(start.notices)
        # How many particles stand for one of the scene as written. It is settled here, like a liquid's spacing.
        written = sum(self.expected(system).values())
        by_groups = system.scene_count and len(start.mass) and not system.emitter
        self.multiplier: float = len(start.mass) / written if by_groups else system.multiplier
        self._lifecycle = Lifecycle(runtime, self.particles, plan)
        self._ramps: list[Ramps] = []
        self._spawners: dict[int, Spawner] = {}
        self._emitters: Mapping[int, Emitter] = {}
        self._allocated = -1
        self._match_emitters(system)

    # What a solver fills in.

    @classmethod
    @abstractmethod
    def scratch_bytes(cls, system: System, capacity: int) -> list[int]:
        """The sizes of the buffers that `allocate` makes."""

    @abstractmethod
    def allocate(self, capacity: int) -> None:
        """Make whatever else goes with the number of slots."""

    @abstractmethod
    def substeps(self, tick: Tick) -> Iterator[float]:
        """Queue the step's work, yielding the share of it that is done.

        Call `emit` as it goes, the last time at its end.
        """

    @classmethod
    def lattice_spacing(cls, system: System) -> float | None:
        """At which solid groups are filled, as the scene is written."""
        return None

    @classmethod
    def time_to_drain(cls, system: System, emitter: Emitter, limit: float) -> float:
        """How long an emitter's particles stay among colliders that kill, if that is known to be under `limit`."""
        return limit

    @property
    def radius(self) -> float:
        """By which particles keep clear of solids."""
        return 0.0

    def spawn_values(self, emitter: Emitter) -> dict[str, float]:
        """Numbers that take the place of the emitter's own at a birth."""
        return {}

    def flow(self) -> Callable[[Emitter], float] | None:
        """What gives an emitter's births a second, in place of its rates and bursts."""
        return None

    def sites(self, emitter: Emitter) -> Array | None:
        """Places of birth in the emitter's frame, to be used in turn. Without them, births are at random places."""
        return None

    def admit(self, tick: Tick, births: int) -> bool:
        """Make room for that many more particles, if there can be any."""
        try:
            self.particles.reserve(births)
            self.ensure_scratch()
        except MachineError:
            self.note(
                "The device's memory is full, so emitters have stopped. Lower the count, or add a collider that kills."
            )
            return False
        return True

    def place_solids(self, tick: Tick) -> None:
        """Put the forces and colliders as they are at a start, or at a restored moment."""
        self.world.advance(tick)

    def welcome(self, first: int) -> None:
        """Give the particles from that slot on, which have just been born, the values that only the solver knows."""

    # The rest is shared.

    @classmethod
    def expected(cls, system: System) -> dict[Origin, float]:
        counts = written_counts(system, cls.lattice_spacing(system))
        found = {system.origin("group", index): float(count) for index, count in counts.items()}
        for index, emitter in on_average(system).emitter.items():
            stay = mean_life(emitter) if emitter.expire else emitter.duration or HORIZON
            stay = cls.time_to_drain(system, emitter, stay)
            if parent := system.parents.get(index):
                parents = (system.parent_counts | found).get(parent, 0.0)
                births = child_rate(emitter, parents, system.parent_lives.get(parent)) * stay
            else:
                births = cls.expected_births(system, emitter, stay)
            found[system.origin("emitter", index)] = births
        return found

    @classmethod
    def mean_lives(cls, system: System) -> dict[Origin, float]:
        lives = {}
        for index, emitter in system.emitter.items():
            life = cls.time_to_drain(system, emitter, mean_life(emitter) if emitter.expire else HORIZON)
            if emitter.expire or life < HORIZON:
                lives[system.origin("emitter", index)] = life
        return lives

    @classmethod
    def expected_births(cls, system: System, emitter: Emitter, seconds: float) -> float:
        return births_within(emitter, seconds)

    @classmethod
    def planned_capacity(cls, system: System) -> int:
        if system.emitter:
            return math.ceil(_SPARE_ROOM * sum(cls.expected(system).values()) * system.multiplier)
        return max(planned_count(system, cls.lattice_spacing(system)), 1)

    @classmethod
    def footprint(cls, system: System) -> Footprint:
        capacity = cls.planned_capacity(system)
        columns = [capacity * size for size in cls.ATTRIBUTES.row_bytes(cls.optional_attributes(system))]
        scratch = cls.scratch_bytes(system, capacity)
        return Footprint(2 * sum(columns) + sum(scratch) + _FIXED_BYTES, max(columns + scratch))

    @classmethod
    def optional_attributes(cls, system: System) -> frozenset[str]:
        needs = dict.fromkeys(LIFECYCLE, needs_lifecycle(system)) | {
            "tint": has_tinting_goals(system) or any(is_tinted(system, index) for index in system.emitter),
            "travelled": any(trigger == "trail" for _, trigger in system.triggers),
        }
        return frozenset(name for name, needed in needs.items() if needed)

    @classmethod
    def structure(cls, system: System) -> object:
        worlds = world_structure(system.surroundings), system.drains and world_structure(system.drains)
        return worlds, spawn_structure(system), needs_lifecycle(system), system.neighbours, system.triggers

    @classmethod
    def initial_conditions(cls, system: System) -> object:
        return groups_key(system)

    @classmethod
    def precompile(cls, plan: DensePlan) -> None:
        plan.spawning.precompile()
        for program in plan.programs.values():
            program.precompile()

    def adopt(self, system: System, plan: DensePlan) -> None:
        self.plan = plan
        self.world.use(plan.layout)
        self._lifecycle.use(plan)
        self._match_emitters(system)

    def retune(self, system: System) -> None:
        self._emitters = system.emitter
        self._lifecycle.retune(system)
        self._origins = list(looks_by_origin(system))
        for spawner in self._spawners.values():
            spawner.retune(system)
        self._keep(self.optional_attributes(system))

    def warm_up_times(self, system: System) -> list[float]:
        roots = (emitter for emitter in system.emitter.values() if not emitter.parent)
        steps = math.ceil(max((emitter.prewarm - emitter.start for emitter in roots), default=0) / system.step - 1e-9)
        return [-left * system.step for left in reversed(range(max(steps, 0) + 1))]

    def check_start(self, tick: Tick) -> None:
        if tick.system.surroundings.bounds and self.particles.count:
            outside, sentences = overhang(tick.system, self.particles.download("position"), self._group_ends)
            if sentences:
                self._notices += sentences
                self.leave_out(outside)

    def start(self, tick: Tick) -> None:
        self.time = tick.time - 1e-6
        self.place_solids(tick)
        self.ensure_scratch()
        self.emit(tick, 1.0)

    def spawn(self, tick: Tick) -> None:
        for index, origin in tick.system.parents.items():
            spawner, particles, emitter = self._spawners[index], self.particles, tick.system.emitter[index]
            if parents := tick.particles_of(origin):
                births = int(self.runtime.download(spawner.count_children(tick, parents, tick.time, 1.0))[0])
                if births and self.admit(tick, births):
                    self.runtime.write(particles.cursor, particles.claim(births))
                    spawner.emit_children(tick, parents, particles, births, **self.spawn_values(emitter))
                    self._launch(particles.count - births, tick.dt, 0.0, 0.0)

    def step(self, tick: Tick) -> None:
        if not self.driven:
            for _ in self.stepping(tick):
                pass
        self.driven = False

    def stepping(self, tick: Tick) -> Iterator[float]:
        """`step`, yielding the share of it that is done."""
        particles = self.particles
        self._lifecycle.free_slots()
        self.ensure_scratch()
        self._lifecycle.begin_step()
        yield from self.substeps(tick)
        if tint := self.plan.programs.get("tint"):
            tint["tint"](particles.count, *particles.arguments, *self.world.arguments, tick.dt)
        self._lifecycle.end_step(tick, self.radius)

    def emit(self, tick: Tick, share: float) -> bool:
        """Queue the scheduled births up to that share of the step, and their flight until then. Returns whether any."""
        begin, end, first = self.time, tick.time + share * tick.dt, self.particles.count
        self.time = end
        for index, spawner in self._spawners.items():
            emitter = tick.system.emitter[index]
            if emitter.parent:
                continue
            for batch in spawner.due(
                emitter, begin, end, self.multiplier if follows_count(emitter) else 1, self.flow()
            ):
                if self.admit(tick, batch.count):
                    now = batch.span.emitter
                    spawner.emit(batch, self.particles, tick, begin, sites=self.sites(now), **self.spawn_values(now))
        if self.particles.count > first:
            self._launch(first, end - begin if tick.dt else 0.0, share * tick.dt, tick.dt)
        return self.particles.count > first

    def ensure_scratch(self) -> None:
        if self._allocated != self.particles.capacity:
            self.allocate(self.particles.capacity)
            self._allocated = self.particles.capacity

    def note(self, sentence: str) -> None:
        if sentence not in self._notices:
            self._notices.append(sentence)

    def notices(self, *, wait: bool = False) -> list[str]:
        return list(self._notices)

    def particle_sets(self) -> dict[Origin, ParticleSet]:
        return dict.fromkeys(self._origins, self.particles)

    def multiplier_of(self, origin: Origin, tick: Tick) -> float:
        emitter = tick.system.emitter[origin.place] if origin.table == "emitter" else None
        return self.multiplier if not emitter or emitter.parent or self.flow() or follows_count(emitter) else 1.0

    def drawables(self, system: System) -> list[Drawable]:
        particles, looks, sources = self.particles, list[Look](), list[int]()
        for origin, look in looks_by_origin(system).items():
            if look not in looks:
                looks.append(look)
                sources.append(0)
            sources[looks.index(look)] |= 1 << source_of(origin)
        self._ramps += (Ramps(self.runtime) for _ in range(len(looks) - len(self._ramps)))
        columns = particles.columns
        shared = particles.count, columns["position"], columns["velocity"], columns["id"], self.size_scale, system.seed
        tint, age = columns.get("tint"), columns.get("age")
        return [
            Drawable(look, ramps.of(look), *shared, particles.number, columns.get("source"), shown, tint=tint, age=age)
            for look, ramps, shown in zip(looks, self._ramps, sources, strict=False)
        ]

    @property
    def size_scale(self) -> float:
        """The picture's light goes with the particles' total area."""
        return float(self.multiplier**-0.5)

    def alive(self, *, wait: bool = False) -> int:
        return self._lifecycle.alive(wait=wait)

    def read(self, particles: ParticleSet) -> Arrays:
        arrays = particles.read()
        return {"age": np.full(len(arrays["id"]), self.time, np.float32)} | arrays

    def save(self) -> Saved:
        return self.particles.save() | {
            "time": self.time,
            "multiplier": self.multiplier,
            "group_ends": self._group_ends,
            "world": self.world.save(),
            "drains": self._lifecycle.save(),
            "spawners": {str(index): spawner.save() for index, spawner in self._spawners.items()},
        }

    def restore(self, saved: Saved, tick: Tick) -> None:
        self.time, self.multiplier = number(saved, "time", -LATEST, LATEST), number(saved, "multiplier", 1e-12, 1e12)
        require(math.isclose(self.time, tick.time, rel_tol=1e-12, abs_tol=1e-5), "time")
        self._group_ends = part(saved, "group_ends", self._group_ends)
        self.particles.restore(saved)
        self._keep(self.optional_attributes(tick.system))
        self.ensure_scratch()
        self.place_solids(tick)
        self.world.restore(part(saved, "world", {}))
        self._lifecycle.restore(part(saved, "drains", {}))
        spawners = part(saved, "spawners", {str(index): {} for index in self._spawners})
        for index, spawner in self._spawners.items():
            with within(f"spawners.{index}"):
                spawner.restore(spawners[str(index)])

    def from_format_1(self, saved: Saved, tick: Tick) -> Saved:
        """It held the arrays as the kernels saw them, for the particles that the groups give."""
        count = part(saved, "count", 0) if "count" in saved else None
        places, motions = (table(saved, name, np.float32, 4)[:count] for name in ("position", "velocity"))
        particles = {"position": places[:, :3], self.POSITION_W: places[:, 3], "velocity": motions[:, :3]}
        particles |= {"value": motions[:, 3], "id": table(saved, "identity", np.uint32)[:count]}
        own = {"particles": particles, "born": len(places), "capacity": len(saved["position"]), "time": tick.time}
        return self.save() | own | {"world": {"phases": saved.get("phases")}}

    @staticmethod
    def box_of(system: System) -> Box | None:
        bounds = system.surroundings.bounds
        return (bounds.min, bounds.max) if bounds else None

    def leave_out(self, unwanted: NDArray[np.bool_]) -> None:
        """Drop some of the groups' particles, before the first step. The others' ids close ranks."""
        particles, kept = self.particles, ~unwanted
        self._group_ends = np.concatenate([[0], kept.cumsum()])[self._group_ends]
        values = {item.name: particles.download(item.name)[kept] for item in particles.stored() if item.name != "id"}
        particles.count = particles.born = int(kept.sum())
        for name, rows in values.items():
            particles.upload(name, rows)

    def _launch(self, first: int, window: float, elapsed: float, dt: float) -> None:
        """The window ends `elapsed` seconds into a step of `dt`, at whose end the colliders stand."""
        particles, times = self.particles, (window, elapsed, dt)
        self.plan.programs["launch"]["launch"](
            particles.count - first, *particles.arguments, *self.world.arguments, first, self.radius, *times
        )
        self.welcome(first)

    def _keep(self, optional: frozenset[str]) -> None:
        particles = self.particles
        had_lifecycle = "source" in particles.columns
        if had_lifecycle and not optional >= LIFECYCLE:
            self._lifecycle.free_slots()
        particles.keep(optional)
        if "source" in particles.columns and not had_lifecycle:  # so all come from the groups
            groups = np.searchsorted(self._group_ends, particles.download("id"), side="right")
            particles.upload("source", np.minimum(groups, MOST_ITEMS - 1))
            particles.upload("age", self.time)

    def _match_emitters(self, system: System) -> None:
        """An emitter that is deleted or muted takes its particles with it."""
        matches = match_emitters(self._emitters, system.emitter)
        kept = {new: self._spawners[old] for new, old in matches.items()}
        if matches != {index: index for index in self._emitters}:
            self._lifecycle.renumber_emitters(matches)
        for index in system.emitter:
            if index not in kept:
                taken = {spawner.number for spawner in kept.values()}
                kept[index] = Spawner(self.runtime, next(n for n in (index, *range(MOST_ITEMS)) if n not in taken))
            kept[index].use(self.plan.spawning, index)
        self._spawners = {index: kept[index] for index in system.emitter}
