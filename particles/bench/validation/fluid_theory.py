"""The liquid against closed forms: linear waves, Poiseuille flow and Rayleigh's drop."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from particles.bench.validation.check import Check, Curve
from particles.formats.load import make_scene
from particles.runner.simulation import Simulation
from particles.scene.model import Scene

Series = NDArray[np.float64]

_GRAVITY = 9.81


def small_waves(device: str | None = None, push: float = 0.15, depth: float = 0.3) -> Check:
    """A sideways push of a few hundredths of gravity starts the slowest wave in a tank 1 m long."""
    size = (1.0, depth, 0.1)
    tilt = {"times": (0, 0.6), "values": ((push, -_GRAVITY, 0), (0, -_GRAVITY, 0)), "ease": "step"}
    scene = _liquid(
        {"spacing": 0.025},
        bounds={"min": (0, 0, 0), "max": (1, 2 * depth, 0.1)},
        group=[{"shape": "box", "size": size, "position": [side / 2 for side in size]}],
        force=[{"kind": "gravity"}],
        keyframe=[{"target": "force.0.acceleration", **tilt}],
    )
    expected = math.sqrt(_GRAVITY * math.pi * math.tanh(math.pi * depth)) / math.tau
    times, centroid = _record(
        scene, device, 0.6 + 2.5 / expected, lambda position: 1000 * (position[:, 0].mean() - 0.5)
    )
    found = frequency_of(times[times > 0.6], centroid[times > 0.6], expected)
    return Check(
        "small-waves",
        "The slowest wave in a tank, 1% as high as it is long",
        f"within 5% of linear theory's {expected:.3f} Hz",
        f"{found:.3f} Hz, {found / expected - 1:+.1%}",
        abs(found / expected - 1) <= 0.05,
        "time (s)",
        "centre of mass (mm)",
        [Curve("simulated", times.tolist(), centroid.tolist())],
    )


def poiseuille(device: str | None = None, viscosity: float = 0.01) -> Check:
    """Gravity draws a slab down between two walls ten spacings apart. Its middle is far from its free edges."""
    gap, seconds = 0.1, 0.006 / viscosity  # six times what the slowest transient takes to fall by e
    pull = 6e3 * viscosity**2  # so that the slab slides by under half the gap
    scene = _liquid(
        {"spacing": 0.01, "viscosity": viscosity},
        step=seconds / 40,
        bounds={"min": (0, -1, -1), "max": (gap, 1, 1)},
        group=[{"shape": "box", "size": (gap, 0.24, 0.16), "position": (gap / 2, 0, 0)}],
        force=[{"kind": "gravity", "acceleration": (0, -pull, 0)}],
    )
    with Simulation(scene, device=device) as simulation:
        middle = (np.abs(simulation.read().position[:, 1:]) < 0.02).all(axis=1)
        simulation.step(40)
        state = simulation.read()
    across, speeds = state.position[middle, 0], -state.velocity[middle, 1]
    line = np.linspace(0, gap, 50)
    expected, parabola = (pull * x * (gap - x) / (2 * viscosity) for x in (across, line))
    error = float(np.abs(speeds - expected).max() / parabola.max())
    return Check(
        "poiseuille",
        f"Flow between two walls at a viscosity of {viscosity:g} m²/s",
        "within 10% of Poiseuille's top speed, everywhere",
        f"{error:.1%} at worst",
        error <= 0.1,
        "distance from a wall (m)",
        "speed (m/s)",
        [
            Curve("Poiseuille", line.tolist(), parabola.tolist()),
            Curve("simulated", across.tolist(), speeds.tolist(), True),
        ],
    )


def ringing_drop(device: str | None = None, radius: float = 8, density: float = 1000) -> Check:
    """A weightless drop of water starts a quarter longer than it is wide. `radius` is in spacings."""
    spacing, tension = 0.00025, 0.072
    sites = np.mgrid[-20:20, -20:20, -20:20].reshape(3, -1).T + 0.5
    inside = sites[np.linalg.norm(sites / 1.25 ** np.array([2 / 3, -1 / 3, -1 / 3]), axis=1) < radius] * spacing
    cube = 3 * len(inside) * spacing**3 / (4 * math.pi)
    expected = math.sqrt(8 * tension / (density * cube)) / math.tau
    scene = _liquid(
        {"spacing": spacing, "surface_tension": tension, "density": density},
        step=1 / (60 * expected),
        group=[{"shape": "points", "data": {"position": inside}}],
    )
    times, aspect = _record(
        scene,
        device,
        2 / expected,
        lambda position: math.sqrt(position[:, 0].var() / position[:, 1:].var(axis=0).mean()),
    )
    found = frequency_of(times, np.log(aspect), expected)
    return Check(
        "ringing-drop",
        f"A ringing drop of {len(inside):,} particles, {2000 * cube ** (1 / 3):.1f} mm across",
        f"within 15% of Rayleigh's {expected:.1f} Hz",
        f"{found:.1f} Hz, {found / expected - 1:+.1%}",
        abs(found / expected - 1) <= 0.15,
        "time (ms)",
        "length / width",
        [Curve("simulated", (1000 * times).tolist(), aspect.tolist())],
    )


def frequency_of(times: Series, values: Series, near: float) -> float:
    """Return the frequency of the damped sine that fits best, from a half to twice `near`."""
    phase = math.tau * (times - times[0])

    def misfit(frequency: float, damping: float) -> float:
        wave = np.exp((1j - damping) * frequency * phase)
        columns = np.stack([wave.real, wave.imag, np.ones_like(phase)], axis=1)
        return float(np.linalg.lstsq(columns, values)[1].sum())

    trials = (
        (frequency, damping) for frequency in near * np.geomspace(0.5, 2, 500) for damping in np.linspace(0, 0.3, 11)
    )
    return float(min(trials, key=lambda trial: misfit(*trial))[0])


def _liquid(fluid: dict[str, float], **keys: Any) -> Scene:
    return make_scene({"solver": "fluid", "fluid": fluid, **keys})


def _record(
    scene: Scene, device: str | None, seconds: float, figure: Callable[[NDArray[np.float32]], Any]
) -> tuple[Series, Series]:
    """Return the times of every second step, and a figure of the positions at each."""
    rows = []
    with Simulation(scene, device=device) as simulation:
        while simulation.time < seconds:
            simulation.step(2)
            rows.append((simulation.time, float(figure(simulation.read().position))))
    times, figures = np.array(rows).T
    return times, figures
