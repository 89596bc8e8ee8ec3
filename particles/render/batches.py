"""Drawables that one draw call shows: kernels pack them into a shared vertex buffer, and OpenGL draws it as quads."""

import math

import moderngl
import numpy as np

from particles.compute.sort import Sort
from particles.compute.structs import Packed
from particles.interop import Shared
from particles.render.atlas import AtlasEntry, FlipbookFile, SpriteAtlas
from particles.render.context import SOLID_DEPTHS_UNIT, Frame, RenderContext
from particles.render.graphics import Owner, Shader
from particles.render.programs import CROWD, KEY_BITS, PAST, STYLE, program_for
from particles.render.uniforms import lens_uniforms, lighting_uniforms, pack_lens
from particles.render.vertices import KNOTS, SPRITE_BYTES, Vertices
from particles.scene.geometry import unit
from particles.scene.look import Look
from particles.solvers.drawable import Drawable

_NO_PICTURE = AtlasEntry(0, 0, (1.0, 1.0))
_MOST_RIMS = {True: 2_000, False: 400_000}  # spheres that are few enough to draw twice, by `Graphics.software`
# Drivers cap a point's size, some at 64 pixels, and may drop one whose centre has left the picture.
_POINT_HEADROOM = 12
_LARGEST_POINT = 12  # pixels, at the camera's target
_CROWD_SIDE = {True: 64, False: 160}  # cells, by `Runtime.is_cpu`
_CROWD_DISTANCES = 1.5  # the grid's side, in distances of the scene's camera
_CROWD_DIAMETERS = 1.3  # the smallest cell, so that a sphere doesn't shade itself


class DrawBatch(Owner):
    """In each frame: `plan`, then `pack` while its objects are acquired, then `draw`."""

    name = ""  # of its pass, and of its file of kernels
    sprites_each = 1

    def __init__(self, context: RenderContext) -> None:
        super().__init__()
        self._context = context
        self._graphics = context.graphics
        self._program = program_for(context.runtime, self.name)
        self._vertices = self.own(Vertices(context, 0))
        self._count = 0

    def plan(self, drawables: list[Drawable]) -> list[Shared]:
        """Make room for these drawables, and return the shared objects that `pack` writes."""
        self._count = self.sprites_each * sum(drawable.slots for drawable in drawables)
        if not self._vertices.holds(self._count):
            old, self._vertices = self._vertices, self.own(Vertices(self._context, self._count))
            self.drop(old)
        self._vertices.shared.used = self._count * SPRITE_BYTES
        return [self._vertices.shared]

    def _shader(self, kind: str, frame: Frame, **defines: int) -> Shader:
        shader = self._graphics.shader(f"particles/{kind}.frag", f"particles/{kind}.vert", **defines)
        shader.set(solid_depths=SOLID_DEPTHS_UNIT, **lens_uniforms(frame.view))
        return shader


class Sprites(DrawBatch):
    """Glows, discs and pictures. If any of them covers what is behind it, all are sorted together."""

    name = "sprites"

    def __init__(self, context: RenderContext) -> None:
        super().__init__(context)
        self._atlas: SpriteAtlas | None = None
        self._flipping = False
        self._sorting: _Sorting | None = None

    def plan(self, drawables: list[Drawable]) -> list[Shared]:
        written = super().plan(drawables)
        looks = [drawable.look for drawable in drawables]
        self._load_atlas([(look.texture, look.flipbook) for look in looks if look.texture])
        self._flipping = any(look.texture and look.flipbook != (1, 1) and look.flipbook_cycles for look in looks)
        if not any(look.blend == "alpha" for look in looks):
            self._sorting = None
        elif self._sorting is None or self._sorting.keys.length != self._vertices.capacity:
            self._sorting = _Sorting(self._context, self._vertices.capacity)
        return written

    def pack(self, drawables: list[Drawable], frame: Frame) -> None:
        sorting, count, sprites = self._sorting, self._count, self._vertices.shared.cl
        lens, first = pack_lens(frame.view, frame.extrapolation), 0
        into = (sorting.unsorted, sorting.keys, sorting.order) if sorting else (sprites, None, None)
        for drawable in drawables:
            look = drawable.look
            entry = self._atlas.entries[look.texture, look.flipbook] if self._atlas and look.texture else _NO_PICTURE
            self._program["pack_sprites"](drawable.slots, *drawable.arguments, lens, _style(look, entry), first, *into)
            first += drawable.slots
        if sorting:
            sorting.sorter.sort(sorting.keys, sorting.order, count, KEY_BITS)
            self._program["reorder_sprites"](count, count, sorting.order, sorting.unsorted, sprites)

    def draw(self, frame: Frame, target: moderngl.Framebuffer, solids: bool) -> None:
        shader = self._shader("sprite", frame, SOLIDS=solids, TEXTURES=bool(self._atlas), FLIPBOOKS=self._flipping)
        if self._atlas:
            self._atlas.texture.use(0)
            shader.set(atlas_side=self._atlas.side)
        self._vertices.draw(shader, self._count)

    def _load_atlas(self, wanted: list[FlipbookFile]) -> None:
        """Files are read when the set of them changes, not in every frame."""
        if set(wanted) != (self._atlas.entries.keys() if self._atlas else set()):
            atlas = self.own(SpriteAtlas(self._graphics, wanted)) if wanted else None
            self.drop(self._atlas)
            self._atlas = atlas


