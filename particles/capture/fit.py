"""`--fit`: a wide, rough render of the whole shot shows where the effect goes, and the camera is aimed at that."""

import logging
import math
from dataclasses import replace
from functools import reduce

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from particles.capture.offline_renderer import OfflineRenderer
from particles.capture.progress import JobProgress
from particles.capture.shot import Shot
from particles.compute.runtime import Runtime
from particles.interop import Link
from particles.render.camera import View
from particles.render.framing import Framing
from particles.render.graphics import Graphics
from particles.scene.model import Scene
from particles.solvers.base import Saved

_SIDE = 512  # pixels of the survey
_WIDENING = 3.0  # of the scene's own view
_WIDEST = math.tan(math.radians(65))  # as a perspective's half-angle
_SMALLEST = 80  # pixels of the survey; an effect that spans fewer is surveyed again, from closer
_MOST_SURVEYS = 3
_FAINTEST_LIGHT, _FAINTEST_OPACITY = 0.002, 0.01  # of what must be in the picture
_SPECK = 4  # pixels of the survey, at its narrowest
_STRAY_SHARE = 0.005  # of what a frame shows, on each of its four sides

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
            rows, columns = np.nonzero(_ever_shown(renderer, survey, job))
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


def _ever_shown(renderer: OfflineRenderer, shot: Shot, job: JobProgress) -> NDArray[np.bool_]:
    """The pixels that show something other than strays in any frame, the bottom row first."""
    shown = np.zeros((_SIDE, _SIDE), bool)
    renderer.pre_roll(job)
    for frame in job.track("Fitting", shot.part, "frames"):
        picture, settings, _ = renderer.render(frame)
        red, green, blue, opacity = np.frombuffer(picture.read(), picture.dtype).reshape(-1, 4).T.astype(np.float32)
        light = np.maximum(np.maximum(red, green), blue) * np.float32(2**settings.exposure)
        strength = np.where((light > _FAINTEST_LIGHT) | (opacity > _FAINTEST_OPACITY), np.maximum(light, opacity), 0)
        shown |= without_strays(np.minimum(strength, 1).reshape(_SIDE, _SIDE))
    return shown


def without_strays(strength: NDArray[np.float32]) -> NDArray[np.bool_]:
    """The pixels of one frame that must be in the picture, given how strongly each shows, from 0 to 1.

    Strays are specks on the outskirts that make up very little of the frame. So a wisp of smoke is never one, however
    faint it is, and nor is a spark that flies alone.
    """
    shown = strength > 0
    rows, columns = (
        (sums.cumsum() > sums.sum() * _STRAY_SHARE) & (sums[::-1].cumsum()[::-1] > sums.sum() * _STRAY_SHARE)
        for sums in (strength.sum(axis=1), strength.sum(axis=0))
    )
    broad = _swept(np.logical_or, np.pad(_swept(np.logical_and, shown), _SPECK))  # a morphological opening
    return np.asarray(shown & (broad | (rows[:, None] & columns)))


def _swept(combine: np.ufunc, pixels: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Each square of pixels that is one wider than a speck, combined into one value."""
    for axis in (0, 1):
        pixels = reduce(combine, np.moveaxis(sliding_window_view(pixels, _SPECK + 1, axis), 2, 0))
    return pixels


def _corners(columns: NDArray[np.intp], rows: NDArray[np.intp]) -> NDArray[np.float64]:
    """Two opposite corners of each pixel, which between them reach all four of its sides."""
    pixels = np.column_stack([columns, rows]).astype(float)
    return np.concatenate([pixels, pixels + 1])
