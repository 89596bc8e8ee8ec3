"""Spreading a picture's values into its clear texels, where filtering and mip maps would otherwise find black."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[Any]  # of single floats


def bled(values: Floats, weight: Floats) -> Floats:
    """`values` where `weight` is 1, and as it falls to 0, ever more of the mean of what is nearest (pull-push).

    Both have the shape (height, width, channels), and `weight` has one channel. With no weight at all, the result is 0.
    """
    return _filled(values * weight, weight)


def _filled(premultiplied: Floats, weight: Floats) -> Floats:
    height, width = weight.shape[:2]
    if height == width == 1:
        return premultiplied / np.maximum(weight, np.float32(1e-20))
    coarse, coarse_weight = _summed(premultiplied), _summed(weight)
    excess = np.maximum(coarse_weight, np.float32(1))
    around = _filled(coarse / excess, coarse_weight / excess)
    around = _doubled(_doubled(around, height).swapaxes(0, 1), width).swapaxes(0, 1)
    return np.asarray(premultiplied + (1 - weight) * around)


def _summed(values: Floats) -> Floats:
    """Over blocks of 2 × 2."""
    if values.shape[0] % 2 or values.shape[1] % 2:
        values = np.pad(values, ((0, values.shape[0] % 2), (0, values.shape[1] % 2), (0, 0)))
    rows = values[::2] + values[1::2]
    return np.asarray(rows[:, ::2] + rows[:, 1::2])


def _doubled(values: Floats, length: int) -> Floats:
    """Enlarged linearly along the first axis, and cut to `length`."""
    doubled = np.repeat(values * np.float32(0.75), 2, axis=0)
    quarters = np.concatenate([values[:1], values, values[-1:]]) * np.float32(0.25)
    doubled[::2] += quarters[:-2]
    doubled[1::2] += quarters[2:]
    return doubled[:length]
