"""What a binding follows: a level from 0 to 1, as a function of time. No files and no devices."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Doubles = NDArray[np.float64]

_BUSY_SPAN = 5.0  # seconds. Counts are estimated for a signal's busiest stretch of this length
_MOST_OVERLAPPING = 8  # pulses that are looked at for one moment
_MOST_LAPS = 64  # of a repeating signal in one span of time


@dataclass(frozen=True, eq=False)
class Envelope:
    """Straight lines between evenly spaced levels. It is 0 outside them, unless it repeats."""

    levels: NDArray[np.floating]
    start: float  # the time of the first level
    spacing: float  # seconds
    period: float = 0.0  # after which it repeats, in both directions; 0 if it doesn't

    def level_at(self, time: float) -> float:
        since = (time - self.start) % self.period if self.period else time - self.start
        index, share = divmod(since / self.spacing, 1)
        if not 0 <= index < len(self.levels) - 1:
            return 0.0
        first, second = self.levels[int(index) : int(index) + 2].tolist()
        return float(first + (second - first) * share)

    def corners(self, begin: float, end: float) -> list[float]:
        """The times from `begin` to `end` at which it bends or jumps."""
        found: list[float] = []
        for shift in _laps(self.start, self.period, begin, end):
            start = self.start + shift
            first = max(math.ceil((begin - start) / self.spacing), 0)
            last = min(math.floor((end - start) / self.spacing), len(self.levels) - 1)
            found += (start + index * self.spacing for index in range(first, last + 1, (last - first) // 256 + 1 or 1))
        return found

    @cached_property
    def busiest_level(self) -> float:
        """The mean level in its busiest few seconds."""
        span = min(max(round(_BUSY_SPAN / self.spacing), 1), len(self.levels))
        sums = np.concatenate([[0.0], np.cumsum(self.levels, dtype=np.float64)])
        return float((sums[span:] - sums[:-span]).max() / span)

    @cached_property
    def steepest(self) -> float:
        """The most that the level changes in a second."""
        return float(np.abs(np.diff(self.levels)).max() / self.spacing)


@dataclass(frozen=True, eq=False)
class Pulses:
    """At each onset the level rises to a height in `attack` seconds. It then dies away, and is 0 after `release`."""

    times: Doubles  # rising
    heights: Doubles
    attack: float
    release: float
    period: float = 0.0  # after which they repeat, in both directions; 0 if they don't

    def onsets(self, begin: float, end: float) -> list[tuple[float, float]]:
        """The time and the height of each onset after `begin` and up to `end`."""
        found: list[tuple[float, float]] = []
        for shift in _laps(float(self.times[0]), self.period, begin, end) if len(self.times) else ():
            inside = slice(*np.searchsorted(self.times, (begin - shift, end - shift), "right"))
            found += zip((self.times[inside] + shift).tolist(), self.heights[inside].tolist(), strict=True)
        return found

    def level_at(self, time: float) -> float:
        recent = self.onsets(time - self.attack - self.release, time)[-_MOST_OVERLAPPING:]
        return max((height * self._shape(time - onset) for onset, height in recent), default=0.0)

    def corners(self, begin: float, end: float) -> list[float]:
        delays = {0.0, self.attack, self.attack + self.release}
        return [onset + delay for delay in delays for onset, _ in self.onsets(begin - delay, end - delay)]

    @cached_property
    def shortest_interval(self) -> float:
        """The mean time between onsets in the busiest few seconds."""
        most = (np.searchsorted(self.times, self.times + _BUSY_SPAN) - np.arange(len(self.times))).max(initial=1)
        return min(_BUSY_SPAN, self.period or math.inf) / int(most)

    @cached_property
    def mean_height(self) -> float:
        return float(self.heights.mean()) if len(self.heights) else 0.0

    @property
    def busiest_level(self) -> float:
        return self.mean_height * min((self.attack / 2 + self.release / 3) / self.shortest_interval, 1.0)

    @property
    def steepest(self) -> float:
        return 1 / max(min(self.attack, self.release / 2), 0.02)

    def _shape(self, since: float) -> float:
        if since < self.attack:
            return max(since / self.attack, 0.0) if self.attack else 1.0
        return max(1 - (since - self.attack) / self.release, 0.0) ** 2


@dataclass(frozen=True)
class Ramp:
    """A live control during one frame: it goes from `first` to `last`, and holds still before and after."""

    begin: float
    end: float
    first: float
    last: float

    def level_at(self, time: float) -> float:
        if time >= self.end:
            return self.last
        return self.first + (self.last - self.first) * max(time - self.begin, 0) / (self.end - self.begin or 1)

    def corners(self, begin: float, end: float) -> list[float]:
        return []

    @property
    def busiest_level(self) -> float:
        return self.last

    @property
    def steepest(self) -> float:
        return 0.0


Signal = Envelope | Pulses | Ramp


def smoothed(levels: Doubles, spacing: float, attack: float, release: float) -> Doubles:
    """Slow down levels that are `spacing` seconds apart: a full rise takes `attack`, and a full fall `release`.

    The fall is a parabola. It looks like an exponential decay, but comes to an end.
    """
    elapsed = np.arange(len(levels)) * spacing
    if release > spacing:
        roots = np.maximum.accumulate(np.sqrt(levels) + elapsed / release) - elapsed / release
        levels = np.maximum(roots, 0) ** 2
    if attack > spacing:
        levels = np.minimum.accumulate(levels - elapsed / attack) + elapsed / attack
    return np.clip(levels, 0, 1)


def _laps(start: float, period: float, begin: float, end: float) -> list[float]:
    """By how much each repeat that touches the span is later than the original."""
    if not period:
        return [0.0]
    laps = range(math.floor((begin - start) / period), math.floor((end - start) / period) + 1)
    return [lap * period for lap in laps[-_MOST_LAPS:]]
