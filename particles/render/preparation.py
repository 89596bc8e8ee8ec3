"""Building the renderer's programs ahead of the frame that needs them."""

import math
from contextlib import closing

import numpy as np
import pyopencl as cl

from particles.compute.runtime import Runtime
from particles.compute.sort import Sort
from particles.formats.readers.picture import read_picture
from particles.render.programs import post_process_program, program_for
from particles.render.raster import pass_for
from particles.render.splat import Splatter
from particles.scene.model import Scene
from particles.scene.systems import looks_of

_SAMPLE_SIZE = 256, 256  # PoCL compiles a separate version for launches smaller than this


def prepare_drawing(runtime: Runtime, scene: Scene) -> None:
    """Build every program that the scene's sliders can call for, and read its pictures, so that no frame has to.

    Any thread may call it. A picture that can't be read raises its error here, before the scene is drawn.
    """
    looks = looks_of(scene)
    for look in looks:
        pass_for(look).prepare(runtime, look)
        if look.texture:
            read_picture(look.texture)
    for name in {"trails", *("ribbons" for look in looks if look.ribbon)}:
        program_for(runtime, name)
    Splatter(runtime, (1, 1))
    post_process_program(runtime)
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
    # Splat's kernels need real arguments. A runtime of their own keeps them out of the frame's queue and its times.
    with closing(Runtime(cl.CommandQueue(runtime.context, runtime.device))) as aside:
        Splatter(aside, _SAMPLE_SIZE).resolve(aside.empty(math.prod(_SAMPLE_SIZE), np.float32, 4))
