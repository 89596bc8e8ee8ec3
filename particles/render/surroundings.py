"""What liquids and glossy colliders reflect: the scene's environment picture, or else a cloudy sky."""

import moderngl
import numpy as np

from particles.formats.readers.common import Floats
from particles.render.camera import View
from particles.render.environment import cloudy_sky, environment_of
from particles.render.graphics import BRIGHTEST, Owner
from particles.render.lighting import lighting_of, turned
from particles.scene.view import Render


class Panorama(Owner):
    def __init__(self, gl: moderngl.Context) -> None:
        super().__init__()
        self._gl = gl
        self._map: Floats | None = None
        self._texture: moderngl.Texture | None = None

    def use(self, unit: int, view: View, settings: Render) -> dict[str, object]:
        """Bind the map, and return the uniforms of shaders/particles/surroundings.glsl."""
        if settings.environment:
            environment, strength = environment_of(settings.environment), settings.environment_strength
            wanted, glare, rotation = environment.reflections, environment.glare, settings.environment_rotation
        else:
            wanted, glare, rotation, strength = cloudy_sky(), lighting_of(settings).lamp, 0.0, 1.0
        if wanted is not self._map or self._texture is None:
            self.drop(self._texture)
            texels = np.ones((*wanted.shape[:2], 4), np.float16)
            texels[..., :3] = np.minimum(wanted, BRIGHTEST)
            self._map, self._texture = wanted, self.own(self._gl.texture(wanted.shape[:2], 4, dtype="f2"))
            self._texture.write(texels)
            self._texture.repeat_x = self._texture.repeat_y = False
        self._texture.use(unit)
        return {
            "surroundings_map": unit,
            "surroundings_strength": strength,
            "glare": glare,
            "to_map": tuple(part for axis in (view.right, view.up, view.forward) for part in turned(axis, -rotation)),
        }
