"""Keyframes: any number or vector of a scene as a function of time."""

import bisect
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import model_validator

from particles.scene.params import Item, param

MOST_KEYS = 10_000


class Keyframes(Item):
    """Moves one value through time. Before the first key and after the last it holds still, unless it loops."""

    target: str = param("camera.yaw", "The value's path, as in emitter.0.position or camera.distance.")
    times: tuple[float, ...] = param((0.0,), "When each key is; rising.", unit="s", limits=(0, 1e9))
    values: tuple[float | tuple[float, ...], ...] = param(
        (0.0,), "The value at each of those times.", limits=(-1e11, 1e11)
    )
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
        if len({np.shape(value) for value in self.values}) > 1:
            raise ValueError("values must all be numbers, or all be lists of one length")
        return self

    def value_at(self, time: float) -> NDArray[np.float64]:
        times = self.times
        if self.loop and len(times) > 1:
            time = times[0] + (time - times[0]) % (times[-1] - times[0])
        index = bisect.bisect_right(times, time) - 1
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
