"""The definitions of the figures. Everything that shows a figure takes it from here."""

import numpy as np
from numpy.typing import NDArray

Series = NDArray[np.float64]

STUTTER_FACTOR = 2.0
STUTTER_EXCESS_MS = 1.0
STUTTER_WINDOW = 31

DEFINITIONS = {
    "Average": "the number of frames over the sum of their times",
    "Median, p99": "percentiles of frame time, interpolated linearly",
    "1% low, 0.1% low": "1000 over the mean time in ms of the slowest 1% or 0.1% of frames, their number rounded up",
    "Stutter": f"a frame over {STUTTER_FACTOR:g} times the median of the {STUTTER_WINDOW} frames around it, "
    f"and at least {STUTTER_EXCESS_MS:g} ms longer",
}


def average_fps(frametime_ms: Series) -> float:
    return 1000 / float(frametime_ms.mean())


def percentile(frametime_ms: Series, rank: float) -> float:
    return float(np.percentile(frametime_ms, rank))


def low_fps(frametime_ms: Series, one_in: int) -> float:
    """The rate of the slowest frames: `one_in` is 100 for the 1% low, and 1000 for the 0.1% low."""
    slowest = -(-len(frametime_ms) // one_in)
    return average_fps(np.partition(frametime_ms, -slowest)[-slowest:])


def find_stutters(frametime_ms: Series) -> NDArray[np.intp]:
    """Where the stutters are. A lasting change of rate is none, because the median around it changes too."""
    around = np.pad(frametime_ms, STUTTER_WINDOW // 2, mode="reflect")
    windows = np.lib.stride_tricks.sliding_window_view(around, STUTTER_WINDOW)
    chunks = np.array_split(windows, len(windows) // 20_000 + 1)  # sorting copies its input
    usual = np.concatenate([np.sort(chunk)[:, STUTTER_WINDOW // 2].copy() for chunk in chunks])
    return np.flatnonzero((frametime_ms > STUTTER_FACTOR * usual) & (frametime_ms >= usual + STUTTER_EXCESS_MS))


def per_frame(sim_ms: Series, steps: Series) -> Series:
    """Simulation times with 0 for each frame that took no step. Logs leave those empty, since nothing was timed."""
    unmeasured = np.isnan(sim_ms)
    return np.where(unmeasured & (steps == 0), 0.0, sim_ms) if not unmeasured.all() else sim_ms


def measured_mean(values: Series) -> float | None:
    """The mean of what was measured; NaN stands for what wasn't."""
    measured = values[~np.isnan(values)]
    return float(measured.mean()) if len(measured) else None
