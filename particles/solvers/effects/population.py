"""How many particles an effect's emitters have, and how much room they need, from the scene's numbers alone."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from particles.scene.animation import Animation
from particles.scene.emitters import Emitter
from particles.scene.model import Scene
from particles.scene.paths import replaced, value_at
from particles.solvers.effects.schedule import burst_interval

_COLLISIONS = (2, 4)  # of one bouncing particle: as expected, and as there is room for
_SAMPLES = 32
_TYPICAL_SPEED = 1.0  # of an emitter that emits by distance, in m/s; its ring grows if it goes faster


@dataclass(frozen=True)
class Lineage:
    """An emitter's particles, in terms of the births of its first ancestor, the `root`."""

    root: int  # that ancestor's index; for an emitter with no parent, its own
    scale: float  # multiplies the emitter's own rates and bursts
    density: float  # how many particles stand for one of the scene as written
    offspring: float  # at most this many are in the ring for each birth of the root...
    youngest: float  # ...that is at least this many seconds ago
    oldest: float  # ...and at most this many
    slots: int  # enough for the steady state


def active_emitters(scene: Scene) -> list[int]:
    """The indices of the emitters that run, each after its parent."""
    lines = {index: ancestry(scene, emitter) for index, emitter in enumerate(scene.emitter)}
    running = [index for index, line in lines.items() if not any(_idle(emitter) for emitter in line)]
    return sorted(running, key=lambda index: len(lines[index]))


def ancestry(scene: Scene, emitter: Emitter) -> list[Emitter]:
    """From the root down to `emitter`."""
    parent = scene.parent_of(emitter)
    return [*ancestry(scene, parent), emitter] if parent else [emitter]


def expected_alive(scene: Scene, emitter: Emitter) -> float:
    """Without `count`: on average in the steady state, or at the peak if the emitter stops."""
    line = ancestry(scene, emitter)
    root = line[0]
    litters = math.prod(_litter(scene, parent, child, 1.0, False) for parent, child in pairwise(line))
    life, interval = _mean_life(emitter), burst_interval(root)
    span = min(life, root.duration or math.inf)
    if emitter.parent and emitter.trigger == "trail" and not (_rate(root) or interval):
        litters *= min(life / _mean_life(line[-2]), 1)  # after a single burst, only a trail's latest part is there
    return litters * (_rate(root) * span + root.burst * (span / interval if interval else 1))


def lineages(scene: Scene) -> dict[int, Lineage]:
    """By the emitter's index, each after its parent."""
    scene, active = on_average(scene), active_emitters(scene)
    parents = {scene.emitter[index].parent for index in active} - {""}
    few, many = _densities(scene, [scene.emitter[index] for index in active], parents)
    scene = _at_its_peak(scene)
    found: dict[int, Lineage] = {}
    for index in active:
        line = ancestry(scene, scene.emitter[index])
        densities = [few if emitter.name in parents else many for emitter in line]
        scales = [density / above for density, above in zip(densities, [1.0, *densities], strict=False)]
        found[index] = _lineage(scene, line, scales, densities[-1])
    return found


def on_average(scene: Scene) -> Scene:
    """The scene with the mean of each rate and burst that has keyframes."""
    for track in Animation(scene, scene.keyframe).tracks:
        if track.steps[0] == "emitter" and track.steps[2] in ("rate", "burst", "distance_rate"):
            times = np.linspace(track.keys.times[0], track.keys.times[-1], _SAMPLES + 1)
            values = np.array([track.value_at(time) for time in (times[:-1] + times[1:]) / 2])
            scene = replaced(scene, track.steps, float(values.mean()))
    return scene


def _at_its_peak(scene: Scene) -> Scene:
    """The scene with the longest lifetimes and the largest litters that its keyframes reach.

    A root's rate is left alone: its births are counted as they happen, and a short spike needs little room.
    """
    for track in Animation(scene, scene.keyframe).tracks:
        if track.steps[0] == "emitter":
            emitter: Emitter = value_at(scene, track.steps[:2])
            values = np.array(track.keys.values)
            if track.steps[2] == "lifetime":
                lifetime = min(values.min(), emitter.lifetime[0]), max(values.max(), emitter.lifetime[1])
                scene = replaced(scene, track.steps[:3], tuple(map(float, lifetime)))
            elif track.steps[2] in ("rate", "burst") and emitter.parent:
                scene = replaced(scene, track.steps, float(values.max()))
    return scene


def _densities(scene: Scene, emitters: list[Emitter], parents: set[str]) -> tuple[float, float]:
    """`count` multiplies sparks, not rockets: parents stay as they are, unless they would be over half of it."""
    fixed = sum(expected_alive(scene, emitter) for emitter in emitters if emitter.name in parents)
    free = sum(expected_alive(scene, emitter) for emitter in emitters if emitter.name not in parents)
    if scene.count is None or fixed + free < 1e-6:
        return 1.0, 1.0
    if free < 1e-6:
        return scene.count / fixed, 1.0
    few = min(1.0, scene.count * max(0.5, fixed / (fixed + free)) / fixed) if fixed > 1e-6 else 1.0
    return few, max(scene.count - fixed * few, 1e-6) / free


def _lineage(scene: Scene, line: list[Emitter], scales: list[float], density: float) -> Lineage:
    root, last = line[0], line[-1]
    killed_early = any(collider.response == "kill" for collider in scene.collider)
    offspring, youngest = 1.0, 0.0
    for parent, child, scale in zip(line, line[1:], scales[1:], strict=False):
        litter = _litter(scene, parent, child, scale, True)
        if child is last and child.trigger == "trail":
            litter = min(litter, child.rate * scale * (child.lifetime[1] + 2 * scene.step))
        offspring *= math.ceil(litter) if litter > 1 else min(1.0, 2 * litter + 0.01)
        if child.trigger == "death" and not killed_early:
            youngest += max(parent.lifetime[0] - 2 * scene.step, 0)
    oldest = sum(emitter.lifetime[1] + scene.step for emitter in line)
    # The margin covers the step in progress, and the resolution of the ledger and of the warm-up.
    span = min(oldest * 1.008 + 2 * scene.step - youngest, root.duration or math.inf)
    interval = burst_interval(root)
    births = (_rate(root) * span + root.burst * (int(span / interval) + 1 if interval else 1)) * scales[0]
    index = next(index for index, emitter in enumerate(scene.emitter) if emitter is root)
    return Lineage(index, scales[-1], density, offspring, youngest, oldest, math.ceil(offspring * (births + 2)))


def _litter(scene: Scene, parent: Emitter, child: Emitter, scale: float, at_most: bool) -> float:
    """The children of one parent particle in its whole life."""
    if child.trigger == "trail":
        return child.rate * scale * (parent.lifetime[1] if at_most else _mean_life(parent))
    bouncing = child.trigger == "collision" and any(
        collider.response == "bounce" and (at_most or collider.bounce > 0.05) for collider in scene.collider
    )
    return child.burst * scale * (_COLLISIONS[at_most] if bouncing else 1)


def _idle(emitter: Emitter) -> bool:
    return emitter.muted or (emitter.shape in ("mesh", "picture") and emitter.file is None)


def _rate(emitter: Emitter) -> float:
    return emitter.rate + emitter.distance_rate * _TYPICAL_SPEED


def _mean_life(emitter: Emitter) -> float:
    return sum(emitter.lifetime) / 2
