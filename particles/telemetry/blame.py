"""Where the time goes: a run's bottleneck, and the stage behind each of its worst stutters."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from particles.telemetry.run import Run
from particles.telemetry.statistics import STUTTER_WINDOW, Series

_WORST_SHOWN = 5
_FRAMES_IN_FLIGHT = 2  # the host meets a stall of the device up to this many frames after the one that stalled
_WORK = {
    "cpu": "the host's own work (cpu_ms)",
    "sim": "simulation (sim_ms)",
    "sync": "the hand-over between the two APIs (sync_ms)",
    "draw": "drawing (draw_ms)",
}


@dataclass(frozen=True)
class Stutter:
    frame: int
    seconds: float
    frametime_ms: float
    stage: str | None  # the stage that explains at least half of the delay
    stage_frame: int | None  # the frame in which that stage ran long


def name_bottleneck(frametime_ms: float, stage_ms: dict[str, float]) -> tuple[str | None, str | None]:
    """The stage that limits the frame rate ("wait" if none does), and a sentence that says so. Takes means."""
    work = {stage: stage_ms[stage] for stage in _WORK if stage in stage_ms}
    if not work:
        return None, None
    stage = max(work, key=work.__getitem__)
    share = f"{work[stage]:.3g} ms of the average {frametime_ms:.3g} ms frame ({work[stage] / frametime_ms:.0%})"
    if sum(work.values()) >= frametime_ms / 2:
        return stage, f"The bottleneck is {_WORK[stage]}: {share}."
    cause = "vsync or a frame cap" if len(work) == len(_WORK) else "vsync, a frame cap or a stage that wasn't timed"
    return "wait", f"The bottleneck is waiting, as for {cause}. The longest stage is {_WORK[stage]}: {share}."


def worst_stutters(run: Run, stutters: NDArray[np.intp]) -> list[Stutter]:
    worst = stutters[np.argsort(-run.frametime_ms[stutters], kind="stable")[:_WORST_SHOWN]]
    return [
        Stutter(int(run.frame[row]), float(run.seconds[row]), float(run.frametime_ms[row]), *_culprit(run, row))
        for row in worst.tolist()
    ]


def _culprit(run: Run, row: int) -> tuple[str | None, int | None]:
    enough = _excess(run.frametime_ms, row) / 2
    work = [stage for stage in run.stages if stage != "wait"]
    device = [stage for stage in work if stage != "cpu"]
    earlier = [(device, row - back) for back in range(1, min(_FRAMES_IN_FLIGHT, row) + 1)]
    for stages, suspect in [(work, row), *earlier, (["wait"], row)]:
        excess = {stage: _excess(run.stages[stage], suspect) for stage in stages if stage in run.stages}
        if excess and max(excess.values()) >= enough:
            return max(excess, key=excess.__getitem__), int(run.frame[suspect])
    return None, None


def _excess(times: Series, row: int) -> float:
    """Return by how many ms this row exceeds the median of the rows around it."""
    around = times[max(row - STUTTER_WINDOW // 2, 0) : row + STUTTER_WINDOW // 2 + 1]
    return 0.0 if np.isnan(times[row]) else float(times[row] - np.nanmedian(around))