class Spheres(DrawBatch):
    """Lit, solid and unsorted. Where there are few enough, a second pass blends their rims, against jagged edges.

    Where there are more they are points, a third faster than quads, as long as they are small.
    """

    name = "spheres"

    def __init__(self, context: RenderContext) -> None:
        super().__init__(context)
        self._largest_point = min(context.graphics.gl.info["GL_POINT_SIZE_RANGE"][1] / _POINT_HEADROOM, _LARGEST_POINT)
        self._diameter = 0.0
        self._side = _CROWD_SIDE[context.runtime.is_cpu]
        self._cells = context.runtime.empty(self._side**3, np.uint32)

    def pack(self, drawables: list[Drawable], frame: Frame) -> None:
        self._diameter = max(drawable.look.size * drawable.size_scale for drawable in drawables)
        shading = pack_lens(frame.view, frame.extrapolation), self._crowd(frame), self._cells
        self._context.runtime.fill(self._cells, 0)
        for drawable in drawables:
            self._program["crowd_spheres"](drawable.slots, *drawable.arguments, *shading)
        first = 0
        for drawable in drawables:
            self._program["pack_spheres"].splittable()(
                drawable.slots, *drawable.arguments, *shading, first, self._vertices.shared.cl
            )
            first += drawable.slots

    def draw(self, frame: Frame, target: moderngl.Framebuffer, solids: bool) -> None:
        gl, lighting = self._graphics.gl, lighting_uniforms(frame.view, frame.scene.render.light)
        rims = self._count <= _MOST_RIMS[self._graphics.software]
        points = not rims and self._diameter * frame.view.focal / frame.view.distance < self._largest_point
        core = self._shader("sphere", frame, SOLIDS=solids, RIM=False, POINTS=points)
        core.set(rimmed=rims, **lighting)
        gl.disable(moderngl.BLEND)
        gl.enable(moderngl.PROGRAM_POINT_SIZE)
        self._vertices.draw(core, self._count, points)
        gl.enable(moderngl.BLEND)
        if rims:
            rim = self._shader("sphere", frame, SOLIDS=solids, RIM=True, POINTS=False)
            rim.set(**lighting)
            write_depth(target, False)
            self._vertices.draw(rim, self._count)

    def _crowd(self, frame: Frame) -> Packed:
        """The grid lies around the scene's own target, in whole cells, so that shading stays put as the view moves."""
        camera, side = frame.scene.camera, self._side
        cell = max(_CROWD_DISTANCES * camera.distance / side, _CROWD_DIAMETERS * self._diameter)
        corner = [(math.floor(middle / cell) - side // 2) * cell for middle in camera.target]
        return CROWD.pack(
            corner=corner, eye=frame.view.eye, to_lamp=unit(frame.scene.render.light), cell=cell, side=side
        )


class Ribbons(DrawBatch):
    name = "ribbons"
    sprites_each = KNOTS

    def pack(self, drawables: list[Drawable], frame: Frame) -> None:
        lens, first, knots = pack_lens(frame.view, frame.extrapolation), 0, self._vertices.shared.cl
        for drawable in drawables:
            history, count, style = drawable.history, KNOTS * drawable.slots, _style(drawable.look, _NO_PICTURE)
            assert history
            phase = min(max((history.age + frame.extrapolation) / history.interval, 0.0), 1.0)
            # More particles are narrower but no shorter, so only a second `size_scale` keeps the ribbons' light.
            past = PAST.pack(newest=history.newest, phase=phase, gain=drawable.size_scale)
            self._program["pack_ribbons"](count, *drawable.arguments, lens, style, history.places, past, first, knots)
            first += count

    def draw(self, frame: Frame, target: moderngl.Framebuffer, solids: bool) -> None:
        self._vertices.draw(self._shader("ribbon", frame, SOLIDS=solids), self._count - 1)


class _Sorting:
    def __init__(self, context: RenderContext, capacity: int) -> None:
        runtime = context.runtime
        self.unsorted = runtime.empty(capacity, np.float32, SPRITE_BYTES // 4)
        self.keys, self.order = runtime.empty(capacity, np.uint32), runtime.empty(capacity, np.uint32)
        self.sorter = Sort(runtime, capacity)


def write_depth(target: moderngl.Framebuffer, wanted: bool) -> None:
    target.depth_mask = wanted
    target.use()


def _style(look: Look, entry: AtlasEntry) -> Packed:
    return STYLE.pack(disc=look.shape != "glow", covers=look.blend == "alpha", **vars(entry))
