"""Ripples and bubbles, which are finer than a liquid's particles: a block of noise that repeats along each axis."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from particles.formats.readers.common import Doubles

SIDE = 64

_RIPPLE_WAVES = 4.5  # along a side, at the spectrum's peak
_BUBBLES = ((90, 1.0), (1500, 1.9))  # how many of each size, and how much their walls count


@cache
def detail_texels() -> NDArray[np.uint8]:
    """Red, green and blue are the ripples' slope, around a half. Alpha rises from a bubble's middle to its wall.

    Every alpha is equally common, so those above 1 - x cover the share x of any surface.
    """
    random = np.random.default_rng(3)
    return (np.concatenate([_slopes(random), _walls(random)[..., None]], axis=3) * 255).round().astype(np.uint8)


def _slopes(random: np.random.Generator) -> Doubles:
    whole = np.fft.fftfreq(SIDE, 1 / SIDE)
    z, y, x = np.meshgrid(whole, whole, np.fft.rfftfreq(SIDE, 1 / SIDE), indexing="ij", sparse=True)
    heights = np.fft.rfftn(random.normal(size=(SIDE,) * 3)) * np.exp(-(x * x + y * y + z * z) / _RIPPLE_WAVES**2)
    slopes = np.stack([np.fft.irfftn(1j * waves * heights) for waves in (x, y, z)], axis=3)
    return np.asarray(np.clip(0.5 + slopes / (6 * slopes.std()), 0, 1))


def _walls(random: np.random.Generator) -> Doubles:
    gaps = sum(weight * _wall_distances(random.uniform(0, SIDE, (count, 3))) for count, weight in _BUBBLES)
    ranks = np.empty(SIDE**3)
    ranks[np.argsort(gaps, axis=None, kind="stable")] = np.linspace(1, 0, SIDE**3)
    return ranks.reshape((SIDE,) * 3)


def _wall_distances(middles: Doubles) -> Doubles:
    """For each texel, how much further the second nearest middle is than the nearest (Worley, 1996)."""
    reach = int(1.1 * SIDE / len(middles) ** (1 / 3)) + 1
    steps = np.arange(-reach, reach + 2)
    nearest, second = np.full((2, SIDE, SIDE, SIDE), float(reach**2))
    for middle in middles:
        z, y, x = np.ix_(*((steps - part % 1) ** 2 for part in middle))
        block, squares = np.ix_(*((steps + int(part)) % SIDE for part in middle)), x + y + z
        known = nearest[block]
        nearest[block], second[block] = (
            np.minimum(known, squares),
            np.minimum(second[block], np.maximum(known, squares)),
        )
    return np.asarray(np.sqrt(second) - np.sqrt(nearest))
