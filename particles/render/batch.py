"""Drawables that one draw call shows: kernels pack them into a shared vertex buffer, and OpenGL draws it as quads."""

import moderngl

from particles.compute.runtime import Runtime
from particles.compute.structs import Struct
from particles.interop import Shared
from particles.render.choice import SPRITE_BYTES
from particles.render.context import SOLID_DEPTHS_UNIT, Frame, RenderContext
from particles.render.graphics import Owner, Shader
from particles.render.programs import program_for
from particles.render.uniforms import lens_uniforms
from particles.render.vertices import Vertices
from particles.scene.look import Look
from particles.solvers.drawable import Drawable


class DrawBatch(Owner):
    """In each frame: `plan`, then `pack` while its objects are acquired, then `draw`."""

    name = ""  # of its pass, and of its file of kernels
    structs: tuple[Struct, ...] = ()  # that those kernels need, besides the common ones

    def __init__(self, context: RenderContext) -> None:
        super().__init__()
        self._context = context
        self._graphics = context.graphics
        self._program = program_for(context.runtime, self.name, *self.structs)
        self._vertices = self.own(Vertices(context, 0))
        self._count = 0

    @classmethod
    def prepare(cls, runtime: Runtime, look: Look) -> None:
        """Build the kernels and read the files that a look needs, so that no frame has to. Any thread may call it."""
        program_for(runtime, cls.name, *cls.structs)

    def plan(self, drawables: list[Drawable]) -> list[Shared]:
        """Make room for these drawables, and return the shared objects that `pack` writes."""
        return self._make_room(sum(drawable.slots for drawable in drawables))

    def _make_room(self, count: int) -> list[Shared]:
        self._count = count
        if not self._vertices.holds(self._count):
            old, self._vertices = self._vertices, self.own(Vertices(self._context, self._count))
            self.drop(old)
        self._vertices.shared.used = self._count * SPRITE_BYTES
        return [self._vertices.shared]

    def _shader(self, kind: str, frame: Frame, **defines: int) -> Shader:
        defines = {"SURFACE": frame.plan.surfaces} | defines
        shader = self._graphics.shader(f"particles/{kind}.frag", f"particles/{kind}.vert", **defines)
        shader.set(solid_depths=SOLID_DEPTHS_UNIT, **lens_uniforms(frame.view))
        return shader


def write_depth(target: moderngl.Framebuffer, wanted: bool) -> None:
    target.depth_mask = wanted
    target.use()
