"""Small scenes for the liquid's tests. Most have one structure, gravity in bounds, and so share one program."""

import numpy as np

from particles.scene.model import Scene

SPACING = 0.02


def block(low, high, **keys):
    return {
        "shape": "box",
        "position": (np.add(low, high) / 2).tolist(),
        "size": np.subtract(high, low).tolist(),
    } | keys


def tank(water=(0.16, 0.16, 0.12), room=(0.4, 0.5, 0.12), gravity=-9.81, fluid=None, **keys):
    """A block of water in the corner of a room."""
    defaults = {
        "solver": "fluid",
        "step": 0.01,
        "fluid": {"spacing": SPACING} | (fluid or {}),
        "bounds": {"min": (0, 0, 0), "max": room},
        "group": [block((0, 0, 0), water)],
        "force": [{"kind": "gravity", "acceleration": (0, gravity, 0)}],
    }
    return Scene(**defaults | keys)


def paddled(seconds=1.0, stroke=0.2, thickness=0.02):
    """A paddle that starts against the tank's end and moves along it."""
    start, end = [-thickness / 2, 0.25, 0.06], [stroke - thickness / 2, 0.25, 0.06]
    return tank(
        water=(0.4, 0.1, 0.12),
        collider=[{"kind": "box", "position": start, "size": (thickness, 1, 1)}],
        keyframe=[{"target": "collider.0.position", "times": (0, seconds), "values": (start, end)}],
    )


def after(engine, steps):
    engine.step(steps)
    return engine.read()
