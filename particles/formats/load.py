"""Loading a scene from whatever a user names: a bundled scene, a scene file or a snapshot."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import reduce
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import numpy as np

from particles.errors import InputError, SceneError
from particles.formats.inputs import missing_files
from particles.formats.scene_file import is_snapshot, read_scene_file
from particles.formats.settings import apply_setting
from particles.formats.snapshot.file import read_snapshot
from particles.scene.edit import with_values
from particles.scene.model import Scene


def make_scene(keys: Mapping[str, Any], *, trust: bool = False) -> Scene:
    """Build a scene from a scene file's keys. Arrays are copied, and paths start from the working folder.

    `trust` allows the scene's own code to run. Raises SceneError, which names the key of each mistake.
    """
    if not isinstance(keys, Mapping):
        raise SceneError(f"make_scene takes a dict of a scene file's keys, not {type(keys).__name__}.")
    scene = with_values(Scene(), **as_scene_value(keys))
    if problems := missing_files(scene):
        raise SceneError("\n".join(map(str, problems)))
    return scene.with_trust(trust)


def as_scene_value(value: Any) -> Any:
    """A Python value as a scene file would give it: NumPy's numbers and vectors become plain, and paths text."""
    if isinstance(value, Mapping):
        return {str(key): part if key == "data" else as_scene_value(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [as_scene_value(part) for part in value]
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return fspath(value) if isinstance(value, PathLike) else value


def load_scene(source: str | PathLike[str], *, trust: bool = False, settings: Iterable[str] = ()) -> Scene:
    """Read a bundled scene by name, a .toml file or a snapshot. `trust` allows the scene's own code to run.

    `settings` are PATH=VALUE, as for --set. Raises SceneError, which names the file, line and key of each mistake.
    """
    if isinstance(settings, str | Mapping):
        raise InputError('settings must be a list of texts, as in ["count=1k"].')
    if is_snapshot(source):
        snapshot = read_snapshot(Path(source), trust=trust)
        return replace(snapshot, scene=reduce(apply_setting, settings, snapshot.scene)).as_scene()
    return reduce(apply_setting, settings, read_scene_file(source, trust=trust).scene)
