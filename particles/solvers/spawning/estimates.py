"""How many particles an emitter gives, from the scene's numbers alone."""

from dataclasses import replace

import numpy as np

from particles.scene.emitters import Emitter
from particles.scene.paths import replaced
from particles.scene.solvers import EVENTS, WHITEWATER
from particles.scene.systems import System
from particles.solvers.spawning.schedule import burst_interval

TYPICAL_SPEED = 1.0  # m/s, of whatever emits by distance; its particle set grows if it goes faster

_SAMPLES = 32
_TYPICAL_STAY = 2.0  # seconds for which another system's particles live
_TYPICAL_WHITEWATER = 0.02  # a liquid's mean potential


def on_average(system: System) -> System:
    """The system with the mean of each rate and burst that has keyframes."""
    emitters = dict(system.emitter)
    for track in system.tracks:
        table, index, key = (*track.steps, None, None)[:3]
        if table == "emitter" and index in emitters and key in ("rate", "burst", "distance_rate"):
            times = np.linspace(track.keys.times[0], track.keys.times[-1], _SAMPLES + 1)
            values = np.array([track.value_at(time) for time in (times[:-1] + times[1:]) / 2])
            emitters[int(index)] = replaced(emitters[int(index)], track.steps[2:], float(values.mean()))
    return replace(system, emitter=emitters)


def steady_rate(emitter: Emitter) -> float:
    """Births a second, apart from bursts. In a trail, from each parent particle."""
    return emitter.rate + emitter.distance_rate * TYPICAL_SPEED


def births_within(emitter: Emitter, seconds: float) -> float:
    """Of an emitter without a parent, on average."""
    span, interval = min(seconds, emitter.duration or seconds), burst_interval(emitter)
    return steady_rate(emitter) * span + emitter.burst * (span / interval if interval else 1)


def child_rate(emitter: Emitter, parents: float) -> float:
    """Roughly the births a second of a child emitter, from that many living parents about which little is known."""
    if emitter.trigger in EVENTS:
        return parents * emitter.burst / _TYPICAL_STAY
    return parents * (emitter.rate * _TYPICAL_WHITEWATER if emitter.trigger in WHITEWATER else steady_rate(emitter))


def follows_count(emitter: Emitter) -> bool:
    """Whether the scene's count multiplies its births. One flash is one flash at any count."""
    if emitter.parent:
        lone = emitter.trigger in EVENTS and emitter.burst == 1
    else:
        lone = emitter.burst == 1 and not steady_rate(emitter)
    return emitter.follow_count and not lone


def mean_life(emitter: Emitter) -> float:
    return sum(emitter.lifetime) / 2
