"""Timing frames on the host and on both APIs, and keeping at most two of them in flight.

A frame is known to be finished when the frame after next may start, and its device times are read during that one.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter
from time import perf_counter_ns
from typing import Any

import pyopencl as cl

from particles.compute.runtime import Runtime
from particles.interop.gl import RawGL
from particles.telemetry.record import FrameRecord, Span, Stage, Track

_WAIT_NS = 100_000_000
_CALIBRATION_NS = 2_000_000_000  # the clocks drift apart by microseconds a second
_CLOCK_SLACK_NS = 20_000_000

_TIME_OF: Callable[[cl.Event, Any], Any] = cl.Event.get_profiling_info  # `event.profile` is several times slower
_START, _END = cl.profiling_info.START, cl.profiling_info.END
_START_OF, _END_OF = attrgetter("start_ns"), attrgetter("end_ns")
_span: Callable[[tuple[Track, Stage, str, int, int]], Span] = partial(tuple.__new__, Span)  # twice as quick as Span()


@dataclass(slots=True)
class _Frame:
    record: FrameRecord
    commands: list[tuple[Stage, list[tuple[str, cl.Event]]]] = field(default_factory=list)
    stamps: list[tuple[str, int]] = field(default_factory=list)  # where each OpenGL pass starts, and the last ends
    fence: int = 0


class FrameTimer:
    """Finished records go to `sink`, in order."""

    def __init__(self, raw: RawGL, runtime: Runtime, sink: Callable[[FrameRecord], None]) -> None:
        self._raw, self._runtime, self._sink = raw, runtime, sink
        self._in_flight: deque[_Frame] = deque()
        self._finished: _Frame | None = None  # and not yet collected
        self._spare_queries: list[int] = []
        self._frame = _Frame(FrameRecord(0, 0.0, 0))
        self._slept = 0
        self._opengl_done = 0  # when the last collected frame's drawing ended
        self._marker: tuple[int, cl.Event] | None = None
        self.restart()

    @property
    def record(self) -> FrameRecord:
        """The frame in progress, for the loop to fill in."""
        return self._frame.record

    def restart(self) -> None:
        """Begin the next frame now, leaving out the time since the last."""
        self._runtime.finish()
        self._calibrate()
        self._runtime.finish()
        self._runtime.events = []
        self._frame_began = self._lap_began = perf_counter_ns()
        self._waited = 0

    def lap(self, name: str, stage: Stage = "cpu", waited: int = 0) -> None:
        """End a piece of host work that waited for `waited` ns. The commands that it queued belong to `stage`."""
        now, runtime = perf_counter_ns(), self._runtime
        self._frame.record.spans.append(_span(("host", "cpu", name, self._lap_began, now)))
        self._lap_began = now
        self._waited += waited
        if runtime.events:
            self._frame.commands.append(("sim" if stage == "cpu" else stage, runtime.events))
            runtime.events = []

    def rest(self, name: str) -> None:
        """End a piece that was all waiting."""
        now = perf_counter_ns()
        self._frame.record.spans.append(_span(("host", "sync", name, self._lap_began, now)))
        self._waited += now - self._lap_began
        self._lap_began = now

    def leave_out(self) -> None:
        """The app has slept on purpose since the last lap. That time belongs to no frame."""
        now = perf_counter_ns()
        slept, self._lap_began = now - self._lap_began, now
        self._frame_began += slept
        self._slept += slept

    def meanwhile(self) -> None:
        """Call between a frame's last launch and its release, which would otherwise wait for the driver's thread."""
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
        self._frame = _Frame(FrameRecord(record.frame + 1, 0.0, 0))
        self._frame_began, self._waited = self._lap_began, 0

    def drain(self) -> None:
        """Wait for the frames in flight, and deliver their records."""
        self._collect()
        while self._in_flight:
            self._finish_oldest()
            self._collect()

    def close(self) -> None:
        self._runtime.events = self._marker = None
        frames = [*self._in_flight, *filter(None, [self._finished]), self._frame]
        for frame in self._in_flight:
            self._raw.delete_fence(frame.fence)
        self._raw.delete_queries([*self._spare_queries, *(query for frame in frames for _, query in frame.stamps)])
        self._in_flight.clear()
        self._spare_queries, self._finished, self._frame = [], None, _Frame(self.record)

    def _calibrate(self) -> None:
        """Note what each API's clock says now. OpenCL says so only once its marker has run."""
        self._opengl_offset = -self._raw.now_ns() + perf_counter_ns()
        self._calibrated = perf_counter_ns()
        self._marker = self._calibrated, cl.enqueue_marker(self._runtime.queue)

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
        self._follow_clocks()
        record = frame.record
        spans: dict[Stage, list[Span]] = {"sim": [], "sync": [], "draw": []}
        for stage, events in frame.commands:
            spans[stage] += self._command_spans(stage, events, record.spans[0].start_ns)
        queries = [query for _, query in frame.stamps]
        times = [self._raw.stamp_ns(query) + self._opengl_offset for query in queries]
        self._spare_queries += queries
        passes = [
            _span(("opengl", "draw", name, start, max(start, end)))
            for (name, _), start, end in zip(frame.stamps, times, times[1:], strict=False)
            if name
        ]
        record.sim_ms, record.draw_ms = _total_ms(spans["sim"]), _total_ms(spans["draw"] + passes)
        record.sync_ms = self._hand_over_ms(spans, passes, {span.name: span for span in record.spans})
        record.spans += spans["sim"] + spans["sync"] + spans["draw"] + passes
        self._opengl_done = times[-1] if times else self._opengl_done
        self._sink(record)

    def _follow_clocks(self) -> None:
        if not self._marker:
            if self._lap_began - self._calibrated > _CALIBRATION_NS:
                self._calibrate()
        elif self._marker[1].command_execution_status == cl.command_execution_status.COMPLETE:
            self._opencl_offset = self._marker[0] - self._marker[1].profile.queued
            self._marker = None

    def _command_spans(self, stage: Stage, events: list[tuple[str, cl.Event]], began: int) -> list[Span]:
        spans, offset = [], self._opencl_offset
        for name, event in events:
            try:
                start, end = _TIME_OF(event, _START) + offset, _TIME_OF(event, _END) + offset
            except cl.Error:  # not every driver times its sharing commands
                continue
            if began - _CLOCK_SLACK_NS < start <= end:  # NVIDIA stamps an acquire and a release far in the past
                spans.append(_span(("opencl", stage, name, start, end)))
        return spans

    def _hand_over_ms(self, spans: dict[Stage, list[Span]], passes: list[Span], host: dict[str, Span]) -> float | None:
        """The time before and after the kernels that use shared memory in which both APIs had work, and did none."""
        shared = spans["draw"]
        if not (shared and passes and "draw" in host):
            return _total_ms(spans["sync"])
        first, last, gather, release = shared[0].start_ns, shared[-1].end_ns, host["gather"], host["hand over"]
        between = last - first - _total_ns(shared)  # the acquire may come here
        between = min(between, last - max(self._opengl_done, first))
        ready = max(self._opengl_done, gather.start_ns, *(span.end_ns for span in spans["sim"][-1:]))
        drawing = next((span.start_ns for span in passes if span.start_ns >= first), passes[-1].start_ns)
        submitted = host.get("overlay", host["draw"]).end_ns  # until then OpenGL may have been waiting for the host
        releasing = min(release.end_ns, drawing) - max(release.start_ns, last)
        gaps = first - ready, between, releasing, drawing - max(submitted, last, self._next_steps_until(drawing))
        return sum(max(gap, 0) for gap in gaps) / 1e6

    def _next_steps_until(self, drawing: int) -> int:
        """A busy GPU takes the next frame's steps before it draws this one. Until when it did, or 0 if it didn't."""
        if not self._in_flight:
            return 0
        following = self._in_flight[0]
        steps = next((events for stage, events in following.commands if stage == "sim"), None)
        if not steps or following.record.spans[0].start_ns > drawing:
            return 0
        if steps[-1][1].command_execution_status != cl.command_execution_status.COMPLETE:
            return drawing
        start, end = _TIME_OF(steps[0][1], _START), _TIME_OF(steps[-1][1], _END)
        return int(end + self._opencl_offset) if start + self._opencl_offset < drawing else 0


def _total_ns(spans: list[Span]) -> int:
    return sum(map(_END_OF, spans)) - sum(map(_START_OF, spans))


def _total_ms(spans: list[Span]) -> float | None:
    return _total_ns(spans) / 1e6 if spans else None
