"""An emitter's recent births, which decide how much room it needs and how large its particles are drawn."""

import bisect
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from particles.solvers.saved import LATEST, Saved, part, require

_ENTRIES = 1024


@dataclass
class SpawnHistory:
    """Running totals of recent births: as they happened, and as they would have without `count`."""

    times: list[float] = field(default_factory=lambda: [-1e300])
    actual: list[float] = field(default_factory=lambda: [0.0])
    nominal: list[float] = field(default_factory=lambda: [0.0])

    @classmethod
    def restored(cls, saved: Saved) -> Self:
        times, actual, nominal = (list(part(saved, name, [])) for name in ("times", "actual", "nominal"))
        require(len(times) == len(actual) == len(nominal) > 0, "times")
        require({*map(type, times + actual + nominal)} <= {int, float}, "times")
        for column, least, most in ((times, -1e300, LATEST), (actual, 0, 2**56), (nominal, 0, 1e30)):
            require(least <= min(column) and max(column) <= most, "times")
        columns = np.array([times, actual, nominal], float)
        require((np.diff(columns) >= 0).all() and not np.isnan(columns).any(), "times")
        births, written = columns[1:, -1:] - columns[1:]
        require(
            ((births == 0) | (written == 0) | ((1e-30 * written < births) & (births < 1e30 * written))).all(), "nominal"
        )
        return cls(times, actual, nominal)

    def add(self, time: float, births: float, scale: float, memory: float) -> None:
        """Note the births of a step that ends at `time`, and forget those older than `memory` seconds."""
        actual, nominal = self.actual[-1] + births, self.nominal[-1] + births / scale
        if len(self.times) > 2 and time - self.times[-2] < memory / _ENTRIES:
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
