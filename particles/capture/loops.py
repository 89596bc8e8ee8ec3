"""How a loop closes without ghosts, where a scene allows that.

Effects overlap. Take only the particles that are born within one loop's length, and follow them to their deaths. Show
that run several times at once, each a loop's length ahead of the one before. At the seam every run has come to where
the next one began, so the picture repeats, though no particle fades or jumps.

A gas is steered. The loop begins with a run that is one length ahead, whose velocity and then whose smoke are drawn
towards those of the run that ends the loop. The pictures cross-fade only once the two gases are nearly the same.
"""

import math
from dataclasses import dataclass

import numpy as np

from particles.capture.shot import Shot
from particles.render.trails import has_trails
from particles.scene.animation import Animation, Track
from particles.scene.emitters import Emitter
from particles.scene.model import MOST_PARTICLES, Scene
from particles.scene.playback import Playback
from particles.scene.solvers import SOLVERS
from particles.scene.spans import emitter_spans
from particles.scene.systems import has_volume, running_emitters, systems_of
from particles.solvers.counts import count_of

MOST_RUNS = 16

_SLACK = 1e-6  # of a step
_LONGEST_STEERING = 3  # seconds
_GAS_PREWARM = 4.0  # seconds in which a plume takes its shape
# The parts of the steering in which the velocity, the smoke and the picture change over.
_MOTION, _MATTER, _PICTURE = (0.0, 0.4), (0.35, 0.85), (0.55, 1.0)


@dataclass(frozen=True)
class Overlap:
    scene: Scene  # with its births in one loop's length, and a step that divides that
    steps: int  # of one loop
    runs: int
    lead: int  # frames that are drawn first, so that the first that is kept has trails


@dataclass(frozen=True)
class Steering:
    """The hand-over from the later run of a gas to the earlier one."""

    shot: Shot

    def picture_share(self, frame: int) -> float:
        """The later run's."""
        return self._left(frame, _PICTURE)

    def approach(self, frame: int) -> tuple[float, float]:
        """The shares of the way that the later run's velocity and its smoke are to go, as this frame begins."""
        motion, matter = (
            1 - self._left(frame, part) / max(self._left(frame - 1, part), 1e-9) for part in (_MOTION, _MATTER)
        )
        return motion, matter

    def _left(self, frame: int, part: tuple[float, float]) -> float:
        shot = self.shot
        length = max(min(len(shot.frames) - 1, int(_LONGEST_STEERING * shot.fps)), 1)
        place = min(max(((frame - shot.frames.start) / length - part[0]) / (part[1] - part[0]), 0.0), 1.0)
        return 1 - place * place * (3 - 2 * place)


def in_steady_state(scene: Scene) -> Scene:
    """Emitters that are still filling the scene can't loop. So an effect gets a count, and a gas a prewarm."""

    def started(emitter: Emitter) -> Emitter:
        if SOLVERS[scene.solver_of(emitter)].volume and not (emitter.duration or emitter.parent or emitter.prewarm):
            return emitter.model_copy(update={"prewarm": emitter.start + _GAS_PREWARM * scene.time_scale})
        return emitter

    count = scene.count
    if scene.emitter and not (scene.count or scene.budget):
        count = min(count_of(scene), MOST_PARTICLES) or None
    return scene.model_copy(update={"count": count, "emitter": tuple(map(started, scene.emitter))})


def overlap_for(scene: Scene, shot: Shot) -> Overlap | None:
    """Return None if the scene can't loop in this way."""
    length = float(len(shot.frames) / shot.fps) * scene.time_scale
    begin, tracks = float(shot.time_of(shot.frames.start)) * scene.time_scale, Animation(scene, scene.keyframe).tracks
    independent = not (has_volume(scene) or any(SOLVERS[name].interacting for name in systems_of(scene)))
    if not (independent and _repeats(scene, tracks, length)):
        return None
    emitters, spans, lead = running_emitters(scene), emitter_spans(scene), has_trails(scene)
    roots = [index for index, emitter in emitters.items() if not emitter.parent]
    for emitter, span in ((emitters[index], spans[index]) for index in roots):
        sparse = 0 < emitter.rate * length < 1 or emitter.burst_interval > length  # the loop might miss all its births
        endless = span.first_birth <= begin and span.last_birth == math.inf and not sparse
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
