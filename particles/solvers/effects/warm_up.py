"""The steps that bring an effect up to time 0."""

import math
from collections.abc import Iterable

from particles.scene.forces import Spring
from particles.scene.systems import System

STEPS = 180  # in each span
_MOST_STEPS = 4000  # that a stiff spring may ask for instead


def warm_up_times(system: System, span: float, lifetimes: Iterable[float]) -> list[float]:
    """The ends of steps from `span` seconds before time 0 up to it.

    A long span takes longer steps than the scene's. They shorten towards the end, so that each of `lifetimes` still
    has about STEPS of its own: a short-lived spray comes out right beside a long-lived haze.
    """
    stiffness = sum(
        force.strength for force in system.surroundings.force if isinstance(force, Spring) and not force.muted
    )
    stable = stiffness**-0.5 if stiffness else math.inf
    times = [0.0]
    for reach in sorted({min(1.01 * life + system.step, span) for life in lifetimes} | {span}):
        dt = max(system.step, min(reach / STEPS, max(stable, reach / _MOST_STEPS)))
        while times[-1] > 1e-9 - reach:
            times.append(times[-1] - dt)
    return times[::-1]
