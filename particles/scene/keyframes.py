"""Keyframes: any number, vector or colour of a scene as a function of time."""

import bisect
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import model_validator

from particles.scene.params import Item, param

MOST_KEYS = 10_000
MOST_JUMPS = 64  # that are reported for one span of time


# A number, a vector, or a colour or gradient in any of its spellings. The target says which it must be.
Key = float | tuple[float, ...] | str | tuple[str, ...] | tuple[tuple[float, str | tuple[float, ...]], ...]


class Jump(NamedTuple):
    """A moment at which an animated value changes at once, without passing through the values between."""

    time: float
    before: NDArray[np.float64]
    after: NDArray[np.float64]


class Keyframes(Item):
    """Moves one value through time. Before the first key and after the last it holds still, unless it loops."""

    target: str = param("camera.yaw", "The value's path, as in emitter.0.position or camera.distance.")
    times: tuple[float, ...] = param((0.0,), "When each key is; rising.", unit="s", limits=(0, 1e9))
    values: tuple[Key, ...] = param((0.0,), "The value at each of those times.", limits=(-1e11, 1e11), widget="keys")
    ease: Literal["linear", "smooth", "spline", "step"] = param(
        "linear", "Between keys: straight; easing to rest at each; one smooth curve through all; or jumping."
    )
    loop: bool = param(False, "Repeat from the first key's time to the last's.")

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        if not 1 <= len(self.times) <= MOST_KEYS or len(self.times) != len(self.values):
            raise ValueError(f"times and values must be equally long, with 1 to {MOST_KEYS:,} entries")
        if any(later - earlier < 1e-6 for earlier, later in zip(self.times, self.times[1:], strict=False)):
            raise ValueError("times must rise")
        return self

    def value_at(self, time: float) -> NDArray[np.float64]:
        """For keys that are numbers or vectors. A `Track` turns colours into those."""
        times = self.times
        _, index, time = self._locate(time)
        if index < 0 or index == len(times) - 1 or self.ease == "step":
            return self._key(max(index, 0))
        span = times[index + 1] - times[index]
        share = (time - times[index]) / span
        start, end = self._key(index), self._key(index + 1)
        if self.ease == "linear":
            return start + (end - start) * share
        eased = start + (end - start) * share * share * (3 - 2 * share)
        if self.ease == "smooth":
            return eased
        return eased + span * share * (1 - share) * ((1 - share) * self._slope(index) - share * self._slope(index + 1))

    def jumps(self, begin: float, end: float) -> list[Jump]:
        """Return the jumps after `begin` and up to `end`, in order: at step keys, and where a loop wraps.

        They are just those that lie between `value_at(begin)` and `value_at(end)`, or the last MOST_JUMPS of them.
        """
        times, last = self.times, len(self.times) - 1
        (first_lap, first_index, _), (lap, index, _) = self._locate(begin), self._locate(end)
        stepped, found = self.ease == "step", []
        if not stepped:
            first_index = index = 0  # only the wraps count
        for _ in range(MOST_JUMPS):
            if (lap, index) <= (first_lap, first_index) or (index <= 0 and not self.loop):
                break
            before, after = self._key(index - 1 if index else last - stepped), self._key(index)
            if not np.array_equal(before, after):
                found.append(Jump(min(max(times[index] + lap * (times[-1] - times[0]), begin), end), before, after))
            lap, index = (lap, index - 1) if index else (lap - 1, (last - 1) * stepped)
        return found[::-1]

    def travel(self, begin: float, end: float) -> NDArray[np.float64]:
        """Return by how much the value changes from `begin` to `end`, leaving out its jumps."""
        if self.ease == "step":
            return np.zeros_like(self._key(0))
        laps = self._locate(end)[0] - self._locate(begin)[0]
        return self.value_at(end) - self.value_at(begin) + laps * (self._key(-1) - self._key(0))

    def _locate(self, time: float) -> tuple[int, int, float]:
        """Return the number of the loop's lap, the last key up to `time` (-1 for none), and the time within the lap."""
        times = self.times
        if self.loop and len(times) > 1:
            lap, within = divmod(time - times[0], times[-1] - times[0])
            time = times[0] + within
            return int(lap), min(bisect.bisect_right(times, time), len(times) - 1) - 1, time
        return 0, bisect.bisect_right(times, time) - 1, time

    def _key(self, index: int) -> NDArray[np.float64]:
        return np.asarray(self.values[index], np.float64)

    def _slope(self, index: int) -> NDArray[np.float64]:
        """Catmull and Rom's tangent. A loop's first and last keys are each other's neighbours."""
        times, last = self.times, len(self.times) - 1
        if self.loop and index in (0, last):
            rise = self._key(1) - self._key(0) + self._key(last) - self._key(last - 1)
            return rise / (times[1] - times[0] + times[last] - times[last - 1])
        before, after = max(index - 1, 0), min(index + 1, last)
        return (self._key(after) - self._key(before)) / (times[after] - times[before])
