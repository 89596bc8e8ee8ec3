"""The bursts that bindings fire. They take the place of an emitter's own."""

from collections.abc import Iterable

from particles.scene.animation import Track
from particles.scene.bindings import DrivenKeys
from particles.solvers.spawning.motion import EmitterSpan
from particles.solvers.spawning.schedule import SLACK, Batch, Schedule


def firing_keys(tracks: Iterable[Track], emitter: int) -> list[DrivenKeys]:
    """The bindings that fire the burst of the emitter with that index."""
    own = (track.keys for track in tracks if track.fires and track.steps[1] == emitter)
    return [keys for keys in own if isinstance(keys, DrivenKeys)]


def fired_batches(schedule: Schedule, firing: list[DrivenKeys], span: EmitterSpan, scale: float) -> list[Batch]:
    """A batch for each burst that is fired in the span."""
    batches = []
    for time, size in _bursts(schedule, firing, span, span.begin):
        count = int(schedule.owed_burst + size * scale)
        schedule.owed_burst += size * scale - count
        if count:
            batches.append(Batch(span, count, count, min((time - span.begin) / (span.end - span.begin), 1), 0))
    return batches


def squirted_flow(schedule: Schedule, firing: list[DrivenKeys], span: EmitterSpan, flow: float, scale: float) -> float:
    """A liquid can't be born all at once. A burst opens its tap until that many particles have left it, at `flow`.

    Returns the mean flow in the span.
    """
    if not flow:
        return 0.0
    longest = max(float(keys.at_level(level)) for keys in firing for level in (0, 1)) * scale / flow
    seconds_open, reached = 0.0, span.begin
    for time, size in _bursts(schedule, firing, span, span.begin - longest):
        opens, closes = max(time, reached), min(time + size * scale / flow, span.end)
        seconds_open, reached = seconds_open + max(closes - opens, 0), max(reached, closes)
    return flow * seconds_open / (span.end - span.begin)


def _bursts(schedule: Schedule, firing: list[DrivenKeys], span: EmitterSpan, since: float) -> list[tuple[float, float]]:
    start, stop = schedule.active_times(span.emitter)
    bursts = (burst for keys in firing for burst in keys.bursts(since + SLACK, span.end + SLACK))
    return sorted((time, size) for time, size in bursts if start - SLACK <= time < stop)
