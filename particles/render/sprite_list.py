"""Packing a frame's sprites and ribbons into one list, for either of the two ways of blending them."""

import math
from collections.abc import Callable

import numpy as np
import pyopencl as cl

from particles.compute.array import Array
from particles.compute.program import Program
from particles.compute.sort import Sort
from particles.compute.structs import Packed
from particles.render.atlas import NO_PICTURE, AtlasEntry, SpriteAtlas
from particles.render.choice import is_solid
from particles.render.context import Frame, RenderContext
from particles.render.flipbooks import FlipbookKey, flipbook_key, ribbon_key
from particles.render.lighting import lighting_of
from particles.render.programs import KEY_BITS, PAST, STYLE, program_for
from particles.render.uniforms import pack_lens, seen_direction
from particles.scene.look import Look
from particles.solvers.drawable import HISTORY_SAMPLES, Drawable

_HEADROOM = 1.125


class SpriteList:
    """If any sprite covers what is behind it, all are sorted together.

    `on_atlas` is called when the set of pictures changes, so that files aren't read in every frame.
    """

    def __init__(self, context: RenderContext, on_atlas: Callable[[SpriteAtlas | None], None]) -> None:
        self._runtime, self._on_atlas = context.runtime, on_atlas
        self._atlases = context.atlases
        self._most_layers = context.graphics.gl.info["GL_MAX_ARRAY_TEXTURE_LAYERS"]
        self.program = program_for(context.runtime, "sprites")
        self._ribbons: Program | None = None
        self.count = self.capacity = 0
        self.has_ribbons = False
        self.entries: dict[FlipbookKey, AtlasEntry] = {}
        self._sorting: tuple[Sort, Array, Array] | None = None

    @staticmethod
    def length_of(drawables: list[Drawable]) -> int:
        return sum(each.slots * (HISTORY_SAMPLES * has_ribbon(each) + (not is_solid(each.look))) for each in drawables)

    @property
    def order(self) -> Array | None:
        """The sprites' indices from far to near, if they are sorted."""
        return self._sorting[2] if self._sorting else None

    def plan(self, drawables: list[Drawable]) -> None:
        """Make room for them. Of a solid look, only the ribbons are in the list."""
        self.count, self.has_ribbons = self.length_of(drawables), any(map(has_ribbon, drawables))
        if not self.count <= self.capacity <= 4 * self.count:
            self.capacity, self._sorting = int(self.count * _HEADROOM), None
        if not any(each.look.blend == "alpha" for each in drawables):
            self._sorting = None
        elif not self._sorting:
            keys, order = (self._runtime.empty(self.capacity, np.uint32) for _ in range(2))
            self._sorting = Sort(self._runtime, self.capacity), keys, order
        keys_of = (key for each in drawables for key in pictures_of(each.look))
        if (wanted := dict.fromkeys(keys_of)).keys() != self.entries.keys():
            atlas = self._atlases.of(wanted, self._most_layers) if wanted else None
            self._on_atlas(atlas)
            self.entries = atlas.entries if atlas else {}

    def pack(self, drawables: list[Drawable], frame: Frame, sprites: Array | cl.Buffer) -> None:
        common = *frame.targets.lighting, pack_lens(frame.view, frame.extrapolation)
        into, first = (sprites, *(self._sorting[1:] if self._sorting else (None, None))), 0
        # For `clear_of_solids`, which would also bring sprites out from behind solid particles.
        depths = frame.targets.hiding_depths if frame.view.aperture and not frame.plan.blurs_opaques else None
        for drawable in drawables:
            look, history = drawable.look, drawable.history
            if history and look.ribbon:
                phase = min(max((history.age + frame.extrapolation) / history.interval, 0.0), 1.0)
                # More particles are narrower but no shorter, so only a second `size_scale` keeps the ribbons' light.
                past = PAST.pack(newest=history.newest, phase=phase, gain=drawable.size_scale)
                count, style = HISTORY_SAMPLES * drawable.slots, self._style(look, ribbon_key(look), frame)
                self._ribbons = self._ribbons or program_for(self._runtime, "ribbons")
                self._ribbons["pack_ribbons"](
                    count, *drawable.arguments, *common, style, history.places, past, depths, first, *into
                )
                first += count
            if not is_solid(look):
                style = self._style(look, flipbook_key(look), frame)
                self.program["pack_sprites"](drawable.slots, *drawable.arguments, *common, style, depths, first, *into)
                first += drawable.slots
        if self._sorting:
            sorter, keys, order = self._sorting
            sorter.sort(keys, order, self.count, KEY_BITS)

    def _style(self, look: Look, key: FlipbookKey | None, frame: Frame) -> Packed:
        entry = self.entries[key] if key else NO_PICTURE
        return pack_style(look, entry, look.blend == "alpha", frame.plan.output == "surfaces")


def has_ribbon(drawable: Drawable) -> bool:
    return bool(drawable.history and drawable.look.ribbon)


def pictures_of(look: Look) -> list[FlipbookKey]:
    return [key for key in (None if is_solid(look) else flipbook_key(look), ribbon_key(look)) if key]


def pack_style(look: Look, entry: AtlasEntry = NO_PICTURE, covers: bool = False, describes: bool = False) -> Packed:
    stamped = look.shape == "puff" and not look.texture and look.angle == (0, 0)  # puffs all alike would show it
    return STYLE.pack(disc=look.shape != "glow", covers=covers, any_way_up=stamped, describes=describes, **vars(entry))


def lamp_side(frame: Frame) -> tuple[float, float]:
    """The direction on the screen in which the lamp lies."""
    x, y, _ = seen_direction(frame.view, lighting_of(frame.scene.render).to_lamp)
    length = math.hypot(x, y) or 1.0
    return x / length, y / length
