"""The plane waves that curl noise sums."""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

OCTAVES = 4
WAVES = 6  # in each octave
PERIOD = 64.0  # of the pattern, in seconds at speed 1
SHIFT = (3.25, -1.75, 2.5)  # in wavelengths: at the pattern's origin every wave starts in step

_LACUNARITY = 2.3
_GOLDEN = (1 + math.sqrt(5)) / 2


@cache
def waves() -> NDArray[np.float64]:
    """[octave][wave]: wave vector (3), flow (3), and frequency.

    An octave's wave vectors lie along the six axes of an icosahedron, which favours no direction, turned and stretched
    by irrational amounts so that the pattern never repeats in space.
    """
    axes = np.array([np.roll((0, sign, _GOLDEN), shift) for shift in range(3) for sign in (1, -1)]) / math.hypot(
        1, _GOLDEN
    )
    table = np.empty((OCTAVES, WAVES, 7))
    for octave in range(OCTAVES):
        turn, _ = np.linalg.qr(np.sin(np.arange(1, 10).reshape(3, 3) ** 2 * (octave + _GOLDEN)))
        for index, axis in enumerate(axes @ turn):
            stretch, angle, pace = (octave * WAVES + index + 1) * np.sqrt([2, 3, 5]) % 1
            side = np.cross(axis, (0.0, 1.0, 0.0))
            side /= np.linalg.norm(side)
            flow = side * math.cos(math.tau * angle) + np.cross(axis, side) * math.sin(math.tau * angle)
            frequency = round(PERIOD * (0.5 + pace) * 1.4**octave) * (-1) ** index
            vector = axis * _LACUNARITY**octave * (0.75 + 0.5 * stretch)
            table[octave, index] = (*vector, *flow * math.sqrt(2 / WAVES), frequency)
    return table


@cache
def header() -> str:
    """The waves as macros, so that they compile into the instructions."""

    def lanes(values: NDArray[np.float64]) -> str:
        return f"(float8)({', '.join(f'{value:.7f}f' for value in (*values, 0, 0))})"

    return f"#define CURL_SHIFT (float3)({', '.join(f'{part}f' for part in SHIFT)})\n" + "\n".join(
        f"#define CURL_OCTAVE_{number} ((Waves){{{', '.join(map(lanes, octave.T))}}})"
        for number, octave in enumerate(waves(), 1)
    )
