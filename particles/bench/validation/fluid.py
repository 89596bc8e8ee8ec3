"""The liquid against Martin and Moyce's dam break, at rest, stirred, batted and far from the origin."""

import math
from typing import Any

import numpy as np

from particles.bench.validation.check import Check, Curve
from particles.bench.validation.fluid_theory import poiseuille, ringing_drop, small_waves
from particles.compute.runtime import Runtime
from particles.scene.model import Scene
from particles.solvers.base import State
from particles.solvers.engine import Engine

# Martin and Moyce (1952), the series with a = 1.125 in, as the PySPH project digitised it from their figure 3.
MEASURED_T = (0.849, 1.212, 1.602, 2.283, 2.950, 3.598, 3.905, 4.592)
MEASURED_Z = (1.245, 1.443, 1.884, 2.689, 3.728, 4.528, 4.999, 5.841)

_GRAVITY = 9.81
_WIDTH = 0.25  # of the column, which is twice as high
_DEPTH = 0.3  # of the still water


def validate(runtime: Runtime) -> list[Check]:
    theory = [case(runtime.device.name) for case in (small_waves, poiseuille, ringing_drop)]
    return [
        dam_break(runtime, column()),
        *theory,
        *still_water(runtime),
        stirring(runtime),
        bat(runtime),
        far_tank(runtime),
    ]


def column() -> Scene:
    size = (_WIDTH, 2 * _WIDTH, _WIDTH / 2)
    return _water(size, 0.0125, step=0.002, bounds={"min": (0, 0, 0), "max": (2, 1, size[2])})


def dam_break(runtime: Runtime, scene: Scene) -> Check:
    """The front is the 99.5th percentile of x."""
    rate = math.sqrt(2 * _GRAVITY / _WIDTH)
    history = _history(runtime, scene, MEASURED_T[-1] / rate, 5)
    times = [time * rate for time in history]
    fronts = [float(np.percentile(state.position[:, 0], 99.5)) / _WIDTH for state in history.values()]
    error = float(np.abs(np.interp(MEASURED_T, times, fronts) / MEASURED_Z - 1).max())
    return Check(
        "dam-break",
        "The front of a collapsing column of water",
        "within 20% of the measured front at every time",
        f"{error:.1%} at worst",
        error <= 0.2,
        "T = t √(2g / a)",
        "Z = x / a",
        [Curve("simulated", times, fronts), Curve("Martin and Moyce (1952)", MEASURED_T, MEASURED_Z, points=True)],
    )


def still_water(runtime: Runtime) -> list[Check]:
    """The depth is twice the mean height, which no stray particle can sway."""
    scene = _water((0.3, _DEPTH, 0.2), 0.02, step=0.01, bounds={"min": (0, 0, 0), "max": (0.3, 1, 0.2)})
    history = _history(runtime, scene, 8, 4)
    depths = [2 * float(state.position[:, 1].mean()) / _DEPTH for state in history.values()]
    speeds = [1000 * float(np.sqrt((state.velocity**2).sum(axis=1).mean())) for state in history.values()]
    change = max(abs(depth - 1) for depth in depths)
    final = max(speed for time, speed in zip(history, speeds, strict=True) if time >= 4)
    return [
        Check(
            "still-depth",
            "The depth of still water",
            "within 5% of the depth at the start",
            f"{change:.1%} at worst",
            change <= 0.05,
            "time (s)",
            "depth / depth at the start",
            [Curve("simulated", list(history), depths)],
        ),
        Check(
            "still-speed",
            "Still water comes to rest",
            "under 5 mm/s from 4 s to 8 s",
            f"{final:.1f} mm/s at most",
            final < 5,
            "time (s)",
            "root mean square speed (mm/s)",
            [Curve("simulated", list(history), speeds)],
        ),
    ]


