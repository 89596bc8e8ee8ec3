"""Reading and writing what kernels see of a shared object, inside an acquire block."""

import numpy as np
import pyopencl as cl


def noise(size, seed=0):
    return np.random.default_rng(seed).integers(0, 256, size, np.uint8).tobytes()


def put(link, shared, data):
    cl.enqueue_copy(link.queue, shared.cl, np.frombuffer(data, np.uint8), **_place(shared))


def get(link, shared):
    memory = shared.cl
    size = memory.width * memory.height * memory.element_size if isinstance(memory, cl.Image) else memory.size
    data = np.empty(size, np.uint8)
    cl.enqueue_copy(link.queue, data, memory, **_place(shared))
    return data.tobytes()


def _place(shared):
    return {"origin": (0, 0), "region": shared.gl.size} if isinstance(shared.cl, cl.Image) else {}
