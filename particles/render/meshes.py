"""Particles as copies of a mesh, which tumble or face the way that they go."""

from collections.abc import Callable
from pathlib import Path

import moderngl

from particles.compute.runtime import Runtime
from particles.errors import MachineError
from particles.interop import Shared
from particles.render.batch import DrawBatch
from particles.render.context import Frame, RenderContext
from particles.render.crowding import CROWD, CrowdGrid
from particles.render.graphics import Owner, Shader
from particles.render.lighting import lighting_uniforms
from particles.render.models import particle_model
from particles.render.tumble import ROCK_VARIETY, TUMBLE, pack_tumble
from particles.render.uniforms import pack_lens
from particles.render.vertices import Vertices
from particles.scene.look import Look
from particles.scene.model import Scene
from particles.scene.systems import look_of
from particles.solvers.counts import expected_counts
from particles.solvers.drawable import Drawable

# In a frame, by `Graphics.software`. More would take seconds, after which a desktop resets its GPU.
_MOST_TRIANGLES = {True: 20_000_000, False: 400_000_000}


class MeshBuffers(Owner):
    """One mesh on the GPU. With no file, it is the built-in rock."""

    def __init__(self, gl: moderngl.Context, file: Path | None) -> None:
        super().__init__()
        model = particle_model(file)
        self._gl = gl
        self._corners, self._faces = self.own(gl.buffer(model.corners)), self.own(gl.buffer(model.faces))
        self._arrays: dict[Shader, moderngl.VertexArray] = {}
        self.triangles = len(model.faces)

    def draw(self, shader: Shader, copies: Vertices, first: int, count: int) -> None:
        if shader not in self._arrays:
            content = [(self._corners, "3f 3f 3f", "position", "normal", "paint")]
            self._arrays[shader] = self.own(self._gl.vertex_array(shader.program, content, self._faces))
        copies.attach(self._arrays[shader], shader.program, first)
        self._arrays[shader].render(moderngl.TRIANGLES, instances=count)


class Meshes(DrawBatch):
    """Lit, solid and unsorted, with one instanced draw for each drawable."""

    name = "meshes"
    structs = (CROWD, TUMBLE)

    def __init__(self, context: RenderContext) -> None:
        super().__init__(context)
        self._crowd = CrowdGrid(context.runtime)
        self._buffers: dict[Path | None, MeshBuffers] = {}
        self._draws: list[tuple[Path | None, int]] = []  # each drawable's file and slots

    @classmethod
    def prepare(cls, runtime: Runtime, look: Look) -> None:
        super().prepare(runtime, look)
        particle_model(look.mesh)

    def plan(self, drawables: list[Drawable]) -> list[Shared]:
        self._draws = [(drawable.look.mesh, drawable.slots) for drawable in drawables]
        files = {file for file, _ in self._draws}
        for file in self._buffers.keys() - files:
            self.drop(self._buffers.pop(file))
        for file in files - self._buffers.keys():
            self._buffers[file] = self.own(MeshBuffers(self._graphics.gl, file))
        _check_triangles(self._draws, self._graphics.software, lambda file: self._buffers[file].triangles)
        return super().plan(drawables)

    def pack(self, drawables: list[Drawable], frame: Frame) -> None:
        size = max(drawable.look.size * drawable.size_scale for drawable in drawables)
        shading = pack_lens(frame.view, frame.extrapolation), *self._crowd.start(frame, size)
        for drawable in drawables:
            self._program["crowd_meshes"](drawable.slots, *drawable.arguments, *shading)
        first = 0
        for drawable in drawables:
            self._program["pack_meshes"].splittable()(
                drawable.slots,
                *drawable.arguments,
                *frame.targets.lighting,
                *shading,
                pack_tumble(drawable, frame.scene, frame.time),
                first,
                self._vertices.shared.cl,
            )
            first += drawable.slots

    def draw(self, frame: Frame, target: moderngl.Framebuffer, solids: bool) -> None:
        gl, view = self._graphics.gl, frame.view
        shader = self._shader("mesh", frame, SOLIDS=solids)
        to_view = tuple(part for column in zip(view.right, view.up, view.forward, strict=True) for part in column)
        shader.set(to_view=to_view, **lighting_uniforms(view, frame.scene.render))
        gl.disable(moderngl.BLEND)
        first = 0
        for file, slots in self._draws:
            shader.set(variety=0.0 if file else ROCK_VARIETY)
            if not file:  # a file's mesh may be open, as a leaf is, and show its back
                gl.enable(moderngl.CULL_FACE)
            self._buffers[file].draw(shader, self._vertices, first, slots)
            gl.disable(moderngl.CULL_FACE)
            first += slots
        gl.enable(moderngl.BLEND)


def check_meshes(scene: Scene, software: bool) -> None:
    """Refuse a scene whose meshes are too many, before any time goes into warming it up."""
    if scene.render.renderer == "splat" or not scene.count:
        return
    counts = expected_counts(scene)
    scale = scene.count / (sum(counts.values()) or 1)
    looks = [(look_of(scene, origin), round(count * scale)) for origin, count in counts.items()]
    _check_triangles([(look.mesh, count) for look, count in looks if look.shape == "mesh"], software, _faces_of)


def _faces_of(file: Path | None) -> int:
    return len(particle_model(file).faces)


def _check_triangles(
    draws: list[tuple[Path | None, int]], software: bool, faces_of: Callable[[Path | None], int]
) -> None:
    total, most = sum(faces_of(file) * count for file, count in draws), _MOST_TRIANGLES[software]
    if total > most:
        file, count = max(draws, key=lambda draw: faces_of(draw[0]) * draw[1])
        raise MachineError(
            f"Mesh particles come to {total:,} triangles a frame, and the limit here is {most:,}: "
            f"{file.name if file else 'the built-in rock'} has {faces_of(file):,}, "
            f'for each of {count:,} particles. Lower the count, use a simpler mesh, or use shape = "sphere".'
        )
