"""How many particles an effect's emitters have, and how much room they need, from the scene's numbers alone."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from particles.scene.emitters import Emitter
from particles.scene.paths import replaced
from particles.scene.systems import System
from particles.solvers.spawning.estimates import (
    births_within,
    child_rate,
    follows_count,
    mean_life,
    on_average,
    steady_rate,
)
from particles.solvers.spawning.schedule import burst_interval

_COLLISIONS = (2, 4)  # of one bouncing particle: as expected, and as there is room for
_FEW = 1e-6


@dataclass(frozen=True)
class Life:
    """Of an emitter's particles among killing colliders, in seconds, as lives.py measures it."""

    mean: float
    counted: float  # the mean that the count goes by: longer, if stragglers would need too large a ring
    longest: float  # that the ring has room for


Lives = dict[int, Life]  # by the emitter's index; those that aren't cut short are left out


@dataclass(frozen=True)
class Population:
    """An emitter's particles, in terms of the `root`: its nearest ancestor whose births the host counts."""

    root: int  # that ancestor's index, or the emitter's own
    scale: float  # multiplies the emitter's own rates and bursts
    multiplier: float  # how many particles stand for one of the scene as written
    fan_outs: tuple[float, ...]  # the most children of one particle on average, in each generation from the root down
    youngest: float  # the root's births that matter are at least this many seconds ago...
    oldest: float  # ...and at most this many
    steady_births: float  # those, in the steady state

    def room_for(self, root_births: float) -> int:
        """Slots that hold what comes of that many births. Fan-outs are rounded at random: this allows six sigma."""
        count = root_births
        for fan_out in self.fan_outs:
            chance = fan_out - math.floor(fan_out)
            count = min(count * math.ceil(fan_out), count * fan_out + 6 * math.sqrt(count * chance * (1 - chance)) + 6)
        return math.ceil(count)

    @cached_property
    def slots(self) -> int:
        return max(self.room_for(self.steady_births), 1)


def parent_index(system: System, index: int) -> int | None:
    """Of an emitter's parent, if that is one of the effect's own emitters."""
    parent = system.parents.get(index)
    return parent.place if parent and parent.solver == system.solver else None


def is_counted(system: System, index: int) -> bool:
    """Whether the host learns the number of an emitter's births, and so needs no bound on them.

    It schedules them, or else reads them from the device because they depend on more than time.
    """
    return parent_index(system, index) is None or bool(
        system.emitter[index].distance_rate and system.emitter[index].trigger == "trail"
    )


def expected_alive(system: System, index: int) -> float:
    """Without a count: on average in the steady state, or at the peak if the emitter stops."""
    line = _line(system, index)
    root, last = line[0], line[-1]
    fan_outs = math.prod(_children_each(system, parent, child, 1.0, False) for parent, child in pairwise(line))
    if len(line) > 1 and last.trigger == "trail" and not (steady_rate(root) or burst_interval(root)):
        fan_outs *= min(
            mean_life(last) / mean_life(line[-2]), 1
        )  # after a single burst, only a trail's latest part is there
    return fan_outs * births_within(root, mean_life(last))


def populations(system: System, lives: Lives | None = None) -> dict[int, Population]:
    """By the emitter's index, each after its parent. `lives` has those that colliders cut short."""
    system, lives = on_average(system), lives or {}
    means = {index: (life.counted, life.counted) for index, life in lives.items()}
    multipliers = _multipliers(_with_lifetimes(system, means))
    system = _at_its_peak(system)
    spans = {index: (0.0, min(life.longest, system.emitter[index].lifetime[1])) for index, life in lives.items()}
    return {index: _population(_with_lifetimes(system, spans), index, multipliers) for index in system.emitter}


def _with_lifetimes(system: System, lifetimes: Mapping[int, tuple[float, float]]) -> System:
    changed = {index: system.emitter[index].model_copy(update={"lifetime": span}) for index, span in lifetimes.items()}
    return replace(system, emitter=system.emitter | changed)


def _ancestors(system: System, index: int) -> list[int]:
    """From the root down to the emitter itself."""
    parent = parent_index(system, index)
    return [index] if parent is None else [*_ancestors(system, parent), index]


def _line(system: System, index: int) -> list[Emitter]:
    """The same as emitters. A root whose parents are another system's gets the rate that they are likely to give it."""
    first, *others = _ancestors(system, index)
    root = system.emitter[first]
    if parent := system.parents.get(first):
        rate = child_rate(root, system.parent_counts.get(parent, 0.0), system.parent_lives.get(parent))
        root = root.model_copy(update={"rate": rate, "distance_rate": 0.0, "burst": 0, "burst_interval": 0.0})
    return [root, *(system.emitter[other] for other in others)]


