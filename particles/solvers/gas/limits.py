"""The limits that keep a gas's step short and finite, and the notices that say when one is reached."""

import math

import numpy as np

from particles.scene.gas import GasGrid
from particles.scene.shapes import SAMPLED
from particles.scene.systems import System
from particles.solvers.gas.shapes import source_shape
from particles.solvers.volume import FASTEST

MOST_WARM_UP_STEPS = 1200

_MOST_VISCOUS_PASSES = 32
_STABLE_RATE = 0.1  # of one explicit pass of viscosity: a face beside two walls has neighbours that weigh 8 in all
_MOST_DIVERGENCE = 0.3
_NOTICEABLE = 0.1  # cells a step


def viscosity_passes(viscosity: float, dt: float, grid: GasGrid) -> tuple[int, float]:
    """How many explicit passes a sub-step takes, and the rate of each."""
    rate = min(viscosity * dt / grid.cell**2, _MOST_VISCOUS_PASSES * _STABLE_RATE)
    passes = math.ceil(rate / _STABLE_RATE)
    return passes, rate / max(passes, 1)


def warm_up_steps(system: System) -> int:
    """Those that the emitters' `prewarm` asks for."""
    span = max((emitter.prewarm - emitter.start for emitter in system.emitter.values()), default=0.0)
    return max(math.ceil(span / system.step - 1e-6), 0)


def foreseen_notices(system: System, grid: GasGrid) -> list[str]:
    gas, sentences = system.settings, []
    thickest = _MOST_VISCOUS_PASSES * _STABLE_RATE * grid.cell**2 * gas.substeps / system.step
    if gas.viscosity > thickest:
        sentences.append(
            f"The gas's viscosity is held at {thickest:.2g} m²/s, the most for its cells and step. "
            "Raise gas.substeps, or lower gas.resolution."
        )
    if warm_up_steps(system) > MOST_WARM_UP_STEPS:
        sentences.append(f"A gas warms up for at most {MOST_WARM_UP_STEPS * system.step:g} s. Shorten the prewarm.")
    moved = {track.steps[1] for track in system.tracks if track.steps[0] == "emitter"}
    for index, emitter in system.emitter.items():
        if not (emitter.parent or emitter.shape in SAMPLED or index in moved):
            gap = np.subtract(emitter.position, np.clip(emitter.position, grid.low, grid.high))
            if math.hypot(*gap) > math.hypot(*source_shape(emitter, None, grid).reach):
                sentences.append(f"emitter.{index} lies outside the gas's box. Move it, or widen gas.min and gas.max.")
    if _has_unlit_fuel(system):
        sentences.append(
            f"The gas's fuel has nothing to light it. Raise an emitter's heat above gas.ignition, {gas.ignition:g} K."
        )
    return sentences


def measured_notices(health: dict[str, float]) -> list[str]:
    sentences = []
    if health.get("top speed", 0.0) >= 0.99 * FASTEST:
        sentences.append(f"The gas is held to {FASTEST:,.0f} m/s. Weaken whatever drives it.")
    elif health.get("divergence", 0.0) > _MOST_DIVERGENCE and health["cells a step"] > _NOTICEABLE:
        sentences.append(
            f"The gas's pressure solve left {health['divergence']:.0%} of its divergence. Raise gas.cycles, "
            "or open any space that colliders seal and that gas swells in."
        )
    return sentences


def _has_unlit_fuel(system: System) -> bool:
    """Only where no keyframe or binding may light it."""
    emitters, ignition = system.emitter.values(), system.settings.ignition
    if not ignition or any(track.steps[-1] in ("heat", "ignition") for track in system.tracks):
        return False
    return any(emitter.fuel for emitter in emitters) and all(emitter.heat <= ignition for emitter in emitters)
