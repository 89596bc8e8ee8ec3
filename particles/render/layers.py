"""Putting a frame's layers together for OpenGL's post-processing."""

import moderngl

from particles.render.context import Canvas, Frame, RenderContext
from particles.render.graphics import RenderTarget
from particles.render.passes import HandOver, Pass
from particles.render.programs import program_for
from particles.solvers.drawable import Drawable


class ResolvePass(Pass):
    """Reads `sums` and `blended`, and writes `particles`."""

    def __init__(self, context: RenderContext) -> None:
        super().__init__(context)
        self._resolve = program_for(context.runtime, "post_process")["resolve"]
        self._canvas = self.own(Canvas(context, "write", precise=False))

    def prepare(self, frame: Frame, drawables: list[Drawable], hand_over: HandOver) -> None:
        hand_over.changes(self._canvas.shared)

    def compute(self, frame: Frame, drawables: list[Drawable]) -> None:
        size, targets = self._context.size, frame.targets
        self._resolve(size[0] * size[1], size, *targets.sums, targets.blended, self._canvas.shared.cl)
        targets.particles = self._canvas


class LayersPass(Pass):
    """Reads `particles`, `trails` and `solids`, and writes `light`, unless the particles were drawn over the rest."""

    def __init__(self, context: RenderContext) -> None:
        super().__init__(context)
        self._layers: RenderTarget | None = None

    def draw(self, frame: Frame) -> None:
        graphics, targets = self._context.graphics, frame.targets
        if not targets.particles:
            return
        targets.light = targets.particles.texture
        if not (targets.trails or targets.solids):
            return
        graphics.start("layers")
        self._layers = self._layers or self.own(RenderTarget(graphics.gl, self._context.size, "f2"))
        graphics.gl.enable_only(moderngl.NOTHING)
        self._layers.framebuffer.use()
        shader = graphics.shader("post/layers.frag", TRAILS=bool(targets.trails), SOLIDS=bool(targets.solids))
        targets.light.use(0)
        if targets.trails:
            texture, share = targets.trails
            texture.use(1)
            shader.set(trails=1, trail_share=share)
        if targets.solids:
            targets.solids.texture.use(2)
            shader.set(solids=2)
        shader.cover()
        targets.light = self._layers.texture
