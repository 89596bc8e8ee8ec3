"""Asynchronous reads of small results, which arrive a few frames late and never make a frame wait."""

from collections import deque
from typing import Any

import pyopencl as cl
from numpy.typing import NDArray

from particles.compute.array import Array
from particles.compute.runtime import Runtime

_SLOTS = 8


class Readback:
    """`request()` queues a copy of an array; `latest()` is the newest copy that has arrived."""

    def __init__(self, runtime: Runtime, array: Array) -> None:
        self._queue, self._waits, self._array = runtime.queue, runtime.waits, array
        self._pending: deque[tuple[cl.Event, NDArray[Any]]] = deque()
        self._latest: NDArray[Any] | None = None
        self._requests = 0
        # NVIDIA's driver waits inside a read into pageable memory, whatever the blocking flag says.
        pinned = cl.Buffer(runtime.context, cl.mem_flags.ALLOC_HOST_PTR, _SLOTS * array.nbytes)
        access: Any = cl.map_flags.READ | cl.map_flags.WRITE
        self._slots, _ = cl.enqueue_map_buffer(runtime.queue, pinned, access, 0, (_SLOTS, *array.shape), array.dtype)

    def request(self) -> None:
        """Does nothing while the device is many requests behind."""
        self.latest()
        if len(self._pending) < _SLOTS:
            slot = self._slots[self._requests % _SLOTS]
            self._requests += 1
            self._pending.append((cl.enqueue_copy(self._queue, slot, self._array.buffer, is_blocking=False), slot))

    def fetch(self, *, wait: bool) -> NDArray[Any] | None:
        """Request a copy, and return the newest. With `wait`, that is this one, once the work before it is done."""
        if wait and len(self._pending) == _SLOTS:
            with self._waits.counting():
                self._pending[0][0].wait()
        self.request()
        return self.wait() if wait else self.latest()

    def wait(self) -> NDArray[Any] | None:
        """The copy that was requested last. It doesn't wait for work that was queued after that."""
        if self._pending:
            with self._waits.counting():
                self._pending[-1][0].wait()
        return self.latest()

    def latest(self) -> NDArray[Any] | None:
        while self._pending and self._pending[0][0].command_execution_status == cl.command_execution_status.COMPLETE:
            self._latest = self._pending.popleft()[1].copy()
        return self._latest
