"""Scenes from files and text, and back to text."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import reduce
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from particles.errors import InputError, SceneError, suggest
from particles.files import read_text
from particles.resources import SCENES
from particles.scene.edit import apply_setting
from particles.scene.inputs import missing_files, unreadable_files
from particles.scene.model import FORMAT, MOST_ITEMS, Scene
from particles.scene.problems import Problem, located_error, problems_of
from particles.scene.readers.common import printable, stamp_of
from particles.scene.schema import item_tables
from particles.scene.text.rewrite import rewrite
from particles.scene.text.syntax import parse_toml, repaired

SCENE_BYTES = 4 * 2**20
SNAPSHOT_SUFFIX = ".snapshot"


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


def load_scene(source: str | PathLike[str], *, trust: bool = False, settings: Iterable[str] = ()) -> Scene:
    """Read a bundled scene by name, a .toml file or a snapshot. `trust` allows the scene's own code to run.

    `settings` are PATH=VALUE, as for --set. Raises SceneError, which names the file, line and key of each mistake.
    """
    if isinstance(settings, str | Mapping):
        raise InputError('settings must be a list of texts, as in ["count=1k"].')
    if is_snapshot(source):
        from particles.scene.snapshot.file import read_snapshot  # which in turn reads its scene with this module

        snapshot = read_snapshot(Path(source), trust=trust)
        return replace(snapshot, scene=reduce(apply_setting, settings, snapshot.scene)).as_scene()
    return reduce(apply_setting, settings, read_scene_file(source, trust=trust).scene)


def read_scene_file(source: str | PathLike[str], *, trust: bool = False, thorough: bool = False) -> SceneFile:
    """The files that the scene names must exist. If `thorough`, they are read as well."""
    path = _find(source)
    text = repaired(read_text(path, SCENE_BYTES, SceneError))
    scene = _parse(text, path.parent, str(path)).with_trust(trust or is_bundled(path))
    if problems := (unreadable_files if thorough else missing_files)(scene):
        raise located_error(problems, str(path), text)
    return SceneFile(path, text, scene)


def scene_from_text(text: str, folder: Path = Path(), *, origin: str = "scene", trust: bool = False) -> Scene:
    """Relative paths start from `folder`, and aren't opened. `origin` names the text in errors."""
    if len(text) > SCENE_BYTES:
        raise SceneError(f"{origin}: is longer than the limit of {SCENE_BYTES // 2**20} MiB.")
    return _parse(repaired(text), folder, origin).with_trust(trust)


def dump_scene(scene: Scene, folder: Path | None = None) -> str:
    """TOML that loads as `scene`, without the keys that have their defaults. With no `folder`, paths are absolute."""
    return rewrite(f"format = {FORMAT}\n", Scene(), scene, {}, folder)


def _find(source: str | PathLike[str]) -> Path:
    name, bundled = fspath(source), bundled_scenes()
    if isinstance(source, str) and name in bundled:
        return bundled[name]
    path = Path(name)
    if path.suffix or len(path.parts) > 1 or stamp_of(path):
        return path
    hint = f"Did you mean '{name}.toml'?" if stamp_of(Path(f"{name}.toml")) else suggest(name[:99], bundled)
    raise SceneError(f"'{printable(name)}' is neither a bundled scene nor a file. {hint}")


def _parse(text: str, folder: Path, origin: str) -> Scene:
    table = parse_toml(text, origin)
    if problem := _hopeless(table):
        raise located_error([problem], origin, text)
    problems = [] if "format" in table else [Problem(("format",), f"is missing. Begin with: format = {FORMAT}")]
    try:
        scene = Scene.model_validate(table, context={"folder": folder})
    except ValidationError as error:
        raise located_error(problems + problems_of(error), origin, text) from None
    if problems:
        raise located_error(problems, origin, text)
    return scene


def _hopeless(table: dict[str, Any]) -> Problem | None:
    """What makes it pointless, or slow, to look at the other keys."""
    version = table.get("format")
    if isinstance(version, int) and version > FORMAT:
        return Problem(
            ("format",), f"is newer than this version reads ({FORMAT}). Upgrade: pip install -U particles-cl"
        )
    for key in item_tables():
        if isinstance(items := table.get(key), list) and len(items) > MOST_ITEMS:
            return Problem((key, MOST_ITEMS), f"a scene can have at most {MOST_ITEMS} of these, not {len(items):,}.")
    return None
