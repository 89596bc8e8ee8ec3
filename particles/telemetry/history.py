"""The latest frames, for the overlay's live plot and performance panel."""

from collections import Counter, deque
from dataclasses import dataclass

import numpy as np

from particles.telemetry.record import STAGES, FrameRecord, Span
from particles.telemetry.statistics import Series, average_fps, low_fps, measured_mean, per_frame, percentile

_SERIES = ("frametime", *STAGES, "wait", "steps")


@dataclass(frozen=True)
class Figures:
    """The figures of the latest frames, which the overlay can pin for comparison. All are 0 before any frame."""

    frames: int
    fps: float
    median_ms: float
    p99_ms: float
    low_1_fps: float
    stage_ms: dict[str, float]  # means of "cpu", "sim", "sync", "draw" and "wait"; an unmeasured one is absent
    span_ms: dict[tuple[str, str], float]  # mean a frame by (track, name), the longest first


class History:
    """The last `size` frames."""

    def __init__(self, size: int = 600) -> None:
        self.size = size
        self.latest: FrameRecord | None = None
        self._rows = np.empty((size, len(_SERIES)))
        self._added = 0
        self._spans: deque[list[Span]] = deque()
        self._span_ns: Counter[tuple[str, str]] = Counter()  # running totals over the frames in `_spans`
        self._uncounted: deque[list[Span]] = deque(maxlen=size)

    def __len__(self) -> int:
        return min(self._added, self.size)

    def add(self, record: FrameRecord) -> None:
        times = record.frametime_ms, record.cpu_ms, record.sim_ms, record.sync_ms, record.draw_ms, record.wait_ms
        self._rows[self._added % self.size] = *times, record.steps  # None becomes NaN
        self._added += 1
        self._uncounted.append(record.spans)
        self.latest = record

    def clear(self) -> None:
        """Forget the frames so far, so that the figures describe only what follows a change."""
        self._added = 0
        self._spans.clear()
        self._span_ns.clear()
        self._uncounted.clear()

    def series(self, name: str) -> Series:
        """The ms of "frametime", "cpu", "sim", "sync", "draw" or "wait", oldest first; NaN where unmeasured."""
        column = self._rows[: len(self), _SERIES.index(name)]
        if name == "sim":
            column = per_frame(column, self._rows[: len(self), -1])
        oldest = self._added % self.size
        return np.concatenate((column[oldest:], column[:oldest]))

    def figures(self) -> Figures:
        times = self.series("frametime")
        if not times.any():
            return Figures(0, 0.0, 0.0, 0.0, 0.0, {}, {})
        self._count_spans()
        means = {name: measured_mean(self.series(name)) for name in (*STAGES, "wait")}
        return Figures(
            frames=len(times),
            fps=average_fps(times),
            median_ms=percentile(times, 50),
            p99_ms=percentile(times, 99),
            low_1_fps=low_fps(times, 100),
            stage_ms={name: mean for name, mean in means.items() if mean is not None},
            span_ms={key: total / 1e6 / len(times) for key, total in self._span_ns.most_common() if total > 0},
        )

    def _count_spans(self) -> None:
        """Bring the totals up to date. It costs nothing while the panel is shut, and one frame's work while open."""
        while self._uncounted:
            self._spans.append(self._uncounted.popleft())
            self._tally(self._spans[-1], 1)
            if len(self._spans) > self.size:
                self._tally(self._spans.popleft(), -1)

    def _tally(self, spans: list[Span], sign: int) -> None:
        for track, _, name, start_ns, end_ns in spans:
            self._span_ns[track, name] += sign * (end_ns - start_ns)
