"""The export settings that a scene remembers, under the flags that are given."""

import logging
import os
from collections.abc import Collection
from dataclasses import fields
from pathlib import Path
from typing import Any

from particles.capture.request import RenderRequest
from particles.errors import InputError
from particles.scene.export import SHEET, picture_suffix
from particles.scene.model import Scene
from particles.text import printable

# A flag that is given puts aside the remembered settings that it would clash with.
_CLASHES = {
    "transparent": ("background", "premultiplied"),
    "premultiplied": ("background",),
    "background": ("transparent", "premultiplied"),
    "loop": ("fade",),
    "steps": ("seconds",),
    "every": ("fps",),
}

_log = logging.getLogger(__name__)


def request_for(scene: Scene, folder: Path, path: Path | None, flags: dict[str, Any]) -> RenderRequest:
    """`folder` is the scene's. Without a `path`, the file is the one that the scene remembers."""
    if not (path or (scene.export and picture_suffix(scene.export.file))):
        remembered = "one for `particles export`" if scene.export and scene.export.file else "none"
        raise InputError(f"Name the file to write: -o FILE. The scene remembers {remembered}.")
    path, flags = with_remembered(scene, folder, path, flags, [field.name for field in fields(RenderRequest)])
    assert path
    return RenderRequest.of(path, **flags)


def with_remembered(
    scene: Scene, folder: Path, path: Path | None, flags: dict[str, Any], known: Collection[str]
) -> tuple[Path | None, dict[str, Any]]:
    """Add those of the scene's settings that are `known` to the flags that are given, which aren't None.

    They count only if no `path` is given, or one of the kind that the scene remembers.
    """
    given, settings = {name: value for name, value in flags.items() if value is not None}, scene.export
    if not (settings and settings.file) or (path and _kind(path.name) != _kind(settings.file)):
        return path, given
    remembered, clashing = settings.flags(), (other for name in given for other in _CLASHES.get(name, ()))
    dropped = {*given, *clashing, *_outdated_timing(remembered, given, _kind(settings.file) == SHEET)}
    dropped |= {"write_camera"} if path else set()  # it is named after the remembered file
    kept = {name: value for name, value in remembered.items() if name in known and name not in dropped}
    if "write_camera" in kept:
        kept["write_camera"] = _within(folder, "write_camera", kept["write_camera"])
    if path and kept:
        _log.warning("From the scene's [export]: %s.", ", ".join(kept))
    return path or _within(folder, "file", settings.file), kept | given


def _kind(name: str) -> str:
    return picture_suffix(name) or Path(name).suffix.lower()


def _within(folder: Path, key: str, name: str) -> Path:
    """Someone else may have written the scene, so by itself it can only write into its own folder."""
    path = folder / name.replace("\\", "/")
    if "\0" in name or not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder)):
        raise InputError(
            f"The scene's export.{key}, {printable(name)}, lies outside its folder. Name the file with -o."
        )
    return path


def _outdated_timing(remembered: dict[str, Any], given: dict[str, Any], is_sheet: bool) -> list[str]:
    """A sheet takes two of its frames, seconds and rate, and keeps its frames the longest. Others take one length."""
    keys = ("frames", "seconds", "fps") if is_sheet else ("frames", "seconds")
    room = max(len(keys) - 1 - len(given.keys() & keys), 0)
    return [key for key in keys if key in remembered and key not in given][room:]
