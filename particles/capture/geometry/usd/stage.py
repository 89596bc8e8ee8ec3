"""A USD stage that is being written: its units, its clock, its prims' names, and values over time."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pxr import Gf, Kind, Sdf, Tf, Usd, UsdGeom, UsdUtils, Vt

from particles.capture.geometry.axes import Up
from particles.text import encodable

ROOT = Sdf.Path("/Particles")


@contextmanager
def usd_errors() -> Iterator[None]:
    """Turn USD's errors, which come from writing the file, into the OSError that `atomic_write` expects."""
    try:
        yield
    except Tf.ErrorException as error:
        words = " ".join(str(getattr(part, "commentary", part)) for part in error.args[:1])
        raise OSError(words.rpartition(": ")[2].rstrip(". ")) from error


class StageFile:
    """In metres. A time code is a frame's number."""

    def __init__(self, path: Path, rate: float, up: Up) -> None:
        self.stage, self.up = Usd.Stage.CreateNew(str(path)), up
        self.unsaved = 0  # bytes of arrays that are still in memory
        self._changes = UsdUtils.SparseValueWriter()
        self._frames: list[float] = []  # the first and the latest
        UsdGeom.SetStageUpAxis(self.stage, up.upper())
        UsdGeom.SetStageMetersPerUnit(self.stage, 1.0)
        self.stage.SetTimeCodesPerSecond(rate)
        self.stage.SetFramesPerSecond(rate)
        root = UsdGeom.Xform.Define(self.stage, ROOT).GetPrim()
        Usd.ModelAPI(root).SetKind(Kind.Tokens.component)
        self.stage.SetDefaultPrim(root)

    def begin(self, frame: float) -> None:
        """What is set from now on belongs to that frame."""
        self._frames = [*self._frames[:1], frame]
        self.frame = frame

    def define(self, schema: Any, name: str, folder: str = "") -> Any:
        """Add a prim. A name that USD doesn't allow, or that is taken, is changed, and kept for display."""
        parent = UsdGeom.Scope.Define(self.stage, ROOT.AppendChild(folder)).GetPath() if folder else ROOT
        plain = re.sub(r"[^A-Za-z0-9_]|^(?=\d)|^$", "_", name)[:100]
        free, number = plain, 1
        while self.stage.GetPrimAtPath(parent.AppendChild(free)) or free in ("Materials", "Colliders"):
            number += 1
            free = f"{plain}_{number}"
        typed = schema.Define(self.stage, parent.AppendChild(free))
        if free != name:
            typed.GetPrim().SetMetadata("displayName", encodable(name))
        return typed

    def set(self, attribute: Usd.Attribute, values: NDArray[Any], *, always: bool = False) -> None:
        """Give an attribute an array, in this frame or `always`."""
        self.unsaved += values.nbytes
        array = attribute.GetTypeName().type.pythonClass.FromNumpy(np.ascontiguousarray(values))
        attribute.Set(array, Usd.TimeCode.Default() if always else self.frame)

    def set_if_changed(self, attribute: Usd.Attribute, value: Any) -> None:
        """For values that mostly stay. One that never changes isn't animated at all, so an artist can edit it."""
        if isinstance(value, np.ndarray):
            value = Gf.Matrix4d(value) if value.shape == (4, 4) else Vt.Vec3fArray.FromNumpy(value)
        if not attribute.HasAuthoredValue():
            attribute.Set(value)
        self._changes.SetAttribute(attribute, value, self.frame)

    def save(self) -> None:
        """A binary file appends what is new, and USD then frees its copy. That is what keeps memory flat."""
        self.stage.SetStartTimeCode(self._frames[0])
        self.stage.SetEndTimeCode(self._frames[-1])
        self.stage.GetRootLayer().Save()
        self.unsaved = 0
