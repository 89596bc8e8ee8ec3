"""The pictures of the built-in shapes. They are nearly white, for a look's colour to tint, and clear at the border."""

import functools
from collections.abc import Callable

import numpy as np

from particles.render.noise_tiles import Floats, Values, billow_tile, fractal_tile, sample

_PUFF_FRAMES = 16
_FLAME_FRAMES = 24


@functools.cache
def generated_frames(shape: str) -> tuple[Floats, ...]:
    """Return a shape's read-only frames: linear RGBA with straight alpha, top row first."""
    return tuple(_GENERATORS[shape]())


def _puff() -> list[Floats]:
    """Billows roll out from the middle, and fray into wisps. Creases are darker, which suits light from any side."""
    x, y = _coordinates(128, 128)
    radius = np.hypot(x, y)
    lobes = 0.8 * billow_tile(13, 5) + 0.42 * billow_tile(4, 11)
    detail = 0.7 * billow_tile(5, 12) + 0.45 * billow_tile(6, 25) + 0.3 * fractal_tile(7, 16, 50, 1)
    eddies_x, eddies_y = fractal_tile(8, 2.5, 12, 2.2), fractal_tile(9, 2.5, 12, 2.2)
    inside = _smoothstep(0.98, 0.78, radius)

    def frame(age: float) -> Floats:
        swirl = 0.01 + 0.02 * age
        u = x + swirl * sample(eddies_x, 0.4 * x + 0.1 * age, 0.4 * y)
        v = y + swirl * sample(eddies_y, 0.4 * x, 0.4 * y + 0.1 * age)
        zoom = 0.5 - 0.13 * age
        large, fine = sample(lobes, zoom * u, zoom * v), sample(detail, (0.55 - 0.1 * age) * u, (0.55 - 0.1 * age) * v)
        body = 1 - (u * u + v * v) / (0.56 + 0.07 * age)
        depth = np.maximum(body + (0.2 + 0.08 * age) * large + (0.1 + 0.08 * age) * fine + 0.1, 0)
        density = (2.4 - 1.3 * age) * depth * depth / (depth + 0.5 + 0.5 * age)
        shade = 0.7 + 0.3 * np.tanh((0.9 - 0.2 * age) * (large + 0.35 * fine) + 0.2 + 0.5 * radius)
        return _picture((1 - np.exp(-density)) * inside, shade)

    return [frame(index / (_PUFF_FRAMES - 1)) for index in range(_PUFF_FRAMES)]


def _flame() -> list[Floats]:
    """A tongue that points up. Noise rises through it by one whole tile, so the last frame leads into the first."""
    x, y = _coordinates(80, 128)
    height = 0.5 + 0.5 * y
    sway, licks = fractal_tile(11, 1.2, 5, 2), fractal_tile(12, 1.5, 11, 1.4)
    inside = _smoothstep(1, 0.8, np.abs(x)) * _smoothstep(1, 0.72, height) * _smoothstep(0, 0.34, height)
    width = 0.03 + 1.75 * np.sqrt(height) * (1 - height) ** 1.25
    climb = 0.75 * height - 0.2 * height * height  # the gas speeds up, which draws its folds out

    def frame(phase: float) -> Floats:
        u = x + (0.02 + 0.19 * height) * sample(sway, 0.16 * x, climb - phase)
        lick = sample(licks, 0.5 * u, 0.8 * climb - phase)
        fuel = np.maximum(1 - (u / (width + 0.1)) ** 2 - 0.95 * height**2 + (0.12 + 0.42 * height) * lick, 0)
        # A flame burns in a thin sheet, which is brightest where it is seen edge on.
        sheet = _smoothstep(0, 0.22, fuel) * np.exp(-2.5 * fuel)
        return _picture((0.4 * sheet + np.tanh(fuel * fuel * (1.5 - height))) * inside)

    return [frame(index / _FLAME_FRAMES) for index in range(_FLAME_FRAMES)]


