"""The `effects` solver: particles that are born, fly and die without meeting each other."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import asdict, fields
from time import perf_counter

import numpy as np

from particles.compute.readback import Readback
from particles.compute.runtime import Runtime
from particles.scene.emitters import Emitter
from particles.scene.forces import BaseForce, Goal, LiquidFlow, Spring
from particles.scene.model import MOST_ITEMS
from particles.scene.solvers import SolverName
from particles.scene.systems import Origin, System
from particles.solvers.attributes import Attributes
from particles.solvers.base import Footprint, Solver, Tick
from particles.solvers.drawable import Drawable
from particles.solvers.driven_looks import driven_bytes
from particles.solvers.effects import format_1
from particles.solvers.effects.emitter import RunningEmitter
from particles.solvers.effects.launch import has_launch
from particles.solvers.effects.lives import AgeWatch, lives_notices, measure_lives, trial_of
from particles.solvers.effects.plan import Plan, held_by_bounds, parent_emitters
from particles.solvers.effects.population import Life, Lives, expected_alive, populations, waits
from particles.solvers.effects.ring import ATTRIBUTES
from particles.solvers.effects.warm_up import warm_up_notices, warm_up_times
from particles.solvers.particle_set import ParticleSet
from particles.solvers.saved import LATEST, Saved, number, part, require, within
from particles.solvers.spawning.estimates import mean_life, on_average, steady_rate
from particles.solvers.spawning.matching import match_emitters
from particles.solvers.spawning.plan import ALIVE_COUNTERS, is_tinted, spawn_structure
from particles.solvers.spawning.schedule import burst_interval
from particles.solvers.world.layout import active_forces, world_structure
from particles.solvers.world.world import World

_COUNT_INTERVAL = 0.012  # seconds; at hundreds of frames a second, a read-back for each costs a tenth of them
_FIRST_GUEST_NUMBER = 128  # of the particle sets, in a scene whose own solver is another


class EffectsSolver(Solver[Plan]):
    ATTRIBUTES = ATTRIBUTES

    def __init__(self, runtime: Runtime, system: System, plan: Plan) -> None:
        self._runtime, self._written = runtime, system
        self._lives: Lives = {}
        self._trial: System | None = None  # that `_lives` come from, or will once `_measuring` is through
        self._measuring: Iterator[Lives | None] | None = None
        self._ages = AgeWatch(runtime)
        self._notices: list[str] = []
        self.world = World(runtime, plan.layout)
        self._counters = runtime.zeros(ALIVE_COUNTERS, np.int32, MOST_ITEMS)
        self._readback = Readback(runtime, self._counters)
        self._running: dict[int, RunningEmitter] = {}  # by the emitter's index, each after its parent
        self._emitters: Mapping[int, Emitter] = {}
        self._time = 0.0
        self._counted: tuple[float, int | None] = -math.inf, None
        self._match_emitters(system, plan)

    @classmethod
    def expected(cls, system: System) -> dict[Origin, float]:
        system = on_average(system)
        return {system.origin("emitter", index): expected_alive(system, index) for index in system.emitter}

    @classmethod
    def mean_lives(cls, system: System) -> dict[Origin, float]:
        return {system.origin("emitter", index): mean_life(emitter) for index, emitter in system.emitter.items()}

    @classmethod
    def footprint(cls, system: System) -> Footprint:
        sizes = [
            population.slots * size
            for index, population in populations(system).items()
            for size in (
                *ATTRIBUTES.row_bytes(_optional_attributes(system, index)),
                driven_bytes(system.emitter[index].look),
            )
        ]
        return Footprint(sum(sizes), max(sizes, default=0))

    @classmethod
    def structure(cls, system: System) -> object:
        launches = [has_launch(emitter) for emitter in system.emitter.values()]
        return (
            world_structure(system.surroundings),
            spawn_structure(system),
            system.meets_liquid,
            launches,
            parent_emitters(system),
            held_by_bounds(system),
        )

    @classmethod
    def prepare(cls, runtime: Runtime, system: System, parents: Mapping[SolverName, Attributes]) -> Plan:
        return Plan.make(runtime, system, parents)

    @classmethod
    def precompile(cls, plan: Plan) -> None:
        plan.precompile()

    def adopt(self, system: System, plan: Plan) -> None:
        self.world.use(plan.layout)
        self._match_emitters(system, plan)

    def retune(self, system: System) -> None:
        self._written, self._emitters, trial = system, system.emitter, trial_of(system)
        if trial != self._trial:
            self._trial, self._measuring = trial, _trial_run(self._runtime, trial, self._plan) if trial else None
        self._use_lives(self._lives if trial else {})
        for index, running in self._running.items():
            running.optional = _optional_attributes(system, index)
            running.spawner.retune(system)
        self._sets = {system.origin("emitter", index): running for index, running in self._running.items()}

    def warm_up_times(self, system: System) -> list[float]:
        """From the earliest start. With a count, endless emitters have always been running."""
        self._finish_trial()
        span, lifetimes = 0.0, []
        for index, running in self._running.items():
            emitter, schedule = system.emitter[index], running.spawner.schedule
            lifetimes += [running.population.oldest, emitter.lifetime[1], emitter.look.ribbon]
            if emitter.parent:
                continue
            interval, memory = burst_interval(emitter), self._family_memory(system, index)
            if system.count and not emitter.duration and (steady_rate(emitter) or interval):
                early = memory + emitter.start
                schedule.head_start = math.ceil(early / interval) * interval if interval else early
            span = max(span, min(emitter.prewarm + schedule.head_start - emitter.start, memory + interval))
        self._notices = warm_up_notices(system, span)
        return warm_up_times(system, span, lifetimes)

    def start(self, tick: Tick) -> None:
        self._time = tick.time - 1e-6
        self.step(tick)

    def step(self, tick: Tick) -> None:
        begin, end, system = self._time, tick.time + tick.dt, tick.system
        self.world.advance(tick)
        self._follow_lives(tick)
        liquid = None
        if system.meets_liquid and any("flow" in running.optional for running in self._running.values()):
            offered = (peer.solver.liquid_field() for peer in tick.peers.values() if peer.solver)
            liquid = next(filter(None, offered), None)
        for index, running in self._running.items():
            running.ensure_room()
            if index not in system.parents:
                running.emit(tick, begin, end)
            elif parents := self._parents_of(tick, system.parents[index]):
                running.emit_children(tick, end, parents, self._running[running.population.root])
            if end >= 0 or self._running[running.population.root].history.actual[-1]:  # a warm-up skips the unborn
                running.update(tick, end, self.world, liquid)
        self._time = end

    def particle_sets(self) -> dict[Origin, ParticleSet]:
        for running in self._running.values():
            running.ensure_room()
        return {origin: running.particles for origin, running in self._sets.items()}

    def multiplier_of(self, origin: Origin, tick: Tick) -> float:
        return self._sets[origin].multiplier_at(tick.system.emitter[origin.place], tick.time)

    def drawables(self, system: System) -> list[Drawable]:
        return [
            running.take_drawable(system.emitter[index], system.seed, system.step, self._time)
            for index, running in self._running.items()
            if index in system.emitter
        ]

    def alive(self, *, wait: bool = False) -> int | None:
        if not wait and perf_counter() - self._counted[0] < _COUNT_INTERVAL:
            return self._counted[1]
        counters = self._readback.fetch(wait=wait)
        # A single counter may wrap; the sum of all is right.
        alive = None if counters is None else int(counters.view(np.uint32).sum(dtype=np.uint32))
        self._counted = perf_counter(), alive
        return alive

    def notices(self, *, wait: bool = False) -> list[str]:
        return self._notices + lives_notices(self._lives)

    def save(self) -> Saved:
        self._finish_trial()
        lives = {str(index): asdict(life) for index, life in self._lives.items()}
        emitters = {str(index): running.save() for index, running in self._running.items()}
        return {"time": self._time, "world": self.world.save(), "emitters": emitters, "lives": lives}

    def restore(self, saved: Saved, tick: Tick) -> None:
        self._time, emitters = part(saved, "time", 0.0), part(saved, "emitters", {})
        require(math.isclose(self._time, tick.time, rel_tol=1e-12, abs_tol=1e-5), "time")
        require(emitters.keys() == set(map(str, self._running)), "emitters")
        self.world.restore(part(saved, "world", {}))
        for index, running in self._running.items():
            with within(f"emitters.{index}"):
                running.restore(emitters[str(index)])
        require(len({running.spawner.number for running in self._running.values()}) == len(emitters), "emitters")
        for running in self._running.values():
            running.recount()
        if "lives" in saved:
            lives = part(saved, "lives", {})
            require(lives.keys() <= emitters.keys(), "lives")
            with within("lives"):
                read = {
                    key: [number(life, item.name, 1e-9, LATEST) for item in fields(Life)] for key, life in lives.items()
                }
            self._measuring = None
            self._use_lives({int(key): Life(*values) for key, values in read.items()})

    def from_format_1(self, saved: Saved, tick: Tick) -> Saved:
        return format_1.from_format_1(saved)

    def _parents_of(self, tick: Tick, origin: Origin) -> ParticleSet | None:
        own = self._sets.get(origin)  # spares the host a look at all of its sets, in every step
        return own.particles if own else tick.particles_of(origin)

    def _use_lives(self, lives: Lives) -> None:
        self._lives, found = lives, populations(self._written, lives)
        self._ages.reset()
        for index, running in self._running.items():
            running.population = found[index]
            running.memory = max(other.oldest for other in found.values() if other.root == found[index].root)

    def _follow_lives(self, tick: Tick) -> None:
        """After an edit, the trial runs beside the scene, a few steps for each of the scene's."""
        if self._measuring and (lives := next(self._measuring)) is not None:
            self._measuring = None
            self._use_lives(lives)
        if self._lives:
            rings = {index: running.particles for index, running in self._running.items()}
            if lives := self._ages.outgrown(tick, self._lives, rings, self._plan.upkeep):
                self._use_lives(lives)

    def _finish_trial(self) -> None:
        if self._measuring:
            *_, lives = self._measuring
            self._measuring = None
            self._use_lives(lives or {})

    def _family_memory(self, system: System, index: int) -> float:
        """How long an emitter's births matter to itself and all of its descendants."""
        own = system.origin("emitter", index)
        children = (child for child, parent in system.parents.items() if parent == own)
        return max((self._running[index].memory, *(self._family_memory(system, child) for child in children)))

    def _match_emitters(self, system: System, plan: Plan) -> None:
        matches = match_emitters(self._emitters, system.emitter)
        kept = {new: self._running[old] for new, old in matches.items()}
        self._lives = {new: self._lives[old] for new, old in matches.items() if old in self._lives}
        self._plan, self._trial, self._measuring = plan, None, None
        for running in self._running.values():
            if running not in kept.values():
                running.forget_count()
        for index in system.emitter:
            if index not in kept:
                taken = {running.spawner.number for running in kept.values()}
                number = next(number for number in (index, *range(MOST_ITEMS)) if number not in taken)
                first = 0 if system.is_main else _FIRST_GUEST_NUMBER
                kept[index] = RunningEmitter(self._runtime, self._counters, number, first)
            kept[index].use(plan, index)
        self._running = {index: kept[index] for index in system.emitter}


