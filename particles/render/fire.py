"""The light of hot gas, by its heat."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from particles.scene.gas import AIR_TEMPERATURE
from particles.scene.params import Gradient
from particles.scene.ramps import sample_gradient

FIRE_STEPS = 512

_WHITE_HOT = 2000.0  # kelvins at which a black body's largest channel is 1
_DULL_RED = 750.0, 1500.0  # kelvins over which the glow sets in; the first is about Draper's point
_SECOND_RADIATION_CONSTANT = 1.438777e7  # nm K
_WAVELENGTHS = np.arange(380.0, 781.0, 5.0)

# The CIE 1931 observer as sums of skewed Gaussians (Wyman, Sloan and Shirley, 2013): height, centre, and two widths.
_OBSERVER = (
    ((1.056, 599.8, 37.9, 31.0), (0.362, 442.0, 16.0, 26.7), (-0.065, 501.1, 20.4, 26.2)),
    ((0.821, 568.8, 46.9, 40.5), (0.286, 530.9, 16.3, 31.1)),
    ((1.217, 437.0, 11.8, 36.0), (0.681, 459.0, 26.0, 13.8)),
)
_XYZ_TO_RGB = np.array([[3.2406, -1.5372, -0.4986], [-0.9689, 1.8758, 0.0415], [0.0557, -0.2040, 1.0570]])


def black_body_colors(kelvins: NDArray[np.float64]) -> NDArray[np.float64]:
    """By Planck's law: linear sRGB whose largest channel is 1."""
    observer = [
        sum(
            height * np.exp(-0.5 * ((_WAVELENGTHS - centre) / np.where(centre > _WAVELENGTHS, below, above)) ** 2)
            for height, centre, below, above in lobes
        )
        for lobes in _OBSERVER
    ]
    spectra = _WAVELENGTHS**-5 / np.expm1(_SECOND_RADIATION_CONSTANT / np.outer(np.maximum(kelvins, 500), _WAVELENGTHS))
    colors = np.maximum(spectra @ np.array(observer).T @ _XYZ_TO_RGB.T, 0)
    return np.asarray(colors / colors.max(axis=1, keepdims=True))


@lru_cache(maxsize=8)
def black_body_table(hottest: float, temperature_scale: float) -> NDArray[np.float32]:
    """For heats from 0 to `hottest`: the light, by the Stefan–Boltzmann law, and how much of a flame the gas is."""
    kelvins = AIR_TEMPERATURE + np.linspace(0, hottest, FIRE_STEPS)
    onset = np.clip((kelvins - _DULL_RED[0]) / (_DULL_RED[1] - _DULL_RED[0]), 0, 1)
    flame = onset**2 * (3 - 2 * onset)
    light = black_body_colors(kelvins * temperature_scale) * (flame * (kelvins / _WHITE_HOT) ** 4)[:, None]
    return np.column_stack([light, flame]).astype(np.float32)


@lru_cache(maxsize=8)
def gradient_table(gradient: Gradient) -> NDArray[np.float32]:
    """The same from a gradient. The air itself never glows, whatever its first stop is."""
    places = np.linspace(0, 1, FIRE_STEPS)
    table = sample_gradient(gradient, places)
    table[:, 3] *= np.clip(20 * places - 0.2, 0, 1)
    table[:, :3] *= table[:, 3:]
    return table
