"""Rotations and directions."""

import math
from functools import lru_cache

import numpy as np

from particles.scene.params import Vector

Basis = tuple[Vector, Vector, Vector]


@lru_cache(maxsize=256)
def basis(rotation: Vector) -> Basis:
    """Where the x, y and z axes point after turning about the world's x, then y, then z, in degrees."""
    sx, sy, sz = (math.sin(math.radians(angle)) for angle in rotation)
    cx, cy, cz = (math.cos(math.radians(angle)) for angle in rotation)
    return (
        (cy * cz, cy * sz, -sy),
        (sx * sy * cz - cx * sz, sx * sy * sz + cx * cz, sx * cy),
        (cx * sy * cz + sx * sz, cx * sy * sz - sx * cz, cx * cy),
    )


def unit(vector: Vector) -> Vector:
    """`vector` at length 1. One that keyframes have taken through zero points up."""
    length = math.hypot(*vector)
    return (vector[0] / length, vector[1] / length, vector[2] / length) if length > 1e-12 else (0.0, 1.0, 0.0)


def turn_between(first: Vector, last: Vector) -> Vector:
    """The shortest turn from one rotation to another: its axis, as long as its angle in radians.

    Exactly half a turn has no direction, and counts as a jump.
    """
    matrix = np.array(basis(last)).T @ np.array(basis(first))
    axis = (matrix - matrix.T)[(2, 0, 1), (1, 2, 0)] / 2
    sine = math.hypot(*axis)
    x, y, z = (axis * (math.atan2(sine, (matrix.trace() - 1) / 2) / sine if sine > 1e-12 else 0.0)).tolist()
    return x, y, z
