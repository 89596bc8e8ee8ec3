"""From a scene's settings to a contact's spring and damper, and the sub-steps that keep them stable."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

MOST_SUBSTEPS = 256  # that `sound_speed` may ask for
MOST_SUBSTEPS_FOR_SPEED = 1024  # that fast grains may

# A sub-step dt is stable while λ (stiffness dt² + 2 damping dt) < 4. In the tightest packing, λ is 11.4 for spins, and
# 10.3 for pressure waves. That leaves room to calibrate the pressure's damper, but not the sliding one.
_STABLE = 4 / 12
_LONGEST = 0.3  # of dt √stiffness; a collision then lasts seven sub-steps
_SAFE_SPEED = 0.6  # of the speed of sound; from 0.7, two elastic grains that meet head-on pass through each other
_RUNGS = 4  # by which the speed of sound doubles, so that it needn't change in every step


@dataclass(frozen=True)
class Springs:
    """Two equal grains accelerate by stiffness × overlap + damping × speed of approach."""

    substeps: int
    dt: float
    sound_speed: float  # less than was asked for, if that would take too many sub-steps; more, if grains are fast
    hardening: float  # by how much fast grains have multiplied the stiffness
    stiffness: float
    damping: float
    sliding_damping: float

    @property
    def safe_speed(self) -> float:
        """Up to this speed, no grain can pass through another."""
        return _SAFE_SPEED * self.sound_speed


@lru_cache(maxsize=16)
def springs_for(radius: float, sound_speed: float, bounce: float, step: float, fastest: float = 0.0) -> Springs:
    """Return springs that are hard enough to stop grains of the speed `fastest`."""
    per_substep = longest_substep(radius, 1.0, bounce) / step  # the speed of sound that each sub-step allows
    calm = min(sound_speed, MOST_SUBSTEPS * per_substep)
    rung = math.ceil(_RUNGS * math.log2(max(fastest / (_SAFE_SPEED * calm), 1)))
    sound = min(calm * 2 ** (rung / _RUNGS), MOST_SUBSTEPS_FOR_SPEED * per_substep)
    substeps, rate = max(math.ceil(sound / per_substep - 1e-9), 1), sound / (2 * radius)
    swing = math.sqrt(2) * rate  # a pair's angular frequency
    dampers = swing * _calibrated_ratio(bounce, swing * step / substeps), swing * _damping_ratio(bounce)
    return Springs(substeps, step / substeps, sound, (sound / calm) ** 2, rate**2, *dampers)


def longest_substep(radius: float, sound_speed: float, bounce: float) -> float:
    drag = math.sqrt(2) * _damping_ratio(bounce)
    return min(math.sqrt(drag**2 + _STABLE) - drag, _LONGEST) * 2 * radius / sound_speed


@lru_cache(maxsize=16)
def _damping_ratio(bounce: float) -> float:
    """The ζ at which a damped spring that never pulls gives that bounce: ln e = −2 ζ acos ζ / √(1 − ζ²)."""
    ratios = np.linspace(0, 0.999, 200)
    return float(np.interp(-math.log(bounce), 2 * ratios * np.arccos(ratios) / np.sqrt(1 - ratios**2), ratios))


@lru_cache(maxsize=64)
def _calibrated_ratio(bounce: float, phase: float) -> float:
    """The ζ that gives that bounce in sub-steps of `phase` radians of the pair's swing.

    It runs the collision of granular/contact.h for a range of ratios, and of moments in a sub-step at which it begins.
    """
    phase, ratios = max(phase, 0.02), _damping_ratio(bounce) * np.linspace(0.9, 1.3, 9)
    overlap, closing = np.arange(0.5, 8)[:, None] / 8 * phase, np.ones((8, len(ratios)))
    for _ in range(math.ceil(math.pi / phase) + 2):
        pressure = overlap + 2 * ratios * np.minimum(closing, overlap / phase)
        closing = closing - phase * np.maximum(pressure, 0) * (overlap > 0)
        overlap = overlap + closing * phase
    return float(np.interp(-bounce, closing.mean(axis=0), ratios))
