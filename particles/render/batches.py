"""Clouds that one draw call shows: kernels pack them into a shared vertex buffer, and OpenGL draws it as quads."""

import moderngl
import numpy as np

from particles.compute.array import Array
from particles.compute.program import Program
from particles.compute.sort import Sort
from particles.compute.structs import Packed, Struct
from particles.interop import Shared
from particles.render.graphics import Owner, Shader
from particles.render.sheets import Sheet, Sheets, Source, read_sources
from particles.render.stage import Frame, Stage
from particles.render.uniforms import LENS, lens_uniforms, lighting_uniforms, pack_lens
from particles.render.vertices import KNOTS, SPRITE_BYTES, Vertices
from particles.scene.look import Look
from particles.solvers.cloud import CLOUD_DEFINES, CLOUD_STRUCTS, Cloud

STYLE = Struct(
    "Style", sphere="uint", disc="uint", covers="uint", first_layer="uint", frames="uint", proportions="float2"
)
PAST = Struct("Past", newest="uint", phase="float", gain="float")

SOLID_DEPTHS_UNIT, SHEETS_UNIT = 1, 0

_KEY_BITS = 24
_NO_SHEET = Sheet(0, 0, (1.0, 1.0))
_MOST_RIMS = {True: 20_000, False: 400_000}  # spheres that are few enough to draw twice, by `Graphics.software`
_RIM_INSET = 0.75  # half of kernels/render/sprite.h's DISC_EDGE


class Batch(Owner):
    """In each frame: `plan`, then `pack` while its objects are acquired, then `draw`."""

    name = ""
    sprites_each = 1
    kernels = "render/sprites.cl"

    def __init__(self, stage: Stage) -> None:
        super().__init__()
        self._stage = stage
        self._graphics = stage.graphics
        defines = CLOUD_DEFINES | {"KEY_BITS": _KEY_BITS, "KNOTS": KNOTS}
        self._program: Program = stage.runtime.program(
            self.kernels, structs=(*CLOUD_STRUCTS, LENS, STYLE, PAST), defines=defines
        )
        self._vertices = self.own(Vertices(stage, 0))
        self._count = 0

    def plan(self, clouds: list[Cloud]) -> list[Shared]:
        """Make room for these clouds, and name what `pack` writes."""
        self._count = self.sprites_each * sum(cloud.slots for cloud in clouds)
        if not self._vertices.holds(self._count):
            old, self._vertices = self._vertices, self.own(Vertices(self._stage, self._count))
            self.drop(old)
        self._vertices.shared.used = self._count * SPRITE_BYTES
        return [self._vertices.shared]

    def pack(self, clouds: list[Cloud], frame: Frame) -> None:
        self._pack_into(self._vertices.shared.cl, None, None, clouds, frame)

    def _pack_into(
        self, sprites: object, keys: Array | None, order: Array | None, clouds: list[Cloud], frame: Frame
    ) -> None:
        lens, first = pack_lens(frame.view, frame.lead), 0
        for cloud in clouds:
            style = self._style(cloud.look)
            self._program["pack_sprites"](cloud.slots, *cloud.arguments, lens, style, first, sprites, keys, order)
            first += cloud.slots

    def _style(self, look: Look, sheet: Sheet = _NO_SHEET) -> Packed:
        return STYLE.pack(
            sphere=look.shape == "sphere",
            disc=look.shape != "glow",
            covers=look.blend == "alpha" or look.shape == "sphere",
            first_layer=sheet.first_layer,
            frames=sheet.frames,
            proportions=sheet.proportions,
        )

    def _shader(self, kind: str, frame: Frame, **defines: int) -> Shader:
        shader = self._graphics.shader(f"particles/{kind}.frag", f"particles/{kind}.vert", **defines)
        shader.set(solid_depths=SOLID_DEPTHS_UNIT, **lens_uniforms(frame.view))
        return shader


