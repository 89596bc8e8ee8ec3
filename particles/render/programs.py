"""The renderer's OpenCL programs, and building them ahead of the frame that needs them."""

import math
from contextlib import closing

import numpy as np
import pyopencl as cl

from particles.compute.program import Program
from particles.compute.runtime import Runtime
from particles.compute.sort import Sort
from particles.compute.structs import Struct
from particles.formats.readers.picture import read_picture
from particles.render.graphics import BRIGHTEST
from particles.render.splat import Splatter
from particles.render.uniforms import LENS
from particles.render.vertices import KNOTS
from particles.resources import SHADERS
from particles.scene.model import Scene
from particles.scene.systems import looks_of
from particles.solvers.drawable import DRAWABLE_DEFINES, DRAWABLE_STRUCTS, splat_defines

KEY_BITS = 24  # of the depths that sprites are sorted by

STYLE = Struct("Style", disc="uint", covers="uint", first_layer="uint", frames="uint", proportions="float2")
PAST = Struct("Past", newest="uint", phase="float", gain="float")
GRID = Struct("Grid", diameter="float", cell="float", columns="int")
CROWD = Struct("Crowd", corner="float3", eye="float3", to_lamp="float3", cell="float", side="int")
FILM = Struct("Film", background_top="float3", background_bottom="float3", sharp_gain="float", glow_gain="float")

_STRUCTS = (*DRAWABLE_STRUCTS, LENS, STYLE, PAST, GRID, CROWD)
_DEFINES = DRAWABLE_DEFINES | {"KEY_BITS": KEY_BITS, "KNOTS": KNOTS, "BRIGHTEST": f"{BRIGHTEST}f"}
_SAMPLE_SIZE = 256, 256  # PoCL compiles a separate version for launches smaller than this
_BY_SHAPE = {"glow": "sprites", "disc": "sprites", "sphere": "spheres", "liquid": "liquid"}


def program_for(runtime: Runtime, name: str) -> Program:
    return runtime.program(f"render/{name}.cl", structs=_STRUCTS, defines=_DEFINES)


def post_process_program(runtime: Runtime) -> Program:
    film = {"post/film.glsl": (SHADERS / "post/film.glsl").read_text(encoding="utf-8")}
    return runtime.program("render/post_process.cl", structs=[FILM], defines=splat_defines(runtime), headers=film)


def prepare_drawing(runtime: Runtime, scene: Scene) -> None:
    """Build every program that the scene's sliders can call for, and read its pictures, so that no frame has to.

    Any thread may call it. A picture that can't be read raises its error here, before the scene is drawn.
    """
    looks = looks_of(scene)
    for look in looks:
        if look.texture:
            read_picture(look.texture)
    for name in {"trails", *(_BY_SHAPE[look.shape] for look in looks), *("ribbons" for look in looks if look.ribbon)}:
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
