"""An environment picture, split into a lamp, a sky and a ground for lighting, and a map for reflections."""

import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from particles.errors import SceneError
from particles.formats.readers.common import Doubles, Floats, Stamp, stamp_of
from particles.formats.readers.environment import read_environment
from particles.scene.geometry import unit
from particles.scene.params import UP, Vector

_MAP_SIDE = 512
_SURVEY_REDUCTION = 16  # pixels along each side of the patches among which the lamp is sought
_LAMP_COSINE = math.cos(math.radians(25))  # the lamp is the light within this angle of its middle...
_AROUND_COSINE = math.cos(math.radians(35))  # ...that exceeds the light from there to this one
_MAP_RANGE = 40.0  # times the mean light. A sun that is brighter would flicker between pixels, so it becomes glare.
_LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
_MOST_KEPT = 4


@dataclass(frozen=True, eq=False)
class Environment:
    """At strength 1, unturned. The colours mean what `Lighting`'s do."""

    to_lamp: Vector
    lamp: Vector
    sky: Vector
    ground: Vector
    glare: Vector  # the part of the lamp that is too bright for `reflections`
    reflections: Floats  # an octahedral map, as shaders/particles/surroundings.glsl reads it


_kept: dict[Path, tuple[Stamp, Environment]] = {}


def environment_of(path: Path) -> Environment:
    """Cheap enough for every frame. While a file that was good is gone or half written, its last content stands."""
    stamp, (known, environment) = stamp_of(path), _kept.get(path, (None, None))
    if environment and known == stamp:
        return environment
    try:
        environment = _split(read_environment(path))
    except SceneError:
        if not environment:
            raise
    if len(_kept) >= _MOST_KEPT:
        _kept.clear()
    _kept[path] = stamp, environment
    return environment


@cache
def cloudy_sky() -> Floats:
    """The octahedral map of a scene with no picture. Water shows its shape only where it has contrast to reflect."""
    x, y, z = np.moveaxis(_map_directions(_MAP_SIDE // 2), -1, 0)
    random, noise = np.random.default_rng(5), np.zeros_like(y)
    across, along = x / (np.abs(y) + 0.45), z / (np.abs(y) + 0.45)
    for frequency in np.geomspace(2.5, 22, 20):
        heading, phase = random.uniform(0, 2 * np.pi, 2)
        noise += np.sin(frequency * (across * np.cos(heading) + along * np.sin(heading)) + phase) / frequency**0.8
    clouds = np.clip(noise * 0.5 + 0.35, 0, None)[..., None] ** 3
    height = np.clip(y, 0, 1)[..., None]
    sky = np.array([0.10, 0.22, 0.50]) + np.array([0.55, 0.75, 0.85]) * np.exp(-5 * height)
    sky += clouds * np.array([2.3, 2.6, 2.9])
    ground = np.array([0.04, 0.05, 0.06]) + np.array([0.45, 0.55, 0.62]) * np.exp(-6 * np.abs(y))[..., None]
    above = np.clip(y * 12 + 0.5, 0, 1)[..., None]
    return np.asarray(sky * above + ground * (1 - above), np.float32)


def _split(picture: Floats) -> Environment:
    patches = _patches(picture)
    directions, angles = _picture_directions(*patches.shape[:2])
    light = patches.reshape(-1, 3)
    brightness = light @ _LUMINANCE
    # The brightest patch may be a speck beside a window that gives more light, so neighbours count too.
    nearness = np.clip(directions @ directions.T - _LAMP_COSINE, 0, None)
    cosines = directions @ directions[np.argmax(nearness @ (brightness * angles))]
    near = cosines > _LAMP_COSINE
    around = (cosines > _AROUND_COSINE) & ~near
    excess = np.clip(light - np.average(light[around], axis=0, weights=angles[around]), 0, None) * near[:, None]
    pull = (excess @ _LUMINANCE * angles) @ directions
    rest = (light - excess) * angles[:, None] / np.pi

    capped = np.minimum(picture, np.float32(_MAP_RANGE * np.average(brightness, weights=angles)))
    return Environment(
        to_lamp=unit(_vector(pull / np.abs(pull).max())) if pull.any() else UP,
        lamp=_vector(angles @ excess / np.pi),
        sky=_vector(np.clip(directions[:, 1], 0, None) @ rest),
        ground=_vector(np.clip(-directions[:, 1], 0, None) @ rest),
        glare=_vector(angles[near] @ _patches(picture - capped).reshape(-1, 3)[near] / np.pi),
        reflections=_octahedral(capped),
    )


def _patches(picture: Floats) -> Doubles:
    side = _SURVEY_REDUCTION
    return np.asarray(picture.reshape(len(picture) // side, side, -1, side, 3).mean(axis=(1, 3), dtype=np.float64))


def _picture_directions(rows: int, columns: int) -> tuple[Doubles, Doubles]:
    """Each pixel's direction and solid angle. The picture's middle lies towards -z, and +x is to the right of that."""
    down, around = (np.indices((rows, columns)).reshape(2, -1) + 0.5) * [[np.pi / rows], [2 * np.pi / columns]]
    directions = np.stack([-np.sin(down) * np.sin(around), np.cos(down), np.sin(down) * np.cos(around)], axis=1)
    return directions, np.sin(down) * 4 * np.pi / np.sin(down).sum()


def _map_directions(side: int) -> Doubles:
    z, x = (np.indices((side, side)) + 0.5) * 2 / side - 1
    y = 1 - np.abs(x) - np.abs(z)
    fold = np.maximum(-y, 0)
    directions = np.dstack([x - np.copysign(fold, x), y, z - np.copysign(fold, z)])
    return np.asarray(directions / np.linalg.norm(directions, axis=2, keepdims=True))


def _octahedral(picture: Floats) -> Floats:
    (rows, columns, _), (x, y, z) = picture.shape, np.moveaxis(_map_directions(_MAP_SIDE), -1, 0)
    row = np.clip(np.arccos(y) / np.pi * rows - 0.5, 0, rows - 1.001)
    column = np.arctan2(-x, z) / (2 * np.pi) * columns - 0.5
    top, left = np.floor(row).astype(int), np.floor(column).astype(int)
    down, right = (row - top)[..., None], (column - left)[..., None]
    upper, lower = (picture[line, left] * (1 - right) + picture[line, left + 1] * right for line in (top, top + 1))
    return np.asarray(upper * (1 - down) + lower * down, np.float32)


def _vector(numbers: NDArray[np.floating]) -> Vector:
    x, y, z = numbers.tolist()
    return x, y, z
