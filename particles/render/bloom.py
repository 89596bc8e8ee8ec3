"""Bloom: the picture's light, spread evenly over the octaves of radius between two shares of its height."""

import math

import moderngl

from particles.render.graphics import Graphics, Owner, RenderTarget, Size

_FIRST_STEP = 4  # each later level is half the one before
_NARROWEST, _WIDEST = 1 / 256, 1 / 10
_MOST_LEVELS = 10  # as many as post/gather.frag takes
_LEVEL_RADIUS = 0.85  # the standard deviation that a level ends up with, in its own texels


class Bloom(Owner):
    def __init__(self, graphics: Graphics, size: Size) -> None:
        super().__init__()
        self._graphics = graphics
        weights = level_weights(size[1])
        self._levels = [self.own(RenderTarget(graphics.gl, each, "f2")) for each in level_sizes(size)]
        # Each pass costs the host as much as the device, so all the coarse levels go up in one.
        coarse = [(self._levels[1], self._levels[2:], _uniforms(weights[2:]), weights[1])] if len(weights) > 2 else []
        self._up = [
            *coarse,
            (self._levels[0], self._levels[1:2], _uniforms([1.0 if coarse else weights[1]]), weights[0]),
        ]
        width, height = self._levels[0].size
        self.scale = 1 / (_FIRST_STEP * width), 1 / (_FIRST_STEP * height)  # from pixels to the glow's coordinates
        self.share = sum(weights)  # of the light; the rest would spread over less than a small picture's pixels show

    def spread(self, picture: moderngl.Texture, exposure: float) -> moderngl.Texture:
        """The glow, at a quarter of the size. It holds `share` of the exposed picture's light."""
        graphics, gl = self._graphics, self._graphics.gl
        quarter, halve = graphics.shader("post/quarter.frag"), graphics.shader("post/halve.frag")
        quarter.set(exposure=exposure)
        for level in self._levels:
            level.framebuffer.use()
            picture.use(0)
            (quarter if level is self._levels[0] else halve).cover()
            picture = level.texture
        gl.blend_func = moderngl.ONE, moderngl.SRC_ALPHA
        gl.enable_only(moderngl.BLEND)
        for target, sources, uniforms, kept in self._up:
            gather = graphics.shader("post/gather.frag", LEVELS=len(sources))
            gather.set(kept=kept, **uniforms)
            target.framebuffer.use()
            for unit, source in enumerate(sources):
                source.texture.use(unit)
            gather.cover()
        gl.enable_only(moderngl.NOTHING)
        return self._levels[0].texture


def level_sizes(size: Size) -> list[Size]:
    steps = [_FIRST_STEP << index for index in range(len(level_weights(size[1])))]
    return [(-(-size[0] // step), -(-size[1] // step)) for step in steps]


def level_weights(height: int) -> list[float]:
    """For each level, the part of the range of radii that its octave covers."""
    first = math.log2(_FIRST_STEP * _LEVEL_RADIUS / height) - 0.5
    low, high = math.log2(_NARROWEST), math.log2(_WIDEST)
    levels = range(max(math.ceil(high - first), 2))[:_MOST_LEVELS]
    return [max(min(first + level + 1, high) - max(first + level, low), 0.0) / (high - low) for level in levels]


def _uniforms(weights: list[float]) -> dict[str, object]:
    return {
        name: value for n, weight in enumerate(weights) for name, value in ((f"level{n}", n), (f"weight{n}", weight))
    }
