"""Keeping the window alive while the compiler or the device takes its time."""

import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from time import perf_counter
from typing import TypeVar

Result = TypeVar("Result")

_LONGEST_GAP = 0.04  # seconds without a new picture, after which the window is redrawn
_SHORTEST_GAP = 0.02  # the work gets at least this long between two redraws
_NOTICEABLE = 0.3  # seconds of waiting, after which the user is told why
# Each call into GLFW or OpenGL gives up Python's lock, and waits this long for busy work to hand it back.
_SWITCH_SECONDS = 0.0002


class Waiter:
    """Runs slow work on another thread, and calls `redraw` on this one until it is done.

    To the caller that is an ordinary blocking call. `redraw` must leave the engine and the device alone.
    """

    def __init__(self, redraw: Callable[[], None]) -> None:
        self.redraw = redraw
        self.redrawing = False
        self._worker = ThreadPoolExecutor(1, "waited for")
        self._frame_shown = self._redrawn = perf_counter()
        self._usual_switch = sys.getswitchinterval()
        sys.setswitchinterval(_SWITCH_SECONDS)

    @property
    def stalled(self) -> bool:
        """Whether this is a redraw in a wait that the user will have noticed."""
        return self.redrawing and perf_counter() - self._frame_shown > _NOTICEABLE

    def frame_shown(self) -> None:
        """Call this after each ordinary frame."""
        self._frame_shown = self._redrawn = perf_counter()

    def run(self, work: Callable[[], Result]) -> Result:
        """Return what `work` returns, or raise what it raises."""
        future = self._worker.submit(work)
        try:
            while not wait([future], max(self._redrawn + _LONGEST_GAP - perf_counter(), _SHORTEST_GAP)).done:
                self._redraw()
        finally:
            wait([future])  # after an error in `redraw` too: nothing may be freed under the work
        return future.result()

    def redraw_if_due(self) -> None:
        """For slow work that has to stay on this thread: call this between its pieces."""
        if perf_counter() - self._redrawn > _SHORTEST_GAP:
            self._redraw()

    def close(self) -> None:
        self._worker.shutdown()
        sys.setswitchinterval(self._usual_switch)

    def _redraw(self) -> None:
        self.redrawing = True
        try:
            self.redraw()
        finally:
            self.redrawing, self._redrawn = False, perf_counter()
