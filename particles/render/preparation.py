"""Building the renderer's programs ahead of the frame that needs them."""

import math
from contextlib import closing

import numpy as np
import pyopencl as cl

from particles.compute.runtime import Runtime
from particles.compute.sort import Sort
from particles.render.flipbooks import frames_of
from particles.render.floors import FLOOR
from particles.render.lighting import lighting_of
from particles.render.medium import medium_program
from particles.render.programs import program_for
from particles.render.raster import batch_for
from particles.render.sprite_list import pictures_of
from particles.render.tiles import tiles_program
from particles.scene.model import Scene
from particles.scene.systems import has_volume, looks_of

_SAMPLE_SIZE = 256, 256  # PoCL compiles a separate version for launches smaller than this


def prepare_drawing(runtime: Runtime, scene: Scene) -> None:
    """Build every program that the scene's sliders can call for, and read its pictures, so that no frame has to.

    Any thread may call it. A picture that can't be read raises its error here, before the scene is drawn.
    """
    looks = looks_of(scene)
    lighting_of(scene.render)
    pictures = [frames_of(key, 1) for look in looks for key in pictures_of(look)]
    names = {"splat", "trails", "post_process"}
    for look in looks:
        batch_for(look).prepare(runtime, look)
        wanted = {"ribbons": look.ribbon, "sprites": look.ribbon, "light_grid": look.lit, "haze": look.distortion}
        names |= {name for name, needed in wanted.items() if needed}
    if volume := has_volume(scene):
        names.add("light_grid")
        for name in ("medium", "volume"):
            medium_program(runtime, name)
    for name in names:
        program_for(runtime, name)
    if any(collider.kind == "plane" for collider in scene.collider):
        program_for(runtime, "floors", FLOOR)
    tiles_program(runtime, bool(pictures), volume)
    if any(look.blend == "alpha" for look in looks):
        Sort(runtime, 1)


def precompile_drawing(runtime: Runtime) -> None:
    """Have PoCL finish compiling the kernels that the sliders for trails and count call for; see `Program.precompile`.

    It holds up every launch while it compiles one, so those that only a new look needs are left until then.
    """
    if not runtime.is_pocl:
        return
    for name in ("trails", "sprites"):
        program_for(runtime, name).precompile()
    # This one needs real arguments. A runtime of its own keeps it out of the frame's queue and its times.
    with closing(Runtime(cl.CommandQueue(runtime.context, runtime.device))) as aside:
        pixels = math.prod(_SAMPLE_SIZE)
        resolve = program_for(aside, "post_process")["resolve"]
        resolve(pixels, _SAMPLE_SIZE, None, None, None, aside.empty(pixels, np.float32, 4))
