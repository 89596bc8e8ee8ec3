"""The particles that OpenGL draws: solid ones first, then the sprites, which those hide."""

import moderngl

from particles.render.batch import write_depth
from particles.render.choice import is_solid
from particles.render.context import SOLID_DEPTHS_UNIT, SOLIDS_UNIT, Canvas, Frame, RenderContext
from particles.render.graphics import OVER, RenderTarget
from particles.render.liquid import Liquid
from particles.render.meshes import Meshes
from particles.render.passes import HandOver, Pass
from particles.render.spheres import Spheres
from particles.render.sprite_list import has_ribbon
from particles.render.sprites import OPAQUE_DEPTHS_UNIT, Sprites
from particles.scene.look import Look
from particles.solvers.drawable import Drawable

Batch = Spheres | Meshes | Liquid | Sprites

_BY_SHAPE: dict[str, type[Batch]] = {"sphere": Spheres, "mesh": Meshes, "liquid": Liquid}


def batch_for(look: Look) -> type[Batch]:
    return _BY_SHAPE.get(look.shape, Sprites)


class RasterPass(Pass):
    """Reads the colliders' layers, `lighting`, and any splatted `particles`. It writes `particles` or `light`."""

    def __init__(self, context: RenderContext) -> None:
        super().__init__(context)
        self._canvas = self.own(Canvas(context, "read"))
        self._depths: moderngl.Texture | None = None
        self._batches: dict[type[Batch], Batch] = {}

    def prepare(self, frame: Frame, drawables: list[Drawable], hand_over: HandOver) -> None:
        if frame.view.aperture:
            hand_over.reads(frame.targets.solid_depths)
        for kind, chosen in _sorted(frame, drawables).items():
            if not chosen:
                self.drop(self._batches.pop(kind, None))
                continue
            if kind not in self._batches:
                self._batches[kind] = self.own(kind(self._context))
            hand_over.changes(*self._batches[kind].plan(chosen))

    def compute(self, frame: Frame, drawables: list[Drawable]) -> None:
        for kind, chosen in _sorted(frame, drawables).items():
            if chosen:
                self._batches[kind].pack(chosen, frame)

    def draw(self, frame: Frame) -> None:
        graphics, gl, targets = self._context.graphics, self._context.graphics.gl, frame.targets
        # Drawing straight over the colliders saves a pass, but trails need the particles alone.
        ground = targets.solids if graphics.software and not targets.trails else None
        batches = [self._batches[kind] for kind in (*_BY_SHAPE.values(), Sprites) if kind in self._batches]
        deep = any(not isinstance(batch, Sprites) for batch in batches)
        for index, batch in enumerate(batches or [None]):
            graphics.start(batch.name if batch else "sprites")
            if index == 0:
                self._start(deep, targets.particles, ground)
                gl.blend_func = OVER
                if targets.solids and targets.solid_depths:
                    targets.solid_depths.texture.use(SOLID_DEPTHS_UNIT)
                    targets.solids.texture.use(SOLIDS_UNIT)
            if isinstance(batch, Sprites):
                gl.enable_only(moderngl.BLEND)
                self._canvas.framebuffer.use()
                if deep and self._depths:
                    self._depths.use(OPAQUE_DEPTHS_UNIT)
                batch.draw(frame, frame.plan.solids, deep)
            elif batch:
                gl.enable_only(moderngl.BLEND | moderngl.DEPTH_TEST)
                write_depth(self._with_depth, True)
                batch.draw(frame, self._with_depth, frame.plan.solids)
        targets.particles, targets.light = None if ground else self._canvas, self._canvas.texture

    def _start(self, deep: bool, points: RenderTarget | None, ground: RenderTarget | None) -> None:
        """Fill the canvas with what lies under all that is drawn here."""
        graphics, under = self._context.graphics, points or ground
        graphics.gl.enable_only(moderngl.NOTHING)
        if deep:
            self._clear_depths()
        self._canvas.framebuffer.use()
        if not under:
            self._canvas.framebuffer.clear()
        elif graphics.software and not (points and ground):
            graphics.gl.copy_framebuffer(self._canvas.framebuffer, under.framebuffer)
        else:
            under.texture.use(0)
            layers = graphics.shader("post/layers.frag", TRAILS=False, SOLIDS=bool(points and ground))
            if ground:
                ground.texture.use(SOLIDS_UNIT)
                layers.set(solids=SOLIDS_UNIT)
            layers.cover()

    def _clear_depths(self) -> None:
        if self._depths is None:
            gl = self._context.graphics.gl
            self._depths = depths = self.own(gl.depth_texture(self._context.size))
            depths.compare_func, depths.filter = "", (moderngl.NEAREST, moderngl.NEAREST)
            self._with_depth = self.own(gl.framebuffer(self._canvas.texture, depths))
            self._depth_alone = self.own(gl.framebuffer(depth_attachment=depths))
        self._depth_alone.clear()


def _sorted(frame: Frame, drawables: list[Drawable]) -> dict[type[Batch], list[Drawable]]:
    """Each batch's drawables. A solid particle's ribbon goes with the sprites."""
    chosen: dict[type[Batch], list[Drawable]] = {kind: [] for kind in (*_BY_SHAPE.values(), Sprites)}
    for drawable in drawables:
        if not frame.plan.splats(drawable.look):
            chosen[batch_for(drawable.look)].append(drawable)
            if is_solid(drawable.look) and has_ribbon(drawable):
                chosen[Sprites].append(drawable)
    return chosen
