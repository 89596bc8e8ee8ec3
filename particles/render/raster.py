"""The sprites renderer: each drawable goes to the pass that suits its look, and the passes draw in order."""

import moderngl

from particles.interop import Shared
from particles.render.batch import write_depth
from particles.render.context import SOLID_DEPTHS_UNIT, SOLIDS_UNIT, Canvas, Frame, RenderContext
from particles.render.graphics import OVER, Owner, RenderTarget
from particles.render.liquid import Liquid
from particles.render.meshes import Meshes
from particles.render.solids import Solids
from particles.render.spheres import Spheres
from particles.render.sprites import Ribbons, Sprites
from particles.scene.look import Look
from particles.solvers.drawable import Drawable

Pass = Spheres | Meshes | Liquid | Ribbons | Sprites

_ORDER: tuple[type[Pass], ...] = (Spheres, Meshes, Liquid, Ribbons, Sprites)
_BY_SHAPE: dict[str, type[Pass]] = {"sphere": Spheres, "liquid": Liquid, "mesh": Meshes}


def pass_for(look: Look) -> type[Pass]:
    return _BY_SHAPE.get(look.shape, Sprites)


class SpritePasses(Owner):
    def __init__(self, context: RenderContext, precise: bool) -> None:
        super().__init__()
        self._context = context
        self.precise = precise
        self.canvas = self.own(Canvas(context, "read", precise))
        self._with_depth: moderngl.Framebuffer | None = None
        self._depth_alone: moderngl.Framebuffer | None = None
        self._passes: dict[type[Pass], Pass] = {}
        self._work: list[tuple[Pass, list[Drawable]]] = []

    def plan(self, drawables: list[Drawable]) -> list[Shared]:
        """Make room for these drawables, and return the shared objects that `pack` writes."""
        sorted_: dict[type[Pass], list[Drawable]] = {kind: [] for kind in _ORDER}
        for drawable in drawables:
            sorted_[pass_for(drawable.look)].append(drawable)
            if drawable.history and drawable.look.ribbon:
                sorted_[Ribbons].append(drawable)
        self._work = []
        for kind, chosen in sorted_.items():
            if not chosen:
                self.drop(self._passes.pop(kind, None))
                continue
            if kind not in self._passes:
                self._passes[kind] = self.own(kind(self._context))
            self._work.append((self._passes[kind], chosen))
        return [shared for each, chosen in self._work for shared in each.plan(chosen)]

    def pack(self, frame: Frame) -> None:
        for each, drawables in self._work:
            each.pack(drawables, frame)
        self._work = [(each, []) for each, _ in self._work]  # a drawable would keep its solver's memory alive

    def draw(self, frame: Frame, solids: Solids | None, points: RenderTarget | None, over_solids: bool) -> None:
        """`points` is light that is there already. With `over_solids`, the canvas gets the colliders' picture too."""
        ground = solids.picture if solids and over_solids else None
        graphics, gl = self._context.graphics, self._context.graphics.gl
        deep = any(kind in self._passes for kind in _BY_SHAPE.values())
        target = self._depth_target() if deep else self.canvas.framebuffer
        for index, (each, _) in enumerate(self._work):
            graphics.start(each.name)
            if index == 0:
                self._start(target, points, ground)
                gl.enable_only(moderngl.BLEND | moderngl.DEPTH_TEST * deep)
                gl.blend_func = OVER
                if solids:
                    solids.depths.texture.use(SOLID_DEPTHS_UNIT)
                    solids.picture.texture.use(SOLIDS_UNIT)
            write_depth(target, isinstance(each, Spheres | Meshes | Liquid))
            each.draw(frame, target, solids is not None)
        if not self._work:
            self._start(target, points, ground)

    def _start(self, target: moderngl.Framebuffer, points: RenderTarget | None, ground: RenderTarget | None) -> None:
        graphics, under = self._context.graphics, points or ground
        graphics.gl.enable_only(moderngl.NOTHING)
        write_depth(target, True)
        if not (under and graphics.software):
            target.clear()
        elif self._depth_alone and target is self._with_depth:
            self._depth_alone.clear()  # llvmpipe clears single floats several times slower than it copies them
        if under and graphics.software and not (points and ground):
            graphics.gl.copy_framebuffer(self.canvas.framebuffer, under.framebuffer)
        elif points:
            points.texture.use(0)
            layers = graphics.shader("post/layers.frag", TRAILS=False, SOLIDS=bool(ground))
            if ground:
                ground.texture.use(SOLIDS_UNIT)
                layers.set(solids=SOLIDS_UNIT)
            layers.cover()

    def _depth_target(self) -> moderngl.Framebuffer:
        if self._with_depth is None:
            gl = self._context.graphics.gl
            nearest = self.own(gl.depth_renderbuffer(self._context.size))
            self._with_depth = self.own(gl.framebuffer(self.canvas.texture, nearest))
            self._depth_alone = self.own(gl.framebuffer(depth_attachment=nearest))
        return self._with_depth
