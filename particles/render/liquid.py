"""Particles as one smooth, refracting surface. Kernels find the surface, and a shader lights it."""

import math
from dataclasses import replace

import moderngl
import numpy as np

from particles.compute.array import Array
from particles.compute.runtime import Runtime
from particles.compute.structs import Struct
from particles.interop import Shared
from particles.render.camera import View, dot
from particles.render.context import SOLID_DEPTHS_UNIT, SOLIDS_UNIT, Canvas, Frame, RenderContext
from particles.render.environment import cloudy_sky
from particles.render.graphics import Owner
from particles.render.lighting import lighting_uniforms
from particles.render.liquid_detail import SIDE, detail_texels
from particles.render.programs import program_for
from particles.render.surroundings import Panorama
from particles.render.uniforms import background_uniforms, lens_uniforms, pack_lens
from particles.render.vertices import Vertices
from particles.scene.geometry import basis
from particles.scene.look import Look
from particles.solvers.drawable import Drawable

GRID = Struct("Grid", diameter="float", cell="float", brisk_speed="float", columns="int")

_MOST_ROWS = {True: 400, False: 1440}  # at which the surface is found, by `Runtime.is_cpu`
_RUN = {True: 8, False: 1}  # as in kernels/render/depths.h
_MOST_WORKERS = 8  # that find the nearest depths on a CPU; each of them projects every particle
_SUMS = 8  # for each cell; kernels/render/liquid.cl names them
_SMALLEST_CELL = 3.0  # pixels
_CELL_DIAMETERS = 1.6
_BAND_ROWS = 8  # of the surface, in each rectangle that is shaded in software
_MARGIN = 6  # cells, of both sides together
_CLARITY = 0.07  # of the scene's camera distance, which stands for the scene's scale
_FLOW_REDUCTION = 4  # the surface's texels along each side of a velocity's
_DETAIL_SIZES = 26.0  # the side of the block of ripples and bubbles, in the look's `size`, which no count changes
_DETAIL_REPEAT = 5  # blocks after which the shader's staggered restarts repeat too
_DETAIL_AXES = basis((27.0, 38.0, 14.0))  # askew, so that the block doesn't repeat along a level surface or a wall
# Water moves alike at any scale if its times and speeds go with the root of its lengths. These are for a block of 1 m.
_FLOW_PERIOD = 0.35
_BRISK_SPEED = 0.4
_TINTS_UNIT, _SURFACE_UNIT, _FLOWS_UNIT, _DETAIL_UNIT, _SURROUNDINGS_UNIT, _OTHERS_UNIT = 3, 5, 6, 7, 8, 9
# The lines along which depth is blurred, each as long as its reach in particle diameters. Each pair fills the gaps
# between the taps of the pair before.
_BLURS = ((3.5, 0.0), (0.0, 3.5), (1.7, 1.7), (1.7, -1.7), (1.1, 0.0), (0.0, 1.1), (0.3, 0.3), (0.3, -0.3))


