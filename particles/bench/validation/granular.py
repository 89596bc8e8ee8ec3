"""Do grains keep their momentum, bounce as they are set to, stand in a heap, and drain by Beverloo's law?"""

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
BOUNCE_ERROR = 0.05

# Beverloo, Leniger and van de Velde (1961): a round hole of diameter D lets C ρ √g (D − k d)^2.5 through in a second.
BEVERLOO_C, BEVERLOO_K = 0.58, 1.4
BEVERLOO_ERROR = 0.15

_RADIUS = 0.02
_G = 9.81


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


def bounce(runtime: Runtime) -> Check:
    """Pairs meet head-on, slowly and very fast, at 32 moments spread over a sub-step or more."""
    settings, curves, worst = (0.15, 0.25, 0.4, 0.55, 0.7, 0.85, 1.0), [], 0.0
    for speed in (1.0, 50.0):
        gaps = np.linspace(1, 1.1, 32) * speed / 120
        left = np.stack([-gaps - _RADIUS, np.arange(32), np.zeros(32)], axis=1)
        position = np.concatenate([left, left * (-1, 1, 1)])
        data = {"position": position, "velocity": np.sign(position) * (-speed, 0, 0)}
        kept = []
        for setting in settings:
            grains = {"radius": _RADIUS, "variation": 0, "bounce": setting}
            engine = _start(runtime, granular=grains, group=[{"shape": "points", "data": data}])
            engine.step(2)
            kept.append(-engine.read().velocity[:32, 0] / speed)
        worst = max(worst, float(np.abs(np.transpose(kept) / settings - 1).max()))
        curves.append(
            Curve(f"at {speed:g} m/s", np.repeat(settings, 32).tolist(), np.ravel(kept).tolist(), points=True)
        )
    return Check(
        name="granular-bounce",
        title="Two grains meet head-on, at any moment of a sub-step",
        target=f"bounce within {BOUNCE_ERROR:.0%} of its setting",
        measured=f"{worst:.1%} at worst",
        passed=worst < BOUNCE_ERROR,
        x_label="bounce",
        y_label="share of the speed that is kept",
        curves=[Curve("setting", settings, settings), *curves],
    )


def outflow(runtime: Runtime, hole: float) -> tuple[float, float]:
    """Return the volume that leaves a flat bin in a second through a square hole, and what Beverloo's law says.

    The hole's side is in grain diameters, and volumes are those of the bed. The law holds for other shapes than a
    circle with their area and hydraulic diameter (Nedderman, 1992), which for a square brings a factor of 4 / π.
    """
    diameter = 2 * _RADIUS
    side, width, height = hole * diameter, (hole + 7) * diameter, 3.2 * hole * diameter
    walls = {"kind": "box", "size": (width, 4 * height, width), "container": True, "friction": 0.5}
    floor = [
        {"kind": "box", "size": (width, 0.002, width), "position": (x, -0.001, z), "friction": 0.5, "bounce": 0.2}
        for reach in ((side + width) / 2, -(side + width) / 2)
        for x, z in ((reach, 0), (0, reach))
    ]
    engine = _start(
        runtime,
        granular={"radius": _RADIUS, "sound_speed": 40},
        group=[{"shape": "box", "size": (width, height, width), "position": (0, height / 2, 0)}],
        force=[{"kind": "gravity"}],
        collider=[*floor, walls, {"kind": "plane", "position": (0, -0.5, 0), "response": "kill"}],
    )
    engine.step(30)
    before = engine.read()
    engine.step(40)
    first, last = (
        (state.position, 4 / 3 * math.pi * state.attributes["radius"] ** 3) for state in (before, engine.read())
    )
    place, volume = first
    inside = (np.abs(place[:, ::2]).max(axis=1) < width / 2 - diameter) & (np.abs(place[:, 1] / height - 0.3) < 0.15)
    packing = volume[inside].sum() / ((width - 2 * diameter) ** 2 * 0.3 * height)
    gone = volume[place[:, 1] > 0].sum() - last[1][last[0][:, 1] > 0].sum()
    mean_diameter = 2 * float(before.attributes["radius"].mean())
    law = 4 / math.pi * BEVERLOO_C * math.sqrt(_G) * (side - BEVERLOO_K * mean_diameter) ** 2.5
    return float(gone / packing / (40 / 60)), law


def beverloo(runtime: Runtime, holes: tuple[float, ...] = (8, 10, 12)) -> Check:
    """The law is for holes of over six grains. At six they begin to jam, and the flow is a fifth less."""
    measured, law = np.transpose([outflow(runtime, hole) for hole in holes])
    worst = float(np.abs(measured / law - 1).max())
    return Check(
        name="granular-beverloo",
        title=f"The flow out of a bin, through holes of {holes[0]:g} to {holes[-1]:g} grains",
        target=f"within {BEVERLOO_ERROR:.0%} of Beverloo's law, with C = {BEVERLOO_C} and k = {BEVERLOO_K}",
        measured=f"{worst:.1%} at worst",
        passed=worst < BEVERLOO_ERROR,
        x_label="side of the hole (grain diameters)",
        y_label="flow (m³/s)",
        curves=[
            Curve("Beverloo (1961)", holes, law.tolist()),
            Curve("measured", holes, measured.tolist(), points=True),
        ],
    )


def validate(runtime: Runtime) -> list[Check]:
    return [*momentum_and_heap(runtime), bounce(runtime), beverloo(runtime)]


def momentum_and_heap(runtime: Runtime) -> list[Check]:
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
