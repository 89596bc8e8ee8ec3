"""The particles that OpenGL draws: solid ones, the liquid over what lies behind it, then the sprites in front."""

import moderngl

from particles.render.batch import write_depth
from particles.render.choice import is_solid
from particles.render.context import SOLID_DEPTHS_UNIT, SOLIDS_UNIT, VEIL_UNIT, Canvas, Frame, RenderContext
from particles.render.framebuffers import Framebuffers
from particles.render.graphics import OVER, RenderTarget
from particles.render.lens_blur import LensBlur
from particles.render.liquid import Liquid
from particles.render.meshes import Meshes
from particles.render.passes import HandOver, Pass
from particles.render.spheres import Spheres
from particles.render.sprite_list import has_ribbon
from particles.render.sprites import Sprites
from particles.render.uniforms import lens_uniforms
from particles.scene.look import Look
from particles.solvers.drawable import Drawable

Batch = Spheres | Meshes | Liquid | Sprites

_BY_SHAPE: dict[str, type[Batch]] = {"sphere": Spheres, "mesh": Meshes, "liquid": Liquid}


def batch_for(look: Look) -> type[Batch]:
    return _BY_SHAPE.get(look.shape, Sprites)


class RasterPass(Pass):
    """Reads the colliders' layers, `lighting`, and any splatted `particles`. It writes `particles` or `light`."""

    def __init__(self, context: RenderContext, surfaces: bool, precise: bool = True) -> None:
        """A canvas that isn't `precise` has half floats, and a GPU fills it twice as fast."""
        super().__init__(context)
        self._precise = precise
        self._canvas = self.own(Canvas(context, "read", precise))
        self._framebuffers = self.own(Framebuffers(context.graphics.gl, self._canvas, surfaces))
        self._lens: LensBlur | None = None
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
        graphics, targets, plan, canvas = self._context.graphics, frame.targets, frame.plan, self._canvas
        # Drawing straight over the colliders saves a pass, but trails and the lens need the particles alone.
        # And a GPU loses more than that in filtering a precise canvas for bloom.
        alone = targets.trails or targets.veil_layer or plan.surfaces or plan.output != "light"
        ground = targets.solids if (graphics.software or not self._precise) and not alone else None
        sprites, opaque = self._batches.get(Sprites), [kind for kind in _BY_SHAPE.values() if kind in self._batches]
        graphics.start(opaque[0].name if opaque else Sprites.name)
        self._start(targets.particles, ground)
        graphics.gl.blend_func = OVER
        if targets.solids and targets.solid_depths:
            targets.solid_depths.texture.use(SOLID_DEPTHS_UNIT)
            targets.solids.texture.use(SOLIDS_UNIT)
        if opaque:
            self._draw_opaque(frame, opaque, over_solids=bool(ground))
        if targets.veil_layer:
            self._draw_gas(frame, targets.veil_layer.texture, among_opaques=bool(opaque))
        if isinstance(sprites, Sprites):
            if opaque:
                graphics.start(sprites.name)
            graphics.gl.enable_only(moderngl.BLEND)
            (self._framebuffers.described if plan.output == "surfaces" else canvas.framebuffer).use()
            sprites.draw(frame, self._framebuffers.depths if opaque else None)
        if Meshes in opaque and plan.output != "surfaces" and not (graphics.software and self._context.live):
            self._smooth_edges()
        targets.particles, targets.light = None if ground else canvas, canvas.texture
        targets.surfaces = self._framebuffers.surfaces

    def _draw_opaque(self, frame: Frame, kinds: list[type[Batch]], over_solids: bool) -> None:
        graphics, gl, target = self._context.graphics, self._context.graphics.gl, self._canvas.framebuffer
        if self._batches.keys() != {Liquid} or frame.targets.veil_layer or self._framebuffers.surfaces:
            target = self._framebuffers.with_depth  # which a liquid alone has no use for
            self._framebuffers.clear_depths()
        for kind in kinds:
            batch = self._batches[kind]
            if kind is not kinds[0]:
                graphics.start(batch.name)
            others = self._behind(frame, batch) if isinstance(batch, Liquid) and len(self._batches) > 1 else ()
            gl.enable_only(moderngl.BLEND | moderngl.DEPTH_TEST)
            write_depth(target, True)
            if isinstance(batch, Liquid):
                batch.draw(frame, others, over_solids)
            elif not isinstance(batch, Sprites):
                batch.draw(frame, target, frame.plan.solids)
        if frame.plan.blurs_opaques:
            self._lens = self._lens or self.own(LensBlur(self._context))
            blurred = self._lens.apply(self._canvas, self._framebuffers.surfaces[0], frame.view)
            gl.copy_framebuffer(self._canvas.framebuffer, blurred.framebuffer)
        if frame.plan.output == "emission":
            self._framebuffers.blacken()

    def _draw_gas(self, frame: Frame, veil: moderngl.Texture, *, among_opaques: bool) -> None:
        """The sprites come after it, and each shows the gas that lies before it."""
        graphics = self._context.graphics
        graphics.start("gas")
        graphics.gl.enable_only(moderngl.BLEND)
        self._canvas.framebuffer.use()
        veil.use(VEIL_UNIT)
        if among_opaques:
            self._framebuffers.depths.use(0)
        shader = graphics.shader("post/veil.frag", OPAQUES=among_opaques)
        shader.set(veil=VEIL_UNIT, opaque_depths=0, **lens_uniforms(frame.view))
        shader.cover()

    def _smooth_edges(self) -> None:
        """It follows the sprites, because those behind a mesh are cut off by its depths, in steps too."""
        graphics = self._context.graphics
        graphics.start("edges")
        graphics.gl.enable_only(moderngl.NOTHING)
        (picture,) = self._framebuffers.copy(with_depths=False)
        self._canvas.framebuffer.use()
        picture.use(0)
        self._framebuffers.depths.use(1)
        shader = graphics.shader("post/smooth_edges.frag")
        shader.set(depths=1)
        shader.cover()

    def _behind(self, frame: Frame, liquid: Liquid) -> tuple[moderngl.Texture, ...]:
        """Draw the sprites that the liquid covers, and return a copy of all that is drawn so far, for it to refract."""
        gl, sprites = self._context.graphics.gl, self._batches.get(Sprites)
        solid = Spheres in self._batches or Meshes in self._batches
        if isinstance(sprites, Sprites) and frame.plan.output != "surfaces":
            gl.enable_only(moderngl.BLEND)
            self._canvas.framebuffer.use()
            sprites.draw(frame, self._framebuffers.depths if solid else None, liquid.use_surface())
        return self._framebuffers.copy(with_depths=solid)

    def _start(self, points: RenderTarget | None, ground: RenderTarget | None) -> None:
        """Fill the canvas with what lies under all that is drawn here."""
        graphics, under = self._context.graphics, points or ground
        graphics.gl.enable_only(moderngl.NOTHING)
        for surface in self._framebuffers.surfaces:
            surface.framebuffer.clear()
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


def _sorted(frame: Frame, drawables: list[Drawable]) -> dict[type[Batch], list[Drawable]]:
    """Each batch's drawables. A solid particle's ribbon goes with the sprites."""
    chosen: dict[type[Batch], list[Drawable]] = {kind: [] for kind in (*_BY_SHAPE.values(), Sprites)}
    for drawable in drawables:
        if not frame.plan.splats(drawable.look):
            chosen[batch_for(drawable.look)].append(drawable)
            if is_solid(drawable.look) and has_ribbon(drawable):
                chosen[Sprites].append(drawable)
    return chosen
