"""One run's figures. The field names are the keys of the JSON, so they have to last."""

from dataclasses import dataclass

from particles.telemetry.blame import Stutter, name_bottleneck, worst_stutters
from particles.telemetry.run import LogEvent, Run
from particles.telemetry.statistics import average_fps, find_stutters, low_fps, measured_mean, percentile
from particles.text import without_controls

_LONGEST_TEXT = 300
_DRAG_SECONDS = 0.5  # changes to one parameter that follow this closely are one drag of a slider


@dataclass(frozen=True)
class Summary:
    name: str
    file: str | None
    source: str
    sampled: bool
    frames: int
    seconds: float
    average_fps: float
    mean_ms: float
    median_ms: float
    p95_ms: float
    p99_ms: float
    max_ms: float
    low_1_fps: float
    low_01_fps: float
    stutters: int
    particles: int | None  # the mean number alive
    stage_ms: dict[str, float]  # mean times per frame; an unmeasured stage is absent
    bottleneck: str | None
    bottleneck_stage: str | None
    worst_stutters: list[Stutter]
    events: list[LogEvent]
    setup: dict[str, str]
    notes: list[str]


def summarise(run: Run) -> Summary:
    """Compute a run's figures. Control characters are removed from all its text except `file`."""
    times = run.frametime_ms
    stutters = find_stutters(times)
    stage_ms = {stage: mean for stage, values in run.stages.items() if (mean := measured_mean(values)) is not None}
    stage, sentence = name_bottleneck(float(times.mean()), stage_ms) if run.source == "particles" else (None, None)
    particles = None if run.particles is None else measured_mean(run.particles)
    return Summary(
        name=_abridged(run.name),
        file=run.file,
        source=run.source,
        sampled=run.sampled,
        frames=len(times),
        seconds=float(run.seconds[-1] - run.seconds[0] + times[0] / 1000),
        average_fps=average_fps(times),
        mean_ms=float(times.mean()),
        median_ms=percentile(times, 50),
        p95_ms=percentile(times, 95),
        p99_ms=percentile(times, 99),
        max_ms=float(times.max()),
        low_1_fps=low_fps(times, 100),
        low_01_fps=low_fps(times, 1000),
        stutters=len(stutters),
        particles=None if particles is None else round(particles),
        stage_ms=stage_ms,
        bottleneck=sentence,
        bottleneck_stage=stage,
        worst_stutters=worst_stutters(run, stutters),
        events=_without_drags(run.events),
        setup={_abridged(key): _abridged(value) for key, value in (run.setup | run.scale_setup()).items() if value},
        notes=[without_controls(note) for note in run.notes + run.scale_notes()],
    )


def _without_drags(events: list[LogEvent]) -> list[LogEvent]:
    """Merge the events of one slider drag into one, at the drag's start and with its final value."""
    kept: list[LogEvent] = []
    subject, seconds = None, 0.0
    for event in events:
        parameter = event.text.partition(" = ")[0]
        if parameter == subject and event.seconds - seconds <= _DRAG_SECONDS:
            kept[-1] = LogEvent(kept[-1].frame, kept[-1].seconds, event.text)
        else:
            kept.append(event)
        subject, seconds = parameter, event.seconds
    return [LogEvent(frame, seconds, _abridged(text)) for frame, seconds, text in kept]


def _abridged(text: str) -> str:
    """Text from a log, of a bounded length and with nothing that a terminal would obey."""
    if len(text) > _LONGEST_TEXT:
        text = f"{text[: _LONGEST_TEXT // 2]}…{text[-_LONGEST_TEXT // 2 :]}"
    return without_controls(text)
