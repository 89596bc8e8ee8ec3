"""Is the gas incompressible, does it keep its smoke, match two known flows, and rise alike at any resolution?"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from particles.bench.validation.check import Check, Curve
from particles.compute.runtime import Runtime
from particles.scene.model import Scene
from particles.solvers.engine import Engine
from particles.solvers.volume import Volume

DIVERGENCE_LEFT = 0.01
SMOKE_ERROR = 0.1
CAVITY_ERROR = 0.05  # of the lid's speed
DECAY_ERROR = 0.05
HEIGHT_ERROR = 0.15

# Ghia, Ghia and Shin (1982), tables I and II at Re 100: the velocity across the two lines through the cavity's middle.
GHIA_UPRIGHT = {
    0.0547: -0.03717, 0.0625: -0.04192, 0.0703: -0.04775, 0.1016: -0.06434, 0.1719: -0.1015,
    0.2813: -0.15662, 0.4531: -0.2109, 0.5: -0.20581, 0.6172: -0.13641, 0.7344: 0.00332,
    0.8516: 0.23151, 0.9531: 0.68717, 0.9609: 0.73722, 0.9688: 0.78871, 0.9766: 0.84123,
}  # fmt: skip
GHIA_LEVEL = {
    0.0625: 0.09233, 0.0703: 0.10091, 0.0781: 0.1089, 0.0938: 0.12317, 0.1563: 0.16077,
    0.2266: 0.17507, 0.2344: 0.17527, 0.5: 0.05454, 0.8047: -0.24533, 0.8594: -0.22445,
    0.9063: -0.16914, 0.9453: -0.10313, 0.9531: -0.08864, 0.9609: -0.07391, 0.9688: -0.05906,
}  # fmt: skip

_ROOM = {"min": (-1, 0, -1), "max": (1, 4, 1), "dissipation": 0}
_STOVE = {"shape": "sphere", "position": (0, 0.5, 0), "radius": 0.3, "smoke": 2, "heat": 300}
_LAMINAR = {"walls": "closed", "vorticity": 0}


def closed_room(runtime: Runtime, resolution: int = 64, seconds: float = 6.0) -> list[Check]:
    """Hot smoke is released for a second, and rises round a ball."""
    engine = _start(
        runtime,
        gas=_ROOM | {"resolution": resolution, "walls": "closed"},
        emitter=[_STOVE | {"duration": 1}],
        collider=[{"kind": "sphere", "position": (0, 1.8, 0), "radius": 0.35}],
    )
    times, left, smoke = [], [], []
    while engine.time < seconds:
        engine.step()
        gas = engine.read_volume()
        times.append(engine.time)
        left.append(100 * engine.health(wait=True)["divergence"])
        smoke.append(float(gas.density.sum()) * gas.cell**3)
    released = 2 * 4 / 3 * math.pi * 0.3**3 * np.minimum(times, 1)
    worst = float(np.abs(smoke / released - 1).max())
    return [
        Check(
            name="gas-divergence",
            title="The divergence after each projection, as smoke rises round a ball",
            target=f"under {DIVERGENCE_LEFT:.0%} of what it was before",
            measured=f"{max(left):.2f}% at worst",
            passed=max(left) < 100 * DIVERGENCE_LEFT,
            x_label="time (s)",
            y_label="divergence left (%)",
            curves=[Curve("root mean square", times, left)],
        ),
        Check(
            name="gas-smoke",
            title="The smoke in that closed room",
            target=f"within {SMOKE_ERROR:.0%} of what was released",
            measured=f"{worst:.1%} at worst",
            passed=worst < SMOKE_ERROR,
            x_label="time (s)",
            y_label="smoke (m³)",
            curves=[Curve("released", times, released.tolist()), Curve("in the room", times, smoke)],
        ),
    ]


def cavity(runtime: Runtime, cells: int = 64) -> Check:
    """A square of 1 m between colliders, under a lid that slides at 1 m/s. It is two cells deep, and so flat."""
    cell, seconds = 1 / cells, 16
    box = {"min": (-cell, -cell, -cell), "max": (1 + cell, 1 + cell, cell), "resolution": cells + 2}
    engine = _start(
        runtime,
        step=cell,
        gas=box | _LAMINAR | {"viscosity": 0.01},
        collider=[
            {"kind": "box", "position": (0.5, 1, 0), "size": (1, 2, 1), "container": True},
            {"kind": "box", "position": (0, 1.5, 0), "size": (4 * seconds, 1, 1)},
        ],
        keyframe=[{"target": "collider.1.position.0", "times": (0, seconds + 1), "values": (0, seconds + 1)}],
    )
    engine.step(seconds * cells)
    flow, middle = engine.read_volume().velocity[0, 1:-1, 1:-1], slice(cells // 2 - 1, cells // 2 + 1)
    places = [0.0, *((np.arange(cells) + 0.5) * cell).tolist(), 1.0]
    u, v = [0.0, *flow[:, middle, 0].mean(axis=1).tolist(), 1.0], [0.0, *flow[middle, :, 1].mean(axis=0).tolist(), 0.0]
    lines = (u, GHIA_UPRIGHT), (v, GHIA_LEVEL)
    worst = max(abs(float(np.interp(at, places, own)) - known[at]) for own, known in lines for at in known)
    return Check(
        name="gas-cavity",
        title=f"A lid-driven cavity at Re 100, {cells} cells across",
        target=f"within {CAVITY_ERROR:.0%} of the lid's speed of Ghia et al. (1982)",
        measured=f"{worst:.1%} at worst",
        passed=worst < CAVITY_ERROR,
        x_label="place along the line through the middle",
        y_label="velocity across it (m/s)",
        curves=[
            Curve("upright line", places, u),
            Curve("level line", places, v),
            Curve(
                "Ghia et al.", [*GHIA_UPRIGHT, *GHIA_LEVEL], [*GHIA_UPRIGHT.values(), *GHIA_LEVEL.values()], points=True
            ),
        ],
    )


def taylor_green(runtime: Runtime, cells: int = 64) -> Check:
    """Four vortices in a box whose walls they slip along keep their shape, and fade as exp(−2 ν t)."""
    viscosity, side = 0.05, math.tau
    box = {"min": (0, 0, 0), "max": (side, side, 2 * side / cells), "resolution": cells}
    engine = _start(runtime, step=0.02, gas=box | _LAMINAR | {"viscosity": viscosity})
    y, x = (np.mgrid[:cells, :cells] + 0.5) * side / cells
    vortices = np.stack([np.sin(x) * np.cos(y), -np.cos(x) * np.sin(y), 0 * x], axis=-1)
    engine.write_volume(velocity=[vortices, vortices])
    times, speeds, worst = [], [], 0.0
    for _ in range(20):
        engine.step(25)
        flow, exact = engine.read_volume().velocity[0], vortices * math.exp(-2 * viscosity * engine.time)
        times.append(engine.time)
        speeds.append(float(np.linalg.norm(flow) / np.linalg.norm(vortices)))
        worst = max(worst, float(np.linalg.norm(flow - exact) / np.linalg.norm(exact)))
    return Check(
        name="gas-taylor-green",
        title=f"The decay of a Taylor–Green vortex, {cells} cells across",
        target=f"its velocity within {DECAY_ERROR:.0%} of the closed form",
        measured=f"{worst:.1%} at worst",
        passed=worst < DECAY_ERROR,
        x_label="time (s)",
        y_label="share of the first speed",
        curves=[
            Curve("exp(−2 ν t)", times, np.exp(-2 * viscosity * np.array(times)).tolist()),
            Curve("measured", times, speeds, points=True),
        ],
    )


def plume(runtime: Runtime, resolution: int = 64) -> Check:
    """Heights count from the middle of the source."""
    curves = []
    for cells in (resolution, 2 * resolution):
        engine = _start(runtime, gas=_ROOM | {"resolution": cells, "walls": "floor"}, emitter=[_STOVE])
        times, heights = [], []
        for _ in range(12):
            engine.step(10)
            times.append(engine.time)
            heights.append(_height_of(engine.read_volume()) - 0.5)
        curves.append(Curve(f"{cells} cells high", times, heights))
    worst = float(np.abs(np.divide(curves[0].y, curves[1].y) - 1).max())
    return Check(
        name="gas-plume",
        title="A plume's height, at twice the resolution",
        target=f"within {HEIGHT_ERROR:.0%} at every time",
        measured=f"{worst:.1%} at worst",
        passed=worst < HEIGHT_ERROR,
        x_label="time (s)",
        y_label="height that 95% of the smoke is under (m)",
        curves=curves,
    )


def validate(runtime: Runtime) -> list[Check]:
    return [*closed_room(runtime), cavity(runtime), taylor_green(runtime), plume(runtime)]


def _height_of(gas: Volume) -> float:
    under: NDArray[np.float64] = np.cumsum(gas.density.sum(axis=(0, 2)), dtype=np.float64)
    return gas.min[1] + gas.cell * float(np.interp(0.95 * under[-1], under, np.arange(len(under)) + 1))


def _start(runtime: Runtime, **keys: Any) -> Engine:
    return Engine(runtime, Engine.prepare(runtime, Scene.model_validate({"solver": "gas"} | keys)))
