"""Sprites and ribbons, packed into a vertex buffer for OpenGL."""

import moderngl
import numpy as np

from particles.compute.sort import Sort
from particles.compute.structs import Packed
from particles.interop import Shared
from particles.render.atlas import AtlasEntry, FlipbookFile, SpriteAtlas
from particles.render.batch import DrawBatch
from particles.render.context import Frame, RenderContext
from particles.render.programs import KEY_BITS, PAST, STYLE
from particles.render.uniforms import pack_lens
from particles.render.vertices import KNOTS, SPRITE_BYTES
from particles.scene.look import Look
from particles.solvers.drawable import Drawable

_NO_PICTURE = AtlasEntry(0, 0, (1.0, 1.0))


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


def _style(look: Look, entry: AtlasEntry) -> Packed:
    return STYLE.pack(disc=look.shape != "glow", covers=look.blend == "alpha", **vars(entry))
