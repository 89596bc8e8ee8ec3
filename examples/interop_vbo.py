"""A kernel moves points in a vertex buffer, and OpenGL draws that buffer.

python examples/interop_vbo.py attractor.png
"""

import sys
from pathlib import Path

import moderngl
import numpy as np
import pyopencl as cl
from PIL import Image

from particles import interop

COUNT = 200_000
SIZE = (640, 640)
SOURCES = Path(__file__).with_name("interop")
# On Linux, EGL needs no display. A window's context works in the same way.
HEADLESS = {"backend": "egl", "libgl": "libGL.so.1", "libegl": "libEGL.so.1"} if sys.platform == "linux" else {}

gl = moderngl.create_context(standalone=True, **HEADLESS)
screen = gl.simple_framebuffer(SIZE)
screen.use()
gl.enable(moderngl.BLEND)
gl.blend_func = moderngl.ADDITIVE_BLENDING
vertices = gl.buffer(np.random.default_rng(1).uniform(-1, 1, (COUNT, 2)).astype(np.float32))
program = gl.program((SOURCES / "points.vert").read_text(), (SOURCES / "points.frag").read_text())
cloud = gl.vertex_array(program, [(vertices, "2f", "position")])

with interop.connect(gl) as link:
    print(link)
    jump = cl.Program(link.context, (SOURCES / "attractor.cl").read_text()).build().jump
    points = link.share_buffer(vertices)
    for _ in range(12):
        with link.acquire(points):
            jump(link.queue, (COUNT,), None, points.cl)
        screen.clear()
        cloud.render(moderngl.POINTS)

Image.frombytes("RGB", SIZE, screen.read()).save(sys.argv[1] if sys.argv[1:] else "attractor.png")
