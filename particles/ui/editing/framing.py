"""Sizing and turning a new item to suit the scene's camera."""

import math

from particles.scene.params import Vector
from particles.scene.view import Camera


def half_height(camera: Camera) -> float:
    """Half of the picture's height, in metres at the camera's target."""
    return camera.distance * math.tan(math.radians(camera.fov) / 2)


def facing(camera: Camera) -> dict[str, Vector]:
    """The keys that put a flat shape in the middle of the picture, square to the camera."""
    return {"position": camera.target, "rotation": (0.0 - camera.pitch, math.remainder(camera.yaw, 360), 0.0)}


def tidy(number: float) -> float:
    """Three significant digits, within the limits that most values have."""
    return min(max(float(f"{number:.3g}"), -1e6), 1e6)
