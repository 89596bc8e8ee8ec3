"""The numbers behind the page's plots, thinned so that the page stays small whatever the number of frames."""

import base64
from typing import Any

import numpy as np
from numpy.typing import NDArray

from particles.telemetry.run import STAGE_NAMES, Run
from particles.telemetry.statistics import Series

POINT_BUDGET = 60_000  # for all runs together
_BINS = 90
_FEWEST_AVERAGED = 20  # frames in a stretch; with fewer, the frames themselves can be told apart


def keep_extremes(values: Series, budget: int) -> NDArray[np.intp]:
    """At most `budget` indices, in order: both ends, and the least and greatest value of each equal stretch."""
    if len(values) <= budget:
        return np.arange(len(values))
    stretch = -(-len(values) // (budget // 2 - 1))
    stretches = np.pad(values, (0, -len(values) % stretch), mode="edge").reshape(-1, stretch)
    starts = np.arange(len(stretches)) * stretch
    ends = np.array([0, len(values) - 1])
    return np.unique(np.concatenate((ends, starts + stretches.argmin(axis=1), starts + stretches.argmax(axis=1))))


def plot_data(runs: list[Run]) -> list[dict[str, Any]]:
    edges = _bin_edges(runs)
    return [_timeline(run, max(POINT_BUDGET // len(runs), 16)) | _distribution(run, edges) for run in runs]


def _timeline(run: Run, budget: int) -> dict[str, Any]:
    kept = keep_extremes(run.frametime_ms, budget)
    return {
        "thinned": len(kept) < len(run.frame),
        "seconds": _packed(run.seconds[kept], "<f8"),
        "frame": _packed(run.frame[kept], "<f8"),
        "ms": _packed(run.frametime_ms[kept], "<f4"),
        "stages": [
            {"key": stage, "name": STAGE_NAMES[stage], "ms": _packed(np.nan_to_num(times[kept]), "<f4")}
            for stage, times in run.stages.items()
        ],
        "means": _means(run, min(budget // 4, 700)),
    }


def _means(run: Run, stretches: int) -> dict[str, Any] | None:
    """Return mean times over stretches of a long run, whose plot would otherwise show a spike in every pixel."""
    if len(run.frame) < stretches * _FEWEST_AVERAGED:
        return None
    starts = np.linspace(0, len(run.frame), stretches, endpoint=False).astype(int)

    def means(values: Series) -> str:
        measured = np.add.reduceat(~np.isnan(values), starts, dtype=np.int32)
        return _packed(np.add.reduceat(np.nan_to_num(values), starts) / np.maximum(measured, 1), "<f4")

    stages = {stage: means(times) for stage, times in run.stages.items()}
    return {"seconds": means(run.seconds), "ms": means(run.frametime_ms), "stages": stages}


def _distribution(run: Run, edges: Series) -> dict[str, Any]:
    """The percentile curve runs along "one frame in N is slower", which gives the tail the room that it deserves."""
    times = run.frametime_ms
    one_in = np.geomspace(1, 10 * len(times), 160)  # far enough to come close to the slowest frame
    counts, _ = np.histogram(np.clip(times, edges[0], edges[-1]), edges)
    return {
        "oneIn": _packed(one_in, "<f4"),
        "percentiles": _packed(np.percentile(times, 100 - 100 / one_in), "<f4"),
        "edges": _packed(edges, "<f4"),
        "shares": _packed(100 * counts / len(times), "<f4"),
    }


def _bin_edges(runs: list[Run]) -> Series:
    """Return histogram edges that all runs share. The outer bins also hold the rare frames beyond them."""
    low, high = np.array([np.percentile(run.frametime_ms, [0.1, 99.5]) for run in runs]).T
    most = max(high.max(), 1e-3) * 1.05
    return np.geomspace(max(low.min() / 1.05, most / 1e4), most, _BINS + 1)


def _packed(values: NDArray[Any], dtype: str) -> str:
    return base64.b64encode(values.astype(dtype).tobytes()).decode()
