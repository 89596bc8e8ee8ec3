"""From linear light to the screen, in OpenGL: exposure, bloom, the tone map and the background.

The arithmetic is in shaders/common/, which `kernel_post.py` runs too.
"""

from dataclasses import dataclass

import moderngl

from particles.render.bloom import gatherings, level_sizes
from particles.render.graphics import Graphics, Owner, RenderTarget, Size, check_size
from particles.render.uniforms import background_uniforms
from particles.scene.view import Render


@dataclass(frozen=True)
class PixelFormat:
    """How a file stores the finished picture. The default is the screen's way."""

    bits: int = 8  # of sRGB and of alpha
    premultiplied: bool = False  # alpha is then the opacity alone, so that a glow adds to what lies behind it
    linear: bool = False  # premultiplied light in half floats, with no tone map
    border: tuple[float, float] | None = None  # in pixels: what is left clear, and where the picture is whole

    @property
    def dtype(self) -> str:
        """Of the target to draw into, as moderngl names it."""
        return "f2" if self.linear else "f1" if self.bits == 8 else "nu2"


SCREEN = PixelFormat()


class Post(Owner):
    """Takes any RGBA texture of premultiplied linear light, with linear filtering, whose alpha hides the background.

    With `transparent`, there is no background, and the result has straight alpha.
    """

    def __init__(
        self, gl: moderngl.Context | Graphics, size: Size, transparent: bool = False, pixels: PixelFormat = SCREEN
    ) -> None:
        super().__init__()
        self._pixels = pixels
        self._graphics = graphics = gl if isinstance(gl, Graphics) else self.own(Graphics(gl))
        self._size = check_size(graphics.gl, size)
        self._transparent = transparent
        self._levels = [self.own(RenderTarget(graphics.gl, each, "f2")) for each in level_sizes(self._size)]
        self._gatherings = gatherings(self._size[1])
        self._glows = {
            each.level: self.own(RenderTarget(graphics.gl, self._levels[each.level].size, "f2"))
            for each in self._gatherings
        }

    def draw(
        self, picture: moderngl.Texture, settings: Render, framebuffer: moderngl.Framebuffer, again: bool = False
    ) -> None:
        """`again` says that the picture and settings are those of the last call, so that its bloom still holds."""
        graphics, exposure, filmic = self._graphics, 2.0**settings.exposure, settings.tone_map == "film"
        graphics.gl.enable_only(moderngl.NOTHING)
        if settings.bloom and not again:
            graphics.start("bloom")
            self._spread(picture, exposure, filmic)
        graphics.start("tone map")
        framebuffer.viewport = 0, 0, *self._size
        framebuffer.use()
        picture.use(0)
        self._glows[0].texture.use(1)
        tone = graphics.shader(
            "post/tone.frag",
            BLOOM=bool(settings.bloom),
            FILMIC=filmic,
            TRANSPARENT=self._transparent,
            BITS=self._pixels.bits,
            PREMULTIPLIED=self._pixels.premultiplied,
            LINEAR=self._pixels.linear,
            BORDER=bool(self._pixels.border),
        )
        tone.set(
            glow=1,
            exposure=exposure,
            bloom=settings.bloom,
            border=self._pixels.border,
            **background_uniforms(settings.background, settings.horizon),
        )
        tone.cover()

    def _spread(self, picture: moderngl.Texture, exposure: float, filmic: bool) -> None:
        graphics = self._graphics
        quarter, halve = graphics.shader("post/quarter.frag"), graphics.shader("post/halve.frag")
        quarter.set(exposure=exposure, filmic=filmic)
        for level in self._levels:
            level.framebuffer.use()
            picture.use(0)
            (quarter if level is self._levels[0] else halve).cover()
            picture = level.texture
        sources = list(self._levels)
        for each in self._gatherings:
            gather = graphics.shader("post/gather.frag", LEVELS=len(each.weights))
            for unit, source in enumerate(sources[each.level : each.level + len(each.weights)]):
                source.texture.use(unit)
                gather.set(**{f"level{unit}": unit})
            gather.set(weights=list(each.weights))
            sources[each.level] = self._glows[each.level]
            sources[each.level].framebuffer.use()
            gather.cover()
