"""The classic recipe, as a baseline: a shared VBO, a plain update kernel, finish, and GL_POINTS."""

import time
from contextlib import ExitStack, closing

import moderngl
import numpy as np

from particles.app.offscreen import Offscreen
from particles.bench.harness import FULL_HD, Bench
from particles.render.camera import View
from particles.render.post import Post
from particles.resources import SHADERS
from particles.scene.model import Scene
from particles.solvers.base import State

_WARM_UP_FRAMES = 3
_FRAMES = 30


def classic_frame_ms(bench: Bench, scene: Scene, state: State) -> tuple[float, str]:
    """The mean frame time for these particles, with the scene's camera and post-processing; and the mode used."""
    gl, link, count = bench.gl, bench.link, len(state)
    with ExitStack() as stack:
        link.switch(sync="finish")
        stack.callback(link.switch)
        surface = stack.enter_context(closing(Offscreen(gl, FULL_HD)))
        vertex, fragment = ((SHADERS / "classic" / name).read_text() for name in ("points.vert", "points.frag"))
        program = gl.program(vertex, fragment)
        vertices = gl.buffer(np.pad(state.position, ((0, 0), (0, 1))))
        points = gl.vertex_array(program, [(vertices, "3f 4x", "position")], mode=moderngl.POINTS)
        light = gl.texture(FULL_HD, 4, dtype="f2")
        target, post = gl.framebuffer(light), Post(gl, FULL_HD)
        shared = link.share_buffer(vertices)
        for made in (program, vertices, points, light, target, post, shared):
            stack.callback(made.release)
        view = View.of(scene.camera, 0.0, FULL_HD)
        for name, matrix in (("view", view.view_matrix), ("projection", view.projection_matrix)):
            program[name] = matrix
        velocities = bench.runtime.upload(np.pad(state.velocity, ((0, 0), (0, 1))))
        update = bench.runtime.program("classic.cl")["classic_update"]

        def frames(number: int) -> float:
            began = time.perf_counter()
            for _ in range(number):
                with link.acquire(shared):
                    update(count, shared.cl, velocities, count, scene.step)
                target.clear()
                target.use()
                gl.enable_only(moderngl.BLEND)
                gl.blend_func = moderngl.ONE, moderngl.ONE
                points.render()
                post.draw(light, scene.render, surface.framebuffer)
            gl.finish()
            return (time.perf_counter() - began) * 1e3 / number

        frames(_WARM_UP_FRAMES)
        return frames(_FRAMES), f"{link.interop}/{link.sync}"
