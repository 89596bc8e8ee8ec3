"""Depth of field and motion blur for solid things. Sprites and splats need none: each is drawn blurred."""

import moderngl

from particles.render.camera import View
from particles.render.context import Layer, RenderContext
from particles.render.graphics import Owner, RenderTarget
from particles.render.uniforms import WIDEST_BLUR, lens_uniforms

_TILES_HIGH = 64
_MOST_TAPS = {True: 8, False: 64}  # for each of a pixel's two sums, by whether software must draw it live


class LensBlur(Owner):
    """shaders/post/lens_blur.frag says how."""

    def __init__(self, context: RenderContext) -> None:
        super().__init__()
        self._graphics = graphics = context.graphics
        self._most_taps = _MOST_TAPS[graphics.software and context.live]
        self._tile = max(-(-context.size[1] // _TILES_HIGH), 4)
        width, height = (-(-side // self._tile) for side in context.size)
        self._reaches = [self.own(RenderTarget(graphics.gl, (width, height), "f4")) for _ in range(2)]
        self._blurred = self.own(Layer(context, "f4"))

    def apply(self, picture: RenderTarget, motion: RenderTarget, view: View) -> Layer:
        """`motion` is the first output of shaders/surface.glsl."""
        graphics, (own, nearby) = self._graphics, self._reaches
        graphics.start("lens")
        graphics.gl.enable_only(moderngl.NOTHING)
        motion.texture.use(0)
        for name, source, target in (("reach", None, own), ("nearby", own, nearby), ("blur", nearby, self._blurred)):
            if source:
                source.texture.use(3)
            picture.texture.use(5)
            shader = graphics.shader(f"post/lens_{name}.frag")
            shader.set(
                reaches=3,
                picture=5,
                tile=self._tile,
                most_taps=self._most_taps,
                aperture=view.aperture,
                focus=view.focus,
                shutter=view.shutter,
                widest=WIDEST_BLUR * view.size[1],
                **lens_uniforms(view),
            )
            target.framebuffer.use()
            shader.cover()
        return self._blurred
