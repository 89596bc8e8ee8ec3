"""What lights a scene from outside: a lamp, the sky and the ground."""

import math
from dataclasses import dataclass
from functools import lru_cache

from particles.render.camera import View
from particles.render.environment import environment_of
from particles.render.uniforms import seen_direction
from particles.scene.geometry import unit
from particles.scene.params import UP, Color, Vector
from particles.scene.ramps import linear_rgba
from particles.scene.view import WARM_WHITE, Render

_WARM_LAMP = 1.12, 1.04, 0.92  # the light of a lamp of strength 1 in WARM_WHITE


@dataclass(frozen=True)
class Lighting:
    """Each colour is the linear light that a white, matt surface shows when it faces that source."""

    to_lamp: Vector  # a unit vector in the world
    lamp: Vector
    sky: Vector = (0.40, 0.45, 0.55)
    ground: Vector = (0.13, 0.115, 0.10)


class LampAlone(Render):
    """Settings under which one white lamp gives all the light, for baking lightmaps."""


def lighting_of(settings: Render) -> Lighting:
    if isinstance(settings, LampAlone):
        return Lighting(unit(settings.light), (1.0, 1.0, 1.0), (0.0, 0.0, 0.0), (0.0, 0.0, 0.0))
    if not settings.environment:
        return Lighting(unit(settings.light), _lamp_of(settings.light_color, settings.light_strength))
    found, gain = environment_of(settings.environment), settings.environment_strength
    lamp, sky, ground = ((r * gain, g * gain, b * gain) for r, g, b in (found.lamp, found.sky, found.ground))
    return Lighting(turned(found.to_lamp, settings.environment_rotation), lamp, sky, ground)


@lru_cache(maxsize=8)
def _lamp_of(color: Color, strength: float) -> Vector:
    channels = zip(_WARM_LAMP, linear_rgba(color), linear_rgba(WARM_WHITE), strict=False)
    r, g, b = (strength * light * (given / warm) for light, given, warm in channels)
    return r, g, b


def turned(direction: Vector, degrees: float) -> Vector:
    """About the vertical, from +z towards +x."""
    (x, y, z), sine, cosine = direction, math.sin(math.radians(degrees)), math.cos(math.radians(degrees))
    return x * cosine + z * sine, y, z * cosine - x * sine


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
