"""Reading when a finished frame's kernels and passes ran, on the host's clock, and what its hand-over cost."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter
from time import perf_counter_ns

import pyopencl as cl

from particles.compute.clock import OpenCLClock
from particles.interop.gl import RawGL
from particles.interop.gl_clock import OpenGLClock
from particles.telemetry.record import FrameRecord, Span, Stage, Track

_CALIBRATION_NS = 2_000_000_000  # the clocks drift apart by microseconds a second
_CLOCK_SLACK_NS = 20_000_000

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
    """Fills in the device's side of frame records. Making one waits for the queue."""

    def __init__(self, raw: RawGL, queue: cl.CommandQueue) -> None:
        self._opencl, self._opengl = OpenCLClock(queue), OpenGLClock(raw)
        self._calibrated = perf_counter_ns()
        self._opengl_done = 0  # when the last frame's drawing ended

    def calibrate(self) -> None:
        """Compare each API's clock with the host's again."""
        self._opengl.calibrate()
        self._opencl.calibrate()
        self._calibrated = perf_counter_ns()

    def fill_in(self, frame: TimedFrame, following: TimedFrame | None) -> None:
        """Complete a finished frame's record. The frame `following` it may still be running."""
        self._opencl.update()
        if perf_counter_ns() - self._calibrated > _CALIBRATION_NS:
            self.calibrate()
        record = frame.record
        spans: dict[Stage, list[Span]] = {"sim": [], "sync": [], "draw": []}
        for stage, events in frame.commands:
            spans[stage] += self._command_spans(stage, events, record.spans[0].start_ns)
        handed_over = max([record.spans[0].start_ns, *(each[-1].end_ns for each in spans.values() if each)])
        times = self._opengl.times([query for _, query in frame.stamps], handed_over)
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
        self._opencl.close()

    def _command_spans(self, stage: Stage, events: list[tuple[str, cl.Event]], began: int) -> list[Span]:
        spans, interval = [], self._opencl.interval
        for name, event in events:
            try:
                start, end = interval(event)
            except cl.Error:  # not every driver times its sharing commands
                continue
            if began - _CLOCK_SLACK_NS < start <= end:  # NVIDIA stamps an acquire and a release far in the past
                spans.append(quick_span(("opencl", stage, name, start, end)))
        return spans

    def _hand_over_ms(
        self, spans: dict[Stage, list[Span]], passes: list[Span], host: dict[str, Span], following: TimedFrame | None
    ) -> float | None:
        """The time that the device spent idle around the kernels that use shared memory, although work was queued."""
        shared = spans["draw"]
        if not (shared and passes and "draw" in host and self._opengl.is_absolute):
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
        start, end = self._opencl.interval(steps[0][1])[0], self._opencl.interval(steps[-1][1])[1]
        return end if start < drawing else 0


def _total_ns(spans: list[Span]) -> int:
    return sum(map(_END_OF, spans)) - sum(map(_START_OF, spans))


def _total_ms(spans: list[Span]) -> float | None:
    return _total_ns(spans) / 1e6 if spans else None
