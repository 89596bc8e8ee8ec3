"""The renderer's OpenCL programs."""

from particles.compute.program import Program
from particles.compute.runtime import Runtime
from particles.compute.structs import Struct
from particles.render.graphics import BRIGHTEST
from particles.render.uniforms import LENS
from particles.render.vertices import KNOTS
from particles.resources import SHADERS
from particles.solvers.drawable import DRAWABLE_DEFINES, DRAWABLE_STRUCTS, splat_defines

KEY_BITS = 24  # of the depths that sprites are sorted by

STYLE = Struct("Style", disc="uint", covers="uint", first_layer="uint", frames="uint", proportions="float2")
PAST = Struct("Past", newest="uint", phase="float", gain="float")
FILM = Struct("Film", background_top="float3", background_bottom="float3", sharp_gain="float", glow_gain="float")

_STRUCTS = (*DRAWABLE_STRUCTS, LENS, STYLE, PAST)
_DEFINES = DRAWABLE_DEFINES | {"KEY_BITS": KEY_BITS, "KNOTS": KNOTS, "BRIGHTEST": f"{BRIGHTEST}f"}


def program_for(runtime: Runtime, name: str, *structs: Struct) -> Program:
    return runtime.program(f"render/{name}.cl", structs=(*_STRUCTS, *structs), defines=_DEFINES)


def post_process_program(runtime: Runtime) -> Program:
    film = {"post/film.glsl": (SHADERS / "post/film.glsl").read_text(encoding="utf-8")}
    return runtime.program("render/post_process.cl", structs=[FILM], defines=splat_defines(runtime), headers=film)
