"""The process that meshes liquids and writes USD. usd_process.py is its other end.

It reads pickles from standard input: its settings, a frame after a frame, and None. It answers each with None or an
error. If its input ends early, it just ends: the file isn't its own to keep or delete.
"""

import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from pxr import UsdGeom

from particles.capture.geometry.axes import Up
from particles.capture.geometry.frame import GeometryFrame
from particles.capture.geometry.usd.camera import CameraPrim
from particles.capture.geometry.usd.particles import InstancerPrim, LiquidPrim, PointsPrim
from particles.capture.geometry.usd.stage import StageFile, usd_errors
from particles.capture.geometry.usd.surroundings import ColliderPrim, VolumePrim
from particles.errors import ParticlesError

_UNSAVED_BYTES = 32 * 2**20  # each save also rewrites the list of all samples, so it isn't done every frame


class SceneWriter:
    """Adds a prim for whatever a frame has for the first time. A script's edits can make things come and go."""

    def __init__(self, path: Path, binary: Path, rate: float, up: Up, detail: float) -> None:
        """Text is kept in memory until it is saved. So the frames go into a `binary` file, which may be `path`."""
        self._path, self._binary, self._detail = path, binary, detail
        self._file = StageFile(binary, rate, up)
        self._camera = CameraPrim(self._file)
        self._prims: dict[object, Any] = {}
        self._shown: set[object] = set()
        self._before: float | None = None  # the last frame

    def add(self, frame: GeometryFrame) -> None:
        file, shown = self._file, set[object]()
        file.begin(frame.frame)

        def prim(key: object, make: Callable[[StageFile], Any]) -> Any:
            shown.add(key)
            if key not in self._prims:
                self._prims[key] = make(file)
            return self._prims[key]

        self._camera.write(frame.view)
        for key, group in frame.groups.items():
            kind = PointsPrim if group.turn is None else InstancerPrim
            prim((kind, key, group.look.mesh), partial(kind, group=group)).write(group)
        for key, liquid in frame.liquids.items():
            prim((LiquidPrim, key), partial(LiquidPrim, liquid=liquid, detail=self._detail)).write(liquid)
        for key, collider in frame.colliders.items():
            make = partial(ColliderPrim, collider=collider, view=frame.view)
            prim((collider.kind, key, getattr(collider, "file", None)), make).write(collider, frame.time)
        if frame.gas:
            prim(VolumePrim, partial(VolumePrim, volume=frame.gas)).write(frame.gas)
        self._show(shown, frame.frame)
        if file.unsaved > _UNSAVED_BYTES:
            file.save()

    def finish(self) -> None:
        self._file.save()
        if self._path != self._binary:
            self._file.stage.GetRootLayer().Export(str(self._path))

    def _show(self, shown: set[object], frame: float) -> None:
        if self._before is not None:
            for key in shown ^ self._shown:
                visibility = UsdGeom.Imageable(self._prims[key].typed).GetVisibilityAttr()
                visibility.Set("invisible" if key in shown else "inherited", self._before)
                visibility.Set("inherited" if key in shown else "invisible", frame)
        self._shown, self._before = shown, frame


def main() -> None:
    orders, answers = sys.stdin.buffer, os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)  # whatever a library prints mustn't be taken for an answer
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError):
        try:
            with usd_errors():
                writer = SceneWriter(*pickle.load(orders))
                while frame := pickle.load(orders):
                    writer.add(frame)
                    pickle.dump(None, answers)
                writer.finish()
            pickle.dump(None, answers)
        except (ParticlesError, OSError, MemoryError) as error:
            pickle.dump(error, answers)


if __name__ == "__main__":
    main()
