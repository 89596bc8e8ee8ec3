"""Reading when a finished frame's kernels and passes ran, on the host's clock, and what its hand-over cost."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter
from time import perf_counter_ns
from typing import Any

import pyopencl as cl

from particles.interop.gl import RawGL
from particles.telemetry.record import FrameRecord, Span, Stage, Track

_CALIBRATION_NS = 2_000_000_000  # the clocks drift apart by microseconds a second
_CLOCK_SLACK_NS = 20_000_000

_TIME_OF: Callable[[cl.Event, Any], Any] = cl.Event.get_profiling_info  # `event.profile` is several times slower
_START, _END = cl.profiling_info.START, cl.profiling_info.END
_START_OF, _END_OF = attrgetter("start_ns"), attrgetter("end_ns")
quick_span: Callable[[tuple[Track, Stage, str, int, int]], Span] = partial(tuple.__new__, Span)
"""Twice as quick as `Span(...)`."""


@dataclass(slots=True)
class TimedFrame:
    record: FrameRecord
    commands: list[tuple[Stage, list[tuple[str, cl.Event]]]] = field(default_factory=list)
    stamps: list[tuple[str, int]] = field(default_factory=list)  # where each OpenGL pass starts, and the last ends
    fence: int = 0


class DeviceTimes:
    """Call `calibrate`, and let the queue finish, before the first `fill_in`."""

    def __init__(self, raw: RawGL, queue: cl.CommandQueue) -> None:
        self._raw, self._queue = raw, queue
        self._opengl_done = 0  # when the last frame's drawing ended
        self._marker: tuple[int, cl.Event] | None = None

    def calibrate(self) -> None:
        """Note what each API's clock says now. OpenCL says so only once its marker has run."""
        self._opengl_offset = -self._raw.now_ns() + perf_counter_ns()
        self._calibrated = perf_counter_ns()
        self._marker = self._calibrated, cl.enqueue_marker(self._queue)

    def fill_in(self, frame: TimedFrame, following: TimedFrame | None) -> None:
        """Complete a finished frame's record. The frame `following` it may still be running."""
        self._follow_clocks()
        record = frame.record
        spans: dict[Stage, list[Span]] = {"sim": [], "sync": [], "draw": []}
        for stage, events in frame.commands:
            spans[stage] += self._command_spans(stage, events, record.spans[0].start_ns)
        times = [self._raw.stamp_ns(query) + self._opengl_offset for _, query in frame.stamps]
        passes = [
            quick_span(("opengl", "draw", name, start, max(start, end)))
            for (name, _), start, end in zip(frame.stamps, times, times[1:], strict=False)
            if name
        ]
        record.sim_ms, record.draw_ms = _total_ms(spans["sim"]), _total_ms(spans["draw"] + passes)
        record.sync_ms = self._hand_over_ms(spans, passes, {span.name: span for span in record.spans}, following)
        record.spans += spans["sim"] + spans["sync"] + spans["draw"] + passes
        self._opengl_done = times[-1] if times else self._opengl_done

    def close(self) -> None:
        self._marker = None

    def _follow_clocks(self) -> None:
        if not self._marker:
            if perf_counter_ns() - self._calibrated > _CALIBRATION_NS:
                self.calibrate()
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
                spans.append(quick_span(("opencl", stage, name, start, end)))
        return spans

    def _hand_over_ms(
        self, spans: dict[Stage, list[Span]], passes: list[Span], host: dict[str, Span], following: TimedFrame | None
    ) -> float | None:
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
        gaps = (
            first - ready,
            between,
            releasing,
            drawing - max(submitted, last, self._next_steps_until(following, drawing)),
        )
        return sum(max(gap, 0) for gap in gaps) / 1e6

    def _next_steps_until(self, following: TimedFrame | None, drawing: int) -> int:
        """A busy GPU takes the next frame's steps before it draws this one. Until when it did, or 0 if it didn't."""
        if not following:
            return 0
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
