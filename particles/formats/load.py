"""Loading a scene from whatever a user names: a bundled scene, a scene file or a snapshot."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import reduce
from os import PathLike
from pathlib import Path

from particles.errors import InputError
from particles.formats.scene_file import is_snapshot, read_scene_file
from particles.formats.settings import apply_setting
from particles.formats.snapshot.file import read_snapshot
from particles.scene.model import Scene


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
