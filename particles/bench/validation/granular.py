"""Do colliding grains keep their momentum, and does friction hold a heap up?"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from particles.bench.validation.check import Check, Curve
from particles.compute.runtime import Runtime
from particles.scene.model import Scene
from particles.solvers.engine import Engine

MOMENTUM_ERROR = 1e-5
STANDING, SLUMPED = 18.0, 5.0  # degrees
CREEP = 0.01  # diameters in a second

_RADIUS = 0.02


@dataclass(frozen=True)
class Heap:
    profile: Curve  # its height against the distance from its axis
    slope: float  # degrees
    creep: float  # diameters that its grains moved in the last second, on average


def momentum_error(runtime: Runtime) -> tuple[Curve, float]:
    """Two balls of grains, one with heavier grains, meet off centre. Also gives the share of the energy that is left.

    The error is the change of the total momentum, as a share of the sum of the grains' own at the start.
    """
    balls = [
        {"radius": 0.2, "position": (-0.25, 0.05, 0), "velocity": (2, 0, 0.3), "mass": 3},
        {"radius": 0.2, "position": (0.25, -0.05, 0), "velocity": (-1, 0.2, 0), "mass": 1},
    ]
    engine = _start(runtime, group=balls)
    times, momenta, energy = [], [], engine.health(wait=True)["energy"]
    for _ in range(30):
        state = engine.read()
        times.append(engine.time)
        momenta.append(state.velocity.astype(float) * state.mass[:, None])
        engine.step()
    totals = np.sum(momenta, axis=1)
    errors = np.linalg.norm(totals - totals[0], axis=1) / np.linalg.norm(momenta[0], axis=1).sum()
    return Curve("momentum error", times, errors.tolist()), engine.health(wait=True)["energy"] / energy


def pour(runtime: Runtime, friction: float) -> Heap:
    """A narrow column of about 1,300 grains falls onto a floor that is as rough as they are."""
    engine = _start(
        runtime,
        granular={"radius": _RADIUS, "friction": friction, "bounce": 0.2, "sound_speed": 12},
        group=[{"shape": "disc", "radius": 0.13, "thickness": 1.7, "position": (0, 0.87, 0)}],
        # The drag stands in for a funnel: it keeps the stream slow.
        force=[{"kind": "gravity"}, {"kind": "drag", "strength": 8}],
        collider=[{"kind": "plane", "friction": friction, "bounce": 0}],
    )
    engine.step(210)
    before = engine.read().position
    engine.step(60)
    after = engine.read().position
    rings = (np.hypot(after[:, 0], after[:, 2]) / (2 * _RADIUS)).astype(int)
    heights = np.zeros(rings.max() + 1)
    np.maximum.at(heights, rings, after[:, 1] + _RADIUS)
    distances = (np.arange(len(heights)) + 0.5) * 2 * _RADIUS
    body = slice(int(np.percentile(rings, 90)) + 1)  # without the strays around it
    return Heap(
        Curve(f"friction {friction:g}", distances.tolist(), heights.tolist()),
        slope=-math.degrees(math.atan(np.polyfit(distances[body], heights[body], 1)[0])),
        creep=float(np.linalg.norm(after - before, axis=1).mean()) / (2 * _RADIUS),
    )


def validate(runtime: Runtime) -> list[Check]:
    errors, energy_left = momentum_error(runtime)
    rough, smooth = pour(runtime, 0.5), pour(runtime, 0)
    return [
        Check(
            name="granular-momentum",
            title="Momentum while two balls of grains collide",
            target=f"kept within {MOMENTUM_ERROR:g}",
            measured=f"within {max(errors.y):.1e}, while {1 - energy_left:.0%} of the energy was lost",
            passed=max(errors.y) < MOMENTUM_ERROR,
            x_label="time (s)",
            y_label="relative change of momentum",
            curves=[errors],
        ),
        Check(
            name="granular-heap",
            title="A poured heap",
            target=f"stands still at over {STANDING:g}° with friction, and slumps below {SLUMPED:g}° without",
            measured=f"{rough.slope:.0f}°, moving {rough.creep:.1e} diameters a second; without, {smooth.slope:.0f}°",
            passed=rough.slope > STANDING and rough.creep < CREEP and smooth.slope < SLUMPED,
            x_label="distance from the axis (m)",
            y_label="height (m)",
            curves=[rough.profile, smooth.profile],
        ),
    ]


def _start(runtime: Runtime, **keys: Any) -> Engine:
    return Engine(runtime, Engine.prepare(runtime, Scene.model_validate({"solver": "granular"} | keys)))
