"""When each emitter gives birth, and when a scene is over. It follows from the scene's numbers alone."""

import math
from dataclasses import dataclass

import numpy as np

from particles.scene.animation import Animation, Track
from particles.scene.emitters import LONGEST_LIFE, Emitter
from particles.scene.model import Scene
from particles.scene.paths import resolve
from particles.scene.shapes import SAMPLED
from particles.scene.solvers import SOLVERS
from particles.scene.systems import running_emitters, systems_of

Span = tuple[float, float]  # from and to, in seconds of the film


@dataclass(frozen=True)
class ActiveSpan:
    """Times in simulated seconds. An end that never comes is infinite."""

    first_birth: float
    last_birth: float
    first_death: float
    last_death: float


_SCHEDULE = ("rate", "distance_rate", "burst", "burst_interval", "start", "duration")
_ENDLESS = ActiveSpan(0.0, math.inf, 0.0, math.inf)


def emitter_spans(scene: Scene) -> list[ActiveSpan]:
    """One for each emitter, muted or not. Keyframes count with their extremes."""
    tracks = Animation(scene, scene.keyframe).tracks

    def span_of(emitter: Emitter) -> ActiveSpan:
        own = ("emitter", scene.emitter.index(emitter))
        keyed = {str(track.steps[2]): track for track in tracks if track.steps[:2] == own}
        parent, traits = scene.parent_of(emitter), SOLVERS[scene.solver_of(emitter)]
        bound = (resolve(scene, binding.target) for binding in scene.binding if not binding.muted)
        driven = any(steps[:2] == own and steps[2] in _SCHEDULE for steps in bound)
        if parent:
            first, last = _births_of_child(emitter, span_of(parent) if isinstance(parent, Emitter) else _ENDLESS)
        else:
            first, last = _births(emitter, keyed, flows=driven or "emitter.rate" in traits.unused)
            if (scene.count or scene.budget) and last == math.inf and not traits.interacting:
                first = min(first, -emitter.lifetime[1])  # it starts in its steady state
        if traits.volume:
            return ActiveSpan(first, last, first, last + _fading_time(scene))
        lives = np.ravel(keyed["lifetime"].keys.values if "lifetime" in keyed else emitter.lifetime)
        if traits.interacting and not emitter.expire:
            return ActiveSpan(first, last, first, math.inf)
        leaves = last
        if emitter.waits_ageless and not traits.interacting:
            bound = (resolve(scene, binding.target) for binding in scene.binding if not binding.muted)
            leaves = math.inf if keyed or any(steps[:2] == own for steps in bound) else max(last, _release(emitter))
        return ActiveSpan(first, last, first + float(lives.min()), leaves + float(lives.max()))

    return [span_of(emitter) for emitter in scene.emitter]


def one_shot_end(scene: Scene) -> float | None:
    """When the last particle dies, for a scene that gives birth to some and then stays empty.

    Particles with the longest lifetime that there is are meant to stay.
    """
    if any(system.group for system in systems_of(scene).values()):
        return None
    spans = emitter_spans(scene)
    end = max((spans[index].last_death for index in running_emitters(scene)), default=math.inf)
    return end if 0 < end < LONGEST_LIFE else None


def one_shot_span(scene: Scene) -> Span | None:
    """From the first birth to the last death, in seconds of the film, for an effect whose emitters all stop.

    The timeline's end cuts it short, and ends one whose particles stay.
    """
    running = running_emitters(scene)
    spans = [span for index, span in enumerate(emitter_spans(scene)) if index in running]
    ends = [end for end in (one_shot_end(scene), scene.timeline.end) if end]
    if not (spans and ends) or any(span.last_birth == math.inf for span in spans):
        return None
    first = max(min(span.first_birth for span in spans), 0.0)
    return (first / scene.time_scale, min(ends) / scene.time_scale) if first < min(ends) else None


def missed_birth(before: Scene, after: Scene, time: float) -> float | None:
    """The first birth of the emitters that an edit has added or unmuted, and whose births are over by `time`."""
    old, new = running_emitters(before).values(), running_emitters(after)
    if len(new) <= len(old):
        return None
    spans = emitter_spans(after)
    added = (spans[index] for index, emitter in new.items() if not emitter.parent and emitter not in old)
    return min((span.first_birth for span in added if span.last_birth < time), default=None)


def _births(emitter: Emitter, keyed: dict[str, Track], *, flows: bool) -> tuple[float, float]:
    """An emitter that `flows`, as a liquid's or a bound one does, needs no rate of its own."""
    first = emitter.start - emitter.prewarm
    if keyed.keys() & {"start", "duration", "prewarm", "burst_interval"}:
        return first, math.inf
    if flows:
        return first, first + (emitter.duration or math.inf)
    repeating = ["rate", "distance_rate", *["burst"] * bool(emitter.burst_interval)]
    last = max(
        _end_of(keyed[key]) if key in keyed else math.inf if getattr(emitter, key) else first for key in repeating
    )
    return first, min(max(last, first), first + (emitter.duration or math.inf))


def _fading_time(scene: Scene) -> float:
    """By when a gas's smoke has faded to a hundredth."""
    return math.log(100) / scene.gas.dissipation if scene.gas.dissipation else math.inf


def _release(emitter: Emitter) -> float:
    """A time by which the hold's range has swept past all of the emitter's particles."""
    hold = emitter.hold
    if not hold or hold.sweep <= 0 or hold.curve[0][1] > 0:
        return math.inf
    greatest = 1.0 if hold.by in ("noise", "random") else math.inf
    if hold.by in ("position", "distance") and emitter.shape not in ("mesh", "curve"):
        reach = {
            "box": math.hypot(*emitter.size) / 2,
            "line": emitter.length / 2,
            "cone": emitter.radius + emitter.length,
        }
        # A picture's height isn't known here, so allow for one that is taller than it is wide.
        extent = emitter.scale if emitter.shape in SAMPLED else reach.get(emitter.shape, emitter.radius)
        greatest = math.dist(emitter.position, hold.position) + extent + emitter.thickness
    return (greatest + hold.noise - hold.range[0]) / hold.sweep


def _end_of(track: Track) -> float:
    """The time from which a keyed value stays 0."""
    keys = track.keys
    return math.inf if keys.loop or keys.values[-1] else keys.times[-1]


def _births_of_child(emitter: Emitter, parent: ActiveSpan) -> tuple[float, float]:
    first = (parent.first_death if emitter.trigger == "death" else parent.first_birth) + emitter.delay
    last = parent.last_death + emitter.delay * (emitter.trigger != "trail")
    if emitter.start or emitter.duration:
        start = emitter.start - emitter.prewarm
        first, last = max(first, start), min(last, start + (emitter.duration or math.inf) + emitter.delay)
    return first, max(last, first)
