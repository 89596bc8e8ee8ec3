"""The classic recipe, as a baseline: a shared VBO, a plain update kernel, finish, and GL_POINTS."""

import time

import moderngl
import numpy as np

from particles.bench.harness import Bench
from particles.render.camera import View
from particles.render.graphics import Owner, RenderTarget
from particles.render.post import Post
from particles.resources import SHADERS
from particles.scene.model import Scene
from particles.solvers.base import State

_WARM_UP_FRAMES = 3
_FRAMES = 30


class ClassicRecipe(Owner):
    """Draws `state`'s particles with the scene's camera and post-processing."""

    def __init__(self, bench: Bench, scene: Scene, state: State) -> None:
        super().__init__()
        gl, size = bench.gl, bench.size
        self._bench, self._scene, self._count = bench, scene, len(state)
        vertex, fragment = ((SHADERS / "classic" / name).read_text("utf-8") for name in ("points.vert", "points.frag"))
        program, view = self.own(gl.program(vertex, fragment)), View.of(scene.camera, 0.0, size)
        program["view"], program["projection"] = view.view_matrix, view.projection_matrix
        self.positions = self.own(gl.buffer(np.pad(state.position, ((0, 0), (0, 1)))))
        self._points = self.own(gl.vertex_array(program, [(self.positions, "3f 4x", "position")], mode=moderngl.POINTS))
        self._light, self.picture = self.own(RenderTarget(gl, size, "f2")), self.own(RenderTarget(gl, size, "f1"))
        self._post = self.own(Post(gl, size))
        self._shared = self.own(bench.link.share_buffer(self.positions))
        self._velocities = bench.runtime.upload(np.pad(state.velocity, ((0, 0), (0, 1))))
        self._update = bench.runtime.program("classic.cl")["classic_update"]

    def frames_ms(self, frames: int) -> float:
        """Draw so many frames, and return their mean time."""
        gl, scene, count = self._bench.gl, self._scene, self._count
        began = time.perf_counter()
        for _ in range(frames):
            with self._bench.link.acquire(self._shared):
                self._update(count, self._shared.cl, self._velocities, count, scene.step)
            self._light.framebuffer.clear()
            self._light.framebuffer.use()
            gl.enable_only(moderngl.BLEND)
            gl.blend_func = moderngl.ONE, moderngl.ONE
            self._points.render()
            self._post.draw(self._light.texture, scene.render, self.picture.framebuffer)
        gl.finish()
        return (time.perf_counter() - began) * 1e3 / frames


def classic_frame_ms(bench: Bench, scene: Scene, state: State) -> tuple[float, str]:
    """The classic recipe's mean frame time for these particles, and the transport and sync mode that it used."""
    link = bench.link
    link.switch(sync="finish")
    try:
        with ClassicRecipe(bench, scene, state) as recipe:
            recipe.frames_ms(_WARM_UP_FRAMES)
            return recipe.frames_ms(_FRAMES), f"{link.interop}/{link.sync}"
    finally:
        link.switch()
