"""Do an effect's particles bounce, slide and orbit as mechanics says? Each experiment has a closed form."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from particles.bench.validation.check import Check, Curve
from particles.compute.runtime import Runtime
from particles.scene.model import Scene
from particles.solvers.base import State
from particles.solvers.engine import Engine

G = 9.81
BOUNCES = (0.0, 0.25, 0.5, 0.75, 1.0)

_GRAVITY = [{"kind": "gravity"}]
_WEIGHTLESS = [{"kind": "gravity", "acceleration": (0, 0, 0)}]  # shares its kernel with the above


def bat(runtime: Runtime) -> Check:
    """A plate 1 mm thick meets particles at rest."""
    swing = {"target": "collider.0.position.0", "times": (0, 1), "values": (-1, 5)}
    speeds = []
    for bounce in BOUNCES:
        plate = {"kind": "box", "size": (0.001, 2, 2), "bounce": bounce}
        (state,) = _states(runtime, [30], {"shape": "box"}, force=_WEIGHTLESS, collider=[plate], keyframe=[swing])
        speeds.append(state.velocity[:, 0])
    expected = [6 * (1 + bounce) for bounce in BOUNCES]
    title = "A thin bat at 6 m/s sends particles off at 6 (1 + bounce)"
    return _compare("bat", title, ("bounce", "speed (m/s)"), BOUNCES, speeds, expected, 0.001)


def slope(runtime: Runtime) -> Check:
    speeds = []
    for bounce in BOUNCES:
        plane = {"normal": (0.5, math.sqrt(0.75), 0), "friction": 0.3, "bounce": bounce}
        (state,) = _states(runtime, [120], {"position": (0, 1e-4, 0)}, force=_GRAVITY, collider=[plane])
        speeds.append(np.linalg.norm(state.velocity, axis=1))
    expected = [2 * G * (0.5 - 0.3 * math.sqrt(0.75))] * len(BOUNCES)
    title = "Sliding down 30° for 2 s, with friction 0.3"
    return _compare("slope", title, ("bounce", "speed (m/s)"), BOUNCES, speeds, expected, 0.005)


def turntable(runtime: Runtime) -> Check:
    """Friction takes particles round with a table that speeds up gently. It holds those within friction × g / spin²."""
    spins, times, radii = (2.0, 2.5, 3.0), np.linspace(0, 8, 481), []
    for spin in spins:
        angles = np.degrees(spin * np.where(times < 6, times**2 / 12, times - 3))
        keys = {"target": "collider.0.rotation.1", "times": times.tolist(), "values": angles.tolist()}
        table = {"kind": "box", "size": (4, 0.01, 4), "position": (0, -0.005, 0), "friction": 0.5}
        disc = {"shape": "disc", "radius": 1.5, "burst": 1000}
        first, last = _states(runtime, [0, 480], disc, force=_GRAVITY, collider=[table], keyframe=[keys])
        before, after = (np.hypot(*state.position[:, ::2].T) for state in (first, last))
        radii.append(before[np.abs(after - before) < 0.001].max())
    title = "How far out a turntable holds particles, with friction 0.5"
    expected = [0.5 * G / spin**2 for spin in spins]
    return _compare("turntable", title, ("spin (rad/s)", "radius (m)"), spins, radii, expected, 0.02)


def elastic_floor(runtime: Runtime) -> Check:
    drop = {"shape": "box", "size": (1, 0.1, 1), "position": (0, 0.1, 0)}
    steps = range(0, 3601, 120)
    heights = [_height(state) for state in _states(runtime, steps, drop, force=_GRAVITY, collider=[{"bounce": 1}])]
    return _conserved("elastic", "The energy of particles that bounce elastically for a minute", steps, heights, 0.001)


def bowl(runtime: Runtime) -> Check:
    ball = {"kind": "sphere", "radius": 1, "position": (0, 1, 0), "container": True, "bounce": 0}
    release = {"position": (math.sqrt(0.75), 0.5, 0), "burst": 1}
    steps = range(0, 3601, 40)
    heights = [_height(state) for state in _states(runtime, steps, release, force=_GRAVITY, collider=[ball])]
    return _conserved("bowl", "The energy of a particle that slides in a bowl for a minute", steps, heights, 0.005)


def core(runtime: Runtime) -> Check:
    """Particles fall from rest through an attractor's core, again and again."""
    steps, energies = range(0, 601, 20), []
    attractor = {"kind": "attractor", "strength": 5, "radius": 0.02}
    for state in _states(runtime, steps, {"shape": "sphere", "radius": 1, "hollow": True}, force=[attractor]):
        position, velocity = state.position.astype(float), state.velocity.astype(float)
        energies.append((velocity**2).sum(axis=1) / 2 - 5 / np.sqrt((position**2).sum(axis=1) + 0.02**2))
    return _conserved("core", "Energy in falls through an attractor's 2 cm core", steps, energies, 0.001)


EXPERIMENTS = (bat, slope, turntable, elastic_floor, bowl, core)


def validate(runtime: Runtime) -> list[Check]:
    return [experiment(runtime) for experiment in EXPERIMENTS]


def _states(runtime: Runtime, steps: Sequence[int], emitter: dict[str, Any], **keys: Any) -> Iterator[State]:
    """Yield the state of one burst after each of those numbers of steps."""
    scene = Scene.model_validate({"emitter": [{"rate": 0, "burst": 100, "lifetime": 100} | emitter], **keys})
    engine = Engine(runtime, Engine.prepare(runtime, scene))
    for step in steps:
        engine.step(step - engine.steps)
        yield engine.read()


def _height(state: State) -> NDArray[np.float64]:
    """Return the height to which each particle's energy would lift it."""
    return np.asarray(state.position[:, 1] + (state.velocity.astype(float) ** 2).sum(axis=1) / (2 * G))


def _compare(
    name: str,
    title: str,
    labels: tuple[str, str],
    settings: Sequence[float],
    measured: Sequence[Any],
    expected: Sequence[float],
    tolerance: float,
) -> Check:
    worst = max(float(np.abs(values / right - 1).max()) for values, right in zip(measured, expected, strict=True))
    means = [float(np.mean(values)) for values in measured]
    curves = [Curve("closed form", settings, expected), Curve("measured", settings, means, points=True)]
    target = f"within {100 * tolerance:g}% of the closed form"
    return Check(f"effects-{name}", title, target, f"{worst:.3%} at worst", worst < tolerance, *labels, curves)


def _conserved(name: str, title: str, steps: range, energies: Sequence[NDArray[np.float64]], tolerance: float) -> Check:
    changes = (np.array(energies) - energies[0]) / np.abs(energies[0])
    worst, times = float(np.abs(changes).max()), [step / 60 for step in steps]
    curves = [Curve("most", times, 100 * changes.max(axis=1)), Curve("least", times, 100 * changes.min(axis=1))]
    target, labels = f"kept within {100 * tolerance:g}%", ("time (s)", "change (%)")
    return Check(f"effects-{name}", title, target, f"{worst:.3%} at worst", worst < tolerance, *labels, curves)
