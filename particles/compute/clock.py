"""Converting the times on OpenCL's events to the host's clock."""

import time
from collections.abc import Callable
from time import perf_counter_ns
from typing import Any

import numpy as np
import pyopencl as cl

_APPLE_TICK = (125, 3)  # nanoseconds, as a fraction. Apple Silicon's driver counts the processor's 24 MHz ticks.
_PAUSE_NS = 2_000_000
_ATTEMPTS = 5
_QUEUED, _START, _END = cl.profiling_info.QUEUED, cl.profiling_info.START, cl.profiling_info.END


class OpenCLClock:
    """Relates a profiling queue's clock to `time.perf_counter_ns`. Making one waits for the queue."""

    def __init__(self, queue: cl.CommandQueue) -> None:
        self._queue = queue
        self._time_of: Callable[[cl.Event, Any], Any] = cl.Event.get_profiling_info  # `.profile` is much slower
        self._scratch: cl.Buffer | None = None
        if not self._queued_at(cl.enqueue_marker(queue)):  # Intel's CPU driver on Windows doesn't time markers
            self._scratch = cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, 4)
        self._tick = self._measure_tick()
        self._offset = 0
        self._pending: tuple[int, cl.Event] | None = None
        self.calibrate()
        queue.finish()
        self.update()

    def calibrate(self) -> None:
        """Start comparing the two clocks again, since they drift. `update` takes the result once it has arrived."""
        self._pending = perf_counter_ns(), self._enqueue_probe()

    def update(self) -> None:
        if self._pending and self._pending[1].command_execution_status == cl.command_execution_status.COMPLETE:
            (host, event), self._pending = self._pending, None
            self._offset = host - self._queued_at(event) * self._tick[0] // self._tick[1]

    def interval(self, event: cl.Event) -> tuple[int, int]:
        """When a completed command started and ended, in the host's nanoseconds."""
        (numerator, denominator), offset = self._tick, self._offset
        start, end = self._time_of(event, _START), self._time_of(event, _END)
        return start * numerator // denominator + offset, end * numerator // denominator + offset

    def close(self) -> None:
        self._pending = self._scratch = None

    def _enqueue_probe(self) -> cl.Event:
        """A command that does next to nothing, for the time at which the driver says that it was queued."""
        if self._scratch is None:
            return cl.enqueue_marker(self._queue)
        return cl.enqueue_fill_buffer(self._queue, self._scratch, np.zeros((), np.uint32), 0, 4)

    def _measure_tick(self) -> tuple[int, int]:
        """Queue two commands a short pause apart. A clock that counts nanoseconds advances by at least that pause."""
        for _ in range(_ATTEMPTS):
            began, first = perf_counter_ns(), self._enqueue_probe()
            paused = perf_counter_ns()
            time.sleep(_PAUSE_NS / 1e9)
            resumed, second = perf_counter_ns(), self._enqueue_probe()
            shortest, longest = resumed - paused, perf_counter_ns() - began
            if 0 < self._queued_at(second) - self._queued_at(first) < shortest / 4:
                return _APPLE_TICK
            if longest < 4 * shortest:  # or else this thread was held up, and ticks could pass for nanoseconds
                break
        return 1, 1

    def _queued_at(self, event: cl.Event) -> int:
        """Waits for the event. 0 if the driver doesn't say."""
        event.wait()
        try:
            return int(self._time_of(event, _QUEUED))
        except cl.Error:
            return 0
