"""Bloom: the picture's light, spread evenly over the octaves of radius between two shares of its height."""

import math

import moderngl

from particles.render.graphics import Graphics, Owner, Size, Surface

_FIRST_STEP = 4  # each later level is half the one before
_NARROWEST, _WIDEST = 1 / 256, 1 / 10
_DOWN_REACH, _UP_REACH = 0.75, 0.5  # in the source's texels; the first weights them 1, 3, 3, 1
_LEVEL_RADIUS = 0.85  # the standard deviation that a level ends up with, in its own texels


class Bloom(Owner):
    def __init__(self, graphics: Graphics, size: Size) -> None:
        super().__init__()
        self._graphics = graphics
        self._texel = 1 / size[0], 1 / size[1]
        weights = _weights(size[1])
        self._levels: list[Surface] = []
        for index in range(len(weights)):
            step = _FIRST_STEP << index
            self._levels.append(self.own(Surface(graphics.gl, (-(-size[0] // step), -(-size[1] // step)), "f2")))
        pairs = list(zip(self._levels, self._levels[1:], weights, strict=False))
        self._down = [(fine, coarse, _uniforms(fine, 2.0, _DOWN_REACH, 1.0, 0.0)) for fine, coarse, _ in pairs]
        self._up = [
            (coarse, fine, _uniforms(coarse, 0.5, _UP_REACH, weights[-1] if coarse is self._levels[-1] else 1.0, kept))
            for fine, coarse, kept in reversed(pairs)
        ]
        width, height = self._levels[0].size
        self.scale = 1 / (_FIRST_STEP * width), 1 / (_FIRST_STEP * height)  # from pixels to the glow's coordinates
        self.share = sum(weights)  # of the light; the rest would spread over less than a small picture's pixels show

    def spread(self, picture: moderngl.Texture, exposure: float) -> moderngl.Texture:
        """The glow, at a quarter of the size. It holds `share` of the exposed picture's light."""
        graphics, gl = self._graphics, self._graphics.gl
        quarter, blur = graphics.shader("post/quarter.frag"), graphics.shader("post/blur.frag")
        self._levels[0].framebuffer.use()
        picture.use(0)
        quarter.set(texel=self._texel, exposure=exposure)
        quarter.cover()
        gl.blend_func = moderngl.ONE, moderngl.SRC_ALPHA
        for flags, steps in ((moderngl.NOTHING, self._down), (moderngl.BLEND, self._up)):
            gl.enable_only(flags)
            for source, target, uniforms in steps:
                target.framebuffer.use()
                source.texture.use(0)
                blur.set(**uniforms)
                blur.cover()
        gl.enable_only(moderngl.NOTHING)
        return self._levels[0].texture


def _weights(height: int) -> list[float]:
    """For each level, the part of the range of radii that its octave covers."""
    first = math.log2(_FIRST_STEP * _LEVEL_RADIUS / height) - 0.5
    low, high = math.log2(_NARROWEST), math.log2(_WIDEST)
    levels = range(max(math.ceil(high - first), 2))
    return [max(min(first + level + 1, high) - max(first + level, low), 0.0) / (high - low) for level in levels]


def _uniforms(source: Surface, step: float, reach: float, gain: float, kept: float) -> dict[str, object]:
    width, height = source.size
    return {"taps": (step / width, step / height, reach / width, reach / height), "weights": (gain, kept)}
