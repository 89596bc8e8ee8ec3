"""The light among lit particles: their shadows, the colliders' shadows on them, and the glow of nearby fire."""

import math
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from particles.compute.array import Array
from particles.compute.structs import Packed
from particles.render.camera import View
from particles.render.choice import covers, drawn_colliders, is_solid
from particles.render.context import Frame, Layer, RenderContext
from particles.render.flipbooks import FlipbookKey, flipbook_key, frames_of
from particles.render.lighting import lighting_of
from particles.render.passes import HandOver, Pass, buffer_of
from particles.render.programs import (
    BELLS,
    COARSE_SIDE,
    LIGHT_GRID,
    SHADOW_DISTANCE,
    SHADOW_REACH,
    SHADOW_SIDE,
    program_for,
)
from particles.render.solids import Solids
from particles.render.sprite_list import lamp_side
from particles.render.uniforms import pack_lens
from particles.scene.colliders import Collider, Plane
from particles.scene.look import Look
from particles.scene.view import Camera
from particles.solvers.drawable import Drawable

# By `Runtime.is_cpu`: the fine grid's cells along a side, and the most deposits that one look makes in each grid.
_SIDE = {True: 96, False: 192}
_MOST_FINE = {True: 60_000, False: 4_000_000}
_MOST_COARSE = {True: 8_000, False: 130_000}
_MOST_PARTS = 32  # of one large particle
_REACH = 0.8  # of the height that the scene's own camera sees at its target
_DUST_LAMP = 0.9  # the share of the lamp's light that a speck shows, whichever way it is seen
_NARROWEST_BELL, _BELL_RATIO = 0.8, 3.0  # in the coarse grid's middle cells


