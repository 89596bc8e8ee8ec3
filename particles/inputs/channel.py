"""What one live binding has received, and the signal that this makes."""

import math
from collections import deque

import numpy as np

from particles.inputs.recording import Take
from particles.scene.bindings import Binding
from particles.scene.signals import Ramp, Signal, smoothed

_MOST_ONSETS = 64  # that are remembered


class Channel:
    def __init__(self) -> None:
        self.value: float | None = None  # as it arrived; None until anything has
        self.level = 0.0  # the share of the binding's range, at the end of the latest frame
        self.last_heard = -math.inf  # the microphone's time of its latest onset
        self.take = Take()
        self._pressed: float | None = None  # the strongest onset since the latest step; a frame has at most one
        self._onsets: deque[tuple[float, float]] = deque(maxlen=_MOST_ONSETS)  # their times and strengths
        self._moving = False

    def press(self, strength: float) -> None:
        self._pressed = max(strength, self._pressed or 0.0)

    def rewind(self) -> None:
        self._onsets.clear()

    def signal(self, binding: Binding, begin: float, end: float, time_scale: float) -> Signal | None:
        """For a frame whose steps go from `begin` to `end`, which is later."""
        if binding.follows_onsets:
            return self._pulses(binding, begin, end, time_scale)
        if self.value is None:
            return None
        wanted = float(binding.scaled(np.array(self.value)))
        first = self.level if self._moving else wanted
        levels = smoothed(np.array([first, wanted]), (end - begin) / time_scale, binding.attack, binding.release)
        self.level, self._moving = float(levels[1]), True
        return Ramp(begin, end, first, self.level)

    def held(self, binding: Binding, time: float, time_scale: float, *, paused: bool) -> Signal | None:
        """For a frame that takes no step. While the scene is paused, a control acts at once and presses are dropped."""
        if binding.follows_onsets:
            self._pressed = None if paused else self._pressed
            return self._pulses(binding, time, time, time_scale)
        if self.value is not None and (paused or not self._moving):
            self.level = float(binding.scaled(np.array(self.value)))
        return None if self.value is None else Ramp(time, time, self.level, self.level)

    def record(self, begin: float, end: float) -> None:
        """Add the frame that `signal` has just made to the take."""
        take = self.take
        take.onsets += [time for time, _ in list(self._onsets)[-1:] if time > begin]
        if (self._moving or self._onsets) and (not take.times or end > take.times[-1] + 1e-4):
            take.times.append(end)
            take.levels.append(self.level)

    def _pulses(self, binding: Binding, begin: float, end: float, time_scale: float) -> Signal:
        moment = begin + (end - begin) * 1e-4  # just inside the frame's first step
        if self._pressed is not None and end > begin:
            self._onsets.append((moment, self._pressed))
            self._pressed = None
        times, strengths = np.array(self._onsets).reshape(-1, 2).T
        pulses = binding.pulses(times, strengths, time_scale)
        self.level = pulses.level_at(end)
        return pulses
