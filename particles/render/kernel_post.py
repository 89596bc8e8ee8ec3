"""The fast way to finish a picture that kernels have drawn: they post-process it too, and OpenGL only shows it.

Bloom and the tone map are fill-bound in OpenGL, and software renderers and compute cards have little fill rate. The
arithmetic is in shaders/common/, which `post.py` runs too.
"""

import moderngl
import numpy as np

from particles.compute.array import Array
from particles.interop.gl import RawGL
from particles.render.bloom import gatherings, level_sizes
from particles.render.context import Frame, RenderContext
from particles.render.graphics import RenderTarget, Size
from particles.render.passes import HandOver, Pass, buffer_of
from particles.render.programs import FILM, program_for
from particles.render.uniforms import background_uniforms
from particles.solvers.drawable import Drawable

_SMALL_LEVEL = 2800  # texels; from here on one work-group makes all the levels, which saves their launches


class KernelPost(Pass):
    """Reads `sums`, `blended`, `shifts`, and `solids` or `lit_solids`."""

    def __init__(self, context: RenderContext) -> None:
        super().__init__(context)
        runtime, (width, height) = context.runtime, context.size
        self._raw = RawGL(context.graphics.gl)
        self._program = program_for(runtime, "post_process")
        self._texels = [across * up for across, up in level_sizes(context.size)]
        self._gatherings = [
            (each.level, runtime.upload(np.array(each.weights, np.float32))) for each in gatherings(height)
        ]
        blocks = -(-width // 4) * -(-height // 4)
        self._picture = runtime.empty(2 * blocks, np.float32, 32)
        self._bent = runtime.empty(0, np.float32, 32)  # the picture through heat haze
        self._corners = runtime.empty(blocks, np.float32, 16)
        self._pyramid = runtime.zeros(sum(self._texels), np.float32, 4)
        self._screen = self.own(RenderTarget(context.graphics.gl, context.size, "f1"))
        self._shared = self.own(
            context.link.share_texture(self._screen.texture, "write", as_buffer=not runtime.uses_images)
        )

    def prepare(self, frame: Frame, drawables: list[Drawable], hand_over: HandOver) -> None:
        hand_over.changes(self._shared)
        hand_over.reads(frame.targets.solids)

    def compute(self, frame: Frame, drawables: list[Drawable]) -> None:
        program, size, settings, targets = self._program, self._context.size, frame.scene.render, frame.targets
        film = FILM.pack(
            exposure=2.0**settings.exposure,
            bloom=settings.bloom,
            filmic=settings.tone_map == "film",
            **background_uniforms(settings.background, settings.horizon),
        )
        drawn = buffer_of(targets.solids), int(bool(targets.solids and targets.solids.halves))
        solids = drawn if targets.lit_solids is None else (targets.lit_solids, 0)
        layers = size, *targets.sums, targets.blended, *solids
        program["take_light"](self._corners.length, *layers, film, self._picture, self._corners)
        if settings.bloom:
            self._spread()
        if targets.shifts:
            self._bend(*targets.shifts)
        program["tone_map"](self._picture.length, size, film, self._picture, self._pyramid, self._shared.cl)

    def show(self, framebuffer: moderngl.Framebuffer) -> None:
        self._context.graphics.start("show")
        framebuffer.viewport = 0, 0, *self._context.size
        self._raw.blit(self._screen.framebuffer, framebuffer)

    def _bend(self, cells: Size, shifts: Array) -> None:
        """Bloom is too smooth to show the haze, so that is left as it is."""
        if not self._bent.length:
            self._bent = self._context.runtime.empty(self._picture.length, np.float32, 32)
        for name in ("bend_light", "keep_bent"):
            self._program[name](self._bent.length, self._context.size, cells, shifts, self._picture, self._bent)

    def _spread(self) -> None:
        program, size, last = self._program, self._context.size, len(self._texels) - 1
        program["first_level"](self._texels[0], size, self._corners, self._pyramid)
        for level, texels in enumerate(self._texels[1:], 1):
            if texels <= _SMALL_LEVEL:
                program["halve"](1, size, level, last, self._pyramid)
                break
            program["halve"](texels, size, level, level, self._pyramid)
        for level, weights in self._gatherings:
            program["gather_glow"](self._texels[level], size, level, weights.length, weights, self._pyramid)
