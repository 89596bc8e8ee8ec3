"""Drawn planes, where they are the only colliders and kernels finish the picture.

A kernel fills a screen faster than software OpenGL or a compute card's does. And since it needs no hand-over, the
depths are there before the last step, which can then splat on its way.
"""

import math
from collections.abc import Sequence

import numpy as np

from particles.compute.structs import Struct
from particles.render.camera import View, dot
from particles.render.choice import drawn_colliders
from particles.render.context import Frame, RenderContext
from particles.render.lighting import Lighting, lighting_of
from particles.render.passes import HandOver, Pass
from particles.render.poses import pose_of
from particles.render.programs import program_for
from particles.render.solid_models import albedo_of
from particles.render.uniforms import pack_lens, seen_direction, seen_point
from particles.scene.colliders import Plane
from particles.scene.geometry import unit
from particles.solvers.drawable import Drawable

# In view space. `across` and `along` are divided by the radius of the part that is lit.
FLOOR = Struct("Floor", centre="float3", normal="float3", across="float3", along="float3", light="float3")

Row = tuple[float, float, float, float]

NO_CLEARANCE: Row = 0.0, 0.0, 0.0, -1.0


class FloorsPass(Pass):
    """Writes `lit_solids` and `floor_depths`."""

    def __init__(self, context: RenderContext) -> None:
        super().__init__(context)
        runtime, pixels = context.runtime, math.prod(context.size)
        self._draw = program_for(runtime, "floors", FLOOR)["draw_floor"]
        self._picture, self.depths = runtime.empty(pixels, np.float32, 4), runtime.empty(pixels, np.float32)
        self._drawn: object = None

    def begin(self, frame: Frame) -> None:
        """Draw them now, unless nothing has changed."""
        planes, view, lighting = _planes(frame), frame.view, lighting_of(frame.scene.render)
        if self._drawn == (planes, view, lighting):
            return
        self._drawn, lens = (planes, view, lighting), pack_lens(view, 0.0)
        for index, plane in enumerate(planes):
            floor = FLOOR.pack_from(floor_numbers(plane, view, lighting))
            self._draw(self.depths.length, lens, floor, int(not index), self._picture, self.depths)

    def prepare(self, frame: Frame, drawables: list[Drawable], hand_over: HandOver) -> None:
        frame.targets.lit_solids, frame.targets.floor_depths = self._picture, self.depths


def clearance_row(frame: Frame) -> Row:
    """For `Splat.clearance`: the height above a lone floor, as a least difference in depth."""
    view, planes = frame.view, _planes(frame) if frame.plan.floors else []
    if len(planes) != 1:
        return NO_CLEARANCE
    longest_ray = math.hypot(view.size[0] / 2, view.size[1] / 2, view.focal) / view.focal
    x, y, z = (part / longest_ray for part in unit(planes[0].normal))
    return x, y, z, -dot((x, y, z), planes[0].position)


def _planes(frame: Frame) -> list[Plane]:
    return [each for each in drawn_colliders(frame.scene) if isinstance(each, Plane)]


def floor_numbers(plane: Plane, view: View, lighting: Lighting) -> dict[str, Sequence[float]]:
    """The members of FLOOR."""
    centre, (across, normal, along), (radius, _, _) = pose_of(plane, view)
    lamp, sky = 0.8 * max(0.88 * dot(normal, lighting.to_lamp) + 0.12, 0.0), 0.5 + 0.5 * normal[1]
    channels = zip(albedo_of(plane.color), lighting.lamp, lighting.sky, lighting.ground, strict=True)
    return {
        "centre": seen_point(view, centre),
        "normal": seen_direction(view, normal),
        "across": [part / radius for part in seen_direction(view, across)],
        "along": [part / radius for part in seen_direction(view, along)],
        "light": [albedo * (direct * lamp + up * sky + down * (1 - sky)) for albedo, direct, up, down in channels],
    }
