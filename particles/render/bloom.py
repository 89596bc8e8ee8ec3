"""Bloom's pyramid: the sizes of its levels, and how much of the light each spreads. See shaders/common/bloom.glsl.

The light is spread evenly over the octaves of radius between two shares of the picture's height. Beyond, each octave
gets a quarter of the one before, so that even a blinding glow fades out in circles, and not at a filter's square edge.
"""

import math
from dataclasses import dataclass

from particles.render.graphics import Size

_MARGINS = 6  # texels, of both sides together
_NARROWEST, _WIDEST, _FARTHEST = 1 / 256, 1 / 12, 0.3
_FIRST_RADIUS = 3.4  # pixels: about the standard deviation of level 0's glow
_FEWEST_LEVELS, _MOST_LEVELS = 4, 12  # as many as post/gather.frag takes
_RELAY = 2  # the level that takes in all coarser ones at once, which saves passes


@dataclass(frozen=True)
class Gathering:
    """A level becomes the weighted sum of itself and the levels that follow it."""

    level: int
    weights: tuple[float, ...]


def level_sizes(size: Size) -> list[Size]:
    width, height = (-(-side // 4) + 1 for side in size)
    steps = (1 << level for level in range(len(level_weights(size[1]))))
    return [(-(-width // step) + _MARGINS, -(-height // step) + _MARGINS) for step in steps]


def level_weights(height: int) -> list[float]:
    """They add up to less than 1 where the rest would spread over less than a small picture's pixels show."""
    first = math.log2(_FIRST_RADIUS / height)
    count = min(max(math.ceil(math.log2(_FARTHEST) - first) + 1, _FEWEST_LEVELS), _MOST_LEVELS)
    return [_share_within(first + level + 0.5) - _share_within(first + level - 0.5) for level in range(count)]


def gatherings(height: int) -> list[Gathering]:
    """The steps after which level 0 is the whole glow."""
    weights = level_weights(height)
    finer = (Gathering(level, (weights[level], 1.0)) for level in reversed(range(_RELAY)))
    return [Gathering(_RELAY, tuple(weights[_RELAY:])), *finer]


def _share_within(octave: float) -> float:
    """Of the light that blooms, the share whose radius is under 2^octave heights."""
    low, high = math.log2(_NARROWEST), math.log2(_WIDEST)

    def beyond(octave: float) -> float:
        return math.log2(1 + 4 ** (high - octave))

    return max(1 - beyond(octave) / beyond(low), 0.0)
