"""A frame's depth, motion, normals and emission, for compositors and game engines.

They come from drawing the frame twice more in OpenGL, with a sharp lens: once for what each pixel shows, and once with
everything black that doesn't glow.
"""

from dataclasses import dataclass, replace
from typing import Literal

import moderngl
import numpy as np
from numpy.typing import NDArray

from particles.render.choice import FramePlan, covers
from particles.render.context import Frame, RenderContext, Targets
from particles.render.graphics import Owner, RenderTarget
from particles.render.passes import HandOver, Pass
from particles.render.raster import RasterPass
from particles.render.solids import SolidsPass
from particles.render.volume import MediumPass, VolumePass
from particles.solvers.drawable import Drawable

Pixels = NDArray[np.float32]


@dataclass(frozen=True)
class DataTargets:
    """Top row first. Where several things show, each counts by its opacity there, or if it glows by its light."""

    depth: Pixels  # (height, width): metres along the view, and infinite where nothing shows
    motion: Pixels  # (height, width, 2): pixels a simulated second, to the right and upwards
    normal: Pixels  # (height, width, 3): right, up and towards the camera; a sprite's is that of a ball
    emission: Pixels  # (height, width, 3): the linear light of the additive looks that aren't lit, and of a gas's fire
    weight: Pixels  # (height, width): the sum of those opacities and that light


class DataTargetRenderer(Owner):
    def __init__(self, context: RenderContext) -> None:
        super().__init__()
        self._context, self._link = context, context.link
        self._gas: tuple[MediumPass, VolumePass] | None = None
        self._solids = self.own(SolidsPass(context, materials=False, surfaces=True))
        self._raster = self.own(RasterPass(context, surfaces=True))
        self._merged = [self.own(RenderTarget(context.graphics.gl, context.size, "f4")) for _ in range(2)]
        self._framebuffer = self.own(context.graphics.gl.framebuffer([target.texture for target in self._merged]))

    def read(self, frame: Frame, drawables: list[Drawable], emission: bool = True) -> DataTargets:
        """This waits for the device. Without `emission`, that is left black."""
        self._merge(self._draw(frame, drawables, "surfaces"))
        data, normal = map(_pixels, self._merged)
        return DataTargets(
            depth=data[..., 2],
            motion=data[..., :2],
            normal=normal[..., :3],
            emission=self._emission(frame, drawables) if emission else np.zeros((*data.shape[:2], 3), np.float32),
            weight=data[..., 3],
        )

    def _merge(self, targets: Targets) -> None:
        graphics = self._context.graphics
        shader = graphics.shader("post/data.frag", GAS=bool(targets.gas_surfaces), SOLIDS=bool(targets.solid_surfaces))
        sources = dict(zip(("motions", "facings"), targets.surfaces, strict=True))
        sources |= zip(("solid_motions", "solid_facings"), targets.solid_surfaces, strict=False)
        sources |= {"gas": targets.gas_surfaces} if targets.gas_surfaces else {}
        for unit, (name, source) in enumerate(sources.items()):
            source.texture.use(unit)
            shader.set(**{name: unit})
        graphics.gl.enable_only(moderngl.NOTHING)
        self._framebuffer.use()
        shader.cover()

    def _emission(self, frame: Frame, drawables: list[Drawable]) -> Pixels:
        glowing = self._draw(frame, [_glow_alone(drawable) for drawable in drawables], "emission").particles
        assert glowing
        return _pixels(glowing)[..., :3]

    def _draw(self, shown: Frame, drawables: list[Drawable], output: Literal["surfaces", "emission"]) -> Targets:
        plan = FramePlan(
            False, False, raster=True, solids=shown.plan.solids, lit=False, haze=False, direct=False, output=output
        )
        frame = replace(shown, view=replace(shown.view, aperture=0.0, shutter=0.0), plan=plan, targets=Targets())
        if frame.volume and not self._gas:
            self._gas = self.own(MediumPass(self._context)), self.own(VolumePass(self._context, raster=True))
        gas = self._gas if self._gas and frame.volume else ()
        passes: list[Pass] = [*[self._solids] * plan.solids, *gas, self._raster]
        hand_over = HandOver()
        for each in passes:
            each.prepare(frame, drawables, hand_over)
        with hand_over.acquire(self._link):
            for each in passes:
                each.compute(frame, drawables)
        self._raster.draw(frame)
        return frame.targets


def _glow_alone(drawable: Drawable) -> Drawable:
    look = drawable.look
    return replace(drawable, look=look.model_copy(update={"brightness": 0.0})) if covers(look) or look.lit else drawable


def _pixels(target: RenderTarget) -> Pixels:
    pixels = np.empty((target.size[1], target.size[0], 4), np.float32)
    target.texture.read_into(pixels)
    return pixels[::-1]
