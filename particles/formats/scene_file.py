"""Scenes from files and text, and back to text."""

import logging
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from particles.errors import SceneError, suggest
from particles.files import read_text
from particles.formats.code_errors import note_code_places
from particles.formats.inputs import missing_files, named_files, unreadable_files
from particles.formats.migration import from_format_1, with_bundled_files_found
from particles.formats.readers.common import stamp_of
from particles.formats.toml.format_1 import as_valid_toml
from particles.formats.toml.located import located_error
from particles.formats.toml.rewrite import rewrite
from particles.formats.toml.syntax import BACKSLASH_HINT, parse_toml
from particles.resources import SCENES
from particles.scene.model import FORMAT, MOST_ITEMS, Scene
from particles.scene.problems import Problem, problems_of
from particles.scene.schema import item_tables
from particles.text import printable

SCENE_BYTES = 4 * 2**20
SNAPSHOT_SUFFIX = ".snapshot"

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SceneFile:
    path: Path
    text: str
    scene: Scene


def bundled_scenes() -> dict[str, Path]:
    return {path.stem: path for path in sorted(SCENES.glob("*.toml"))}


def is_bundled(path: Path) -> bool:
    return path.resolve().is_relative_to(SCENES.resolve())


def is_snapshot(source: str | PathLike[str]) -> bool:
    return fspath(source).lower().endswith(SNAPSHOT_SUFFIX)


def read_scene_file(
    source: str | PathLike[str], *, trust: bool = False, thorough: bool = False, allow_missing: bool = False
) -> SceneFile:
    """Read a scene file, or a bundled scene by name.

    Unless `allow_missing`, the files that it names must exist; `thorough` reads them too.
    """
    path = _find(source)
    text = read_text(path, SCENE_BYTES, SceneError)
    scene = _parse(text, path.parent, str(path)).with_trust(trust or is_bundled(path))
    check = unreadable_files if thorough else missing_files
    if problems := _escapes_in_paths(scene) or ([] if allow_missing else check(scene)):
        raise located_error(problems, str(path), text)
    return SceneFile(path, text, scene)


def scene_from_text(text: str, folder: Path = Path(), *, origin: str = "scene", trust: bool = False) -> Scene:
    """Parse a scene. Relative paths start from `folder`, and aren't opened. `origin` names the text in errors."""
    if len(text) > SCENE_BYTES:
        raise SceneError(f"{origin}: is longer than the limit of {SCENE_BYTES // 2**20} MiB.")
    return _parse(text.replace("\r\n", "\n"), folder, origin).with_trust(trust)


def dump_scene(scene: Scene, folder: Path | None = None) -> str:
    """TOML that loads as `scene`, without the keys that have their defaults. With no `folder`, paths are absolute."""
    return rewrite(f"format = {FORMAT}\n", scene, {}, folder)


def _find(source: str | PathLike[str]) -> Path:
    name, bundled = fspath(source), bundled_scenes()
    if isinstance(source, str) and name in bundled:
        return bundled[name]
    path = Path(name)
    if path.suffix or len(path.parts) > 1 or stamp_of(path):
        return path
    hint = f"Did you mean '{name}.toml'?" if stamp_of(Path(f"{name}.toml")) else suggest(name[:99], bundled)
    raise SceneError(f"'{printable(name)}' is neither a bundled scene nor a file. {hint}")


def _escapes_in_paths(scene: Scene) -> list[Problem]:
    """Find paths in which TOML read a backslash as an escape, such as a tab."""
    return [
        Problem(steps, f"has a backslash that TOML reads as an escape. {BACKSLASH_HINT}")
        for steps, path in named_files(scene).items()
        if set(str(path)) & set("\b\t\n\f\r") and not stamp_of(path)
    ]


def _corrected_aloud(text: str, origin: str) -> str:
    """Return a format 1 scene as valid TOML, and warn of the first line that wasn't."""
    valid = as_valid_toml(text)
    pairs = enumerate(zip(text.split("\n"), valid.split("\n"), strict=True), 1)
    if first := next(((number, new) for number, (old, new) in pairs if old != new), None):
        message = "%s:%d: has a backslash in a path, or an invisible space. Format 1 reads it as: %s"
        _log.warning(message, origin, first[0], printable(first[1].strip(), 100))
    return valid


def _parse(text: str, folder: Path, origin: str) -> Scene:
    table = parse_toml(_corrected_aloud(text, origin), origin)
    if problem := _hopeless(table):
        raise located_error([problem], origin, text)
    problems = [] if "format" in table else [Problem(("format",), f"is missing. Begin with: format = {FORMAT}")]
    table = with_bundled_files_found(table, folder)
    is_first = type(table.get("format")) is int and table["format"] == 1
    try:
        scene = Scene.model_validate(table | {"format": FORMAT} if is_first else table, context={"folder": folder})
    except ValidationError as error:
        raise located_error(problems + problems_of(error), origin, text) from None
    if problems:
        raise located_error(problems, origin, text)
    note_code_places(scene, origin, text)
    return from_format_1(scene) if is_first else scene


def _hopeless(table: dict[str, Any]) -> Problem | None:
    """Return a problem that makes checking the other keys pointless or slow: a newer format, or too many items."""
    version = table.get("format")
    if isinstance(version, int) and version > FORMAT:
        return Problem(
            ("format",), f"is newer than this version reads ({FORMAT}). Upgrade: pip install -U particles-cl"
        )
    for key in item_tables():
        if isinstance(items := table.get(key), list) and len(items) > MOST_ITEMS:
            return Problem((key, MOST_ITEMS), f"a scene can have at most {MOST_ITEMS} of these, not {len(items):,}.")
    return None
