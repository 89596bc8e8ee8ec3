"""The `effects` solver."""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise
from time import perf_counter

import numpy as np

from particles.compute.readback import Readback
from particles.compute.runtime import Runtime
from particles.scene.emitters import Emitter
from particles.scene.forces import Spring
from particles.scene.model import MOST_ITEMS, Scene
from particles.solvers.base import Footprint, Saved, Solver, State, Tick
from particles.solvers.cloud import Cloud
from particles.solvers.effects.plan import TALLIES, Plan, emitter_structure
from particles.solvers.effects.population import active_emitters, expected_alive, lineages, on_average
from particles.solvers.effects.schedule import burst_interval
from particles.solvers.effects.source import Source
from particles.solvers.effects.store import COLUMNS
from particles.solvers.effects.warm_up import warm_up_times
from particles.solvers.world.layout import world_structure
from particles.solvers.world.world import World

_ID_SHIFT = 56
_COUNT_INTERVAL = 0.012  # seconds; at hundreds of frames a second, a read-back for each costs a tenth of them
_WHITE = ((0.0, "#ffffff"),)


class EffectsSolver(Solver[Plan]):
    def __init__(self, runtime: Runtime, scene: Scene, plan: Plan) -> None:
        self._runtime = runtime
        self._world = World(runtime, plan.layout)
        self._tallies = runtime.zeros(TALLIES, np.int32, MOST_ITEMS)
        self._readback = Readback(runtime, self._tallies)
        self._sources: dict[int, Source] = {}  # by the emitter's index, each after its parent
        self._emitters: tuple[Emitter, ...] = ()
        self._time = 0.0
        self._counted: tuple[float, int | None] = -math.inf, None
        self._match_sources(scene, plan)

    @classmethod
    def nominal_count(cls, scene: Scene) -> int:
        scene = on_average(scene)
        return round(sum(expected_alive(scene, scene.emitter[index]) for index in active_emitters(scene)))

    @classmethod
    def footprint(cls, scene: Scene) -> Footprint:
        sizes = [
            lineage.slots * 4 * COLUMNS[name][1]
            for index, lineage in lineages(scene).items()
            for name in ("position", "velocity", *_optional_columns(scene, scene.emitter[index]))
        ]
        return Footprint(sum(sizes), max(sizes, default=0))

    @classmethod
    def structure(cls, scene: Scene) -> object:
        return world_structure(scene), [emitter_structure(emitter) for emitter in scene.emitter]

    @classmethod
    def prepare(cls, runtime: Runtime, scene: Scene) -> Plan:
        return Plan.make(runtime, scene)

    @classmethod
    def rehearse(cls, plan: Plan) -> None:
        plan.rehearse()

    def adopt(self, scene: Scene, plan: Plan) -> None:
        self._world.use(plan.layout)
        self._match_sources(scene, plan)

    def retune(self, scene: Scene) -> None:
        self._emitters = scene.emitter
        found = lineages(scene)
        names = {emitter.name: index for index, emitter in enumerate(scene.emitter) if emitter.name}
        self._parents = {index: names.get(scene.emitter[index].parent) for index in found}
        for index, source in self._sources.items():
            source.lineage, source.columns = found[index], _optional_columns(scene, scene.emitter[index])
            source.memory = max(other.oldest for other in found.values() if other.root == found[index].root)

    def warm_up(self, scene_at: Callable[[float], Scene]) -> Iterator[None]:
        """Run from the earliest start up to time 0. With a count, endless emitters have always been running."""
        scene = scene_at(0.0)
        span, lifetimes = 0.0, []
        for index, source in self._sources.items():
            emitter, interval = scene.emitter[index], burst_interval(scene.emitter[index])
            lifetimes += [source.lineage.oldest, emitter.lifetime[1], emitter.look.ribbon]
            if emitter.parent:
                continue
            if scene.count and not emitter.duration and (emitter.rate or emitter.distance_rate or interval):
                lead = source.memory + emitter.start
                source.schedule.lead = math.ceil(lead / interval) * interval if interval else lead
            span = max(span, min(emitter.prewarm + source.schedule.lead - emitter.start, source.memory + interval))
        times = warm_up_times(scene, span, lifetimes)
        self._time = times[0] - 1e-6
        self.step(Tick(scene_at(times[0]), times[0], 0.0))  # takes no time: for bursts at the very start
        for begin, end in pairwise(times):
            yield
            self.step(Tick(scene_at(end), begin, end - begin))
        self._time = 0.0
        self.alive(wait=True)

    def step(self, tick: Tick) -> None:
        begin, end = self._time, tick.time + tick.dt
        self._world.advance(tick)
        for index, source in self._sources.items():
            emitter, parent = tick.scene.emitter[index], self._parents[index]
            source.ensure_store()
            if parent is None:
                source.emit(emitter, tick, begin, end)
            else:
                source.emit_children(emitter, tick, end, self._sources[parent], self._sources[source.lineage.root])
            source.update(emitter, tick, end, self._world)
        self._time = end

    def clouds(self, scene: Scene) -> list[Cloud]:
        return [
            source.take_cloud(scene.emitter[index], scene.seed, scene.step, self._time)
            for index, source in self._sources.items()
        ]

    def alive(self, *, wait: bool = False) -> int | None:
        if not wait and perf_counter() - self._counted[0] < _COUNT_INTERVAL:
            return self._counted[1]
        if wait:
            self._runtime.finish()
        self._readback.request()
        if wait:
            self._runtime.finish()
        tallies = self._readback.latest()
        # A single counter may wrap; the sum of all is right.
        alive = None if tallies is None else int(tallies.view(np.uint32).sum(dtype=np.uint32))
        self._counted = perf_counter(), alive
        return alive

    def read(self, time: float) -> State:
        ids, places, velocities = (
            [np.empty(0, np.uint64)],
            [np.empty((0, 4), np.float32)],
            [np.empty((0, 3), np.float32)],
        )
        for source in sorted(self._sources.values(), key=lambda source: source.number):
            source.ensure_store()
            serials, own_places, own_velocities = source.store.read()
            ids.append(serials + np.uint64(source.number << _ID_SHIFT))
            places.append(own_places)
            velocities.append(own_velocities)
        place = np.concatenate(places)
        ages = np.maximum(place[:, 3], 0)
        return State(
            place[:, :3].copy(), np.concatenate(velocities), np.concatenate(ids), ages, np.ones(len(place), np.float32)
        )

    def save(self) -> Saved:
        for source in self._sources.values():
            source.ensure_store()
        return {
            "time": self._time,
            **self._world.save(),
            "tallies": self._runtime.download(self._tallies).T.copy(),
            "sources": {str(index): source.save() for index, source in self._sources.items()},
        }

    def restore(self, saved: Saved) -> None:
        self._time = saved["time"]
        self._world.restore(saved)
        self._runtime.write(self._tallies, saved["tallies"].T.copy())
        for index, source in self._sources.items():
            source.restore(saved["sources"][str(index)])
        self.alive(wait=True)

    def _match_sources(self, scene: Scene, plan: Plan) -> None:
        """An emitter keeps its particles through an edit if it is unchanged, or has its name, or else its place."""
        unmatched = dict(self._sources)
        matched: dict[int, Source] = {}
        likenesses: list[Callable[[int, int], bool]] = [
            lambda old, new: self._emitters[old] == scene.emitter[new],
            lambda old, new: self._emitters[old].name == scene.emitter[new].name != "",
            lambda old, new: old == new and len(self._emitters) == len(scene.emitter),
        ]
        for alike in likenesses:
            for new in sorted(plan.updates.keys() - matched.keys()):
                # Scheduled births and a sub-emitter's keep different books.
                kin = [old for old in unmatched if bool(self._emitters[old].parent) == bool(scene.emitter[new].parent)]
                if (old := next((old for old in kin if alike(old, new)), None)) is not None:
                    matched[new] = unmatched.pop(old)
        if unmatched:
            tallies = self._runtime.download(self._tallies)
            tallies[:, [source.number for source in unmatched.values()]] = 0
            self._runtime.write(self._tallies, tallies)
        for index in plan.updates:
            if index not in matched:
                taken = {source.number for source in matched.values()}
                number = next(number for number in (index, *range(MOST_ITEMS)) if number not in taken)
                matched[index] = Source(self._runtime, plan, self._tallies, number)
            matched[index].use(plan, index)
        self._sources = {index: matched[index] for index in plan.updates}


def _optional_columns(scene: Scene, emitter: Emitter) -> frozenset[str]:
    springs = [force for force in scene.force if isinstance(force, Spring) and not force.muted]
    needs = {
        "tint": emitter.palette != _WHITE or emitter.shape in ("mesh", "picture") or emitter.inherit_color,
        "home": any(not spring.emitters or emitter.name in spring.emitters for spring in springs),
        "history": emitter.look.ribbon > 0,
        "events": any(other.parent == emitter.name != "" for other in scene.emitter),
    }
    return frozenset(name for name, needed in needs.items() if needed)
