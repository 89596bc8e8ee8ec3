"""A run against its baseline. The field names are keys of the JSON, so they have to last."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from particles.telemetry.intervals import BLOCKS, CONFIDENCE, Estimate, estimate, percent_interval
from particles.telemetry.run import STAGE_NAMES, Run
from particles.telemetry.statistics import Series, average_fps, low_fps, percentile
from particles.telemetry.summary import Summary

INTERVAL_DEFINITION = (
    f"{CONFIDENCE:.0%} confidence, from leaving out each of {BLOCKS} blocks of neighbouring frames in turn. "
    "It covers the noise within these two recordings, not what varies from one launch to the next"
)
_INCIDENTAL = {"processid", "swapchainaddress", "started", "recorded", "date", "frames", "seconds", "render_scale"}
_SAME_COUNT = 0.05  # the number alive wanders by itself
_WARNINGS_SHOWN = 12


class Metric(NamedTuple):
    title: str
    figure: Callable[[Series], float]
    fewest: int  # frames needed for an interval that holds its confidence


def _mean(values: Series) -> float:
    return float(values.mean())


METRICS = {
    "mean_ms": Metric("Mean ms", _mean, 2 * BLOCKS),
    "average_fps": Metric("Average fps", average_fps, 2 * BLOCKS),
    "median_ms": Metric("Median ms", partial(percentile, rank=50), 2 * BLOCKS),
    "p99_ms": Metric("p99 ms", partial(percentile, rank=99), 200),
    "low_1_fps": Metric("1% low fps", partial(low_fps, one_in=100), 200),
    "low_01_fps": Metric("0.1% low fps", partial(low_fps, one_in=1000), 2000),
}
STAGE_METRICS = {f"{stage}_ms": Metric(f"{name} ms", _mean, 2 * BLOCKS) for stage, name in STAGE_NAMES.items()}


@dataclass(frozen=True)
class Difference:
    baseline: float
    value: float
    percent: float | None  # None when the baseline is 0
    interval_percent: tuple[float, float] | None  # None when there are too few frames
    verdict: str  # "slower", "faster", "within noise" or "too few frames"


@dataclass(frozen=True)
class Comparison:
    name: str
    baseline: str
    differences: dict[str, Difference]
    warnings: list[str]

    @property
    def slower_percent(self) -> float:
        """By how much the mean frame time grew."""
        return self.differences["mean_ms"].percent or 0.0


def estimate_all(run: Run) -> dict[str, Estimate]:
    found = {key: estimate(metric.figure, run.frametime_ms, metric.fewest) for key, metric in METRICS.items()}
    for stage, times in run.stages.items():
        if stage != "wait":  # less waiting is neither better nor worse
            metric = STAGE_METRICS[f"{stage}_ms"]
            found[f"{stage}_ms"] = estimate(metric.figure, times[~np.isnan(times)], metric.fewest)
    return found


def differences(before: dict[str, Estimate], after: dict[str, Estimate]) -> dict[str, Difference]:
    return {key: _difference(before[key], after[key], key.endswith("_fps")) for key in before if key in after}


def _difference(before: Estimate, after: Estimate, is_rate: bool) -> Difference:
    interval = percent_interval(before, after)
    if interval is None:
        verdict = "too few frames"
    elif interval[0] <= 1e-9 and interval[1] >= -1e-9:
        verdict = "within noise"
    else:
        verdict = "faster" if (interval[0] > 0) == is_rate else "slower"
    percent = 100 * (after.value / before.value - 1) if before.value else None
    return Difference(before.value, after.value, percent, interval, verdict)


def setup_warnings(baseline: Summary, run: Summary) -> list[str]:
    """What differs between the two, other than their speed."""
    pairs = {"logger": (baseline.source, run.source)}
    pairs |= {key: (value, run.setup[key]) for key, value in baseline.setup.items() if key in run.setup}
    if (
        baseline.particles
        and run.particles
        and not math.isclose(baseline.particles, run.particles, rel_tol=_SAME_COUNT)
    ):
        pairs["particles"] = (f"{baseline.particles:,}", f"{run.particles:,}")
    warnings = [
        f"The set-ups differ in {key}: {before} in the baseline, {after} here."
        for key, (before, after) in pairs.items()
        if before != after and key not in _INCIDENTAL
    ]
    if len(warnings) > _WARNINGS_SHOWN:
        warnings[_WARNINGS_SHOWN - 1 :] = [f"The set-ups differ in {len(warnings) - _WARNINGS_SHOWN + 1} more values."]
    if one_sided := sorted((baseline.setup.keys() ^ run.setup.keys()) - _INCIDENTAL):
        listed = ", ".join(one_sided[:6]) + ("…" if len(one_sided) > 6 else "")
        warnings.append(f"The set-ups may differ in what only one of the logs states: {listed}.")
    if baseline.sampled != run.sampled:
        warnings.append("One log is sampled and the other has every frame, so their slowest frames don't compare.")
    return warnings
