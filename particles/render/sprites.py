"""Sprites and ribbons as quads that OpenGL blends from far to near."""

import moderngl
import numpy as np

from particles.compute.array import Array
from particles.interop import Shared
from particles.render.atlas import SpriteAtlas
from particles.render.batch import DrawBatch
from particles.render.choice import SPRITE_BYTES
from particles.render.context import VEIL_UNIT, Frame, RenderContext
from particles.render.sprite_list import SpriteList, lamp_side
from particles.solvers.drawable import Drawable

_OPAQUES_UNIT = 4


class Sprites(DrawBatch):
    name = "sprites"

    def __init__(self, context: RenderContext) -> None:
        super().__init__(context)
        self._list = SpriteList(context, self._take_atlas)
        self._atlas: moderngl.TextureArray | None = None
        self._unsorted: Array | None = None

    def plan(self, drawables: list[Drawable]) -> list[Shared]:
        written = self._make_room(SpriteList.length_of(drawables))
        self._list.plan(drawables)
        if self._list.order is None:
            self._unsorted = None
        elif self._unsorted is None or self._unsorted.length != self._list.capacity:
            self._unsorted = self._context.runtime.empty(self._list.capacity, np.float32, SPRITE_BYTES // 4)
        return written

    def pack(self, drawables: list[Drawable], frame: Frame) -> None:
        count, sprites = self._count, self._vertices.shared.cl
        self._list.pack(drawables, frame, sprites if self._unsorted is None else self._unsorted)
        if self._unsorted is not None:
            self._program["reorder_sprites"](count, count, self._list.order, self._unsorted, sprites)

    def draw(self, frame: Frame, opaques: moderngl.Texture | None, liquid: dict[str, object] | None = None) -> None:
        """`opaques` is the solid particles' depth buffer. With a `liquid`'s uniforms, only what it covers shows."""
        shader = self._shader(
            "sprite",
            frame,
            SOLIDS=frame.plan.solids,
            OPAQUES=bool(opaques),
            SUBMERGED=bool(liquid),
            SURFACE=frame.plan.output == "surfaces",
            BLURRED=frame.view.blurs,
            LIT=frame.plan.lit,
            VEILED=bool(frame.targets.veil_layer and not liquid),
            RIBBONS=self._list.has_ribbons,
            TEXTURES=bool(self._atlas),
            FLIPBOOKS=any(entry.frames > 1 for entry in self._list.entries.values()),
        )
        shader.set(lamp_side=lamp_side(frame), opaque_depths=_OPAQUES_UNIT, veil=VEIL_UNIT, **liquid or {})
        if opaques:
            opaques.use(_OPAQUES_UNIT)
        if self._atlas:
            self._atlas.use(0)
        self._vertices.draw(shader, self._count)

    def _take_atlas(self, atlas: SpriteAtlas | None) -> None:
        self.drop(self._atlas)
        self._atlas = self.own(atlas.texture(self._graphics)) if atlas else None
