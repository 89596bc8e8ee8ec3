"""A program: has a kernel mark the last word of a shared buffer. Its arguments are GLX or EGL, and the bytes."""

import sys
from pathlib import Path

import numpy as np
import pyopencl as cl

from particles import interop
from particles.interop.contexts import standalone_context
from particles.interop.gl import RawGL

gl, size = standalone_context(sys.argv[1]), int(sys.argv[2])
with interop.connect(gl) as link:
    mark = cl.Program(link.context, Path(__file__).with_name("mark.cl").read_text()).build().mark
    shared = link.share_buffer(gl.buffer(reserve=size), "write")
    with link.acquire(shared):
        mark(link.queue, (1,), None, shared.cl, np.uint64(size // 4 - 1))
    last = np.zeros(4, np.uint8)
    RawGL(gl).read_buffer(shared.gl.glo, size - 4, last)
    assert last.tolist() == [7] * 4, link
