"""Saying when particles start so far from the origin that single precision spoils their motion."""

from collections.abc import Callable

import numpy as np

from particles.scene.shapes import Shaped
from particles.scene.systems import System

_MOST_ERROR = 0.01


def precision_notices(system: System, finest_length: Callable[[System, Shaped], float | None]) -> list[str]:
    """One sentence, about the first emitter or group whose positions are rounded by over 1% of its finest length."""
    items: dict[str, Shaped] = {f"emitter.{index}": item for index, item in system.emitter.items()}
    for name, item in (items | {f"group.{index}": item for index, item in system.group.items()}).items():
        distance, finest = max(map(abs, item.position)), finest_length(system, item)
        rounding = float(np.spacing(np.float32(distance)))
        if finest and rounding / 2 > _MOST_ERROR * finest:
            return [
                f"{name} is {distance:,.0f} m from the origin, where float32 rounds positions to {rounding:.2g} m, "
                f"which spoils details of {finest:.2g} m. Move the scene nearer to the origin."
            ]
    return []
