"""A USD stage's camera, in metres with y up, whatever the stage's own units and axes are."""

import codecs
from collections import Counter
from pathlib import Path

import numpy as np
from pxr import Sdf, Tf, Usd, UsdGeom

from particles.errors import SceneError
from particles.files import check_readable, read_text
from particles.formats.cameras.samples import checked_track, chosen, sample_times
from particles.formats.readers.arrays import ARRAY_BYTES
from particles.formats.readers.common import ContentError, Doubles
from particles.scene.camera_track import CameraTrack

_Z_TO_Y = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
_WIDEST_FILM = 0.5  # metres. A wider one was written in millimetres, as many programs do, whatever the stage's unit


def read_usd_camera(path: Path, name: str) -> CameraTrack:
    stage = _open(path)
    prim = chosen(_cameras(stage), name)
    camera, metres, rate = UsdGeom.Camera(prim), UsdGeom.GetStageMetersPerUnit(stage), stage.GetTimeCodesPerSecond()
    times = sample_times(_key_codes(stage, prim) / rate)
    codes = np.round(times * rate, 9).tolist()
    matrices = np.array([camera.ComputeLocalToWorldTransform(code) for code in codes]).mT
    matrices[:, :3, 3] *= metres
    if UsdGeom.GetStageUpAxis(stage) == UsdGeom.Tokens.z:
        matrices = _Z_TO_Y @ matrices

    def values(attribute: str) -> Doubles:
        return np.array(list(map(prim.GetAttribute(attribute).Get, codes)), np.float64)

    focal, width, height, stop = map(values, ("focalLength", "horizontalAperture", "verticalAperture", "fStop"))
    unit = metres / 10  # of the lens and the film
    orthographic = camera.GetProjectionAttr().Get(codes[0]) == UsdGeom.Tokens.orthographic
    diameter = np.where(stop > 0, focal * (0.001 if width[0] * unit > _WIDEST_FILM else unit) / stop, 0)
    half_height = height / 2 * unit if orthographic else height / 2 / focal
    lenses = np.stack([half_height, width / height, diameter * (not orthographic), values("focusDistance") * metres], 1)
    lenses[lenses[:, 3] <= 0, 2:] = 0
    is_shifted = any(values(f"{side}ApertureOffset").any() for side in ("horizontal", "vertical"))
    return checked_track(times, matrices, lenses, orthographic=orthographic, is_shifted=is_shifted)


def _open(path: Path) -> Usd.Stage:
    """USD refuses text with a byte-order mark, which Windows' editors add, so we decode that ourselves."""
    check_readable(path, ARRAY_BYTES, SceneError)
    with path.open("rb") as file:
        is_marked = file.read(3).startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        if is_marked:
            layer = Sdf.Layer.CreateAnonymous(".usda")
            layer.ImportFromString(read_text(path, ARRAY_BYTES, SceneError))
        else:
            layer = Sdf.Layer.FindOrOpen(str(path))
        return Usd.Stage.Open(layer)
    except Tf.ErrorException as error:
        raise ValueError(error.args[0].commentary.replace(str(path), path.name)) from error


def _cameras(stage: Usd.Stage) -> dict[str, Usd.Prim]:
    """By name. Blender and Maya put a camera inside a transform, which has the name that their users know."""
    prims = [prim for prim in stage.Traverse(Usd.TraverseInstanceProxies()) if prim.IsA(UsdGeom.Camera)]
    if not prims and (errors := stage.GetCompositionErrors()):
        raise ContentError(f"has no camera, and {len(errors)} of its references can't be read. Export it flattened.")

    def known_as(prim: Usd.Prim) -> str:
        parent = prim.GetParent()
        return str((parent if parent.IsA(UsdGeom.Xform) and len(parent.GetChildren()) == 1 else prim).GetName())

    counts = Counter(map(known_as, prims))
    return {known_as(prim) if counts[known_as(prim)] == 1 else str(prim.GetPath()): prim for prim in prims}


def _key_codes(stage: Usd.Stage, camera: Usd.Prim) -> Doubles:
    """The time codes at which the camera or anything that carries it has a sample. A spline spans the stage's."""
    codes: list[float] = []
    for path in camera.GetPath().GetPrefixes():
        for attribute in stage.GetPrimAtPath(path).GetAuthoredAttributes():
            if path == camera.GetPath() or attribute.GetName().startswith("xformOp:"):
                codes += attribute.GetTimeSamples()
                codes += [stage.GetStartTimeCode(), stage.GetEndTimeCode()] * attribute.HasSpline()
    return np.array(codes, np.float64)
