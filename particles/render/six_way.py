"""Six-way lightmaps: a frame's smoke, all white, under one white lamp from each side in turn."""

from dataclasses import replace

import moderngl
import numpy as np
from numpy.typing import NDArray

from particles.compute.runtime import Runtime
from particles.interop import Link
from particles.render.camera import View
from particles.render.choice import covers
from particles.render.graphics import Owner, Size
from particles.render.lighting import LampAlone
from particles.render.renderer import Renderer
from particles.scene.look import Look
from particles.scene.model import Scene
from particles.solvers.drawable import Drawable, Ramps
from particles.solvers.volume import DeviceVolume


class SixWayRenderer(Owner):
    def __init__(self, gl: moderngl.Context, link: Link, runtime: Runtime, size: Size) -> None:
        super().__init__()
        self._runtime = runtime
        self._renderer = self.own(Renderer(gl, link, runtime, size, transparent=True))
        self._ramps: list[Ramps] = []

    def read(
        self,
        scene: Scene,
        view: View,
        drawables: list[Drawable],
        count: int,
        extrapolation: float,
        time: float,
        volume: DeviceVolume | None = None,
    ) -> NDArray[np.float32]:
        """Return the premultiplied light from the right, top, back, left, bottom and front, and then the opacity.

        The result has those seven channels, and its top row first. This waits for the device.
        """
        (width, height), renderer = view.size, self._renderer
        maps = np.zeros((height, width, 7), np.float32)
        scene, drawables = _whitened_scene(scene), self._whitened_drawables(drawables)
        towards = np.array([view.right, view.up, view.forward])
        for channel, direction in enumerate(np.concatenate([towards, -towards]).tolist()):
            lamp = LampAlone(renderer=scene.render.renderer, light=direction)
            renderer.begin(scene.model_copy(update={"render": lamp}), view, count, extrapolation, 0.0, time)
            renderer.gather(drawables, volume=volume and replace(volume, tint=None))
            light = renderer.light()
            pixels = np.frombuffer(light.read(), light.dtype).reshape(height, width, 4)[::-1]
            maps[..., channel], maps[..., 6] = pixels[..., 1], pixels[..., 3]
        return maps

    def _whitened_drawables(self, drawables: list[Drawable]) -> list[Drawable]:
        smoke = [each for each in drawables if _takes_light(each.look)]
        self._ramps += [Ramps(self._runtime) for _ in smoke[len(self._ramps) :]]
        looks = (_whitened(each.look) for each in smoke)
        return [
            replace(each, look=look, ramps=ramps.of(look), tint=None, splatted=False)
            for each, look, ramps in zip(smoke, looks, self._ramps, strict=False)
        ]


def _takes_light(look: Look) -> bool:
    return covers(look) or look.lit


def _whitened(look: Look) -> Look:
    """The look as white, lit matter of the same opacity. Fire stays as it is, and is never drawn here."""
    color = tuple((place, "#ffffff" + color[7:]) for place, color in look.color)
    white = {"color": color, "brightness": 1.0, "twinkle": 0.0, "lit": True} if _takes_light(look) else {}
    return look.model_copy(update=white | {"distortion": 0.0})


def _whitened_scene(scene: Scene) -> Scene:
    """The renderer chooses its passes by the scene's looks."""
    tables = {
        table: tuple(item.model_copy(update={"look": item.look and _whitened(item.look)}) for item in items)
        for table, items in (("emitter", scene.emitter), ("group", scene.group))
    }
    smoke = scene.gas.look.model_copy(update={"color": "#ffffff", "brightness": 0.0, "anisotropy": 0.0})
    gas = scene.gas.model_copy(update={"look": smoke})
    colliders = tuple(each.model_copy(update={"color": "#ffffff", "gloss": 0.0}) for each in scene.collider)
    return scene.model_copy(update=tables | {"look": _whitened(scene.look), "gas": gas, "collider": colliders})
