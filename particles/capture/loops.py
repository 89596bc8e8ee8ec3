"""Loops that need no cross-fade.

Take only the particles that are born within one loop's length, and follow them to their deaths. Show that run several
times at once, each a loop's length ahead of the one before. At the seam every run has come to where the next one began,
so the picture repeats, though no particle fades or jumps. It needs particles that don't act on each other.
"""

import math
from dataclasses import dataclass

import numpy as np

from particles.capture.shot import Shot
from particles.render.trails import has_trails
from particles.scene.animation import Animation, Track
from particles.scene.emitters import Emitter
from particles.scene.model import Scene
from particles.scene.playback import Playback
from particles.scene.solvers import SOLVERS
from particles.scene.spans import emitter_spans
from particles.scene.systems import running_emitters, systems_of

MOST_RUNS = 16

_SLACK = 1e-6  # of a step


@dataclass(frozen=True)
class Overlap:
    scene: Scene  # with its births in one loop's length, and a step that divides that
    steps: int  # of one loop
    runs: int
    lead: int  # frames that are drawn first, so that the first that is kept has trails


def overlap_for(scene: Scene, shot: Shot) -> Overlap | None:
    """Return None if the scene can't loop in this way."""
    length = float(len(shot.frames) / shot.fps) * scene.time_scale
    begin, tracks = float(shot.time_of(shot.frames.start)) * scene.time_scale, Animation(scene, scene.keyframe).tracks
    if any(SOLVERS[name].interacting for name in systems_of(scene)) or not _repeats(scene, tracks, length):
        return None
    emitters, spans, lead = running_emitters(scene), emitter_spans(scene), has_trails(scene)
    roots = [index for index, emitter in emitters.items() if not emitter.parent]
    for span in (spans[index] for index in roots):
        endless = span.first_birth <= begin and span.last_birth == math.inf
        if not endless and (lead or not begin <= span.first_birth <= span.last_birth < begin + length):
            return None
    memory = max((_memory(scene, emitters, index, tracks) for index in roots), default=math.inf)
    if memory / length + 1 + lead > MOST_RUNS:
        return None
    steps = max(round(length / scene.step), 1)
    step = length / steps
    first = int(begin / step + _SLACK) + lead * steps - 0.5
    windowed = scene.model_copy(update={"step": step}).with_birth_window((first * step, (first + steps) * step))
    return Overlap(windowed, steps, 1 + lead + math.ceil(memory / length), lead * len(shot.frames))


def _repeats(scene: Scene, tracks: list[Track], length: float) -> bool:
    """Whether all that would jump at the seam has come round by then: the view, the colliders, and birth places."""
    meshes = [dict(item) for item in (*scene.emitter, *scene.collider) if not item.muted]
    if any(not binding.muted for binding in scene.binding) or any(Playback().plays(m.get("file")) for m in meshes):
        return False
    for track in tracks:
        table, times = track.steps[0], track.keys.times
        shows = table in ("camera", "render", "collider") or {"position", "rotation"} & set(track.steps[2:3])
        laps = length / (times[-1] - times[0]) if len(times) > 1 else 1.0
        if shows and table != "force" and len(times) > 1 and not (track.keys.loop and abs(laps - round(laps)) < 1e-3):
            return False
    return True


def _memory(scene: Scene, emitters: dict[int, Emitter], index: int, tracks: list[Track]) -> float:
    """The longest time from a particle's birth to the death of its last descendant."""
    emitter = emitters[index]
    keyed = [track.keys.values for track in tracks if track.steps[:3] == ("emitter", index, "lifetime")]
    life = max([emitter.lifetime[1], *(float(np.max(values)) for values in keyed)])
    children = (other for other, child in emitters.items() if scene.parent_of(child) is emitter)
    after = max((_memory(scene, emitters, child, tracks) for child in children), default=0.0)
    return math.inf if emitter.waits_ageless else emitter.delay + life + after
