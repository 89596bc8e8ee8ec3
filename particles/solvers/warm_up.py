"""Bringing a scene's systems up to time 0 together."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from particles.scene.solvers import SolverName


@dataclass(frozen=True)
class WarmUpStage:
    """The systems that have started go from `begin` to `end`. Then the `joining` ones start."""

    begin: float
    end: float
    joining: tuple[SolverName, ...]
    is_last: bool


def warm_up_stages(own_times: Mapping[SolverName, list[float]]) -> Iterator[WarmUpStage]:
    """Each system joins in at its own start, and all take the steps of the one whose steps are shortest.

    `own_times` has each solver's `warm_up_times`, in the order in which they step.
    """
    finest = max(own_times.values(), key=_fineness)
    earlier = {time for times in own_times.values() for time in times if time < finest[0] - 1e-9}
    times = [*sorted(earlier), *finest]
    running: tuple[SolverName, ...] = ()
    for begin, end, later in zip([times[0], *times], times, [*times[1:], math.inf], strict=False):
        started = tuple(name for name, own in own_times.items() if own[0] < later - 1e-9)
        joining = tuple(name for name in started if name not in running)
        yield WarmUpStage(begin, end, joining, is_last=later == math.inf)
        running = started


def _fineness(times: list[float]) -> tuple[float, int]:
    """Rank a warm-up by its first step, which is its longest, and then by its length."""
    return round(times[0] - times[1], 9) if len(times) > 1 else -math.inf, len(times)
