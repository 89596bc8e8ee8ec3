"""The export settings that a scene remembers, under the flags that are given."""

import logging
import os
import sys
from collections.abc import Collection
from dataclasses import fields
from pathlib import Path
from typing import Any

from particles.capture.png import read_png_text
from particles.capture.request import RenderRequest
from particles.capture.resume import read_stamp
from particles.capture.sequence import Sequence, is_pattern
from particles.errors import InputError
from particles.formats.cameras.file import USD_SUFFIXES
from particles.scene.export import SHEET, picture_suffix
from particles.scene.model import Scene
from particles.text import printable

# A flag that is given puts aside the remembered settings that it would clash with. Some clash with one value only.
_CLASHES = {
    "transparent=True": ("background", "premultiplied"),
    "transparent=False": ("premultiplied",),
    "premultiplied=True": ("background",),
    "background=True": ("transparent", "premultiplied"),
    "loop=False": ("fade",),
    "steps": ("seconds",),
    "every": ("fps",),
    "field=gas": ("emitter",),
    "emitter": ("field",),
}

_log = logging.getLogger(__name__)


def request_for(scene: Scene, source: Path, path: Path | None, flags: dict[str, Any]) -> RenderRequest:
    """`source` is the scene's file. Without a `path`, the output is the one that the scene remembers."""
    if not (path or (scene.export and picture_suffix(scene.export.file))):
        remembered = "one for `particles export`" if scene.export and scene.export.file else "none"
        raise InputError(f"Name the file to write: -o FILE. The scene remembers {remembered}.")
    path, flags = _with_remembered(scene, source, path, flags, [field.name for field in fields(RenderRequest)])
    assert path
    return RenderRequest.of(path, **flags)


def export_flags(
    scene: Scene, source: Path, path: Path | None, flags: dict[str, Any]
) -> tuple[Path | None, dict[str, Any]]:
    """The output and the flags of `particles export`. Tables over time and a lone camera take nothing remembered."""
    apart = flags["health"] or flags["series"] or (flags["write_camera"] and not path)
    if apart or not scene.export or picture_suffix(scene.export.file):
        return path, flags
    return _with_remembered(scene, source, path, flags, flags)


def _with_remembered(
    scene: Scene, source: Path, path: Path | None, flags: dict[str, Any], known: Collection[str]
) -> tuple[Path | None, dict[str, Any]]:
    """Add those of the scene's settings that are `known` to the flags that are given, which aren't None.

    They count only if no `path` is given, or one of the kind that the scene remembers.
    """
    given, settings = {name: value for name, value in flags.items() if value is not None}, scene.export
    if not (settings and settings.file) or (path and _kind(path.name) != _kind(settings.file)):
        return path, given
    typed = (flag for name, value in given.items() for flag in (name, f"{name}={value}"))
    remembered, clashing = settings.flags(), (other for flag in typed for other in _CLASHES.get(flag, ()))
    dropped = {*given, *clashing, *_outdated_timing(remembered, given, _kind(settings.file) == SHEET)}
    if path:  # the camera's file is named after the remembered one, and a picture has no other use for an up axis
        dropped |= {"write_camera", *["up"] * bool(picture_suffix(path.name) and "write_camera" not in given)}
    kept = {name: value for name, value in remembered.items() if name in known and name not in dropped}
    if "write_camera" in kept:
        kept["write_camera"] = _safe_path(source, "write_camera", kept["write_camera"])
    if kept:
        _log.warning("From the scene's [export]: %s.", ", ".join(kept))
    return path or _safe_path(source, "file", settings.file), kept | given


def _kind(name: str) -> str:
    suffix = picture_suffix(name) or Path(name).suffix.lower()
    return USD_SUFFIXES[0] if suffix in USD_SUFFIXES else suffix


def _safe_path(source: Path, key: str, name: str) -> Path:
    """Someone else may have written the scene, so by itself it stays in its folder, and replaces only its own work."""
    path, flag = source.parent / name.replace("\\", "/"), "-o" if key == "file" else "--write-camera"
    if "\0" in name or Path(os.path.realpath(source.parent)) not in Path(os.path.realpath(path)).parents:
        raise InputError(
            f"The scene's export.{key}, {printable(name)}, lies outside its folder. Name the file with {flag}."
        )
    numbered = map(Sequence(path).__getitem__, Sequence(path).taken(range(sys.maxsize)) if is_pattern(path) else ())
    for file in filter(os.path.isfile, (path, *numbered)):
        if not _is_own(Path(os.path.realpath(file)), source):
            raise InputError(
                f"The scene's export.{key} would replace {printable(file.name)}, which is there already and may not be "
                f"its own work. If that is what you want, name the output yourself, with {flag}."
            )
    return path


def _is_own(file: Path, source: Path) -> bool:
    """Whether it is named after the scene, or as the Render dialog names a camera, or is marked as rendered."""
    if file.name.startswith((f"{source.stem}.", f"{source.stem}-")) or file.stem.endswith(".camera"):
        return True
    return bool(read_stamp(file) or read_png_text(file, "flipbook"))


def _outdated_timing(remembered: dict[str, Any], given: dict[str, Any], is_sheet: bool) -> list[str]:
    """A sheet takes two of its frames, seconds and rate, and keeps its frames the longest. Others take one length."""
    keys = ("frames", "seconds", "fps") if is_sheet else ("frames", "seconds")
    room = max(len(keys) - 1 - len(given.keys() & keys), 0)
    return [key for key in keys if key in remembered and key not in given][room:]
