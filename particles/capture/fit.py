"""`--fit`: a wide, rough render of the whole shot shows where the effect goes, and the camera is aimed at that."""

import logging
import math
from dataclasses import replace

import moderngl
import numpy as np
from numpy.typing import NDArray

from particles.capture.offline_renderer import OfflineRenderer
from particles.capture.progress import JobProgress
from particles.capture.shot import Shot
from particles.compute.runtime import Runtime
from particles.interop import Link
from particles.render.camera import View
from particles.render.framing import Framing
from particles.render.graphics import Graphics, RenderTarget
from particles.scene.model import Scene
from particles.solvers.base import Saved

_SIDE = 512  # pixels of the survey
_WIDENING = 3.0  # of the scene's own view
_WIDEST = math.tan(math.radians(65))  # as a perspective's half-angle
_SMALLEST = 80  # pixels of the survey; an effect that spans fewer is surveyed again, from closer
_MOST_SURVEYS = 3
_FAINTEST_LIGHT, _FAINTEST_OPACITY = 0.002, 0.01  # of what must be in the picture

_log = logging.getLogger(__name__)


def fitted_framing(
    graphics: Graphics, link: Link, runtime: Runtime, scene: Scene, saved: Saved | None, shot: Shot, job: JobProgress
) -> Framing | None:
    """Return None, with a warning, for a shot that shows nothing or has no edges."""
    plain = {"supersample": 1, "blur_samples": 1, "passes": (), "maps": (), "kept": frozenset()}
    survey = replace(shot, size=(_SIDE, _SIDE), part=shot.frames, transparent=True, **plain)  # type: ignore[arg-type]
    reach = math.tan(math.radians(scene.camera.fov) / 2)
    widening = _WIDENING * max(shot.size[0] / shot.size[1], 1)
    framing = Framing(zoom=1 / widening)
    if scene.camera.projection == "perspective":
        framing = Framing(zoom=min(max(framing.zoom, reach / _WIDEST), 1))
    for _ in range(_MOST_SURVEYS):
        with OfflineRenderer(graphics, survey) as renderer:
            renderer.start(link, runtime, scene, saved, framing)
            engine = renderer.run.runner.engine
            camera = engine.scene_at(engine.time).camera  # which a file may have set
            rows, columns = np.nonzero(_ever_shown(graphics, renderer, survey, job))
        if job.stopped:
            return None
        if not len(rows) or min(rows.min(), columns.min()) == 0 or max(rows.max(), columns.max()) == _SIDE - 1:
            why = "reaches too far around the camera" if len(rows) else "never shows"
            _log.warning("The effect %s, so it can't be fitted. The scene's own view is kept.", why)
            return None
        view = View.of(camera, 0.0, survey.size)
        points = framing.points_at(_corners(columns, rows) - _SIDE / 2, view)
        if max(np.ptp(rows), np.ptp(columns)) >= _SMALLEST:
            break
        framing = Framing.around(points, view, _SIDE / 4)
    assert shot.border
    return Framing.around(points, View.of(camera, 0.0, shot.size), shot.border[1])


def _ever_shown(graphics: Graphics, renderer: OfflineRenderer, shot: Shot, job: JobProgress) -> NDArray[np.bool_]:
    """The pixels that show something in any frame, the bottom row first."""
    gl, exposure = graphics.gl, -math.inf
    copy = graphics.shader("capture/average.frag", SAMPLES=1)
    with RenderTarget(gl, shot.size, "f4") as greatest:
        renderer.pre_roll(job)
        for frame in job.track("Fitting", shot.part, "frames"):
            light, settings, _ = renderer.render(frame)
            exposure = max(exposure, settings.exposure)
            greatest.framebuffer.use()
            light.use(0)
            copy.set(share=1.0)
            gl.enable_only(moderngl.BLEND)
            gl.blend_equation = moderngl.MAX, moderngl.MAX
            copy.cover()
            gl.blend_equation = moderngl.FUNC_ADD, moderngl.FUNC_ADD
            gl.finish()
        pixels = np.frombuffer(greatest.texture.read(), np.float32).reshape(_SIDE, _SIDE, 4)
    return np.asarray(
        (pixels[..., :3].max(axis=2) * 2**exposure > _FAINTEST_LIGHT) | (pixels[..., 3] > _FAINTEST_OPACITY)
    )


def _corners(columns: NDArray[np.intp], rows: NDArray[np.intp]) -> NDArray[np.float64]:
    """Two opposite corners of each pixel, which between them reach all four of its sides."""
    pixels = np.column_stack([columns, rows]).astype(float)
    return np.concatenate([pixels, pixels + 1])
