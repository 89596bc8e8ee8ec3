"""Where a scene's forces are sampled for a vector field, unless a box is named."""

import math

from particles.scene.model import Scene
from particles.scene.params import Vector


def box_of_forces(scene: Scene) -> tuple[Vector, Vector]:
    """The bounds, or else a cube round the camera's target that is as high as the picture."""
    if scene.bounds:
        return scene.bounds.min, scene.bounds.max
    (x, y, z), half = scene.camera.target, scene.camera.distance * math.tan(math.radians(scene.camera.fov) / 2)
    return (x - half, y - half, z - half), (x + half, y + half, z + half)
