"""The fast path for a picture of splatted light alone: kernels post-process it, and OpenGL only shows it.

Bloom and the tone map are fill-bound in OpenGL, and software renderers and compute cards have little fill rate.
"""

from collections.abc import Callable

import moderngl
import numpy as np

from particles.interop.gl import RawGL
from particles.render.bloom import level_sizes, level_weights
from particles.render.context import RenderContext
from particles.render.graphics import Owner, RenderTarget
from particles.render.programs import FILM, post_process_program
from particles.render.splat import Splatter
from particles.render.uniforms import background_uniforms
from particles.scene.view import Render

_SMALL_LEVEL = 2100  # texels; from here on one work-group makes all the levels, which saves their launches


class Direct(Owner):
    def __init__(self, context: RenderContext) -> None:
        super().__init__()
        runtime, self._context = context.runtime, context
        self._raw = RawGL(context.graphics.gl)
        self.splatter = Splatter(runtime, context.size)
        self._program = post_process_program(runtime)
        weights = level_weights(context.size[1])
        self._share = sum(weights)
        self._texels = [width * height for width, height in level_sizes(context.size)]
        self._weights = runtime.upload(np.array(weights, np.float32))
        self._picture = runtime.empty(-(-context.size[0] // 4) * context.size[1], np.float32, 12)
        self._pyramid = runtime.empty(sum(self._texels), np.float32, 4)
        self._screen = self.own(RenderTarget(context.graphics.gl, context.size, "f1"))
        self._shared = self.own(
            context.link.share_texture(self._screen.texture, "write", as_buffer=not runtime.uses_images)
        )

    def post_process(self, settings: Render, meanwhile: Callable[[], None]) -> None:
        """Apply bloom and the tone map to the splatted light, and write the result to the shared texture."""
        program, size, exposure = self._program, self._context.size, 2.0**settings.exposure
        # Only the last kernel needs the texture. But NVIDIA's release waits for a thread that the acquire wakes, so
        # the host's work in between costs nothing.
        with self._context.link.acquire(self._shared):
            program["take_light"](self._texels[0], *self.splatter.sums, exposure, self._picture, self._pyramid)
            if settings.bloom:
                self._spread()
            film = FILM.pack(
                sharp_gain=exposure * (1 - settings.bloom * self._share),
                glow_gain=settings.bloom,
                **background_uniforms(settings.background, settings.horizon),
            )
            program["tone_map"](self._picture.length, size, film, self._picture, self._pyramid, self._shared.cl)
            meanwhile()

    def draw(self, framebuffer: moderngl.Framebuffer) -> None:
        self._context.graphics.start("show")
        framebuffer.viewport = 0, 0, *self._context.size
        self._raw.blit(self._screen.framebuffer, framebuffer)

    def _spread(self) -> None:
        halve, size, last = self._program["halve"], self._context.size, len(self._texels) - 1
        for level, texels in enumerate(self._texels[1:], 1):
            if texels <= _SMALL_LEVEL:
                halve(1, size, level, last, self._pyramid)
                break
            halve(texels, size, level, level, self._pyramid)
        self._program["gather_glow"](self._texels[0], size, last + 1, self._weights, self._pyramid)
