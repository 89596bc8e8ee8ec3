"""Groups that start outside the bounds."""

import numpy as np
from numpy.typing import NDArray

from particles.errors import SceneError
from particles.formats.readers.common import Floats
from particles.scene.systems import System
from particles.solvers.groups import has_rows

_MOST_OVERHANG = 0.1  # of a shape, as when a ball rests a little low or a cluster's tail reaches far


def overhang(system: System, position: Floats, group_ends: NDArray[np.intp]) -> tuple[NDArray[np.bool_], list[str]]:
    """Which particles are to be left out, with a sentence for each group that loses some.

    A group is refused if that would be more than a fringe, or any of the rows that the user gave.
    """
    bounds = system.surroundings.bounds
    assert bounds
    low, high = np.array(bounds.min, np.float32), np.array(bounds.max, np.float32)
    outside = np.asarray(((position < low) | (position > high)).any(axis=1))
    sentences = []
    for index, group in system.group.items():
        rows = slice(group_ends[index - 1] if index else 0, group_ends[index])
        lost, count = int(outside[rows].sum()), rows.stop - rows.start
        if not lost:
            continue
        name = f"group.{index}" + (f" ('{group.name}')" if group.name else "")
        if has_rows(group) or lost > _MOST_OVERHANG * count:
            raise SceneError(
                f"{name}: {lost:,} of its {count:,} particles start outside the bounds. It reaches from "
                f"{_point(position[rows].min(axis=0))} to {_point(position[rows].max(axis=0))}, and the bounds from "
                f"{_point(low)} to {_point(high)}. Move or shrink the group, or widen the bounds."
            )
        sentences.append(f"{name} overhangs the bounds, so {lost:,} of its {count:,} particles are left out.")
    return outside, sentences


def _point(coordinates: Floats) -> str:
    return "[" + ", ".join(f"{number:.6g}" for number in coordinates) + "]"
