"""Pictures in sRGB, with straight alpha."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.interpolate import CubicSpline

Floats = NDArray[np.float64]

# The studio's lights: each one's middle and half-sides, in degrees around and up, and its colour.
_SOFTBOXES = (
    (0, 22, 22, 26, "ffeed8"),
    (-105, 8, 6, 42, "c0d8ff"),
    (135, 8, 8, 42, "c0d8ff"),
    (0, 90, 200, 22, "c8c8c8"),
)
# A wing's reach from the shoulder, at angles in degrees above the horizontal.
_FOREWING = (
    (-8, 0.3),
    (-5, 0.62),
    (3, 0.71),
    (14, 0.79),
    (25, 0.96),
    (34, 1.09),
    (41, 1.06),
    (50, 0.8),
    (58, 0.45),
    (64, 0.1),
)
_HINDWING = (
    (-84, 0.15),
    (-78, 0.5),
    (-69, 0.7),
    (-56, 0.76),
    (-42, 0.74),
    (-28, 0.7),
    (-16, 0.64),
    (-9, 0.52),
    (-6, 0.2),
)
# From the shoulder to the margin.
_SCALES = (
    (0, "3018a0"),
    (0.25, "2848ff"),
    (0.5, "10a8ff"),
    (0.68, "70f4ff"),
    (0.76, "2050e0"),
    (0.82, "301880"),
    (1, "5020a8"),
)


def _step(edge: float, width: float, values: Floats) -> Floats:
    """Rises smoothly from 0 to 1 around `edge`."""
    return 0.5 + 0.5 * np.tanh((values - edge) / width)


def _image(channels: Floats) -> Image.Image:
    return Image.fromarray(np.rint(np.clip(channels, 0, 1) * 255).astype(np.uint8))


def _color(digits: str) -> Floats:
    return np.array([channel / 255 for channel in bytes.fromhex(digits)])


def sky(lamp: str, above: str, below: str, elevation: float, width: int = 256) -> Image.Image:
    """A panorama with a lamp at `elevation` degrees in its middle. The lamp is broad, since 8 bits can't be bright."""
    up, around = np.mgrid[np.pi / 2 : -np.pi / 2 : width // 2 * 1j, -np.pi : np.pi : width * 1j]
    height = np.radians(elevation)
    cosine = np.sin(up) * np.sin(height) + np.cos(up) * np.cos(height) * np.cos(around)
    color = _color(below) + _step(0, 0.2, up)[..., None] * (_color(above) - _color(below))
    return _image(color + _step(np.cos(np.radians(20)), 0.005, cosine)[..., None] * (_color(lamp) - color))


def studio(width: int = 512) -> Image.Image:
    """A dark room with a warm key light in its middle, two cool strips behind, and a softbox overhead."""
    up, around = np.mgrid[90 : -90 : width // 2 * 1j, -180 : 180 : width * 1j]
    color = _color("2a2018") + _step(-5, 25, up)[..., None] * (_color("30343e") - _color("2a2018"))
    for across, height, wide, tall, digits in _SOFTBOXES:
        inside = _step(0, 3, wide - np.abs(around - across)) * _step(0, 8, tall - np.abs(up - height))
        color += inside[..., None] * (_color(digits) - color)
    return _image(color)


def _wing(x: Floats, y: Floats, outline: tuple[tuple[float, float], ...], cells: int) -> Floats:
    """Veins fan out to a scalloped margin, with a golden spot between each two."""
    angles, reaches = np.transpose(outline)
    angle = np.degrees(np.arctan2(y, x))
    around = np.clip((angle - angles[0]) / (angles[-1] - angles[0]), 0, 1)
    reach = CubicSpline(angles, reaches)(np.clip(angle, angles[0], angles[-1]))
    along = np.hypot(x, y) / reach
    within = ((around + 0.07 * np.sin(np.pi * around) * np.sin(4 * along)) * cells) % 1 - 0.5
    along = along / (0.97 + 0.03 * np.cos(np.pi * within))

    places, stops = [place for place, _ in _SCALES], np.array([_color(digits) for _, digits in _SCALES])
    color = np.dstack([np.interp(along + 0.3 * within**2 * along, places, channel) for channel in stops.T])
    color *= (1 - 0.8 * _step(0.45, 0.035, np.abs(within)))[..., None]
    for place, size, digits in ((0.86, 0.26, "ffb040"), (0.95, 0.13, "fff0e0")):
        spot = 1 - _step(size, 0.04, np.hypot(within, (along - place) * 8))
        color += spot[..., None] * (_color(digits) - color)
    color += _step(0.99, 0.006, along)[..., None] * (_color("ff70b0") - color)
    alpha: Floats = (1 - _step(1.005, 0.004, along)) * (around > 0) * (around < 1)
    return np.dstack([np.asarray(color, np.float64), alpha])


def _body(x: Floats, y: Floats) -> Floats:
    """Abdomen, thorax, head, and a feeler with its knob."""
    ovals = ((0, -0.2, 0.028, 0.2), (0, 0.02, 0.042, 0.11), (0, 0.15, 0.032, 0.035), (0.185, 0.56, 0.012, 0.016))
    parts = [1 - _step(1, 0.12, np.hypot((x - a) / width, (y - b) / height)) for a, b, width, height in ovals]
    feeler = (1 - _step(0.004, 0.002, np.abs(x - 0.012 - 1.1 * (y - 0.16) ** 2))) * (y > 0.16) * (y < 0.56)
    color = _color("ffc880") * (0.75 + 0.2 * np.sin(130 * y) * (y < -0.08))[..., None]
    return np.dstack([color, np.max([*parts, feeler], axis=0)])


def butterfly(width: int = 640) -> Image.Image:
    height = width * 4 // 5
    y, x = np.mgrid[0.8 : -0.8 : height * 2j, -1 : 1 : width * 2j]
    x = np.abs(x)
    picture = Image.new("RGBA", (2 * width, 2 * height))
    for layer in (_wing(x - 0.02, y + 0.01, _HINDWING, 8), _wing(x - 0.02, y - 0.03, _FOREWING, 9), _body(x, y)):
        picture.alpha_composite(_image(layer))
    return picture.reduce(2)
