"""When an emitter's particles are born."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from particles.scene.animation import Track
from particles.scene.emitters import Emitter
from particles.scene.solvers import EVENTS
from particles.solvers.spawning.motion import EmitterSpan, spans_of

SLACK = 1e-9  # seconds: a burst that rounding puts just after a step's end still belongs to that step
_FEWEST_IN_ORDER_OF_PLACE = 512  # births in a step; see `main_coordinate` in kernels/spawning/shapes.h
_GOLDEN_SHARE = (3 - math.sqrt(5)) / 2


@dataclass(frozen=True, slots=True)
class Batch:
    """Births within one span, `together` at a time. `first` and `spacing` are shares of the span."""

    span: EmitterSpan
    count: int
    together: int
    first: float
    spacing: float

    @property
    def stride(self) -> int:
        """Shuffles the moments of birth, so that neighbours in space aren't born one after another."""
        if self.together > 1 or self.count < _FEWEST_IN_ORDER_OF_PLACE:
            return 1
        stride = round(self.count * _GOLDEN_SHARE)
        while math.gcd(stride, self.count) > 1:
            stride += 1
        return stride


@dataclass
class Schedule:
    """Carries the fractions of births from step to step, so that no rate is too low for any step."""

    head_start: float = 0.0  # how much earlier than written the emitter starts, to be in its steady state at time 0
    owed: float = 0.5  # towards the next birth at the rate; a half, so that rounding can't lose a whole one
    owed_burst: float = 0.5

    def active_times(self, emitter: Emitter) -> tuple[float, float]:
        """When the emitter starts and stops."""
        start = emitter.start - emitter.prewarm - self.head_start
        return start, start + emitter.duration if emitter.duration else math.inf

    def batches(self, span: EmitterSpan, rate: float, distance_rate: float, burst: float) -> list[Batch]:
        """The births after the span's beginning and up to its end."""
        emitter, begin, end = span.emitter, span.begin, span.end
        start, stop = self.active_times(emitter)
        first_burst = start if emitter.burst_interval else start + self.head_start  # a single burst keeps its time
        found = [self._bursts(span, burst, first_burst, stop)] if burst else []
        opens, closes = max(begin, start), min(end, stop)
        if closes > opens:
            share = (closes - opens) / (end - begin)
            amount = rate * (closes - opens) + (distance_rate and distance_rate * span.distance * share)
            count = int(self.owed + amount)
            if count:
                first = (opens - begin) / (end - begin) + share * (1 - self.owed) / amount
                found.append(Batch(span, count, 1, first, min(share / amount, 1)))
            self.owed += amount - count
        return [batch for batch in found if batch.count]

    def _bursts(self, span: EmitterSpan, size: float, start: float, stop: float) -> Batch:
        interval, begin, end = burst_interval(span.emitter), span.begin, span.end

        def fired_by(time: float) -> int:
            if time + SLACK < start:
                return 0
            return int(max(min(time + SLACK, stop - SLACK) - start, 0) / interval) + 1 if interval else 1

        before = fired_by(begin)
        bursts = fired_by(end) - before
        if bursts <= 0:
            return Batch(span, 0, 1, 0, 0)
        amount = size * bursts
        count = int(self.owed_burst + amount)
        self.owed_burst += amount - count
        first = (start + before * interval - begin) / (end - begin)
        return Batch(span, count, max(-(-count // bursts), 1), first, min(interval / (end - begin), 1))


def child_amounts(emitter: Emitter, tracks: Sequence[Track], begin: float, end: float) -> tuple[float, float]:
    """A child emitter's births from one parent particle: for each event or second, and for each metre.

    Rates are the means from `begin` to `end`, so that a pulse counts however short it is.
    """
    if emitter.trigger in EVENTS:
        return emitter.burst, 0.0
    start, stop = _child_times(emitter)
    opens, closes = max(begin, start), min(end, stop)
    if closes <= opens:
        return 0.0, 0.0
    rate = distance_rate = 0.0
    for span in spans_of(emitter, tracks, (), opens, closes):
        share = (span.end - span.begin) / (end - begin)
        rate, distance_rate = rate + share * span.rate, distance_rate + share * span.emitter.distance_rate
    return rate, distance_rate


def event_window(emitter: Emitter, begin: float, end: float) -> tuple[float, float]:
    """The shares of a step between which an event gives a child emitter births. The whole step is from −1 to 2."""
    first, last = ((time - begin) / max(end - begin, SLACK) for time in _child_times(emitter))
    return -1.0 if first <= 0 else min(first, 2.0), 2.0 if last > 1 else max(last, -1.0)


def _child_times(emitter: Emitter) -> tuple[float, float]:
    start = emitter.start - emitter.prewarm if emitter.start or emitter.duration else -math.inf
    return start, start + emitter.duration if emitter.duration else math.inf


def burst_interval(emitter: Emitter) -> float:
    """Bursts repeat at most a thousand times a second."""
    return max(emitter.burst_interval, 1e-3) if emitter.burst_interval else 0.0
