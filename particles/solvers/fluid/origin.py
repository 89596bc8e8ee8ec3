"""Local coordinates for a liquid that is far from the scene's origin. kernels/fluid/origin.h converts the particles."""

from dataclasses import replace

import numpy as np

from particles.scene.params import ORIGIN, Vector
from particles.scene.systems import Surroundings, System
from particles.solvers.fluid.substeps import Body

_FAR = 256  # spacings from the origin, where float32 rounds a position to 0.003% of a spacing
_COARSEST = 0.25  # spacings: rounding by more than this shows in the picture


def local_origin(body: Body) -> Vector:
    """Return the middle of the liquid as a float32 holds it, or ORIGIN if that is near enough."""
    middle = (np.add(body.low, body.high) / 2).astype(np.float32)
    size = np.subtract(body.high, body.low).max()
    return tuple(middle.tolist()) if np.abs(middle).max() > max(_FAR * body.spacing, size) else ORIGIN


def rounding_notice(body: Body) -> list[str]:
    """Return a sentence if the scene's coordinates can't tell the liquid's particles apart."""
    farthest = float(np.abs([body.low, body.high]).max())
    rounding = float(np.spacing(np.float32(farthest)))
    sentence = (
        f"The liquid is {farthest:,.0f} m from the origin, where float32 rounds positions to {rounding:.2g} m, "
        f"and its spacing is {body.spacing:.2g} m. Move the scene nearer to the origin."
    )
    return [sentence] * (rounding > _COARSEST * body.spacing)


def groups_about(origin: Vector, system: System) -> System:
    """Return the system with its groups in local coordinates."""
    groups = {
        index: group.model_copy(update={"position": _less(group.position, origin)})
        for index, group in system.group.items()
    }
    return replace(system, group=groups)


def solids_about(origin: Vector, scene: Surroundings) -> Surroundings:
    """Return the surroundings with the colliders and the bounds in local coordinates. The forces stay as they are."""
    colliders = tuple(item.model_copy(update={"position": _less(item.position, origin)}) for item in scene.collider)
    bounds = scene.bounds and scene.bounds.model_copy(
        update={"min": _less(scene.bounds.min, origin), "max": _less(scene.bounds.max, origin)}
    )
    return scene.model_copy(update={"collider": colliders, "bounds": bounds})


def _less(point: Vector, origin: Vector) -> Vector:
    return point[0] - origin[0], point[1] - origin[1], point[2] - origin[2]
