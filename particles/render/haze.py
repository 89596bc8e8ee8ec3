"""Heat distortion: looks with `distortion` bend the picture. kernels/render/haze.cl says how."""

from dataclasses import replace

import moderngl
import numpy as np

from particles.render.context import Canvas, Frame, RenderContext
from particles.render.graphics import RenderTarget
from particles.render.passes import HandOver, Pass, buffer_of
from particles.render.programs import program_for
from particles.render.uniforms import pack_lens
from particles.solvers.drawable import Drawable

_ROWS = 180  # of the grid of shifts, at any size of picture
_MOST_LENSES = 2000  # of one look


class HazePass(Pass):
    """Reads `solid_depths`, and replaces `light`, or for kernels alone writes `shifts`."""

    def __init__(self, context: RenderContext, direct: bool) -> None:
        super().__init__(context)
        width, height = context.size
        rows = max(min(_ROWS, height), 2)  # it takes two cells to interpolate
        self._cells = max(round(width * rows / height), 2), rows
        self._program = program_for(context.runtime, "haze")
        self._sums = context.runtime.zeros(self._cells[0] * rows, np.int32, 2)
        self._array = context.runtime.empty(self._sums.length, np.float32, 4) if direct else None
        self._shifts = None if direct else self.own(Canvas(context, "write", size=self._cells))
        self._bent = None if direct else self.own(RenderTarget(context.graphics.gl, context.size, "f2"))

    def prepare(self, frame: Frame, drawables: list[Drawable], hand_over: HandOver) -> None:
        if self._shifts:
            hand_over.changes(self._shifts.shared)
        hand_over.reads(frame.targets.solid_depths)

    def compute(self, frame: Frame, drawables: list[Drawable]) -> None:
        size, depths = self._context.size, buffer_of(frame.targets.solid_depths)
        view = replace(frame.view, size=self._cells, focal=frame.view.focal * self._cells[1] / size[1])
        lens = pack_lens(view, frame.extrapolation)
        for drawable in drawables:
            if drawable.look.distortion:
                stride = -(-drawable.slots // _MOST_LENSES)
                lenses = -(-drawable.slots // stride)
                self._program["add_haze"](lenses, *drawable.arguments, lens, stride, depths, size, self._sums)
        if self._shifts:
            self._program["resolve_haze"](self._sums.length, self._cells, self._sums, self._shifts.shared.cl)
        elif self._array is not None:
            self._program["keep_haze"](self._sums.length, self._cells, self._sums, self._array)
            frame.targets.shifts = self._cells, self._array

    def draw(self, frame: Frame) -> None:
        graphics, targets = self._context.graphics, frame.targets
        assert targets.light
        assert self._shifts
        assert self._bent
        graphics.start("haze")
        graphics.gl.enable_only(moderngl.NOTHING)
        self._bent.framebuffer.use()
        targets.light.use(0)
        self._shifts.texture.use(1)
        shader = graphics.shader("post/haze.frag")
        shader.set(shifts=1)
        shader.cover()
        targets.light = self._bent.texture
