"""Light trails: a kernel reads the last frame's texture and writes the next.

python examples/interop_feedback.py trails.png
"""

import sys
from pathlib import Path

import moderngl
import numpy as np
import pyopencl as cl
from PIL import Image

from particles import interop

SIZE = (320, 320)
SOURCES = Path(__file__).with_name("interop")
# On Linux, EGL needs no display. A window's context works in the same way.
HEADLESS = {"backend": "egl", "libgl": "libGL.so.1", "libegl": "libEGL.so.1"} if sys.platform == "linux" else {}

gl = moderngl.create_context(standalone=True, **HEADLESS)
black = np.zeros((*SIZE, 4), np.float32)

with interop.connect(gl) as link:
    print(link)
    trail = cl.Program(link.context, (SOURCES / "trails.cl").read_text()).build().trail
    # A kernel reads an image or writes it, never both, so two textures take turns.
    old, new = (link.share_texture(gl.texture(SIZE, 4, black, dtype="f4"), access="write") for _ in range(2))
    for frame in range(90):
        old, new = new, old
        with link.acquire(new, unchanged=[old]):
            trail(link.queue, SIZE, None, old.cl, new.cl, np.float32(frame / 60))
        # Here new.gl is an ordinary texture, ready to be drawn.

pixels = gl.framebuffer(new.gl).read()
Image.frombytes("RGB", SIZE, pixels).save(sys.argv[1] if sys.argv[1:] else "trails.png")