class Liquid(Owner):
    """The pass that draws a liquid. It has the same `plan` and `pack` as a `DrawBatch`."""

    name = "liquid"

    def __init__(self, context: RenderContext) -> None:
        super().__init__()
        self._context = context
        runtime, (width, height) = context.runtime, context.size
        self._reduction = math.ceil(height / _MOST_ROWS[runtime.is_cpu])
        self._size = width, height = -(-width // self._reduction), -(-height // self._reduction)
        self._program = program_for(runtime, self.name, GRID)
        self._workers = min(runtime.device.max_compute_units, _MOST_WORKERS)
        self._depths = [runtime.empty(width * height, np.float32) for _ in range(2)]
        self._wetness = runtime.empty(width * height, np.float32)
        self._sums = runtime.empty(math.prod(self._cells(_SMALLEST_CELL)), np.uint32, _SUMS)
        self._surface = self.own(Canvas(context, "write", size=self._size))
        self._tints = self.own(Canvas(context, "write", precise=False, size=self._size))
        flow_size = -(-width // _FLOW_REDUCTION), -(-height // _FLOW_REDUCTION)
        self._flows = self.own(Canvas(context, "write", precise=False, size=flow_size))
        self._detail = self.own(context.graphics.gl.texture3d((SIDE, SIDE, SIDE), 4, detail_texels()))
        self._detail_size = 1.0
        self._surroundings = self.own(Panorama(context.graphics.gl))
        # llvmpipe runs all of a shader even for the pixels that it discards, so it is given only those near the liquid.
        self._bands = -(-height // _BAND_ROWS)
        self._spans = self.own(Vertices(context, self._bands)) if context.graphics.software else None

    @classmethod
    def prepare(cls, runtime: Runtime, look: Look) -> None:
        program_for(runtime, cls.name, GRID)
        detail_texels()
        cloudy_sky()

    def plan(self, drawables: list[Drawable]) -> list[Shared]:
        return [part.shared for part in (self._surface, self._tints, self._flows, self._spans) if part]

    def pack(self, drawables: list[Drawable], frame: Frame) -> None:
        runtime, program, pixels = self._context.runtime, self._program, math.prod(self._size)
        view = replace(frame.view, size=self._size, focal=frame.view.focal / self._reduction)
        diameter = max(1e-9, *(drawable.look.size * drawable.size_scale for drawable in drawables))
        cell = max(_CELL_DIAMETERS * diameter * view.focal / view.distance, _SMALLEST_CELL)
        columns, rows = self._cells(cell)
        self._detail_size = _DETAIL_SIZES * max(1e-9, *(drawable.look.size for drawable in drawables))
        lens = pack_lens(view, frame.extrapolation)
        grid = GRID.pack(diameter=diameter, cell=cell, brisk_speed=self._brisk_speed, columns=columns)
        depths, spare = self._depths
        runtime.fill(depths, math.inf)
        runtime.fill(Array(self._sums.buffer, columns * rows, _SUMS, self._sums.dtype), 0)
        for drawable in drawables:
            if runtime.is_cpu:
                program["liquid_front"](self._workers, *drawable.arguments, lens, depths, group_size=1)
            else:
                program["liquid_front"](drawable.slots, *drawable.arguments, lens, depths)
        for drawable in drawables:
            program["liquid_sums"](drawable.slots, *drawable.arguments, lens, grid, depths, self._sums)
        runs = -(-self._size[0] // _RUN[runtime.is_cpu]) * self._size[1]
        program["liquid_outline"](runs, lens, grid, depths, spare, self._wetness)
        depths, spare = spare, depths
        for direction in _BLURS:
            program["liquid_smooth"](runs, lens, grid, direction, depths, spare)
            depths, spare = spare, depths
        program["liquid_surface"](
            pixels, lens, grid, depths, self._wetness, self._sums, self._surface.shared.cl, self._tints.shared.cl
        )
        flows = self._flows
        program["liquid_flows"](
            math.prod(flows.size), lens, grid, flows.size, _FLOW_REDUCTION, depths, self._sums, flows.shared.cl
        )
        if self._spans:
            program["liquid_spans"](self._bands, lens, _BAND_ROWS, depths, self._spans.shared.cl)

    def use_surface(self) -> dict[str, object]:
        """Bind the surface that was found, and return the uniforms for reading it."""
        size, (width, height) = self._context.size, self._size
        self._surface.texture.use(_SURFACE_UNIT)
        self._tints.texture.use(_TINTS_UNIT)
        scale = 1 / (width * self._reduction), 1 / (height * self._reduction)
        # Reading between texels smooths the outline, even where nothing was reduced.
        between = 0.35 if self._reduction == 1 else 0.0
        shift = 0.5 - size[0] / 2 * scale[0] + between / width, 0.5 - size[1] / 2 * scale[1] + between / height
        return {"surface": _SURFACE_UNIT, "tints": _TINTS_UNIT, "surface_scale": scale, "surface_shift": shift}

    def draw(self, frame: Frame, others: tuple[moderngl.Texture, ...], over_solids: bool) -> None:
        """`others` are any particles behind the surface, perhaps drawn `over_solids`, and any solid ones' depths."""
        context, settings = self._context, frame.scene.render
        shader = context.graphics.shader(
            "particles/liquid.frag",
            "particles/span.vert" if self._spans else "screen.vert",
            SOLIDS=frame.plan.solids,
            OTHERS=len(others),
            SURFACE=frame.plan.surfaces,
            TRANSPARENT=context.transparent,
        )
        if others:
            for unit, texture in enumerate(others, _OTHERS_UNIT):
                texture.use(unit)
            context.graphics.gl.disable(moderngl.BLEND)
        self._flows.texture.use(_FLOWS_UNIT)
        self._detail.use(_DETAIL_UNIT)
        shader.set(
            others=_OTHERS_UNIT,
            other_depths=_OTHERS_UNIT + 1,
            solids_share=0.0 if others and over_solids else 1.0,
            passing=_passing(frame.view),
            flows=_FLOWS_UNIT,
            detail=_DETAIL_UNIT,
            flow_scale=tuple(
                side / (_FLOW_REDUCTION * few) for side, few in zip(self._size, self._flows.size, strict=True)
            ),
            solids=SOLIDS_UNIT,
            solid_depths=SOLID_DEPTHS_UNIT,
            clarity=_CLARITY * frame.scene.camera.distance,
            **self.use_surface(),
            **self._detail_uniforms(frame),
            **self._surroundings.use(_SURROUNDINGS_UNIT, frame.view, settings),
            **lens_uniforms(frame.view),
            **lighting_uniforms(frame.view, settings),
            **background_uniforms(settings.background, settings.horizon),
        )
        if self._spans:
            shader.set(reduction=self._reduction)
            self._spans.draw(shader, self._bands)
        else:
            shader.cover()

    @property
    def _brisk_speed(self) -> float:
        return _BRISK_SPEED * math.sqrt(self._detail_size)

    def _detail_uniforms(self, frame: Frame) -> dict[str, object]:
        """The detail is fixed in the world, so that it stays put as the view moves."""
        view, size = frame.view, self._detail_size
        period = _FLOW_PERIOD * math.sqrt(size)
        return {
            "to_detail": tuple(
                dot(axis, seen) for seen in (view.right, view.up, view.forward) for axis in _DETAIL_AXES
            ),
            "detail_origin": tuple(dot(axis, view.eye) / size % _DETAIL_REPEAT for axis in _DETAIL_AXES),
            "detail_size": size,
            "flow_period": period,
            "flow_phase": frame.time / period % 1,
            "brisk_speed": self._brisk_speed,
        }

    def _cells(self, cell: float) -> tuple[int, int]:
        return math.ceil(self._size[0] / cell) + _MARGIN, math.ceil(self._size[1] / cell) + _MARGIN


def _passing(view: View) -> tuple[float, ...]:
    """The 3×4 matrix from a point in view space to the velocity that the camera's own motion gives it."""
    axes = (dot(rate[:3], axis) for axis in (view.right, view.up, view.forward) for rate in view.rates)
    return *axes, *(dot(rate[:3], view.eye) + rate[3] for rate in view.rates)
