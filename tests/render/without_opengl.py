"""The renderer's kernels with a stand-in for OpenGL: Oclgrind's compiler crashes once Mesa is loaded."""

import math
import os
from contextlib import nullcontext
from unittest.mock import MagicMock

import numpy as np
import pyopencl as cl

from particles.compute.runtime import Runtime
from particles.render import kernel_post, light_grid, programs, splat
from particles.render.renderer import Renderer
from particles.solvers import drawable
from particles.solvers.drawable import HISTORY_SAMPLES
from tests.render.gallery import with_history
from tests.render.studio import Studio

_INFO = {
    "GL_RENDERER": "llvmpipe stand-in",
    "GL_MAX_TEXTURE_SIZE": 64,
    "GL_MAX_ARRAY_TEXTURE_LAYERS": 8,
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
    def __init__(self, size, is_cpu):
        self.gl = self.idle = MagicMock(
            info=_INFO,
            max_samples=0,
            buffer=lambda data=None, reserve=0, dynamic=False: MagicMock(size=reserve),
            texture=lambda size, components, dtype: MagicMock(size=size),
        )
        self.runtime = Runtime.create()
        self.runtime.is_cpu, self.runtime.group_size = is_cpu, 32
        self.link, self.renderer = PlainLink(self.runtime), None
        self.start(size)


def run_every_kernel(is_cpu):
    """On a few particles in and around a tiny picture."""
    os.environ["OCLGRIND_BUILD_OPTIONS"] = "-cl-opt-disable"  # the optimiser emits intrinsics that Oclgrind lacks
    kernel_post.RawGL = MagicMock()
    light_grid._SIDE[is_cpu] = programs.COARSE_SIDE[is_cpu] = 4
    splat.MARKS = drawable.MARKS = 4
    studio = BlindStudio((21, 13), is_cpu)
    places = np.random.default_rng(8).uniform(-1.2, 1.2, (9, 3))
    looks = [{"shape": "sphere"}, {"shape": "liquid"}, {"shape": "mesh"}]
    looks += [{"blend": "alpha", "stretch": 0.1, "lit": True}, {"shape": "star", "distortion": 1}, {"ribbon": 1}]
    drawables = [studio.drawable(places, (1, 0, 0), size=0.5, **look) for look in looks]
    with_history(studio, drawables[-1], places.repeat(HISTORY_SAMPLES, axis=0) + np.arange(9 * 32)[:, None] % 32 / 99)
    studio.runtime.events = []
    for _ in range(2):
        studio.gather(*drawables, trails=1)
        studio.renderer.light()
    studio.gather(*drawables[3:], collider=[{"kind": "sphere"}])
    studio.renderer = Renderer(studio.gl, studio.link, studio.runtime, (21, 13), direct=True)
    studio.gather(
        studio.drawable(places, size=3, lit=True, distortion=1), studio.drawable(places, size=0.01), renderer="splat"
    )
    studio.runtime.finish()
    assert studio.runtime.device.platform.name == "Oclgrind"
    ran = {name for name, _ in studio.runtime.events}
    assert ran >= {"pack_spheres", "liquid_surface", "reorder_sprites", "pack_ribbons", "feed_back", "blend_tiles"}
    assert ran >= {"light_solids", "add_haze", "survey_fill", "splat_large", "tone_map", "bend_light"}
