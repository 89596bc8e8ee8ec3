"""One frame's picture: `begin`, the solver's steps, `gather` in OpenCL, and `draw` in OpenGL."""

from collections.abc import Callable

import moderngl

from particles.compute.runtime import Runtime
from particles.interop import Link, Shared
from particles.render.camera import View
from particles.render.choice import can_splat, drawing_bytes, wants_precision, wants_splat
from particles.render.context import Canvas, Frame, RenderContext
from particles.render.direct import Direct
from particles.render.graphics import Graphics, Owner, RenderTarget, Size, check_size
from particles.render.post import Post
from particles.render.preparation import prepare_drawing
from particles.render.raster import SpritePasses
from particles.render.solids import Solids, drawn_colliders
from particles.render.splat import Splatter
from particles.render.trails import Trails
from particles.scene.colliders import Collider
from particles.scene.model import Scene
from particles.scene.systems import looks_of
from particles.solvers.drawable import Drawable, SplatTarget

__all__ = ["Renderer", "drawing_bytes", "prepare_drawing"]


class SplatPass(Owner):
    """The splat renderer's sums, and the texture that they are resolved into."""

    def __init__(self, context: RenderContext) -> None:
        super().__init__()
        self.splatter = Splatter(context.runtime, context.size)
        self.canvas = self.own(Canvas(context, "write", precise=False))


