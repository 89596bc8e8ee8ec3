"""Reading when a finished frame's kernels and passes ran, on the host's clock, and what its hand-over cost."""

from dataclasses import dataclass, field
from time import perf_counter_ns

import pyopencl as cl

from particles.compute.clock import OpenCLClock
from particles.interop.gl import RawGL
from particles.interop.gl_clock import OpenGLClock
from particles.telemetry.record import FrameRecord, Span, Stage, end_of, start_of

_CALIBRATION_NS = 2_000_000_000  # the clocks drift apart by microseconds a second
_CLOCK_SLACK_NS = 20_000_000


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
            spans[stage] += self._command_spans(stage, events, start_of(record.spans[0]))
        handed_over = max([start_of(record.spans[0]), *(end_of(each[-1]) for each in spans.values() if each)])
        times = self._opengl.times([query for _, query in frame.stamps], handed_over)
        passes: list[Span] = [
            ("opengl", "draw", name, start, max(start, end))
            for (name, _), start, end in zip(frame.stamps, times, times[1:], strict=False)
            if name
        ]
        record.sim_ms, record.draw_ms = _total_ms(spans["sim"]), _total_ms(spans["draw"] + passes)
        record.sync_ms = self._hand_over_ms(spans, passes, {span[2]: span for span in record.spans}, following)
        record.spans += spans["sim"] + spans["sync"] + spans["draw"] + passes
        self._opengl_done = times[-1] if times else self._opengl_done

    def close(self) -> None:
        self._opencl.close()

    def _command_spans(self, stage: Stage, events: list[tuple[str, cl.Event]], began: int) -> list[Span]:
        spans: list[Span] = []
        interval = self._opencl.interval
        for name, event in events:
            try:
                start, end = interval(event)
            except cl.Error:  # not every driver times its sharing commands
                continue
            if began - _CLOCK_SLACK_NS < start <= end:  # NVIDIA stamps an acquire and a release far in the past
                spans.append(("opencl", stage, name, start, end))
        return spans

    def _hand_over_ms(
        self, spans: dict[Stage, list[Span]], passes: list[Span], host: dict[str, Span], following: TimedFrame | None
    ) -> float | None:
        """The time that the device spent idle around the kernels that use shared memory, although work was queued."""
        shared = spans["draw"]
        if not (shared and passes and "draw" in host and self._opengl.is_absolute):
            return _total_ms(spans["sync"])
        first, last, gather, release = start_of(shared[0]), end_of(shared[-1]), host["gather"], host["hand over"]
        between = last - first - _total_ns(shared)  # the acquire may come here
        between = min(between, last - max(self._opengl_done, first))
        ready = max(self._opengl_done, start_of(gather), *(end_of(span) for span in spans["sim"][-1:]))
        drawing = next((start_of(span) for span in passes if start_of(span) >= first), start_of(passes[-1]))
        submitted = end_of(host.get("overlay", host["draw"]))  # until then OpenGL may have been waiting for the host
        releasing = min(end_of(release), drawing) - max(start_of(release), last)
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
        if not steps or start_of(following.record.spans[0]) > drawing:
            return 0
        if steps[-1][1].command_execution_status != cl.command_execution_status.COMPLETE:
            return drawing
        start, end = self._opencl.interval(steps[0][1])[0], self._opencl.interval(steps[-1][1])[1]
        return end if start < drawing else 0


def _total_ns(spans: list[Span]) -> int:
    return sum(map(end_of, spans)) - sum(map(start_of, spans))


def _total_ms(spans: list[Span]) -> float | None:
    return _total_ns(spans) / 1e6 if spans else None