class Sprites(Batch):
    """Glows, discs and pictures. If any of them covers what is behind it, all are sorted together."""

    name = "sprites"

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._sheets: Sheets | None = None
        self._flipping = False
        self._sorting: _Sorting | None = None

    def plan(self, clouds: list[Cloud]) -> list[Shared]:
        written = super().plan(clouds)
        looks = [cloud.look for cloud in clouds]
        self._load_sheets([(look.texture, look.flipbook) for look in looks if look.texture])
        self._flipping = any(look.texture and look.flipbook != (1, 1) and look.flipbook_cycles for look in looks)
        if not any(look.blend == "alpha" for look in looks):
            self._sorting = None
        elif self._sorting is None or self._sorting.keys.length != self._vertices.capacity:
            self._sorting = _Sorting(self._stage, self._vertices.capacity)
        return written

    def pack(self, clouds: list[Cloud], frame: Frame) -> None:
        sorting, count = self._sorting, self._count
        if sorting is None:
            super().pack(clouds, frame)
            return
        self._pack_into(sorting.unsorted, sorting.keys, sorting.order, clouds, frame)
        sorting.sorter.sort(sorting.keys, sorting.order, count, _KEY_BITS)
        self._program["reorder_sprites"](count, count, sorting.order, sorting.unsorted, self._vertices.shared.cl)

    def draw(self, frame: Frame, target: moderngl.Framebuffer, solids: bool) -> None:
        shader = self._shader("sprite", frame, SOLIDS=solids, TEXTURES=bool(self._sheets), FLIPBOOKS=self._flipping)
        if self._sheets:
            self._sheets.texture.use(SHEETS_UNIT)
            shader.set(sheet_side=self._sheets.side)
        self._vertices.draw(shader, self._count)

    def _style(self, look: Look, sheet: Sheet = _NO_SHEET) -> Packed:
        if look.texture and self._sheets:
            sheet = self._sheets.sheets[look.texture, look.flipbook]
        return super()._style(look, sheet)

    def _load_sheets(self, wanted: list[Source]) -> None:
        """Files are read when the set of them changes, not in every frame."""
        if set(wanted) != (self._sheets.sheets.keys() if self._sheets else set()):
            sheets = self.own(Sheets(self._graphics, read_sources(wanted))) if wanted else None
            self.drop(self._sheets)
            self._sheets = sheets


class Spheres(Batch):
    """Lit, solid and unsorted. Where there are few enough, a second pass blends their rims, against jagged edges."""

    name = "spheres"

    def draw(self, frame: Frame, target: moderngl.Framebuffer, solids: bool) -> None:
        gl, lighting = self._graphics.gl, lighting_uniforms(frame.view, frame.scene.render.light)
        rims = self._count <= _MOST_RIMS[self._graphics.software]
        core = self._shader("sphere", frame, SOLIDS=solids, RIM=False)
        core.set(inset=_RIM_INSET if rims else 0.0, **lighting)
        gl.disable(moderngl.BLEND)
        self._vertices.draw(core, self._count)
        gl.enable(moderngl.BLEND)
        if rims:
            rim = self._shader("sphere", frame, SOLIDS=solids, RIM=True)
            rim.set(**lighting)
            write_depth(target, False)
            self._vertices.draw(rim, self._count)


class Ribbons(Batch):
    name = "ribbons"
    sprites_each = KNOTS
    kernels = "render/ribbons.cl"

    def pack(self, clouds: list[Cloud], frame: Frame) -> None:
        lens, first, knots = pack_lens(frame.view, frame.lead), 0, self._vertices.shared.cl
        for cloud in clouds:
            history, count = cloud.history, KNOTS * cloud.slots
            assert history
            # More particles are narrower but no shorter, so only a second `size_scale` keeps the ribbons' light.
            phase = min((history.age + frame.lead) / history.interval, 1.0)
            past = PAST.pack(newest=history.newest, phase=phase, gain=cloud.size_scale)
            style = self._style(cloud.look)
            self._program["pack_ribbons"](count, *cloud.arguments, lens, style, history.places, past, first, knots)
            first += count

    def draw(self, frame: Frame, target: moderngl.Framebuffer, solids: bool) -> None:
        self._vertices.draw(self._shader("ribbon", frame, SOLIDS=solids), self._count - 1)


class _Sorting:
    def __init__(self, stage: Stage, capacity: int) -> None:
        runtime = stage.runtime
        self.unsorted = runtime.empty(capacity, np.float32, SPRITE_BYTES // 4)
        self.keys, self.order = runtime.empty(capacity, np.uint32), runtime.empty(capacity, np.uint32)
        self.sorter = Sort(runtime, capacity)


def write_depth(target: moderngl.Framebuffer, wanted: bool) -> None:
    target.depth_mask = wanted
    target.use()