def stirring(runtime: Runtime) -> Check:
    """A blade at five turns a second, in a closed box that a sheet 1 mm thick divides.

    The box is a collider, since `[bounds]` are also enforced by a clamp and couldn't fail.
    """
    size = (0.4, 0.2, 0.4)
    scene = _water(
        size,
        0.025,
        step=0.01,
        collider=[
            {"kind": "box", "container": True, "position": (0.3, 0.25, 0.2), "size": (0.6, 0.5, 0.4)},
            {"kind": "box", "position": (0.4005, 0.25, 0.2), "size": (0.001, 1, 1)},
            {"kind": "box", "position": (0.2, 0.1, 0.2), "size": (0.3, 0.3, 0.04)},
        ],
        keyframe=[{"target": "collider.2.rotation", "times": (0, 2), "values": ((0, 0, 0), (0, 3600, 0))}],
        force=[{"kind": "gravity"}, {"kind": "curl", "strength": 60, "scale": 0.4, "speed": 3}],
    )
    history = _history(runtime, scene, 1.5, 2)
    inside = [((state.position >= 0) & (state.position <= (0.4, 0.5, 0.4))).all(axis=1) for state in history.values()]
    escaped = [int((~flags).sum()) for flags in inside]
    speeds = [float(np.linalg.norm(state.velocity, axis=1).max()) for state in history.values()]
    return Check(
        "stirring",
        "Violently stirred water stays in its box",
        "no particle outside, at any time",
        f"{max(escaped)} of {len(history[0]):,} outside, at speeds up to {max(speeds):.0f} m/s",
        max(escaped) == 0,
        "time (s)",
        "particles; m/s",
        [Curve("particles outside", list(history), escaped), Curve("greatest speed", list(history), speeds)],
    )


def bat(runtime: Runtime) -> Check:
    """A sheet 1 mm thick, which moves five spacings in a step, meets a weightless layer of liquid."""
    scene = _water(
        (0.02, 0.2, 0.2),
        0.02,
        step=1 / 60,
        force=[],
        collider=[{"kind": "box", "size": (0.001, 2, 2), "bounce": 1}],
        keyframe=[{"target": "collider.0.position", "times": (0, 1), "values": ((-0.45, 0, 0), (5.55, 0, 0))}],
    )
    history = _history(runtime, scene, 0.2, 1)
    speeds = [float(state.velocity[:, 0].mean()) for state in history.values()]
    return Check(
        "liquid-bat",
        "A thin, elastic bat at 6 m/s strikes a layer of liquid",
        "it leaves at 12 m/s, within 5%",
        f"{speeds[-1]:.2f} m/s",
        abs(speeds[-1] / 12 - 1) <= 0.05,
        "time (s)",
        "speed (m/s)",
        [Curve("simulated", list(history), speeds)],
    )


def far_tank(runtime: Runtime) -> Check:
    """At 10 km, float32 rounds a position to a twentieth of the spacing."""
    curves = []
    for label, x in (("at the origin", 0), ("10 km away", 10_000)):
        block = {"shape": "box", "size": (0.2, 0.3, 0.1), "position": (x + 0.1, 0.15, 0.05)}
        bounds = {"min": (x, 0, 0), "max": (x + 0.6, 1, 0.1)}
        history = _history(runtime, _water((0, 0, 0), 0.02, group=[block], bounds=bounds), 1.5, 2)
        centres = [float(state.position[:, 0].mean(dtype=float)) - x for state in history.values()]
        curves.append(Curve(label, list(history), centres))
    error = float(np.abs(np.subtract(curves[0].y, curves[1].y)).max()) / 0.6
    return Check(
        "far-tank",
        "Water sloshes in a tank 10 km from the origin",
        "its centre of mass is as at the origin, within 1% of the tank",
        f"{error:.2%} at worst",
        error <= 0.01,
        "time (s)",
        "centre of mass (m)",
        curves,
    )


def _water(size: tuple[float, float, float], spacing: float, **keys: Any) -> Scene:
    """A block of water with a corner at the origin."""
    block = {"shape": "box", "size": size, "position": [side / 2 for side in size]}
    water = {"solver": "fluid", "fluid": {"spacing": spacing}, "group": [block], "force": [{"kind": "gravity"}]}
    return Scene.model_validate(water | keys)


def _history(runtime: Runtime, scene: Scene, seconds: float, every: int) -> dict[float, State]:
    engine = Engine(runtime, Engine.prepare(runtime, scene))
    history = {0.0: engine.read()}
    while engine.time < seconds:
        engine.step(every)
        history[engine.time] = engine.read()
    return history
