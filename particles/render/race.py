"""Choosing between the two ways of blending sprites, by timing both on the user's own scene and device.

Kernels win on cards with little raster hardware and for crowds of small sprites; OpenGL can win on a desktop card.
"""

from collections.abc import Callable, Hashable
from time import perf_counter

_FIRST_RACE, _BACKOFF = 20, 8  # frames; a scene fills up, so it is timed again, ever more seldom
_LAPS = 3  # frames for each way; the first may compile or allocate, and only the fastest counts
_HOPELESS = 2.0  # times as slow as the other way, at which one drops out a lap early
_MARGIN = 0.85  # OpenGL must take less than this share of the time, since its pictures repeat less exactly


class Race:
    """Call `start` before each frame's drawing, and `finish` after it. `settle` waits for both APIs."""

    def __init__(self, settle: Callable[[], None], clock: Callable[[], float] = perf_counter) -> None:
        self._settle, self._clock = settle, clock
        self._winner = True
        self._subject: Hashable = None
        self._frames, self._due = 0, _FIRST_RACE
        self._times: dict[bool, list[float]] = {}  # by `tiles`, while a race is on
        self._began: float | None = None

    def tiles(self, subject: Hashable) -> bool:
        """Whether the next frame should use tiles. `subject` is whatever makes earlier timings void if it changes."""
        if subject != self._subject:
            self._subject, self._frames, self._due, self._times = subject, 0, _FIRST_RACE, {}
        self._frames += 1
        if self._frames == self._due:
            self._due *= _BACKOFF
            self._times = {self._winner: [], not self._winner: []}
        return self._runner if self._times else self._winner

    def start(self) -> None:
        if self._times:
            self._settle()
            self._began = self._clock()

    def finish(self) -> None:
        began, self._began = self._began, None
        if began is None or not self._times:
            return
        self._settle()
        self._times[self._runner].append(self._clock() - began)
        holder, rival = self._times.values()
        if len(rival) == _LAPS or (len(rival) == _LAPS - 1 and min(rival) > _HOPELESS * min(holder)):
            self._winner = min(self._times[False]) >= _MARGIN * min(self._times[True])
            self._times = {}

    @property
    def _runner(self) -> bool:
        return self._winner if len(self._times[self._winner]) < _LAPS else not self._winner
