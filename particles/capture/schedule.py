"""The moments of a run at which an export writes something."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

from particles.scene.model import Scene

_SLACK = 1e-6  # of a step: 1/60 as a float is a little more or less than a frame at 60 a second


@dataclass(frozen=True)
class Moment:
    frame: float  # whole, except after a last stretch that is shorter than the others
    steps: int  # that the export has taken by then
    ahead: float = 0.0  # simulated seconds after the last of them, over which particles fly straight on

    @property
    def number(self) -> int:
        """Of its file."""
        return math.ceil(self.frame)


@dataclass(frozen=True)
class FrameSchedule:
    """Frame n is n / `rate` seconds into the film."""

    numbers: range
    rate: float
    steps: int  # in all
    _steps_a_frame: float
    _step: float
    _origin: int = 0  # the frame at which the export begins

    @classmethod
    def of_steps(cls, scene: Scene, steps: int, every: int, began: int = 0, skipped: int = 0) -> Self:
        """A frame after each `every` steps, and one after the last.

        The numbers count a snapshot's steps too, which are `began`. Frames within the first `skipped` are left out.
        """
        origin = -(-began // every)
        last = origin + -(-steps // every)
        first = min(origin + max(-(-skipped // every), 1), last)
        rate = float(f"{scene.time_scale / (scene.step * every):.12g}")
        return cls(range(first, last + 1), rate, steps, every, scene.step, origin)

    @classmethod
    def of_frames(cls, scene: Scene, frames: range, fps: Fraction) -> Self:
        """The very moments that `particles render` shows in those frames."""
        steps_a_frame = scene.time_scale / scene.step / fps
        return cls(frames, float(fps), int(frames[-1] * steps_a_frame + _SLACK), steps_a_frame, scene.step)

    def __iter__(self) -> Iterator[Moment]:
        for number in self.numbers:
            due = (number - self._origin) * self._steps_a_frame
            steps = int(due + _SLACK) if isinstance(due, float) else due
            if steps > self.steps:
                yield Moment(self._origin + self.steps / self._steps_a_frame, self.steps)
            else:
                yield Moment(number, steps, (due - steps) * self._step if due - steps > _SLACK else 0.0)
