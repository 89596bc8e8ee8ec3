"""The export settings that a scene remembers, under the flags that are given."""

import logging
import os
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
}

_log = logging.getLogger(__name__)


def request_for(scene: Scene, folder: Path, path: Path | None, flags: dict[str, Any]) -> RenderRequest:
    """The scene's settings count if no `path` is given, or one of the same kind. A flag that is None isn't given."""
    given = {name: value for name, value in flags.items() if value is not None}
    settings, path = scene.export, path or remembered_path(scene, folder)
    if not settings or picture_suffix(settings.file) != picture_suffix(path.name):
        return RenderRequest.of(path, **given)
    remembered, clashing = settings.flags(), (other for name in given for other in _CLASHES.get(name, ()))
    dropped = {*given, *clashing, *_outdated_timing(remembered, given, picture_suffix(path.name) == SHEET)}
    kept = {name: value for name, value in remembered.items() if name not in dropped}
    if kept:
        _log.warning("From the scene's [export]: %s.", ", ".join(kept))
    return RenderRequest.of(path, **kept, **given)


def remembered_path(scene: Scene, folder: Path) -> Path:
    """Someone else may have written the scene, so by itself it can only write into its own folder."""
    if not (scene.export and scene.export.file):
        raise InputError("Name the file to write: -o FILE. The scene remembers none.")
    path = folder / scene.export.file.replace("\\", "/")
    if "\0" in str(path) or not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder)):
        raise InputError(f"The scene's export.file, {printable(str(path))}, lies outside its folder. Name it with -o.")
    return path


def _outdated_timing(remembered: dict[str, Any], given: dict[str, Any], is_sheet: bool) -> list[str]:
    """A sheet takes two of its frames, seconds and rate, and keeps its frames the longest. Others take one length."""
    keys = ("frames", "seconds", "fps") if is_sheet else ("frames", "seconds")
    room = max(len(keys) - 1 - len(given.keys() & keys), 0)
    return [key for key in keys if key in remembered and key not in given][room:]
