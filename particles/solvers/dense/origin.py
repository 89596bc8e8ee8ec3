"""Local coordinates for a system that is far from the scene's origin."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from particles.scene.params import ORIGIN, Vector
from particles.scene.systems import Surroundings, System

_FAR = 256  # spacings from the origin, where float32 rounds a position to 0.003% of a spacing
_COARSEST = 0.25  # spacings: rounding by more than this shows in the picture


def local_origin(low: ArrayLike, high: ArrayLike, spacing: float) -> Vector:
    """Return the middle of a box as a float32 holds it, or ORIGIN if that is near enough."""
    middle = (np.add(low, high) / 2).astype(np.float32)
    size = np.subtract(high, low).max()
    return tuple(middle.tolist()) if np.abs(middle).max() > max(_FAR * spacing, size) else ORIGIN


def rounding_notice(what: str, low: ArrayLike, high: ArrayLike, spacing: float) -> list[str]:
    """Return a sentence if the scene's coordinates can't tell the particles in that box apart."""
    farthest = float(max(np.abs(low).max(), np.abs(high).max()))
    rounding = float(np.spacing(np.float32(farthest)))
    sentence = (
        f"The {what} is {farthest:,.0f} m from the origin, where float32 rounds positions to {rounding:.2g} m, "
        f"and its spacing is {spacing:.2g} m. Move the scene nearer to the origin."
    )
    return [sentence] * (rounding > _COARSEST * spacing)


def groups_about(origin: Vector, system: System) -> System:
    """Return the system with its groups and solids in local coordinates."""
    groups = {
        index: group.model_copy(update={"position": _less(group.position, origin)})
        for index, group in system.group.items()
    }
    return replace(system, group=groups, surroundings=solids_about(origin, system.surroundings))


def solids_about(origin: Vector, scene: Surroundings) -> Surroundings:
    """Return the surroundings with the colliders and the bounds in local coordinates. The forces stay as they are."""
    colliders = tuple(item.model_copy(update={"position": _less(item.position, origin)}) for item in scene.collider)
    bounds = scene.bounds and scene.bounds.model_copy(
        update={"min": _less(scene.bounds.min, origin), "max": _less(scene.bounds.max, origin)}
    )
    return scene.model_copy(update={"collider": colliders, "bounds": bounds})


def _less(point: Vector, origin: Vector) -> Vector:
    return point[0] - origin[0], point[1] - origin[1], point[2] - origin[2]
