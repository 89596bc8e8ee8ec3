"""What lights a scene from outside: a lamp, the sky and the ground."""

from dataclasses import dataclass

from particles.render.camera import View
from particles.render.uniforms import seen_direction
from particles.scene.geometry import unit
from particles.scene.params import UP, Vector
from particles.scene.view import Render


@dataclass(frozen=True)
class Lighting:
    """Each colour is the linear light that a white, matt surface shows when it faces that source."""

    to_lamp: Vector  # a unit vector in the world
    lamp: Vector = (1.12, 1.04, 0.92)
    sky: Vector = (0.40, 0.45, 0.55)
    ground: Vector = (0.13, 0.115, 0.10)


def lighting_of(settings: Render) -> Lighting:
    return Lighting(unit(settings.light))


def lighting_uniforms(view: View, settings: Render) -> dict[str, object]:
    """As shaders/lighting.glsl takes them."""
    lighting = lighting_of(settings)
    x, y, z = to_lamp = seen_direction(view, lighting.to_lamp)
    return {
        "to_lamp": to_lamp,
        "to_sky": seen_direction(view, UP),
        "halfway": unit((x, y, z - 1)),
        "LAMP": lighting.lamp,
        "SKY": lighting.sky,
        "GROUND": lighting.ground,
    }
