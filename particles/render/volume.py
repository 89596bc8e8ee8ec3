"""Drawing the gas: rays march through it into a veil, in which particles then find their place.

shaders/common/veil.glsl says what the veil holds.
"""

import math
from dataclasses import replace
from typing import get_args

import numpy as np

from particles.compute.array import Array
from particles.render.camera import View, dot
from particles.render.context import Frame, Layer, RenderContext
from particles.render.lighting import lighting_of
from particles.render.medium import TILE_WIDTH, Medium, medium_program
from particles.render.passes import HandOver, Pass, buffer_of
from particles.render.uniforms import pack_lens
from particles.scene.gas import GasGrid, SliceField
from particles.scene.params import ORIGIN
from particles.scene.systems import looks_of
from particles.solvers.drawable import Drawable
from particles.solvers.gas.walk import walk

_PLANES = 3  # of four floats a pixel, before the colliders' depths
_SAMPLE_OPERATIONS = 500
_RAYS_A_CELL = {True: 1.6, False: 2.4}  # across it in a window, by `Runtime.is_cpu`
_UNSEEN_CELL = 4.0  # pixels, up to which a window takes the cheaper, trilinear filter
_LEAST_SAVING = 0.8  # of the rays along a side, that is worth enlarging the veil for


class MediumPass(Pass):
    """Writes `medium`, for the light grid and the rays."""

    def __init__(self, context: RenderContext) -> None:
        super().__init__(context)
        self._medium: Medium | None = None

    def compute(self, frame: Frame, drawables: list[Drawable]) -> None:
        if not (volume := frame.volume):
            return
        if not self._medium or self._medium.grid != volume.grid:
            self._medium = None  # the old grids and the new may not fit together
            self._medium = Medium(self._context.runtime, volume.grid, live=self._context.live)
        lighting = lighting_of(frame.scene.render)
        if frame.plan.output == "emission":
            lighting = replace(lighting, lamp=ORIGIN, sky=ORIGIN, ground=ORIGIN)
        self._medium.take(volume, frame.scene.gas, lighting, among_lit=any(look.lit for look in looks_of(frame.scene)))
        frame.targets.medium = self._medium


class VolumePass(Pass):
    """Reads `medium`, `lighting` and `solid_depths`. Writes the veil, or else `gas_surfaces`."""

    def __init__(self, context: RenderContext, raster: bool) -> None:
        super().__init__(context)
        (width, height), runtime = context.size, context.runtime
        self._program = medium_program(runtime, "volume")
        self._veil = runtime.empty((4 * _PLANES + 1) * width * height, np.float32)
        self._small = runtime.empty(0, np.float32)
        self._layer = None
        if raster:
            self._layer = self.own(Layer(replace(context, size=(width, _PLANES * height)), "f4", access="write"))

    def prepare(self, frame: Frame, drawables: list[Drawable], hand_over: HandOver) -> None:
        hand_over.reads(frame.targets.solid_depths)
        if self._layer and frame.volume:
            hand_over.changes(self._layer.shared)

    def compute(self, frame: Frame, drawables: list[Drawable]) -> None:
        targets, runtime = frame.targets, self._context.runtime
        if not (medium := targets.medium):
            return
        if frame.plan.output == "surfaces":
            self._describe(frame, medium)
        elif frame.scene.gas.look.slice == "none":
            medium.illuminate(targets.lighting)
            self._march(frame, medium, deep=bool(drawables or self._layer))
        else:
            self._draw_slice(frame, medium)
        if self._layer:
            floats = 4 * _PLANES * math.prod(self._context.size)
            runtime.copy(Array(self._layer.shared.cl, floats, 1, self._veil.dtype), self._veil)
            if frame.plan.output == "surfaces":
                targets.gas_surfaces = self._layer
            else:
                targets.veil_layer = self._layer
        else:
            targets.veil = targets.blended = self._veil

    def _describe(self, frame: Frame, medium: Medium) -> None:
        """Queue the gas's two outputs of shaders/surface.glsl, one after the other."""
        rest = medium.volume.flow, medium.pyramid, pack_lens(frame.view, 0.0), buffer_of(frame.targets.solid_depths)
        self._rays("describe_gas", frame.view, medium.grid, *medium.arguments, *rest, self._veil)

    def _march(self, frame: Frame, medium: Medium, *, deep: bool) -> None:
        view, depths, runtime = frame.view, buffer_of(frame.targets.solid_depths), self._context.runtime
        grid, gas = medium.grid, (*medium.arguments, medium.volume.tint, medium.light)
        cell = _cell_pixels(view, grid)
        scale, smooth = _RAYS_A_CELL[runtime.is_cpu] / cell, int(cell > _UNSEEN_CELL or not self._context.live)

        def march(rays: View, spacing: float, deep: bool, veil: Array) -> None:
            self._rays(
                "march", rays, grid, *gas, pack_lens(rays, 0.0), smooth, view.size, spacing, depths, int(deep), veil
            )

        if scale > _LEAST_SAVING or not self._context.live:
            march(view, 1.0, deep, self._veil)
            return
        width, height = (math.ceil(side * scale) + 2 for side in view.size)
        if self._small.length < (floats := (4 * _PLANES + 1) * width * height):
            self._small = runtime.empty(floats, np.float32)
        march(replace(view, size=(width, height), focal=view.focal * scale), 1 / scale, True, self._small)
        small = (width, height), scale, _middle_depth(view, grid) + math.dist(grid.low, grid.high) / 2, self._small
        self._rays("enlarge_veil", view, grid, medium.volume.box, *small, depths, int(deep), self._veil)

    def _draw_slice(self, frame: Frame, medium: Medium) -> None:
        look, volume = frame.scene.gas.look, medium.volume
        gas = volume.box, medium.block, volume.scalars, volume.flow, pack_lens(frame.view, 0.0)
        plane = get_args(SliceField).index(look.slice), "xyz".index(look.slice_axis), look.slice_place
        scales = 1 / max(look.slice_scale[1], 1e-9), 2.0**-frame.scene.render.exposure
        depths = buffer_of(frame.targets.solid_depths)
        self._rays("draw_slice", frame.view, medium.grid, *gas, *plane, *scales, depths, self._veil)

    def _rays(self, name: str, view: View, grid: GasGrid, *arguments: object) -> None:
        runtime, operations = self._context.runtime, _SAMPLE_OPERATIONS * max(grid.size)
        walk(runtime, self._program[name], (*view.size, 1), *arguments, width=TILE_WIDTH, operations=operations)


def _middle_depth(view: View, grid: GasGrid) -> float:
    x, y, z = ((low + high) / 2 - eye for low, high, eye in zip(grid.low, grid.high, view.eye, strict=True))
    return dot(view.forward, (x, y, z))


def _cell_pixels(view: View, grid: GasGrid) -> float:
    """A cell's width in the picture, at the depth of the box's middle."""
    slope, offset = view.foreshortening
    return view.focal * grid.cell / (slope * max(_middle_depth(view, grid), grid.longest / 2) + offset)