class LightPass(Pass):
    """Writes `lighting`."""

    def __init__(self, context: RenderContext) -> None:
        super().__init__(context)
        runtime = context.runtime
        self._program, self._side = program_for(runtime, "light_grid"), _SIDE[runtime.is_cpu]
        self._depths, self._lamp_shares = (
            runtime.zeros(self._side**3, np.uint32),
            runtime.empty(self._side**3, np.float32),
        )
        cells = COARSE_SIDE[runtime.is_cpu] ** 3
        self._weights = runtime.upload(bell_weights(COARSE_SIDE[runtime.is_cpu]))
        self._sums, self._surroundings = runtime.empty(cells, np.uint32, 4), runtime.empty(cells, np.float32, 4)
        self._bells = [runtime.empty(cells * BELLS, np.float32, 4) for _ in range(2)]
        self._shadows: Solids | None = None  # the colliders, as the lamp sees them
        self._shadow_map: Layer | None = None
        self._picture_coverage = cache(_picture_coverage)  # for as long as this pass, which a changed file ends

    def prepare(self, frame: Frame, drawables: list[Drawable], hand_over: HandOver) -> None:
        # A floor or a room would keep all of the lamp's light out.
        blockers: list[Collider] = [
            each for each in drawn_colliders(frame.scene) if not (isinstance(each, Plane) or each.container)
        ]
        self._shadow_map = None
        if blockers:
            self._shadows = self._shadows or self.own(Solids(replace(self._context, size=(SHADOW_SIDE, SHADOW_SIDE))))
            self._shadows.draw(blockers, frame, _lamp_view(frame))
            self._shadow_map = self._shadows.depths
        hand_over.reads(self._shadow_map)

    def compute(self, frame: Frame, drawables: list[Drawable]) -> None:
        program, is_cpu, grid = self._program, self._context.runtime.is_cpu, self._pack(frame)
        self._context.runtime.fill(self._sums, 0)
        for drawable in drawables:
            look, slots = drawable.look, drawable.slots
            if covers(look) and not look.lit:
                continue
            common = *drawable.arguments, grid, frame.extrapolation, self._coverage(look)
            stride = -(-slots // _MOST_COARSE[is_cpu])
            program["deposit_surroundings"](-(-slots // stride), *common, stride, self._sums)
            if look.lit:
                stride, parts = -(-slots // _MOST_FINE[is_cpu]), min(max(_MOST_FINE[is_cpu] // slots, 1), _MOST_PARTS)
                program["deposit_depth"](-(-slots // stride), *common, stride, parts, self._depths)
        if medium := frame.targets.medium:
            medium.deposit(grid, self._side, 2 * _reach_of(frame.scene.camera) / self._side, self._depths, self._sums)
        program["sweep_lamp"](self._side**2, self._side, self._depths, self._lamp_shares)
        stages: list[Array | None] = [None, *self._bells, self._surroundings]
        for axis in range(3):
            program["spread_axis"](self._sums.length, axis, self._weights, self._sums, *stages[axis : axis + 2])
        frame.targets.lighting = grid, self._lamp_shares, self._surroundings, buffer_of(self._shadow_map)

    def _coverage(self, look: Look) -> float:
        """The share of the disc of its size that a particle fills."""
        key = None if is_solid(look) else flipbook_key(look)
        return self._picture_coverage(key) if key else {"glow": 0.25, "mesh": 0.5}.get(look.shape, 1.0)

    def _pack(self, frame: Frame) -> Packed:
        lighting, view, lamp = lighting_of(frame.scene.render), frame.view, _lamp_view(frame)
        reach, (across, up) = _reach_of(frame.scene.camera), lamp_side(frame)
        x, y, z = ([part / reach for part in axis] for axis in (lamp.right, lamp.up, lamp.forward))
        return LIGHT_GRID.pack(
            middle=frame.scene.camera.target,
            x=x,
            y=y,
            z=z,
            lamp_side=[across * a + up * b for a, b in zip(view.right, view.up, strict=True)],
            lamp=[_DUST_LAMP * channel for channel in lighting.lamp],
            ambient=[(sky + ground) / 2 for sky, ground in zip(lighting.sky, lighting.ground, strict=True)],
            reach=reach,
            side=self._side,
        )


class LitSolidsPass(Pass):
    """Reads `lighting` and the colliders' layers. It replaces `solids`, or for kernels alone writes `lit_solids`."""

    def __init__(self, context: RenderContext, direct: bool) -> None:
        super().__init__(context)
        self._program = program_for(context.runtime, "light_grid")
        self._ways = context.runtime.empty(COARSE_SIDE[context.runtime.is_cpu] ** 3, np.float32, 4)
        self._array = context.runtime.empty(math.prod(context.size), np.float32, 4) if direct else None
        self._layer = None if direct else self.own(Layer(context, "f4", access="write"))

    def prepare(self, frame: Frame, drawables: list[Drawable], hand_over: HandOver) -> None:
        targets = frame.targets
        hand_over.reads(targets.solids, targets.solid_depths, *targets.materials)
        if self._layer:
            hand_over.changes(self._layer.shared)

    def compute(self, frame: Frame, drawables: list[Drawable]) -> None:
        targets, (width, height) = frame.targets, self._context.size
        assert targets.solids
        grid, _, surroundings, _ = targets.lighting
        self._program["find_fire"](self._ways.length, grid, surroundings, self._ways)
        self._program["light_solids"](
            -(-width // 2) * -(-height // 2),
            *targets.lighting,
            self._ways,
            pack_lens(frame.view, 0.0),
            lighting_of(frame.scene.render).lamp,
            *map(buffer_of, (targets.solid_depths, targets.solids, *targets.materials)),
            int(targets.solids.halves),
            buffer_of(self._layer) or self._array,
        )
        targets.solids, targets.lit_solids = self._layer or targets.solids, self._array


@cache
def bell_weights(side: int) -> NDArray[np.float32]:
    """For `spread_axis`: Gaussians between the cells of one axis, whose products over three add up to 1 / r²."""
    warp = (np.arange(side) + 0.5) * 2 / side - 1
    places = warp / np.sqrt(1 - warp**2)
    widths = _NARROWEST_BELL * 2 / side * _BELL_RATIO ** np.arange(BELLS)
    heights = math.log(_BELL_RATIO) / widths**2  # since 1 / r² is the integral of exp(-r² / 2w²) / w² over log w
    bells = np.cbrt(heights) * np.exp(-0.5 * ((places[:, None] - places)[..., None] / widths) ** 2)
    weights: NDArray[np.float32] = np.where(bells > 1e-9, bells, 0).astype(np.float32).ravel()
    return weights


def _reach_of(camera: Camera) -> float:
    return _REACH * 2 * camera.distance * math.tan(math.radians(camera.fov) / 2)


def _lamp_view(frame: Frame) -> View:
    """The grids lie around the scene's own target, so that shadows stay put as the user moves the view."""
    camera, (x, y, z) = frame.scene.camera, lighting_of(frame.scene.render).to_lamp
    update = {
        "distance": SHADOW_DISTANCE * _reach_of(camera),
        "yaw": math.degrees(math.atan2(x, z)),
        "pitch": math.degrees(math.atan2(y, math.hypot(x, z))),
        "fov": 2 * math.degrees(math.atan(SHADOW_REACH / SHADOW_DISTANCE)),
        "projection": "orthographic",
        "aperture": 0.0,
        "roll": 0.0,
        "aspect": 0.0,
    }
    return View.of(camera.model_copy(update=update), 0.0, (SHADOW_SIDE, SHADOW_SIDE))


def _picture_coverage(key: FlipbookKey) -> float:
    frames = frames_of(key, 4)
    sides = frames[0].shape[:2]
    return float(np.mean([frame[..., 3].mean() for frame in frames]) * min(sides) / max(sides) * 4 / math.pi)
