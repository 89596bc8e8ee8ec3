"""An emitter within one step. Its keyframes cut the step into spans, in each of which it moves smoothly."""

import bisect
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from particles.scene.animation import Track
from particles.scene.bindings import DrivenKeys
from particles.scene.emitters import Emitter
from particles.scene.geometry import turn_between
from particles.scene.keyframes import Keyframes
from particles.scene.params import ORIGIN, Vector
from particles.scene.paths import replaced

_INSIDE = 1e-6  # of a span: its ends are read from just inside, so that a jump there belongs to neither side
_MOST_SPANS = 64
_LARGEST_TURN = 60.0  # degrees in a span


@dataclass(frozen=True, slots=True)
class EmitterSpan:
    begin: float
    end: float
    emitter: Emitter  # at the end
    position: Vector  # this and the rotation: at the beginning
    rotation: Vector
    rate: float  # the mean

    @property
    def distance(self) -> float:
        return math.dist(self.position, self.emitter.position)

    @property
    def turn(self) -> Vector:
        """From the first rotation to the last: the axis, times the angle in radians."""
        return ORIGIN if self.rotation == self.emitter.rotation else turn_between(self.rotation, self.emitter.rotation)


def spans_of(
    emitter: Emitter, tracks: Sequence[Track], last: Sequence[Vector], begin: float, end: float
) -> list[EmitterSpan]:
    """`emitter` is as at `end`, and `tracks` are its own.

    Without any on its pose, it comes from `last`, if that is known.
    """
    position, rotation = last or (emitter.position, emitter.rotation)
    if not tracks:
        return [EmitterSpan(begin, end, emitter, position, rotation, emitter.rate)]
    keyed = {track.steps[2] for track in tracks}
    cuts = sorted({time for track in tracks for time in _key_times(track.keys, begin, end)})
    times = [begin, *cuts[:: len(cuts) // _MOST_SPANS + 1], end]
    if "rotation" in keyed:
        times = [begin, *(time for pair in pairwise(times) for time in _short_turns(emitter, tracks, *pair))]
    spans = []
    for opens, closes in pairwise(times):
        margin = max(_INSIDE * (closes - opens), 4 * math.ulp(closes))
        first, final = _at(emitter, tracks, opens + margin), _at(emitter, tracks, closes - margin)
        rate = emitter.rate
        if "rate" in keyed:  # Simpson's rule, which is exact for every kind of easing
            rate = (first.rate + 4 * _at(emitter, tracks, (opens + closes) / 2).rate + final.rate) / 6
        position = first.position if "position" in keyed else position
        rotation = first.rotation if "rotation" in keyed else rotation
        spans.append(EmitterSpan(opens, closes, final, position, rotation, rate))
        position, rotation = final.position, final.rotation
    return spans


def _at(emitter: Emitter, tracks: Iterable[Track], time: float) -> Emitter:
    for track in tracks:
        emitter = replaced(emitter, track.steps[2:], track.value_at(time))
    return emitter


def _key_times(keys: Keyframes, begin: float, end: float) -> list[float]:
    """Those between `begin` and `end`, in any lap of a loop."""
    times, slack = keys.times, _INSIDE * (end - begin)
    if isinstance(keys, DrivenKeys):
        return [time for time in keys.corners(begin, end) if begin + slack < time < end - slack]
    period = times[-1] - times[0] if keys.loop else 0.0
    laps = range(1)
    if period:
        laps = range(math.floor((begin - times[0]) / period), math.floor((end - times[0]) / period) + 1)
    found: list[float] = []
    for lap in laps[:_MOST_SPANS]:
        shift = lap * period
        inside = times[bisect.bisect(times, begin + slack - shift) : bisect.bisect(times, end - slack - shift)]
        found += (time + shift for time in (inside[:-1] if period and times[-1] in inside[-1:] else inside))
    return found


def _short_turns(emitter: Emitter, tracks: Sequence[Track], begin: float, end: float) -> list[float]:
    """The ends of spans that each turn too little for their direction to be in doubt."""
    margin = _INSIDE * (end - begin)
    angle = math.dist(_at(emitter, tracks, begin + margin).rotation, _at(emitter, tracks, end - margin).rotation)
    parts = min(int(angle / _LARGEST_TURN) + 1, _MOST_SPANS)
    return [*(begin + (end - begin) * done / parts for done in range(1, parts)), end]
