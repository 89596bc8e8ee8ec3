"""Sprites and ribbons, blended by kernels. kernels/render/tiles.cl says how."""

import numpy as np

from particles.compute.array import Array
from particles.compute.program import Program
from particles.compute.runtime import Runtime
from particles.errors import MachineError
from particles.render.atlas import SpriteAtlas
from particles.render.choice import SPRITE_BYTES
from particles.render.context import Frame, RenderContext
from particles.render.passes import HandOver, Pass
from particles.render.programs import program_for
from particles.render.sprite_list import SpriteList, lamp_side
from particles.solvers.drawable import HISTORY_SAMPLES, Drawable

_OPERATIONS = 20_000  # for a pixel under a few hundred sprites; see `Kernel.splittable`


def tile_size(runtime: Runtime) -> tuple[int, int]:
    width = min(16, runtime.group_size)
    return (64, 16) if runtime.is_cpu else (width, runtime.group_size // width)


def tiles_program(runtime: Runtime, textures: bool, veiled: bool = False) -> Program:
    width, height = tile_size(runtime)
    defines = {"TILE_WIDTH": width, "TILE_HEIGHT": height, "CHUNK_WORDS": _chunk_words(runtime)}
    return program_for(runtime, "tiles", **defines, TEXTURES=textures, VEILED=veiled)


class TilePass(Pass):
    """Reads `solid_depths`, `lighting` and `veil`, and writes `blended`."""

    def __init__(self, context: RenderContext) -> None:
        super().__init__(context)
        runtime, (width, height) = context.runtime, context.size
        self._columns, self._rows = (
            -(-side // tile) for side, tile in zip(context.size, tile_size(runtime), strict=True)
        )
        self._list = SpriteList(context, self._take_atlas)
        self._blended = runtime.empty(width * height, np.float32, 4)
        self._sprites, self._bits = runtime.empty(0, np.float32), runtime.empty(0, np.uint32)
        self._atlas: tuple[Array | None, int] = None, 0
        self._program: Program | None = None
        self._veil: Array | None = None  # that it was built for

    def prepare(self, frame: Frame, drawables: list[Drawable], hand_over: HandOver) -> None:
        runtime, drawables = self._context.runtime, _chosen(frame, drawables)
        count, most = SpriteList.length_of(drawables), runtime.device.max_mem_alloc_size // (2 * SPRITE_BYTES)
        if count > most:
            raise MachineError(
                f"{count:,} sprites are more than the {most:,} that this device holds (a ribbon is {HISTORY_SAMPLES})."
                " Lower the count, or use --renderer splat."
            )
        self._list.plan(drawables)
        if self._sprites.length != self._list.capacity:
            self._sprites = runtime.empty(self._list.capacity, np.float32, SPRITE_BYTES // 4)
            self._bits = runtime.empty(self._words(self._list.capacity), np.uint32)
        hand_over.reads(frame.targets.solid_depths)

    def compute(self, frame: Frame, drawables: list[Drawable]) -> None:
        runtime, count, tiles = self._context.runtime, self._list.count, self._columns * self._rows
        if not count:
            return
        if (veil := frame.targets.veil) is not self._veil:
            self._veil, self._program = veil, None
        program = self._program = self._program or tiles_program(runtime, self._atlas[0] is not None, bool(veil))
        self._list.pack(_chosen(frame, drawables), frame, self._sprites)
        runtime.fill(Array(self._bits.buffer, self._words(count), 1, self._bits.dtype), 0)
        bins = self._context.size, count, self._sprites, self._list.order, self._bits
        program["bin_sprites"](count, *bins)
        group = 1 if runtime.is_cpu else runtime.group_size
        rest = *self._atlas, lamp_side(frame), veil or frame.targets.hiding_depths, self._blended
        program["blend_tiles"].splittable(_OPERATIONS + count // 50)(tiles * group, *bins, *rest, group_size=group)
        frame.targets.blended = self._blended

    def _words(self, count: int) -> int:
        """For the bits and the flags."""
        bands, words = self._columns + self._rows, _chunk_words(self._context.runtime)
        chunks = -(-count // (32 * words))
        return chunks * (bands * words + (bands + self._columns * self._rows) // 4 + 1)

    def _take_atlas(self, atlas: SpriteAtlas | None) -> None:
        self._atlas, self._program = (atlas.array(self._context.runtime), atlas.side) if atlas else (None, 0), None


def _chunk_words(runtime: Runtime) -> int:
    return 128 if runtime.is_cpu else 8 * runtime.group_size


def _chosen(frame: Frame, drawables: list[Drawable]) -> list[Drawable]:
    return [drawable for drawable in drawables if not frame.plan.splats(drawable.look)]
