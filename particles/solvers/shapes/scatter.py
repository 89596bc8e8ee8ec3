"""Random places, spread evenly over a shape."""

import math

import numpy as np
from numpy.random import Generator

from particles.formats.readers.common import Floats
from particles.formats.surface import surface_of
from particles.scene.groups import Group
from particles.scene.shapes import SAMPLED


def places(group: Group, count: int, rng: Generator) -> Floats:
    """(count, 3). A mesh gives places on its surface."""
    shape = _SHAPES.get(group.shape)
    return shape(group, count, rng) if shape else np.zeros((count, 3), np.float32)


def in_ball(count: int, rng: Generator) -> Floats:
    ball: Floats = _on_sphere(count, rng) * np.cbrt(rng.random((count, 1), np.float32))
    return ball


def _centred(count: int, rng: Generator) -> Floats:
    return rng.random(count, np.float32) - np.float32(0.5)


def _around_y(radius: Floats, height: Floats, rng: Generator) -> Floats:
    angle = rng.random(len(height), np.float32) * np.float32(math.tau)
    return np.stack([radius * np.cos(angle), height, radius * np.sin(angle)], axis=1)


def _on_sphere(count: int, rng: Generator) -> Floats:
    height = 2 * _centred(count, rng)
    return _around_y(np.sqrt(1 - height * height), height, rng)


def _cylinder(radius: float, height: float, count: int, rng: Generator) -> Floats:
    shares: Floats = np.sqrt(rng.random(count, np.float32))
    return _around_y(shares * np.float32(radius), height * _centred(count, rng), rng)


def _sphere(group: Group, count: int, rng: Generator) -> Floats:
    return (_on_sphere if group.hollow else in_ball)(count, rng) * np.float32(group.radius)


def _box(group: Group, count: int, rng: Generator) -> Floats:
    unit = _centred(3 * count, rng).reshape(count, 3)
    areas = np.roll(group.size, 1) * np.roll(group.size, 2)
    if group.hollow and areas.any():
        face = np.arange(count), rng.choice(3, count, p=areas / areas.sum())
        unit[face] = np.copysign(0.5, unit[face])
    return unit * np.array(group.size, np.float32)


def _disc(group: Group, count: int, rng: Generator) -> Floats:
    return _cylinder(group.radius, group.thickness, count, rng)


def _ring(group: Group, count: int, rng: Generator) -> Floats:
    outward, _, height = _cylinder(group.thickness / 2, 0, count, rng).T
    # The outer side of the tube is longer than the inner, so it takes over its share of the places.
    moved = rng.random(count, np.float32) * group.radius < -outward
    return _around_y(group.radius + np.where(moved, -outward, outward), height, rng)


def _cone(group: Group, count: int, rng: Generator) -> Floats:
    along: Floats = (np.sqrt if group.hollow else np.cbrt)(rng.random(count, np.float32))
    across: Floats = along if group.hollow else along * np.sqrt(rng.random(count, np.float32))
    return _around_y(group.radius * across, group.length * along, rng)


def _line(group: Group, count: int, rng: Generator) -> Floats:
    return _cylinder(group.thickness / 2, group.length, count, rng)[:, [1, 0, 2]]


def _from_surface(group: Group, count: int, rng: Generator) -> Floats:
    found = surface_of(group).sample(count, rng) * np.float32(group.scale)
    if group.shape == "curve":
        found += in_ball(count, rng) * np.float32(group.thickness / 2)
    elif group.shape != "mesh":
        found[:, 2] = group.thickness * _centred(count, rng)
    return found


_SHAPES = {
    "sphere": _sphere,
    "box": _box,
    "disc": _disc,
    "ring": _ring,
    "cone": _cone,
    "line": _line,
    **dict.fromkeys(SAMPLED, _from_surface),
}
