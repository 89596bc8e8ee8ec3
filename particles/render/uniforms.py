"""A view and a scene's settings, as the shared parts of shaders and kernels take them."""

from functools import lru_cache

from particles.compute.structs import Packed, Struct
from particles.render.camera import View, dot
from particles.scene.params import Color, Vector
from particles.scene.ramps import linear_rgba

WIDEST_BLUR = 0.05  # the largest radius over which the lens spreads a point, in heights of the picture

LENS = Struct(
    "Lens",
    right="float4",
    up="float4",
    forward="float4",
    right_rate="float4",
    up_rate="float4",
    forward_rate="float4",
    size="uint2",
    foreshortening="float2",
    focal="float",
    near="float",
    extrapolation="float",
    aperture="float",
    focus="float",
    widest_blur="float",
    shutter="float",
)


def pack_lens(view: View, extrapolation: float) -> Packed:
    right, up, forward = view.rows
    return LENS.pack(
        right=right,
        up=up,
        forward=forward,
        right_rate=view.rates[0],
        up_rate=view.rates[1],
        forward_rate=view.rates[2],
        size=view.size,
        foreshortening=view.foreshortening,
        focal=view.focal,
        near=view.near,
        extrapolation=extrapolation,
        aperture=view.aperture,
        focus=view.focus,
        widest_blur=WIDEST_BLUR * view.size[1],
        shutter=view.shutter,
    )


def lens_uniforms(view: View) -> dict[str, object]:
    return {
        "half_size": (view.size[0] / 2, view.size[1] / 2),
        "focal": view.focal,
        "near": view.near,
        "foreshortening": view.foreshortening,
    }


@lru_cache(maxsize=8)
def background_uniforms(top: Color, bottom: Color | None) -> dict[str, object]:
    roots = [tuple(channel**0.5 for channel in linear_rgba(color)[:3]) for color in (top, bottom or top)]
    return {"background_top": roots[0], "background_bottom": roots[1]}


def seen_direction(view: View, direction: Vector) -> Vector:
    return dot(view.right, direction), dot(view.up, direction), dot(view.forward, direction)


def seen_point(view: View, point: Vector) -> Vector:
    return seen_direction(view, (point[0] - view.eye[0], point[1] - view.eye[1], point[2] - view.eye[2]))
