"""How long particles really live among killing colliders, which no formula can tell.

A count needs the mean, so a small trial run measures it. A ring needs the greatest age, so that is watched throughout.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from particles.compute.program import Program
from particles.compute.readback import Readback
from particles.compute.runtime import Runtime
from particles.scene.model import MOST_ITEMS
from particles.scene.solvers import SolverName
from particles.scene.systems import System
from particles.solvers.base import Solver, Tick
from particles.solvers.effects.plan import Plan
from particles.solvers.effects.population import Life, Lives
from particles.solvers.effects.ring import RingSet
from particles.solvers.effects.warm_up import MOST_PLAIN_STEPS
from particles.solvers.spawning.estimates import mean_life, on_average
from particles.solvers.spawning.schedule import burst_interval

_TRIAL_COUNT = 4000
_TRIAL_BIRTHS = 0.25  # seconds for which the trial's emitters run
_TRIAL_STEPS_AT_ONCE = 4
_HEADROOM = 1.25  # of a ring, over the greatest age that has been seen
_READINGS = 16  # of that age, in the course of it
_MOST_SLOTS_EACH = 32  # for each living particle: a ring holds every birth since that of its oldest
_NOTICEABLE = 0.97  # of the written lifetime; a trial can't tell smaller losses from chance


def trial_of(system: System) -> System | None:
    """A few of the system's particles, born together, among things that stand as they do at first.

    There is none unless the scene has a count and a collider that kills. Equal trials have equal results.
    """
    around = system.surroundings
    if not system.count or not any(item.response == "kill" and not item.muted for item in around.collider):
        return None
    emitters, plain = {}, type(system.look)()
    for index, emitter in on_average(system).emitter.items():
        timing = {"start": 0.0, "prewarm": 0.0, "duration": max(_TRIAL_BIRTHS, burst_interval(emitter))}
        emitters[index] = emitter.model_copy(update={"look": plain} | ({} if emitter.parent else timing))
    return replace(
        system,
        emitter=emitters,
        surroundings=around.model_copy(update={"keyframe": ()}),
        tracks=(),
        look=plain,
        count=_TRIAL_COUNT,
        scene_count=None,
        multiplier=1.0,
        parent_counts={},
        birth_window=None,
    )


def measure_lives(runtime: Runtime, solver: Solver[Plan], trial: System, upkeep: Program) -> Iterator[Lives | None]:
    """Run `solver`, which is new, until its particles are gone. Yields None every few steps, and the result last."""
    rings = {origin.place: ring for origin, ring in solver.particle_sets().items() if isinstance(ring, RingSet)}
    # For each emitter: the steps that its particles have lived in all, and the bits of the greatest age.
    lived, oldest = runtime.zeros(MOST_ITEMS, np.uint32), runtime.zeros(MOST_ITEMS, np.uint32)
    last_birth = max(emitter.duration for emitter in trial.emitter.values()) + trial.step
    last_birth += sum(emitter.delay for emitter in trial.emitter.values())
    for steps in range(MOST_PLAIN_STEPS):
        peers: dict[SolverName, Tick] = {}
        tick = Tick(trial, max(steps - 1, 0) * trial.step, trial.step if steps else 0.0, peers=peers, solver=solver)
        peers[trial.solver] = tick
        (solver.step if steps else solver.start)(tick)
        peers.clear()
        for index, ring in rings.items():
            upkeep["add_living"](ring.count, *ring.arguments, lived, index)
            upkeep["note_oldest"](ring.count, *ring.arguments, oldest, index)
        if steps % _TRIAL_STEPS_AT_ONCE == 0:
            if tick.time > last_birth and not solver.alive(wait=True):
                break
            yield None
    lives, totals, ages = {}, runtime.download(lived), runtime.download(oldest).view(np.float32)
    for index, ring in rings.items():
        if born := ring.born():
            mean = max(int(totals[index]) / born, 0.5) * trial.step
            if mean < _NOTICEABLE * min(mean_life(trial.emitter[index]), MOST_PLAIN_STEPS * trial.step - last_birth):
                longest = _room_beyond(float(ages[index]), trial)
                lives[index] = Life(mean, max(mean, longest / _MOST_SLOTS_EACH), longest)
    yield lives


class AgeWatch:
    """Reads each ring's greatest age now and then, one reading late, so that nothing stalls."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._oldest = runtime, runtime.zeros(MOST_ITEMS, np.uint32)
        self._readback = Readback(runtime, self._oldest)
        self._due: float | None = None

    def reset(self) -> None:
        """The next call reads the ages at once."""
        self._due = None

    def outgrown(self, tick: Tick, lives: Lives, rings: Mapping[int, RingSet], upkeep: Program) -> Lives | None:
        """`lives` with more room, if some particle could outlive its ring before the reading after next arrives."""
        if self._due is not None and tick.time + tick.dt <= self._due:
            return None
        interval = max(min(life.longest for life in lives.values()) / _READINGS, tick.dt)
        late = None if self._due is None else self._readback.wait()
        self._runtime.fill(self._oldest, 0)
        for index in lives:
            upkeep["note_oldest"](rings[index].count, *rings[index].arguments, self._oldest, index)
        newest = self._readback.fetch(wait=late is None)
        reading, self._due = newest if late is None else late, tick.time + interval
        assert reading is not None
        ages = {index: float(reading.view(np.float32)[index]) + 2 * interval + tick.dt for index in lives}
        grown = {
            index: replace(life, longest=_room_beyond(ages[index], tick.system))
            for index, life in lives.items()
            if life.longest < ages[index]
        }
        return lives | grown if grown else None


def lives_notices(lives: Lives) -> list[str]:
    return [
        f"emitter.{index} has fewer particles than the count asks for, since colliders kill most of them long before "
        "the last. Shorten its lifetime."
        for index, life in lives.items()
        if life.counted > 1.2 * life.mean
    ]


def _room_beyond(age: float, system: System) -> float:
    return _HEADROOM * age + 4 * system.step
