"""When an emitter's particles are born."""

import bisect
import math
from dataclasses import dataclass, field

from particles.scene.emitters import Emitter

_SLACK = 1e-9  # seconds: a burst that rounding puts just after a step's end still belongs to that step
_LEDGER_ENTRIES = 1024
_FEWEST_IN_ORDER_OF_PLACE = 512  # births in a step; see `lead_of` in kernels/effects/shapes.h
_GOLDEN_SHARE = (3 - math.sqrt(5)) / 2


@dataclass(frozen=True, slots=True)
class Batch:
    """Births within one step, `together` at a time. `first` and `spacing` are shares of the step."""

    count: int
    together: int
    first: float
    spacing: float

    @property
    def stride(self) -> int:
        """Steps through the moments of birth, each once. Where ids go round the shape, it keeps time from doing so."""
        if self.together > 1 or self.count < _FEWEST_IN_ORDER_OF_PLACE:
            return 1
        stride = round(self.count * _GOLDEN_SHARE)
        while math.gcd(stride, self.count) > 1:
            stride += 1
        return stride


@dataclass
class Schedule:
    """Carries the fractions of births from step to step, so that no rate is too low for any step."""

    lead: float = 0.0  # how much earlier than written the emitter starts, to be in its steady state at time 0
    owed: float = 0.5  # towards the next birth at the rate; a half, so that rounding can't lose a whole one
    owed_burst: float = 0.5

    def batches(self, emitter: Emitter, scale: float, begin: float, end: float, distance: float) -> list[Batch]:
        """The births after `begin` and up to `end`, in which the emitter moves by `distance`."""
        start = emitter.start - emitter.prewarm - self.lead
        stop = start + emitter.duration if emitter.duration else math.inf
        first_burst = start if emitter.burst_interval else start + self.lead  # a single burst keeps its time
        found = [self._bursts(emitter, scale, begin, end, first_burst, stop)] if emitter.burst else []
        opens, closes = max(begin, start), min(end, stop)
        if closes > opens:
            share = (closes - opens) / (end - begin)
            amount = scale * (emitter.rate * (closes - opens) + emitter.distance_rate * distance * share)
            count = int(self.owed + amount)
            if count:
                found.append(
                    Batch(
                        count,
                        1,
                        (opens - begin) / (end - begin) + share * (1 - self.owed) / amount,
                        min(share / amount, 1),
                    )
                )
            self.owed += amount - count
        return [batch for batch in found if batch.count]

    def _bursts(self, emitter: Emitter, scale: float, begin: float, end: float, start: float, stop: float) -> Batch:
        interval = burst_interval(emitter)

        def fired_by(time: float) -> int:
            if time + _SLACK < start:
                return 0
            return int(max(min(time + _SLACK, stop - _SLACK) - start, 0) / interval) + 1 if interval else 1

        before = fired_by(begin)
        bursts = fired_by(end) - before
        if bursts <= 0:
            return Batch(0, 1, 0, 0)
        amount = emitter.burst * scale * bursts
        count = int(self.owed_burst + amount)
        self.owed_burst += amount - count
        first = (start + before * interval - begin) / (end - begin)
        return Batch(count, max(-(-count // bursts), 1), first, min(interval / (end - begin), 1))


def burst_interval(emitter: Emitter) -> float:
    """Bursts repeat at most a thousand times a second."""
    return max(emitter.burst_interval, 1e-3) if emitter.burst_interval else 0.0


@dataclass
class Ledger:
    """Running totals of recent births: as they happened, and as they would have without `count`."""

    times: list[float] = field(default_factory=lambda: [-1e300])
    actual: list[float] = field(default_factory=lambda: [0.0])
    nominal: list[float] = field(default_factory=lambda: [0.0])

    def add(self, time: float, births: float, scale: float, memory: float) -> None:
        """Note the births of a step that ends at `time`, and forget those older than `memory` seconds."""
        actual, nominal = self.actual[-1] + births, self.nominal[-1] + births / scale
        if len(self.times) > 2 and time - self.times[-2] < memory / _LEDGER_ENTRIES:
            self.times[-1], self.actual[-1], self.nominal[-1] = time, actual, nominal
        else:
            self.times.append(time)
            self.actual.append(actual)
            self.nominal.append(nominal)
        forgotten = self._index(time - memory)
        del self.times[:forgotten], self.actual[:forgotten], self.nominal[:forgotten]

    def births(self, begin: float, end: float) -> float:
        """At least as many as there were from `begin` to `end`."""
        return self.actual[min(self._index(end) + 1, len(self.times) - 1)] - self.actual[self._index(begin)]

    def scale(self, since: float) -> float | None:
        """By how much `count` has multiplied the births since then, if there were any."""
        first = self._index(since)
        actual, nominal = self.actual[-1] - self.actual[first], self.nominal[-1] - self.nominal[first]
        return actual / nominal if actual > 0 and nominal > 0 else None

    def _index(self, time: float) -> int:
        return max(bisect.bisect_right(self.times, time) - 1, 0)
