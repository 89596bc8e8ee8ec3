"""Evaluating colours, curves and gradients."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from particles.scene.params import Color, Curve, Gradient


def srgba(color: Color) -> tuple[float, float, float, float]:
    """A colour's channels as written, from 0 to 1."""
    red, green, blue, alpha = (channel / 255 for channel in bytes.fromhex(color[1:].ljust(8, "f")))
    return red, green, blue, alpha


def linear_light(encoded: NDArray[Any]) -> NDArray[Any]:
    """From sRGB channels between 0 and 1, in their own precision."""
    return np.asarray(np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4))


@lru_cache(maxsize=256)
def linear_rgba(color: Color) -> tuple[float, float, float, float]:
    red, green, blue, alpha = sample_gradient(((0.0, color),), [0.0])[0].tolist()
    return red, green, blue, alpha


def sample_curve(curve: Curve, places: ArrayLike) -> NDArray[np.float32]:
    """Straight lines between the stops, level beyond the first and the last."""
    stops, values = np.array(curve).T
    return np.asarray(np.interp(np.asarray(places, float), stops, values), np.float32)


def sample_gradient(gradient: Gradient, places: ArrayLike) -> NDArray[np.float32]:
    """Linear RGB and straight alpha, shape (n, 4). Stops blend in sRGB, as a gradient editor shows them."""
    stops = [place for place, _ in gradient]
    channels = np.array([srgba(color) for _, color in gradient]).T
    colors = np.stack([np.interp(np.asarray(places, float), stops, channel) for channel in channels], axis=1)
    colors[:, :3] = linear_light(colors[:, :3])
    return colors.astype(np.float32)


def hex_color(channels: Sequence[float]) -> str:
    """Format red, green, blue and alpha as #rrggbbaa, or as #rrggbb if opaque."""
    text = "#" + bytes(round(min(max(channel, 0.0), 1.0) * 255) for channel in channels).hex()
    return text.removesuffix("ff") if len(channels) == 4 else text
