"""Short ways to say what the effects tests need."""

import numpy as np

from particles.scene.edit import with_value
from particles.solvers.engine import Engine


def burst(count=4000, **keys):
    return {"burst": count, "rate": 0, "lifetime": 100} | keys


def read(engine):
    return engine.read()


def of_emitter(state, number):
    return state.id >> np.uint64(56) == number


def edit(engine, path, value):
    """Apply an edit as the app does, and return whether it was live, with nothing to prepare."""
    scene = with_value(engine.scene, path, value)
    live = engine.tune(scene)
    if not live:
        engine.adopt(Engine.prepare(engine.runtime, scene))
    return live


def assert_even(values, low=0.0, high=1.0):
    """Kolmogorov and Smirnov's test against the uniform distribution, at about one in a million."""
    shares = (np.sort(values) - low) / (high - low)
    assert np.abs(shares - (np.arange(len(values)) + 0.5) / len(values)).max() < 2.7 / np.sqrt(len(values))
