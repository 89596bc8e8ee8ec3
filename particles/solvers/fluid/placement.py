"""Where a liquid's particles start."""

import numpy as np

from particles.scene.systems import System
from particles.solvers.groups import Start, lay_out

_TOUCHING = 0.01  # spacings


def lay_out_liquid(system: System, spacing: float) -> Start:
    """As `lay_out`, but a box that touches a wall of the bounds is filled right up to it.

    A centred lattice leaves up to half a spacing empty at each face. Deep water would slam into that gap, and spurt
    up the corners. So the lattice moves to a wall that it touches, and stretches between two.
    """
    start, bounds = lay_out(system, spacing), system.surroundings.bounds
    for index, group in system.group.items():
        if not bounds or group.shape != "box" or group.hollow or any(group.rotation):
            continue
        rows = start.group == index
        for axis, (middle, side) in enumerate(zip(group.position, group.size, strict=True)):
            places = start.position[rows, axis].astype(float)
            filled = np.ptp(places) + spacing
            if side - filled < _TOUCHING * spacing:
                continue
            low = abs(middle - side / 2 - bounds.min[axis]) < _TOUCHING * spacing
            high = abs(middle + side / 2 - bounds.max[axis]) < _TOUCHING * spacing
            if low and high:
                start.position[rows, axis] = middle + (places - middle) * side / filled
            elif low or high:
                start.position[rows, axis] = places + (side - filled) / 2 * (1 if high else -1)
    return start
