"""A recording in memory, whether it came from a file or straight from the frame loop."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from particles.errors import InputError
from particles.telemetry.record import STAGES, FrameRecord
from particles.telemetry.sidecar import flatten
from particles.telemetry.statistics import Series, per_frame
from particles.text import counted

STAGE_NAMES = {"cpu": "host", "sim": "simulate", "sync": "sync", "draw": "draw", "gpu": "GPU", "wait": "wait"}
SETTINGS = ("scene", "interop", "sync", "renderer")  # the log's columns that the user can change in mid-run


class LogEvent(NamedTuple):
    """Something that the user changed."""

    frame: int
    seconds: float
    text: str


@dataclass(frozen=True)
class Run:
    """Each array has one value a frame, and there is at least one frame."""

    name: str
    frame: NDArray[np.int64]
    seconds: Series  # when each frame ended, from the start of the recording
    frametime_ms: Series
    stages: dict[str, Series] = field(default_factory=dict)  # ms, by the keys of STAGE_NAMES; NaN where unmeasured
    particles: Series | None = None
    scale: Series | None = None  # the render scale; None in others' logs
    events: list[LogEvent] = field(default_factory=list)
    setup: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    file: str | None = None
    source: str = "particles"  # or "MangoHud", or "PresentMon"
    sampled: bool = False  # the rows are samples of the frames, not all of them

    @classmethod
    def from_records(cls, name: str, records: Iterable[FrameRecord], setup: Mapping[str, Any] | None = None) -> Self:
        """Make a run from records, laid end to end in time, so that the repeats of a benchmark can be joined."""
        frames = list(records)
        if not frames:
            raise InputError(f"{name}: has no frames. Measure at least one.")

        def column(attribute: str) -> Series:
            return np.array([getattr(record, attribute) for record in frames], dtype=np.float64)

        seconds = column("frametime_ms").cumsum() / 1000
        settings = {key: Counter(getattr(record, key) for record in frames).most_common(1)[0][0] for key in SETTINGS}
        stages = {stage: column(f"{stage}_ms") for stage in (*STAGES, "wait")}
        stages["sim"] = per_frame(stages["sim"], column("steps"))
        return cls(
            name=name,
            frame=column("frame").astype(np.int64),
            seconds=seconds,
            frametime_ms=column("frametime_ms"),
            stages=measured_only(stages),
            particles=column("particles"),
            scale=column("scale"),
            events=[
                LogEvent(r.frame, end, r.event) for r, end in zip(frames, seconds.tolist(), strict=True) if r.event
            ],
            setup={key: value for key, value in settings.items() if value} | flatten(setup or {}),
        )

    def scale_setup(self) -> dict[str, str]:
        """Return the range of render scales among this run's frames, as an entry of the set-up."""
        if self.scale is None:
            return {}
        low, high = self.scale.min(), self.scale.max()
        return {"scale": f"{low:g}" if low == high else f"{low:g} to {high:g}"}

    def scale_notes(self) -> list[str]:
        smaller = 0 if self.scale is None else int(np.count_nonzero(self.scale < 1))
        return [f"Drawn smaller and enlarged: {counted(smaller, 'frame')}. --render-scale 1 stops that."] * bool(
            smaller
        )

    def after(self, seconds: float) -> Self | None:
        """Without the frames that began in the first `seconds`; None if no time is left."""
        if seconds <= 0:
            return self
        began = np.maximum.accumulate(self.seconds - self.frametime_ms / 1000)
        first = int(np.searchsorted(began, seconds - 1e-7))  # a sum of rounded times may fall just short
        if not self.frametime_ms[first:].any():
            return None
        return replace(
            self,
            frame=self.frame[first:],
            seconds=self.seconds[first:],
            frametime_ms=self.frametime_ms[first:],
            stages=measured_only({stage: times[first:] for stage, times in self.stages.items()}),
            particles=None if self.particles is None else self.particles[first:],
            scale=None if self.scale is None else self.scale[first:],
            events=[event for event in self.events if event.seconds >= self.seconds[first]],
            notes=[*self.notes, f"Skipped the first {seconds:g} s: {counted(first, 'frame')}."],
        )


def measured_only(stages: dict[str, Series]) -> dict[str, Series]:
    return {stage: times for stage, times in stages.items() if not np.isnan(times).all()}