def _trial_run(runtime: Runtime, trial: System, plan: Plan) -> Iterator[Lives | None]:
    solver = EffectsSolver(runtime, trial, plan)
    solver._trial = trial_of(trial)  # so that it starts no trial of its own
    solver.retune(trial)
    yield from measure_lives(runtime, solver, trial, plan.upkeep)


def _optional_attributes(system: System, index: int) -> frozenset[str]:
    emitter, own = system.emitter[index], system.origin("emitter", index)
    triggers = {trigger for origin, trigger in system.triggers if origin == own}
    delayed = emitter.delay or any(track.steps == ("emitter", index, "delay") for track in system.tracks)

    forces = [
        force
        for force in active_forces(system.surroundings).values()
        if not force.emitters or emitter.name in force.emitters
    ]
    masks = [force.mask for force in forces if force.mask]

    def feels(kind: type[BaseForce]) -> bool:
        return any(isinstance(force, kind) for force in forces)

    needs = {
        "tint": is_tinted(system, index) or any(isinstance(force, Goal) and force.tints for force in forces),
        "home": feels(Spring) or emitter.look.needs_birth_place or any(mask.needs_birth_place for mask in masks),
        "goal_coordinate": feels(Goal),
        "launch": has_launch(emitter),
        "flow": feels(LiquidFlow) and system.meets_liquid,
        "history": emitter.look.ribbon > 0,
        "wait": waits(emitter) and delayed,
        "events": triggers,
        "previous_position": "trail" in triggers,
        "travelled": "trail" in triggers,
    }
    return frozenset(name for name, needed in needs.items() if needed)
