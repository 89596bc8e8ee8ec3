"""A shared vertex buffer of sprites, as kernels/render/sprite.h lays them out."""

import moderngl

from particles.errors import MachineError
from particles.render.choice import SPRITE_BYTES
from particles.render.context import RenderContext
from particles.render.graphics import Owner, Shader
from particles.solvers.drawable import HISTORY_SAMPLES

_ATTRIBUTES = ("place", "shape", "light", "extra")
_MOST_BYTES = 2**31 - 1  # moderngl counts a buffer's bytes in 32 bits in places
_HEADROOM = 1.125


class Vertices(Owner):
    """Room for `capacity` sprites."""

    def __init__(self, context: RenderContext, count: int) -> None:
        super().__init__()
        most = min(_MOST_BYTES, context.runtime.device.max_mem_alloc_size) // SPRITE_BYTES
        if count > most:
            raise MachineError(
                f"{count:,} sprites are more than the {most:,} that a vertex buffer holds"
                f" (a ribbon is {HISTORY_SAMPLES}). Lower the count, or use --renderer splat."
            )
        self.capacity = min(int(count * _HEADROOM), most)
        self._gl = context.graphics.gl
        self._buffer = self.own(self._gl.buffer(reserve=max(self.capacity, 1) * SPRITE_BYTES, dynamic=True))
        self.shared = self.own(context.link.share_buffer(self._buffer, "write"))
        self._arrays: dict[Shader, moderngl.VertexArray] = {}

    def holds(self, count: int) -> bool:
        """Whether it suits `count`: large enough, and not wasteful."""
        return count <= self.capacity <= 4 * count

    def draw(self, shader: Shader, count: int, as_points: bool = False) -> None:
        """Each sprite is an instance of a quad, or with `as_points` one vertex."""
        if shader not in self._arrays:
            self._arrays[shader] = self.own(self._gl.vertex_array(shader.program, []))
            self.attach(self._arrays[shader], shader.program, divisor=0 if as_points else 1)
        if as_points:
            self._arrays[shader].render(moderngl.POINTS, count, 0, 1)
        else:
            self._arrays[shader].render(moderngl.TRIANGLE_STRIP, 4, 0, count)

    def attach(self, array: moderngl.VertexArray, program: moderngl.Program, first: int = 0, divisor: int = 1) -> None:
        """Have `array` read the sprites from `first` on, one an instance or, with a `divisor` of 0, one a vertex."""
        for index, name in enumerate(_ATTRIBUTES):
            attribute = program.get(name, None)
            if isinstance(attribute, moderngl.Attribute):
                offset = first * SPRITE_BYTES + 16 * index
                array.bind(attribute.location, "f", self._buffer, "4f", offset, SPRITE_BYTES, divisor)
