"""Timing frames on the host and on both APIs, and keeping at most two of them in flight.

A frame is known to be finished when the frame after next may start, and its device times are read during that one.
"""

from collections import deque
from collections.abc import Callable
from time import perf_counter_ns

import pyopencl as cl

from particles.app.device_times import DeviceTimes, TimedFrame
from particles.compute.runtime import Runtime
from particles.interop.gl import RawGL
from particles.telemetry.record import FrameRecord, Stage

_WAIT_NS = 100_000_000


class FrameTimer:
    """Times each frame, and passes its finished record to `sink`, in order."""

    def __init__(self, raw: RawGL, runtime: Runtime, sink: Callable[[FrameRecord], None]) -> None:
        self._raw, self._runtime, self._sink = raw, runtime, sink
        self._in_flight: deque[TimedFrame] = deque()
        self._finished: TimedFrame | None = None  # and not yet collected
        self._spare_queries: list[int] = []
        self._frame = TimedFrame(FrameRecord(0, 0.0, 0))
        self._slept = 0
        self._times = DeviceTimes(raw, runtime.queue)
        self.restart()

    @property
    def record(self) -> FrameRecord:
        """The frame in progress, for the loop to fill in."""
        return self._frame.record

    def restart(self) -> None:
        """Begin the next frame now, leaving out the time since the last."""
        self._runtime.finish()
        self._times.calibrate()
        self._runtime.finish()
        self._runtime.waits.take()
        self._runtime.events = []
        self._frame_began = self._lap_began = perf_counter_ns()
        self._waited = 0

    def lap(self, name: str, stage: Stage = "cpu", waited: int = 0) -> None:
        """End a span of host work that waited for `waited` ns. The commands that it queued belong to `stage`."""
        now, runtime = perf_counter_ns(), self._runtime
        self._frame.record.spans.append(("host", "cpu", name, self._lap_began, now))
        self._waited += min(waited + runtime.waits.take(), now - self._lap_began)
        self._lap_began = now
        if runtime.events:
            self._frame.commands.append(("sim" if stage == "cpu" else stage, runtime.events))
            runtime.events = []

    def rest(self, name: str) -> None:
        """End a span in which the host only waited."""
        now = perf_counter_ns()
        self._frame.record.spans.append(("host", "sync", name, self._lap_began, now))
        self._runtime.waits.take()
        self._waited += now - self._lap_began
        self._lap_began = now

    def leave_out(self) -> None:
        """Exclude the time since the last lap from all frames: the app was asleep on purpose."""
        now = perf_counter_ns()
        self._runtime.waits.take()
        slept, self._lap_began = now - self._lap_began, now
        self._frame_began += slept
        self._slept += slept

    def meanwhile(self) -> None:
        """Collect an earlier frame's times. Call it just before the release, when the host would wait anyway."""
        self.lap("gather", "draw")
        self._collect()
        self.lap("telemetry")

    def hand_over(self, events: list[tuple[str, cl.Event]]) -> None:
        self._frame.commands.append(("sync", events))

    def start_pass(self, name: str) -> None:
        """An OpenGL pass starts here, and the one before ends. With an empty name, none starts."""
        query = self._spare_queries.pop() if self._spare_queries else self._raw.new_queries(1)[0]
        self._raw.stamp(query)
        self._frame.stamps.append((name, query))

    def end_frame(self) -> None:
        frame = self._frame
        frame.fence = self._raw.fence()
        self._raw.flush()
        self._in_flight.append(frame)
        if len(self._in_flight) > 1:
            if self._finished:
                self._collect()
                self.lap("telemetry")
            self._finish_oldest()
        self.rest("wait for the device")
        record, total = frame.record, self._lap_began - self._frame_began
        record.elapsed_ns, record.frametime_ms = self._lap_began - self._slept, total / 1e6
        record.cpu_ms, record.wait_ms = (total - self._waited) / 1e6, self._waited / 1e6
        self._frame = TimedFrame(FrameRecord(record.frame + 1, 0.0, 0))
        self._frame_began, self._waited = self._lap_began, 0

    def drain(self) -> None:
        """Wait for the frames in flight, and deliver their records."""
        self._collect()
        while self._in_flight:
            self._finish_oldest()
            self._collect()

    def abandon(self) -> None:
        """Forget the current frame and those in flight, without waiting for them: the device may be lost."""
        frames = [*self._in_flight, *filter(None, [self._finished]), self._frame]
        for frame in self._in_flight:
            self._raw.delete_fence(frame.fence)
        self._spare_queries += [query for frame in frames for _, query in frame.stamps]
        self._in_flight.clear()
        self._finished, self._frame = None, TimedFrame(FrameRecord(self.record.frame, 0.0, 0))
        self._runtime.events = []

    def close(self) -> None:
        self.abandon()
        self._runtime.events = None
        self._times.close()
        self._raw.delete_queries(self._spare_queries)
        self._spare_queries = []

    def _finish_oldest(self) -> None:
        frame = self._in_flight[0]
        while not self._raw.wait(frame.fence, _WAIT_NS):
            pass
        for _, events in frame.commands:
            if events:
                events[-1][1].wait()
        self._raw.delete_fence(frame.fence)
        self._finished = self._in_flight.popleft()

    def _collect(self) -> None:
        """Deliver the finished frame's record, if there is one."""
        frame, self._finished = self._finished, None
        if not frame:
            return
        self._times.fill_in(frame, self._in_flight[0] if self._in_flight else None)
        self._spare_queries += [query for _, query in frame.stamps]
        self._sink(frame.record)
