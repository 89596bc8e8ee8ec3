"""How far a figure can be trusted, given that neighbouring frames are alike.

Frames come in slow and fast spells, so treating them as independent gives intervals several times too narrow. This is
the delete-a-block jackknife (Künsch 1989, with disjoint blocks): a figure is recomputed with each of a few long blocks
of frames left out, and their spread gives its variance. It works on logarithms, since changes are ratios.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from particles.telemetry.statistics import Series

BLOCKS = 8  # few, so that each is long beside any spell
CONFIDENCE = 0.95


class Estimate(NamedTuple):
    value: float
    log_variance: float | None  # None when there are too few frames to tell


def estimate(figure: Callable[[Series], float], values: Series, fewest: int) -> Estimate:
    if len(values) < fewest:
        return Estimate(figure(values), None)
    edges = np.linspace(0, len(values), BLOCKS + 1).astype(int)
    rests = (np.delete(values, slice(edges[block], edges[block + 1])) for block in range(BLOCKS))
    partial = np.array([figure(rest) if rest.any() else 0.0 for rest in rests])
    return Estimate(figure(values), float((BLOCKS - 1) * np.log(partial).var()) if partial.all() else None)


def percent_interval(before: Estimate, after: Estimate) -> tuple[float, float] | None:
    """The interval of the change from `before` to `after`, in percent, by Welch's t."""
    from scipy.special import stdtrit

    if before.log_variance is None or after.log_variance is None or not (before.value and after.value):
        return None
    variance = before.log_variance + after.log_variance
    margin = 0.0
    if variance > 1e-24:  # less is rounding
        freedom = (BLOCKS - 1) * variance**2 / (before.log_variance**2 + after.log_variance**2)
        margin = float(stdtrit(freedom, (1 + CONFIDENCE) / 2)) * math.sqrt(variance)
    ratio = after.value / before.value
    return 100 * (ratio / math.exp(margin) - 1), 100 * (ratio * math.exp(margin) - 1)
