"""The renderer's kernels with a stand-in for OpenGL: Oclgrind's compiler crashes once Mesa is loaded."""

import math
from contextlib import nullcontext
from unittest.mock import MagicMock

import numpy as np
import pyopencl as cl

from particles.compute.runtime import Runtime
from particles.solvers.drawable import HISTORY_SAMPLES
from tests.render.gallery import with_history
from tests.render.studio import Studio

_INFO = {
    "GL_RENDERER": "llvmpipe stand-in",
    "GL_MAX_TEXTURE_SIZE": 64,
    "GL_MAX_VIEWPORT_DIMS": (64, 64),
    "GL_POINT_SIZE_RANGE": (1, 64),
}


class PlainLink:
    """Gives kernels plain OpenCL memory of each object's exact size."""

    def __init__(self, runtime):
        self._runtime = runtime

    def share_buffer(self, buffer, access):
        return MagicMock(cl=self._runtime.empty(buffer.size, np.uint8).buffer, access=access)

    def share_texture(self, texture, access, as_buffer):
        if as_buffer:
            return MagicMock(cl=self._runtime.zeros(math.prod(texture.size), np.float32, 4).buffer, access=access)
        kind = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.FLOAT)
        image = cl.create_image(self._runtime.context, cl.mem_flags.READ_WRITE, kind, shape=texture.size)
        return MagicMock(cl=image, access=access)

    def acquire(self, *objects, unchanged):
        return nullcontext()


class BlindStudio(Studio):
    def __init__(self, size):
        self.gl = self.idle = MagicMock(
            info=_INFO,
            buffer=lambda reserve, dynamic: MagicMock(size=reserve),
            texture=lambda size, components, dtype: MagicMock(size=size),
        )
        self.runtime = Runtime.create()
        self.link, self.renderer = PlainLink(self.runtime), None
        self.start(size)


def run_every_kernel():
    """On a few particles in and around a tiny picture."""
    studio = BlindStudio((21, 13))
    places = np.random.default_rng(8).uniform(-1.2, 1.2, (9, 3))
    looks = [{"shape": "sphere"}, {"shape": "liquid"}, {"blend": "alpha", "stretch": 0.1}, {"ribbon": 1}]
    drawables = [studio.drawable(places, (1, 0, 0), size=0.3, **look) for look in looks]
    with_history(studio, drawables[-1], places.repeat(HISTORY_SAMPLES, axis=0))
    studio.runtime.events = []
    for _ in range(2):
        studio.gather(*drawables, trails=1)
        studio.renderer.light()
    studio.runtime.finish()
    assert studio.runtime.device.platform.name == "Oclgrind"
    ran = {name for name, _ in studio.runtime.events}
    assert ran >= {"pack_spheres", "liquid_surface", "liquid_spans", "reorder_sprites", "pack_ribbons", "feed_back"}
