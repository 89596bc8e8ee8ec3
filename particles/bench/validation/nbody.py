"""Gravity against known answers: a periodic orbit, a sphere in equilibrium, and sums in double precision."""

import math
from typing import cast

import numpy as np
from numpy.typing import NDArray

from particles.bench.validation.check import Check, Curve
from particles.compute.runtime import Runtime
from particles.formats.load import load_scene
from particles.scene.model import Scene
from particles.solvers.engine import Engine
from particles.solvers.nbody.solver import NBodySolver

# Orbit I.A.1 in Li and Liao's table of periodic three-body orbits.
_EIGHT_VELOCITY = np.array([0.3471168881, 0.5327249454, 0])
_EIGHT_PERIOD = 6.3259139829

_G, _EARTH_MASS, _MOON_MASS = 6.6743e-11, 5.9722e24, 7.346e22
_MOON_AXIS, _MOON_ECCENTRICITY = 3.844e8, 0.0549

# In Hénon's units, where g and the mass are 1 and the energy is −1/4.
_PLUMMER_SCALE = 3 * math.pi / 16
_CROSSING_TIME = 2 * math.sqrt(2)


def validate(runtime: Runtime) -> list[Check]:
    cluster, galaxies = (20_000, 200_000) if runtime.is_cpu else (200_000, 2_000_000)
    return [
        figure_eight(runtime),
        lunar_month(runtime),
        *plummer_sphere(runtime, cluster, "tree"),
        tree_forces(runtime, galaxies),
    ]


def figure_eight(runtime: Runtime, steps: int = 1000) -> Check:
    bodies = [
        {"shape": "point", "count": 1, "position": (x, 0, 0), "velocity": tuple(share * _EIGHT_VELOCITY)}
        for x, share in ((-1, 1), (1, 1), (0, -2))
    ]
    engine = start_nbody(runtime, step=_EIGHT_PERIOD / steps, nbody={"g": 1, "softening": 0}, group=bodies)
    states = [engine.read()]
    while engine.steps < steps:
        engine.step(min(10, steps - engine.steps))
        states.append(engine.read())
    first, last = states[0], states[-1]
    miss = float(np.linalg.norm([last.position - first.position, last.velocity - first.velocity], axis=2).max())
    path = np.array([state.position[0] for state in states])
    return Check(
        "figure-eight",
        f"Three bodies on the figure-eight orbit, {steps:,} steps",
        "positions and velocities return within 0.001 after one period",
        f"within {miss:.5f}",
        miss < 1e-3,
        "x (m)",
        "y (m)",
        [
            Curve("the first body's path", path[:, 0].tolist(), path[:, 1].tolist()),
            Curve("after one period", last.position[:, 0].tolist(), last.position[:, 1].tolist(), points=True),
        ],
    )