class Renderer(Owner):
    """Draws frames. Each part is made when a scene first needs it, and released when it no longer does."""

    def __init__(
        self,
        gl: moderngl.Context,
        link: Link,
        runtime: Runtime,
        size: Size,
        transparent: bool = False,
        *,
        direct: bool = False,
    ):
        """`direct` is for callers that never ask for `light`: it lets kernels finish a picture where they can."""
        super().__init__()
        self._may_go_direct = direct and not transparent
        self.name = "sprites"  # or "splat": the renderer of the latest frame
        self._graphics = self.own(Graphics(gl))
        self._parts = self.own(Owner())
        self._start(RenderContext(self._graphics, link, runtime, check_size(gl, size), transparent))

    def _start(self, context: RenderContext) -> None:
        """Drop every part, since all depend on the size."""
        self._parts.release()
        self._context = context
        self.has_picture = False  # whether `draw` can show the last frame again
        self._frame: Frame | None = None
        self._target: SplatTarget | None = None
        self._direct: Direct | None = None
        self._points: SplatPass | None = None
        self._sprites: SpritePasses | None = None
        self._solids: Solids | None = None
        self._trails: Trails | None = None
        self._layers: RenderTarget | None = None
        self._picture: Canvas | None = None  # the particles alone, as last drawn
        self._light: moderngl.Texture | None = None
        self._post_processed: moderngl.Texture | None = None  # what the post-processor's bloom was made from
        self._colliders: list[Collider] = []
        self._all_points = False  # no drawable needs sprites
        self._post = self._parts.own(Post(context.graphics, context.size, context.transparent))

    @property
    def size(self) -> Size:
        return self._context.size

    @property
    def on_pass(self) -> Callable[[str], None] | None:
        """Called with each OpenGL pass's name as it starts."""
        return self._graphics.on_pass

    @on_pass.setter
    def on_pass(self, listener: Callable[[str], None] | None) -> None:
        self._graphics.on_pass = listener

    @property
    def before_compiling(self) -> Callable[[], None] | None:
        """Called before each new shader is compiled. It must leave OpenGL's state as it finds it."""
        return self._graphics.before_compiling

    @before_compiling.setter
    def before_compiling(self, listener: Callable[[], None] | None) -> None:
        self._graphics.before_compiling = listener

    def resize(self, size: Size) -> None:
        context, size = self._context, check_size(self._graphics.gl, size)
        if size != context.size:
            self._start(RenderContext(context.graphics, context.link, context.runtime, size, context.transparent))

    def reload(self) -> None:
        """Read the pictures and meshes again, as their files have changed."""
        self._start(self._context)

    def close(self) -> None:
        self.release()
        self._direct = self._points = self._sprites = self._target = None

    def clear_trails(self) -> None:
        self._picture = None

    def begin(
        self, scene: Scene, view: View, count: int, extrapolation: float, elapsed: float, time: float = 0.0
    ) -> SplatTarget | None:
        """Choose the renderer. The result, if any, is for the solver to splat into during its last step.

        The picture is `extrapolation` seconds ahead of that step, and `elapsed` simulated seconds after the last frame.
        It shows the scene at `time`.
        """
        self.has_picture = False
        splat = wants_splat(scene, view, count, self._graphics.software, self.name == "splat")
        self.name = "splat" if splat else "sprites"
        colliders = drawn_colliders(scene)
        all_points = splat and (scene.render.renderer == "splat" or all(map(can_splat, looks_of(scene))))
        direct = self._may_go_direct and all_points and not (colliders or scene.render.trails)
        if direct != bool(self._direct):
            self._start(self._context)
            self._direct = self._parts.own(Direct(self._context)) if direct else None
        last, self._frame = self._frame, Frame(scene, view, count, extrapolation, elapsed, time)
        if last and not elapsed and (last.view != view or looks_of(last.scene) != looks_of(scene)):
            self.clear_trails()  # while paused they wouldn't fade, and would hide the change
        self._colliders, self._all_points, self._target = colliders, all_points, None
        if self._direct:
            self._direct.splatter.expect(count)
            self._target = self._direct.splatter.target(view, extrapolation)
        elif splat:
            self._points = self._points or self._parts.own(SplatPass(self._context))
            self._points.splatter.expect(count)
            if self._all_points and not self._colliders:
                self._target = self._points.splatter.target(view, extrapolation)
        return self._target

    def gather(self, drawables: list[Drawable], meanwhile: Callable[[], None] = lambda: None) -> None:
        """Everything that OpenCL does for the picture, in one hand-over. `meanwhile` runs just before the release."""
        frame = self._current()
        if self._direct and self._target:
            for drawable in drawables:
                if not drawable.splatted:
                    self._direct.splatter.add(drawable, self._target)
            self._direct.post_process(frame.scene.render, meanwhile)
        else:
            self._gather_for_opengl(drawables, frame, meanwhile)
        self.has_picture = True

    def _gather_for_opengl(self, drawables: list[Drawable], frame: Frame, meanwhile: Callable[[], None]) -> None:
        link = self._context.link
        self._keep_parts(frame)
        points = self._points if self.name == "splat" else None
        sprites = None if self._all_points else self._sprites
        drawables = [drawable for drawable in drawables if drawable.slots]
        splatted = [drawable for drawable in drawables if points and (self._all_points or can_splat(drawable.look))]
        changing: list[Shared] = []
        unchanged: list[Shared] = []
        if sprites:
            changing += sprites.plan([drawable for drawable in drawables if not (points and can_splat(drawable.look))])
        if points:
            changing.append(points.canvas.shared)
        if self._solids:
            self._solids.draw(self._colliders, frame)
            if points:
                (changing if self._solids.depths_changed else unchanged).append(self._solids.shared_depths)
                self._solids.depths_changed = False
        trails, last = self._trails, self._picture
        if trails and last and frame.elapsed > 0:
            changing.append(trails.next.shared)
            unchanged.append(trails.last.shared)
            if last.shared not in changing:
                (changing if last.shared.access == "read" else unchanged).append(last.shared)

        with link.acquire(*changing, unchanged=unchanged):
            if trails and last and frame.elapsed > 0:
                trails.add(last.shared, frame.elapsed, frame.scene.render.trails)
            if points:
                self._splat(points, splatted, frame)
            if sprites:
                sprites.pack(frame)
            meanwhile()

        self._drop_unused(points, sprites)
        self._light = self._post_processed = None

    def light(self) -> moderngl.Texture:
        """The frame in premultiplied linear light, before exposure and bloom and without the background."""
        if self._light is None:
            frame, points = self._current(), self._points
            # Drawing straight over the colliders saves a pass, but trails need the particles alone.
            over_solids = bool(self._graphics.software and self._sprites and self._solids and not self._trails)
            if self._sprites:
                self._sprites.draw(frame, self._solids, points.canvas if points else None, over_solids)
            source = self._sprites or points
            assert source, "gather() comes first"
            self._picture = None if over_solids else source.canvas
            self._light = source.canvas.texture if over_solids else self._layer(source.canvas.texture, frame)
        return self._light

    def draw(self, framebuffer: moderngl.Framebuffer) -> None:
        """The finished picture. Drawing it into a second framebuffer repeats only the tone map."""
        if self._direct:
            self._direct.draw(framebuffer)
            return
        light = self.light()
        self._post.draw(light, self._current().scene.render, framebuffer, again=self._post_processed is light)
        self._post_processed = light

    def _current(self) -> Frame:
        assert self._frame, "begin() comes first"
        return self._frame

    def _keep_parts(self, frame: Frame) -> None:
        parts, context = self._parts, self._context
        if not self._all_points:
            precise = wants_precision(frame.scene, frame.count, self._graphics.software)
            if self._sprites and self._sprites.precise != precise:
                parts.drop(self._sprites)
                self._sprites = self._picture = None
            self._sprites = self._sprites or parts.own(SpritePasses(context, precise))
        if bool(self._colliders) != bool(self._solids):
            parts.drop(self._solids)
            self._solids = parts.own(Solids(context)) if self._colliders else None
        if bool(frame.scene.render.trails) != bool(self._trails):
            parts.drop(self._trails)
            self._trails = parts.own(Trails(context)) if frame.scene.render.trails else None
        if self._trails and not self._picture:
            self._trails.clear()

    def _drop_unused(self, points: SplatPass | None, sprites: SpritePasses | None) -> None:
        """Release the renderer that is out of use. Not before the hand-over: trails read its last picture there."""
        if points is not self._points or sprites is not self._sprites:
            self._parts.drop(None if points else self._points)
            self._parts.drop(None if sprites else self._sprites)
            self._points, self._sprites, self._picture = points, sprites, None

    def _splat(self, points: SplatPass, drawables: list[Drawable], frame: Frame) -> None:
        depths = self._solids.shared_depths.cl if self._solids else None
        target = self._target or points.splatter.target(frame.view, frame.extrapolation, depth=depths)
        for drawable in drawables:
            if not (self._target and drawable.splatted):
                points.splatter.add(drawable, target)
        points.splatter.resolve(points.canvas.shared.cl)

    def _layer(self, particles: moderngl.Texture, frame: Frame) -> moderngl.Texture:
        """The particles with their trails and the colliders, where there are any."""
        graphics, trails, solids = self._graphics, self._trails, self._solids
        if not (trails or solids):
            return particles
        graphics.start("layers")
        self._layers = self._layers or self._parts.own(RenderTarget(graphics.gl, self.size, "f2"))
        graphics.gl.enable_only(moderngl.NOTHING)
        self._layers.framebuffer.use()
        shader = graphics.shader("post/layers.frag", TRAILS=bool(trails), SOLIDS=bool(solids))
        particles.use(0)
        if trails:
            trails.texture.use(1)
            shader.set(trails=1, trail_share=trails.share(frame.scene.render.trails))
        if solids:
            solids.picture.texture.use(2)
            shader.set(solids=2)
        shader.cover()
        return self._layers.texture
