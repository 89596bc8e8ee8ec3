"""How many particles an emitter gives, from the scene's numbers alone."""

from dataclasses import replace

import numpy as np

from particles.scene.animation import Track
from particles.scene.bindings import DrivenKeys
from particles.scene.emitters import Emitter
from particles.scene.paths import replaced
from particles.scene.signals import Pulses
from particles.scene.solvers import EVENTS, WHITEWATER
from particles.scene.systems import System
from particles.solvers.spawning.firing import firing_keys
from particles.solvers.spawning.schedule import burst_interval

TYPICAL_SPEED = 1.0  # m/s, of whatever emits by distance; its particle set grows if it goes faster

_SAMPLES = 32
_TYPICAL_TEMPO = 2.0  # onsets a second, of a live input
_TYPICAL_STAY = 2.0  # seconds for which parents live, where that isn't known
_TYPICAL_WHITEWATER = 0.02  # a liquid's mean potential


def on_average(system: System) -> System:
    """The system with the mean of each rate and burst that has keyframes or a binding."""
    emitters = dict(system.emitter)
    for track in system.tracks:
        table, index, key = (*track.steps, None, None)[:3]
        if table == "emitter" and index in emitters and key in ("rate", "burst", "distance_rate"):
            emitters[int(index)] = replaced(emitters[int(index)], track.steps[2:], _mean_value(track))
    for index, emitter in emitters.items():
        if firing := firing_keys(system.tracks, index):
            emitters[index] = _with_even_bursts(emitter, firing)
    return replace(system, emitter=emitters)


def _mean_value(track: Track) -> float:
    if isinstance(track.keys, DrivenKeys):
        return float(track.keys.busiest_value())
    times = np.linspace(track.keys.times[0], track.keys.times[-1], _SAMPLES + 1)
    return float(np.array([track.value_at(time) for time in (times[:-1] + times[1:]) / 2]).mean())


def _with_even_bursts(emitter: Emitter, firing: list[DrivenKeys]) -> Emitter:
    """The emitter with regular bursts that give as many births as the bindings do at their busiest."""
    bursts = births = 0.0  # a second
    for keys in firing:
        pulses = keys.feed.signal if isinstance(keys.feed.signal, Pulses) else None
        frequency = 1 / pulses.shortest_interval if pulses else _TYPICAL_TEMPO
        bursts += frequency
        births += frequency * float(keys.at_level(pulses.mean_height if pulses else 1.0))
    return emitter.model_copy(update={"burst": births / bursts, "burst_interval": 1 / bursts})


def steady_rate(emitter: Emitter) -> float:
    """Births a second, apart from bursts. In a trail, from each parent particle."""
    return emitter.rate + emitter.distance_rate * TYPICAL_SPEED


def births_within(emitter: Emitter, seconds: float) -> float:
    """Of an emitter without a parent, on average."""
    span, interval = min(seconds, emitter.duration or seconds), burst_interval(emitter)
    return steady_rate(emitter) * span + emitter.burst * (span / interval if interval else 1)


def child_rate(emitter: Emitter, parents: float, parent_life: float | None) -> float:
    """Roughly the births a second of a child emitter, from that many living parents."""
    if emitter.trigger in EVENTS:
        return parents * emitter.burst / (parent_life or _TYPICAL_STAY)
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
