"""From linear light to the screen: exposure, bloom, the tone map and the background."""

import moderngl

from particles.render.bloom import Bloom
from particles.render.graphics import Graphics, Owner, Size, check_size
from particles.render.uniforms import background_uniforms
from particles.scene.view import Render


class Post(Owner):
    """Takes any RGBA texture of premultiplied linear light, with linear filtering, whose alpha hides the background.

    With `transparent`, there is no background, and the result has straight alpha.
    """

    def __init__(self, gl: moderngl.Context | Graphics, size: Size, transparent: bool = False) -> None:
        super().__init__()
        self._graphics = gl if isinstance(gl, Graphics) else self.own(Graphics(gl))
        self._size = check_size(self._graphics.gl, size)
        self._transparent = transparent
        self._bloom = self.own(Bloom(self._graphics, self._size))
        self._glow: moderngl.Texture | None = None

    def draw(
        self, picture: moderngl.Texture, settings: Render, framebuffer: moderngl.Framebuffer, again: bool = False
    ) -> None:
        """`again` says that the picture and settings are those of the last call, so that its bloom still holds."""
        graphics, exposure = self._graphics, 2.0**settings.exposure
        graphics.gl.enable_only(moderngl.NOTHING)
        if not again:
            self._glow = None
            if settings.bloom:
                graphics.start("bloom")
                self._glow = self._bloom.spread(picture, exposure)
        graphics.start("tone map")
        framebuffer.viewport = 0, 0, *self._size
        framebuffer.use()
        picture.use(0)
        if self._glow:
            self._glow.use(1)
        tone = graphics.shader("post/tone.frag", BLOOM=bool(self._glow), TRANSPARENT=self._transparent)
        tone.set(
            glow=1,
            glow_scale=self._bloom.scale,
            glow_gain=settings.bloom,
            sharp_gain=exposure * (1 - settings.bloom * self._bloom.share),
            **background_uniforms(settings.background, settings.horizon),
        )
        tone.cover()
