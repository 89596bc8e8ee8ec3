"""From a scene's settings to a contact's spring and damper, and the sub-steps that keep them stable."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

MOST_SUBSTEPS = 256

# A sub-step dt is stable while λ (stiffness dt² + 2 damping dt) < 4. In the tightest packing, λ is about 12.
_STABLE = 4 / 12
_LONGEST = 0.3  # of dt √stiffness; a collision then lasts seven sub-steps
_TOP_SPEED = 0.7  # of the speed of sound; any faster, and two grains that meet head-on pass through each other


@dataclass(frozen=True)
class Springs:
    """Two equal grains accelerate by stiffness × overlap + damping × speed of approach."""

    substeps: int
    dt: float
    sound_speed: float  # less than was asked for, if that would take too many sub-steps
    stiffness: float
    damping: float

    @property
    def top_speed(self) -> float:
        return _TOP_SPEED * self.sound_speed


@lru_cache(maxsize=16)
def springs_for(radius: float, sound_speed: float, bounce: float, step: float) -> Springs:
    longest = longest_substep(radius, sound_speed, bounce)
    substeps = min(max(math.ceil(step / longest - 1e-9), 1), MOST_SUBSTEPS)
    if step / longest > MOST_SUBSTEPS:
        sound_speed *= MOST_SUBSTEPS * longest / step
    rate = sound_speed / (2 * radius)
    return Springs(substeps, step / substeps, sound_speed, rate**2, _damping_ratio(bounce) * math.sqrt(2) * rate)


def longest_substep(radius: float, sound_speed: float, bounce: float) -> float:
    drag = math.sqrt(2) * _damping_ratio(bounce)
    return min(math.sqrt(drag**2 + _STABLE) - drag, _LONGEST) * 2 * radius / sound_speed


def _damping_ratio(bounce: float) -> float:
    """The ζ at which a damped spring that never pulls gives that bounce: ln e = −2 ζ acos ζ / √(1 − ζ²)."""
    ratios = np.linspace(0, 0.999, 200)
    return float(np.interp(-math.log(bounce), 2 * ratios * np.arccos(ratios) / np.sqrt(1 - ratios**2), ratios))