def _at_its_peak(system: System) -> System:
    """The system with the longest lifetimes and delays, and the most children, that its keyframes reach.

    A root's rate is left alone: its births are counted as they happen, and a short spike needs little room.
    """
    emitters = dict(system.emitter)
    for track in system.tracks:
        if track.steps[0] != "emitter" or (index := int(track.steps[1])) not in emitters:
            continue
        emitter, key, values = emitters[index], track.steps[2], np.array(track.keys.values)
        if key == "lifetime":
            lifetime = min(values.min(), emitter.lifetime[0]), max(values.max(), emitter.lifetime[1])
            emitters[index] = replaced(emitter, (key,), tuple(map(float, lifetime)))
        elif key in ("rate", "burst", "distance_rate", "delay") and emitter.parent:
            emitters[index] = replaced(emitter, (key,), float(values.max()))
    return replace(system, emitter=emitters)


def _multipliers(system: System) -> dict[int, float]:
    """The count multiplies sparks, not rockets: parents stay as they are, unless they would be over half of it.

    Then the most numerous are thinned first, so that every generation of a long chain keeps a share.
    An emitter that doesn't follow the count goes with its parent.
    """
    leaders: dict[int, int | None] = {}  # the nearest ancestor that follows the count, or the emitter itself
    weights: dict[int | None, float] = {None: 0.0}
    for index, emitter in system.emitter.items():
        parent = parent_index(system, index)
        leaders[index] = index if follows_count(emitter) else None if parent is None else leaders[parent]
        weights[leaders[index]] = weights.get(leaders[index], 0.0) + expected_alive(system, index)
    fixed = weights.pop(None)
    shares = {index: weight for index, weight in weights.items() if index is not None}
    found: dict[int | None, float] = {}
    if system.count is not None and sum(shares.values()) > _FEW:
        above = {other for index, weight in shares.items() if weight > _FEW for other in _ancestors(system, index)[:-1]}
        parents = {index: weight for index, weight in shares.items() if index in above}
        free, left = sum(shares.values()) - sum(parents.values()), max(system.count - fixed, system.count / 2)
        room = left / 2
        for done, index in enumerate(sorted(parents, key=parents.__getitem__)):
            found[index] = min(1.0, room / (len(parents) - done) / max(parents[index], _FEW))
            room -= found[index] * parents[index]
        found |= dict.fromkeys(shares.keys() - parents.keys(), (left / 2 + room) / free)
    return {index: found.get(leader, _inherited(system, index)) for index, leader in leaders.items()}


def _inherited(system: System, index: int) -> float:
    """The multiplier of whatever causes the root's births."""
    return system.multiplier if _ancestors(system, index)[0] in system.parents else 1.0


def _population(system: System, index: int, multipliers: dict[int, float]) -> Population:
    indices, line, step = _ancestors(system, index), _line(system, index), system.step
    levels = [_inherited(system, index), *(multipliers[other] for other in indices)]
    scales = [below / above for above, below in pairwise(levels)]
    root, last = line[0], line[-1]
    killed_early = any(collider.response == "kill" for collider in system.surroundings.collider)
    fan_outs, youngest = [], 0.0
    for parent, child, scale in zip(line, line[1:], scales[1:], strict=False):
        fan_out = _children_each(system, parent, child, scale, True)
        if child is last and child.trigger == "trail":
            fan_out = min(fan_out, steady_rate(child) * scale * (child.lifetime[1] + 2 * step))
        fan_outs.append(fan_out)
        if child.trigger == "death" and not killed_early:
            youngest += max(parent.lifetime[0] - 2 * step, 0)
    oldest = sum(emitter.lifetime[1] + step + emitter.delay * waits(emitter) for emitter in line)
    # The margin covers the step in progress, and the resolution of the spawn history and of the warm-up.
    span = min(oldest * 1.008 + 2 * step - youngest, root.duration or math.inf)
    interval = burst_interval(root)
    births = (steady_rate(root) * span + root.burst * (int(span / interval) + 1 if interval else 1)) * levels[1]
    population = Population(indices[0], scales[-1], levels[-1], tuple(fan_outs), youngest, oldest, births + 2)
    root_place = max(place for place, other in enumerate(indices) if is_counted(system, other))
    if not root_place:
        return population
    kept = Population(indices[root_place], scales[-1], levels[-1], tuple(fan_outs[root_place:]), 0.0, oldest, 0.0)
    return replace(kept, steady_births=population.slots / max(math.prod(kept.fan_outs), 1))


def waits(emitter: Emitter) -> bool:
    """Whether a delay keeps its newborns waiting in their slots. A trail just starts later."""
    return bool(emitter.parent) and emitter.trigger != "trail"


def _children_each(system: System, parent: Emitter, child: Emitter, scale: float, at_most: bool) -> float:
    """The children of one parent particle in its whole life."""
    if child.trigger == "trail":
        return steady_rate(child) * scale * (parent.lifetime[1] if at_most else max(mean_life(parent) - child.delay, 0))
    bouncing = child.trigger == "collision" and any(
        collider.response == "bounce" and (at_most or collider.bounce > 0.05)
        for collider in system.surroundings.collider
    )
    return child.burst * scale * (_COLLISIONS[at_most] if bouncing else 1)
