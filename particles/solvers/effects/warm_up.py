"""The steps that bring an effect up to time 0."""

from collections.abc import Iterable

from particles.scene.forces import Gravity
from particles.scene.systems import System

MOST_PLAIN_STEPS = 36_000  # ten minutes at the default step
_LONG_STEPS = 180  # for each lifetime


def warm_up_times(system: System, span: float, lifetimes: Iterable[float]) -> list[float]:
    """The ends of steps from `span` seconds before time 0 up to it.

    They are the scene's own steps, unless longer ones give the same. Those shorten towards the end, so that a
    short-lived spray comes out right beside a long-lived haze.
    """
    plain = 0.0 if _flies_freely(system) else min(span, MOST_PLAIN_STEPS * system.step)
    times = [0.0]
    for reach in sorted({min(1.01 * life + system.step, span) for life in lifetimes} | {plain, span}):
        dt = system.step if reach <= plain else max(system.step, reach / _LONG_STEPS)
        while times[-1] > 1e-9 - reach:
            times.append(times[-1] - dt)
    return times[::-1]


def warm_up_notices(system: System, span: float) -> list[str]:
    if span <= MOST_PLAIN_STEPS * system.step or _flies_freely(system):
        return []
    return [
        f"A warm-up takes at most {MOST_PLAIN_STEPS:,} plain steps, so the particles older than "
        f"{MOST_PLAIN_STEPS * system.step:g} s are placed roughly. Shorten their lifetime or prewarm."
    ]


def _flies_freely(system: System) -> bool:
    """Whether all paths are parabolas, which a step of any length follows exactly."""
    around = system.surroundings
    uniform = all(force.muted or (isinstance(force, Gravity) and force.falloff == "none") for force in around.force)
    uniform = uniform and not around.masked and not any(emitter.hold for emitter in system.emitter.values())
    keyed = any(track.steps[0] in ("emitter", "force") for track in system.tracks)
    linked = system.parents or system.triggers or any(emitter.look.ribbon for emitter in system.emitter.values())
    return uniform and not (keyed or linked) and all(collider.muted for collider in around.collider)
