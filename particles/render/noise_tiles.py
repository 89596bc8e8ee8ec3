"""Square tiles of noise that repeat without a seam, from which the generated sprites are made."""

import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Values = NDArray[np.floating[Any]]  # of any precision

SIDE = 128  # a power of two, so that a mask wraps an index


def fractal_tile(seed: int, lowest: float, highest: float, falloff: float) -> Floats:
    """Return noise with a deviation of 1, made of waves that repeat about `lowest` to `highest` times across the tile.

    A wave's amplitude is its frequency to the power of -`falloff`.
    """
    frequency = np.maximum(SIDE * np.hypot(np.fft.fftfreq(SIDE)[:, None], np.fft.rfftfreq(SIDE)), 0.5)
    amplitude = frequency**-falloff * np.exp(-((lowest / frequency) ** 4) - (frequency / highest) ** 2)
    phase = np.random.default_rng(seed).random(frequency.shape)
    tile = np.fft.irfft2(amplitude * np.exp(2j * np.pi * phase))
    return np.asarray((tile - tile.mean()) / tile.std(), np.float32)


def billow_tile(seed: int, cells: int) -> Floats:
    """Return round bumps with creases between them (inverted Worley noise), with a mean of 0 and a deviation of 1."""
    places = np.arange(SIDE, dtype=np.float32) * (cells / SIDE)
    cell, within = places.astype(np.intp), places % 1
    centres = np.random.default_rng(seed).random((2, cells, cells), np.float32)
    nearest = np.ones((SIDE, SIDE), np.float32)
    for down, right in itertools.product((-1, 0, 1), repeat=2):
        x, y = centres.take(cell + down, 1, mode="wrap").take(cell + right, 2, mode="wrap")
        nearest = np.minimum(nearest, (x + right - within) ** 2 + (y + down - within[:, None]) ** 2)
    nearest **= 0.7
    return np.asarray((nearest.mean() - nearest) / nearest.std(), np.float32)


def sample(tile: Floats, x: Values, y: Values) -> Floats:
    """Interpolate a tile, which repeats at every whole number of `x` and `y`."""
    x, y = x * SIDE, y * SIDE
    left, top = np.floor(x), np.floor(y)
    across, down = x - left, y - top
    index = (top.astype(np.intp) & SIDE - 1) * (SIDE + 1) + (left.astype(np.intp) & SIDE - 1)
    texels = np.pad(tile, (0, 1), "wrap").ravel()
    a, b, c, d = (texels[offset:].take(index) for offset in (0, 1, SIDE + 1, SIDE + 2))
    upper, lower = a + across * (b - a), c + across * (d - c)
    return np.asarray(upper + down * (lower - upper), np.float32)