def lunar_month(runtime: Runtime, steps: int = 4000) -> Check:
    """The Earth and the Moon in SI units, from perigee to perigee of Kepler's ellipse."""
    total = _EARTH_MASS + _MOON_MASS
    period = math.tau * math.sqrt(_MOON_AXIS**3 / (_G * total))
    perigee = _MOON_AXIS * (1 - _MOON_ECCENTRICITY)
    speed = math.sqrt(_G * total * (2 / perigee - 1 / _MOON_AXIS))
    bodies = [
        {"shape": "point", "count": 1, "mass": mass, "position": (arm * perigee, 0, 0), "velocity": (0, arm * speed, 0)}
        for mass, arm in ((_EARTH_MASS, -_MOON_MASS / total), (_MOON_MASS, _EARTH_MASS / total))
    ]
    engine = start_nbody(runtime, step=period / steps, nbody={"g": _G}, group=bodies)
    places = [engine.read().position[1]]
    while engine.steps < steps:
        engine.step(min(steps // 100, steps - engine.steps))
        places.append(engine.read().position[1])
    path = np.array(places, float)
    miss = float(np.linalg.norm(path[-1] - path[0])) / _MOON_AXIS
    return Check(
        "lunar-month",
        f"The Moon in SI units, {steps:,} steps",
        f"it returns within 0.0001 of its distance after Kepler's {period / 86400:.2f} days",
        f"within {miss:.1e}",
        miss < 1e-4,
        "x (m)",
        "y (m)",
        [
            Curve("the Moon's path", path[:, 0].tolist(), path[:, 1].tolist()),
            Curve("after one period", [path[-1, 0]], [path[-1, 1]], points=True),
        ],
    )


def plummer_sphere(runtime: Runtime, count: int, method: str, steps_to_cross: int = 100) -> list[Check]:
    """The half-mass radius and the energy, over ten crossing times."""
    engine = start_nbody(
        runtime,
        step=_CROSSING_TIME / steps_to_cross,
        nbody={"softening": 0.04, "method": method},
        group=[{"shape": "plummer", "count": count, "radius": _PLUMMER_SCALE}],
    )
    times, radii, energies = [], [], []
    for sample in range(41):
        engine.step(steps_to_cross // 4 if sample else 0)
        position = engine.read().position
        times.append(engine.time / _CROSSING_TIME)
        radii.append(float(np.median(np.linalg.norm(position - np.median(position, axis=0), axis=1))))
        energies.append(engine.health(wait=True)["energy"])
    title = f"A Plummer sphere of {count:,} bodies ({method})"
    return [
        _steady("plummer-radius", title, "half-mass radius", times, radii, 5),
        _steady("plummer-energy", title, "energy", times, energies, 0.5),
    ]


def tree_forces(runtime: Runtime, count: int) -> Check:
    """The tree's accelerations in `galaxies`, at the scene's own settings."""
    scene = load_scene("galaxies")
    scene = scene.model_copy(update={"count": count, "nbody": scene.nbody.model_copy(update={"method": "tree"})})
    errors = np.sort(100 * force_errors(Engine(runtime, Engine.prepare(runtime, scene))))
    median = float(np.median(errors))
    return Check(
        "tree-forces",
        f"The tree's accelerations in galaxies, {count:,} bodies",
        "within 1% of exact, at the median",
        f"{median:.2f}%, and {np.percentile(errors, 99):.2f}% at the 99th percentile",
        median < 1,
        "error (%)",
        "share of bodies with less (%)",
        [Curve("tree", errors.tolist(), np.linspace(0, 100, len(errors)).tolist())],
    )


def force_errors(engine: Engine, samples: int = 200) -> NDArray[np.float64]:
    """How far the present accelerations of some bodies are from all-pairs sums in double precision, as shares."""
    particles, runtime = cast(NBodySolver, engine.solver).particles, engine.runtime
    bodies = np.ascontiguousarray(runtime.download(particles.columns["position"], particles.count).T, np.float64)
    chosen = np.random.default_rng(0).choice(particles.count, min(samples, particles.count), replace=False)
    exact = np.empty((len(chosen), 3))
    for row, slot in enumerate(chosen):
        offsets = bodies[:3] - bodies[:3, slot, None]
        squares = np.einsum("ij,ij->j", offsets, offsets) + engine.current.nbody.softening**2
        squares[slot] = np.inf
        exact[row] = np.einsum("ij,j->i", offsets, bodies[3] / (squares * np.sqrt(squares)))
    found = particles.download("field")[chosen, :3]
    return np.asarray(np.linalg.norm(found - exact, axis=1) / np.linalg.norm(exact, axis=1))


def start_nbody(runtime: Runtime, **keys: object) -> Engine:
    return Engine(runtime, Engine.prepare(runtime, Scene.model_validate({"solver": "nbody", **keys})))


def _steady(name: str, title: str, what: str, times: list[float], values: list[float], limit: float) -> Check:
    changes = [100 * (value - values[0]) / abs(values[0]) for value in values]
    worst = max(map(abs, changes))
    return Check(
        name,
        f"{title}: {what}",
        f"within {limit}% for ten crossing times",
        f"{worst:.2g}% at worst",
        worst < limit,
        "crossing times",
        f"change in {what} (%)",
        [Curve(what, times, changes)],
    )
