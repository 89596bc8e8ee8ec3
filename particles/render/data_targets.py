"""A frame's depth, motion, normals and emission, for compositors and game engines.

They come from drawing the frame twice more in OpenGL, with a sharp lens: once for what each pixel shows, and once with
everything black that doesn't glow.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from particles.render.choice import FramePlan, covers
from particles.render.context import Frame, RenderContext, Targets
from particles.render.graphics import Owner, RenderTarget
from particles.render.passes import HandOver, Pass
from particles.render.raster import RasterPass
from particles.render.solids import SolidsPass
from particles.render.volume import MediumPass, VolumePass, merged_surfaces
from particles.solvers.drawable import Drawable

Pixels = NDArray[np.float32]

_FAINTEST = 1e-6  # weight; a pixel with less shows nothing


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

    def read(self, frame: Frame, drawables: list[Drawable], emission: bool = True) -> DataTargets:
        """This waits for the device. Without `emission`, that is left black."""
        targets = self._draw(frame, drawables, "surfaces")
        motion, facing = map(_pixels, targets.surfaces)
        if targets.gas_surfaces:
            planes = self._context.runtime.download(targets.gas_surfaces).reshape(2, *motion.shape)[:, ::-1]
            motion, facing = merged_surfaces([motion, facing], list(planes))
        for layer, solids in zip((motion, facing), targets.solid_surfaces, strict=False):
            layer += _pixels(solids) * (1 - layer[..., 3:])
        shown, weight = facing[..., 2] > _FAINTEST, np.maximum(facing[..., 2:3], _FAINTEST)
        tilt = facing[..., :2] / weight
        towards = np.sqrt(np.maximum(1 - (tilt**2).sum(axis=2, keepdims=True), 0))
        return DataTargets(
            depth=np.where(shown, motion[..., 2] / weight[..., 0], np.float32(np.inf)),
            motion=np.divide(motion[..., :2], weight, dtype=np.float32),
            normal=np.dstack([tilt, towards]),
            emission=self._emission(frame, drawables) if emission else np.zeros_like(motion[..., :3]),
            weight=facing[..., 2],
        )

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
    width, height = target.size
    return np.frombuffer(target.texture.read(), np.float32).reshape(height, width, 4)[::-1].copy()
