"""A view as a USD camera."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from pxr import Gf, UsdGeom

from particles.capture.geometry.axes import Up, placement
from particles.capture.geometry.usd.stage import StageFile, usd_errors
from particles.render.camera import View

_FILM = 0.036  # metres along its longer side, as in a full-frame camera
_LENS_UNIT = 0.1  # USD measures the lens and the film in tenths of the stage's unit


class CameraPrim:
    def __init__(self, file: StageFile) -> None:
        self._file, self._camera = file, file.define(UsdGeom.Camera, "Camera")
        self._transform = self._camera.AddTransformOp().GetAttr()

    def write(self, view: View) -> None:
        file, camera = self._file, self._camera
        pixel = view.distance / view.focal if view.orthographic else _FILM / max(view.size)  # on the film, in metres
        focal = view.focal * _FILM / max(view.size)
        axes = view.right, view.up, np.negative(view.forward)
        for attribute, value in (
            (self._transform, placement(axes, view.eye, file.up)),
            (camera.GetProjectionAttr(), "orthographic" if view.orthographic else "perspective"),
            (camera.GetHorizontalApertureAttr(), view.size[0] * pixel / _LENS_UNIT),
            (camera.GetVerticalApertureAttr(), view.size[1] * pixel / _LENS_UNIT),
            (camera.GetFocalLengthAttr(), focal / _LENS_UNIT),
            (camera.GetFStopAttr(), focal / view.aperture if view.aperture else 0.0),
            (camera.GetFocusDistanceAttr(), view.focus if view.aperture else 0.0),
            (camera.GetClippingRangeAttr(), Gf.Vec2f(view.near, view.far)),
        ):
            file.set_if_changed(attribute, value)


def write_usd_camera(path: Path, views: Mapping[float, View], rate: float, up: Up) -> None:
    with usd_errors():
        file = StageFile(path, rate, up)
        camera = CameraPrim(file)
        for frame, view in views.items():
            file.begin(frame)
            camera.write(view)
        file.save()
