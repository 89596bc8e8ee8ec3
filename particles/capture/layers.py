"""What an EXR's passes and a flipbook's maps are made from. Each layer has the shape (height, width, channels).

| Layer | Channels |
|---|---|
| depth | metres along the view, and infinite where nothing shows |
| motion | pixels a frame, to the right and upwards |
| normal | right, up and towards the camera |
| weight | how much shows: opacity, or a glow's light |
| emission | linear light, after exposure |
| flow | motion and weight again, for each of several even moments from this frame to the next |
| lightmaps | as `SixWayRenderer` gives them |
"""

from fractions import Fraction

import moderngl
import numpy as np

from particles.capture.encoder_queue import Layers
from particles.capture.shot import Shot
from particles.interop import Link
from particles.render.data_targets import Pixels
from particles.render.graphics import Owner
from particles.render.six_way import SixWayRenderer
from particles.runner.runner import Runner
from particles.runner.viewport import Viewport

_FLOW_RATE, _MOST_FLOW_STEPS = 30, 4  # a second, and a frame


class LayerRenderer(Owner):
    """It has a viewport of its own, so that it leaves the picture's trails and samples alone."""

    def __init__(self, runner: Runner, gl: moderngl.Context, link: Link, shot: Shot) -> None:
        super().__init__()
        self.layers: Layers = {}  # the latest frame's
        self._runner, self._shot = runner, shot
        self.viewport = Viewport(runner, gl, link, shot.size, transparent=True)
        self.viewport.tracks_motion, self.viewport.blurs_motion = True, shot.blur_samples == 1
        self.own(self.viewport.renderer)
        lit = "six-way" in shot.maps
        self._six_way = self.own(SixWayRenderer(gl, link, runner.runtime, shot.size)) if lit else None

    def moments(self, frame: int) -> list[Fraction]:
        """The times to `read` at. The first is the middle of the frame's motion blur."""
        shot = self._shot
        first = shot.moments(frame)[shot.blur_samples // 2]
        if "motion" not in shot.maps:
            return [first]
        steps = min(max(round(_FLOW_RATE / shot.fps), 1), _MOST_FLOW_STEPS)
        return [first + (shot.time_of(frame + 1) - first) * step / steps for step in range(steps + 1)]

    def read(self, extrapolation: float, *, first: bool) -> None:
        """Take what is wanted from the moment that the viewport has come to."""
        shot, viewport, engine = self._shot, self.viewport, self._runner.engine
        glows = first and ("emission" in shot.passes or bool(self._six_way))
        data, time = viewport.data_targets(emission=glows), engine.time + extrapolation
        motion, weight = data.motion * np.float32(engine.scene.time_scale / shot.fps), data.weight[..., None]
        if first:
            self.layers = {"depth": data.depth[..., None], "motion": motion, "normal": data.normal, "weight": weight}
        if glows:
            self.layers["emission"] = data.emission * np.float32(2 ** engine.scene_at(time).render.exposure)
        if first and self._six_way:
            drawn = engine.scene_at(time), viewport.view, viewport.drawables(), self._runner.count
            self.layers["lightmaps"] = self._six_way.read(*drawn, extrapolation, time, viewport.volume())
        if "motion" in shot.maps:
            self.layers["flow"] = np.dstack([*([] if first else [self.layers["flow"]]), motion, weight])


def mixed(own: Layers, later: Layers, share: float) -> Layers:
    """The layers of a cross-fade between two frames, in which `later` has that share."""
    if not own:
        return {}
    shares = np.float32(1 - share), np.float32(share)
    result = {key: own[key] * shares[0] + later[key] * shares[1] for key in own.keys() - {"depth"}}

    def mean(values: list[Pixels], weights: list[Pixels]) -> Pixels:
        first, second = (weight * part for weight, part in zip(weights, shares, strict=True))
        values = [np.nan_to_num(value, posinf=0.0) for value in values]
        return np.asarray((values[0] * first + values[1] * second) / np.maximum(first + second, np.float32(1e-12)))

    for key in ("depth", "motion", "normal"):
        result[key] = mean([own[key], later[key]], [own["weight"], later["weight"]])
    result["depth"][(np.isinf(own["depth"]) | (share == 1)) & np.isinf(later["depth"])] = np.inf
    flows = [layers["flow"] for layers in (own, later) if "flow" in layers]
    for at in range(0, flows[0].shape[2] if flows else 0, 3):
        motions, weights = [flow[..., at : at + 2] for flow in flows], [flow[..., at + 2, None] for flow in flows]
        result["flow"][..., at : at + 2] = mean(motions, weights)
    return result