def _flare() -> list[Floats]:
    """A hot core in a halo, with a level streak and fine rays of uneven length."""
    x, y = _coordinates(256, 256)
    radius, turn = np.hypot(x, y), np.arctan2(y, x) / (2 * np.pi)
    core = 3 * _bell(radius, 0.07) + 0.9 / (1 + (radius / 0.1) ** 2) ** 1.3
    reach = sample(fractal_tile(21, 8, 60, 0.5), turn, np.zeros_like(turn))
    glints = np.maximum(sample(fractal_tile(22, 14, 40, 0), turn, turn), 0)
    rays = 0.4 * (glints**2 + 0.5 * np.maximum(reach, 0) ** 2) * np.exp(-radius / (0.12 + 0.015 * reach))
    rays *= _smoothstep(0.04, 0.22, radius)  # nearer the middle they are thinner than a pixel
    taper = 1 - np.abs(x)
    streak = 1.5 * _bell(y, 0.006 + 0.01 * taper) * taper**2 + 0.22 * _bell(y, 0.05) * taper**2.5
    halo = 0.008 * _bell(radius - 0.46, 0.035)
    return [_picture(1 - np.exp(-(core + rays + halo) * _smoothstep(1, 0.45, radius) - streak))]


def _star() -> list[Floats]:
    """Four long points, and four short ones between them."""
    x, y = _coordinates(128, 128)
    radius = np.hypot(x, y)

    def spike(along: Values, across: Values, length: float) -> Floats:
        taper = np.maximum(1 - np.abs(along) / length, 0)
        return np.asarray(taper**1.7 * _bell(across, 0.012 + 0.04 * taper**4))

    rising, falling = (x + y) * 0.5**0.5, (x - y) * 0.5**0.5
    spikes = 2.2 * (spike(x, y, 1) + spike(y, x, 1)) + 0.8 * (
        spike(rising, falling, 0.55) + spike(falling, rising, 0.55)
    )
    glow = 2.5 * _bell(radius, 0.1) + 0.55 * np.exp(-radius / 0.12) * _smoothstep(0.9, 0.3, radius)
    return [_picture(1 - np.exp(-spikes - glow))]


def _ring() -> list[Floats]:
    """A sharp front, with a streaked trail that fades towards the middle."""
    x, y = _coordinates(256, 256)
    radius, turn = np.hypot(x, y), np.arctan2(y, x) / (2 * np.pi)
    patches = sample(fractal_tile(31, 3, 20, 1.3), turn, 0.35 * radius)
    streaks = sample(fractal_tile(32, 6, 45, 0.9), 3 * turn, 0.22 * radius + turn)
    behind = 0.91 - radius
    front = (2 + 0.35 * patches) * _bell(behind, 0.012) + 0.2 * _bell(behind, 0.035)
    trail = 0.36 * np.exp(-np.maximum(behind, 0) / (0.075 * np.exp(0.14 * patches + 0.15 * streaks)))
    trail *= _smoothstep(-0.01, 0.01, behind) * _smoothstep(0.25, 0.65, radius)
    return [_picture(1 - np.exp(-front - trail))]


def _coordinates(width: int, height: int) -> tuple[Floats, Floats]:
    """Return each pixel's x (rightwards) and y (upwards), which are -1 or 1 at the border."""
    x, y = np.meshgrid(np.linspace(-1, 1, width, dtype=np.float32), np.linspace(1, -1, height, dtype=np.float32))
    return x, y


def _smoothstep(start: float, end: float, values: Values) -> Floats:
    share = np.clip((values - start) / (end - start), 0, 1)
    return np.asarray(share * share * (3 - 2 * share))


def _bell(distance: Values, width: float | Values) -> Floats:
    # The cap keeps the tails out of the denormal floats, which are slow.
    return np.asarray(np.exp(-np.minimum((distance / width) ** 2, 40)))


def _picture(alpha: Values, shade: float | Values = 1.0) -> Floats:
    pixels = np.zeros((*alpha.shape, 4), np.float32)
    pixels[..., 0] = pixels[..., 1] = pixels[..., 2] = shade
    pixels[1:-1, 1:-1, 3] = np.clip(alpha[1:-1, 1:-1], 0, 1)
    pixels.flags.writeable = False
    return pixels


_GENERATORS: dict[str, Callable[[], list[Floats]]] = {
    "puff": _puff,
    "flame": _flame,
    "flare": _flare,
    "star": _star,
    "ring": _ring,
}
