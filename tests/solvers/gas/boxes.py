"""Small gases that the tests share. Those without forces and colliders need the same kernels."""

import numpy as np

STILL = {"min": (-1, -1, -1), "max": (1, 1, 1), "resolution": 24, "dissipation": 0, "vorticity": 0, "cooling": 0}
PUFF = {"solver": "gas", "shape": "sphere", "radius": 0.3, "smoke": 6, "heat": 0}
PUFF_VOLUME = 4 / 3 * np.pi * 0.3**3


def places(gas):
    """[z][y][x][3]: each cell's centre."""
    return gas.min + gas.cell * (np.indices(gas.density.shape)[::-1].transpose(1, 2, 3, 0) + 0.5)


def total(gas):
    return gas.density.sum() * gas.cell**3


def middle(gas):
    return np.average(places(gas).reshape(-1, 3), axis=0, weights=gas.density.ravel())


def after(engine, steps):
    engine.step(steps)
    return engine.read_volume()


def same(first, second):
    fields = "density", "temperature", "fuel", "velocity", "color"
    return all(np.array_equal(getattr(first, name), getattr(second, name)) for name in fields)
