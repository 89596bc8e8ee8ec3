"""The renderer's OpenCL programs, and the structs that they share."""

from particles.compute.program import Program
from particles.compute.runtime import Runtime
from particles.compute.structs import Struct
from particles.render.graphics import BRIGHTEST
from particles.render.uniforms import LENS
from particles.solvers.drawable import DRAWABLE_STRUCTS, HISTORY_SAMPLES, SPLAT, splat_defines

KEY_BITS = 24  # of the depths that sprites are sorted by
COARSE_SIDE = {True: 24, False: 40}  # cells of the light's coarse grid, by `Runtime.is_cpu`
BELLS = 4  # Gaussians that spread the light in it
SHADOW_SIDE = 256  # texels of the colliders' shadow map
SHADOW_REACH = 2.0  # half its side, in reaches of the light's grids
SHADOW_DISTANCE = 20.0  # from its camera to their middle, likewise

STYLE = Struct(
    "Style",
    disc="uint",
    covers="uint",
    any_way_up="uint",
    describes="uint",  # the sprite's motion in place of its colour
    first_layer="uint",
    frames="uint",
    atlas_side="uint",
    proportions="float2",
)
PAST = Struct("Past", newest="uint", phase="float", gain="float")
FILM = Struct(
    "Film", background_top="float3", background_bottom="float3", exposure="float", bloom="float", filmic="uint"
)
LIGHT_GRID = Struct(
    "LightGrid",
    middle="float3",
    x="float3",  # each axis is divided by the reach
    y="float3",
    z="float3",
    lamp_side="float3",  # the unit direction towards the lamp, across the view
    lamp="float3",  # the light that a white speck of dust shows of it
    ambient="float3",
    reach="float",  # metres from the middle, within which the cells are fine
    side="int",
)
NO_LIGHTING = LIGHT_GRID.blank(), None, None, None  # for LIGHTING_PARAMETERS

_STRUCTS = (*DRAWABLE_STRUCTS, SPLAT, LENS, STYLE, PAST, FILM, LIGHT_GRID)


def program_for(runtime: Runtime, name: str, *structs: Struct, **defines: object) -> Program:
    """A file of kernels/render/, with any `structs` and `defines` besides those that all of them get."""
    common = {
        "KEY_BITS": KEY_BITS,
        "SEGMENTS": HISTORY_SAMPLES,
        "BRIGHTEST": f"{BRIGHTEST}f",
        "COARSE_SIDE": COARSE_SIDE[runtime.is_cpu],
        "BELLS": BELLS,
        "SHADOW_SIDE": SHADOW_SIDE,
        "SHADOW_REACH": f"{SHADOW_REACH}f",
        "SHADOW_DISTANCE": f"{SHADOW_DISTANCE}f",
    }
    return runtime.program(
        f"render/{name}.cl", structs=(*_STRUCTS, *structs), defines=splat_defines(runtime) | common | defines
    )
