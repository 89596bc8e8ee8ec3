"""Scenes of earlier formats, as the present format says them."""

import re
from pathlib import Path
from typing import Any

from particles.formats.readers.common import stamp_of
from particles.resources import SCENES
from particles.scene.model import Scene
from particles.scene.params import Item
from particles.scene.playback import Playback
from particles.scene.solvers import SOLVERS

_FILE_KEYS = ("file", "texture", "mesh", "environment", "sound")
_DEEPEST_TABLE = 4
_BUNDLED_FILE = re.compile(r".+[/\\]particles[/\\]assets[/\\]scenes[/\\]([\w.-]+)")


def with_bundled_files_found(value: Any, folder: Path, key: str = "", depth: int = 0) -> Any:
    """A scene saved from a bundled one names the package's files where they were then. Find those that have moved."""
    if isinstance(value, dict) and depth < _DEEPEST_TABLE:
        return {name: with_bundled_files_found(part, folder, name, depth + 1) for name, part in value.items()}
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return [with_bundled_files_found(part, folder, depth=depth) for part in value]
    found = _BUNDLED_FILE.fullmatch(value) if key in _FILE_KEYS and isinstance(value, str) else None
    return str(SCENES / found[1]) if found and not stamp_of(folder / value) and stamp_of(SCENES / found[1]) else value


def from_format_1(scene: Scene) -> Scene:
    """A format 1 scene had one solver, which ignored some of what format 2 obeys. That is muted or reset.

    `scene` is the file's keys, read as if they were format 2.
    """

    def each(items: tuple[Any, ...], where: Any = lambda item: True, **values: object) -> tuple[Item, ...]:
        return tuple(item.model_copy(update=values) if where(item) else item for item in items)

    def is_animated(item: Any) -> bool:
        return (
            hasattr(item, "animation") and item.animation.plays(item.file) and "animation" not in item.model_fields_set
        )

    still = Playback(play=False)
    scene = scene.model_copy(
        update={table: each(getattr(scene, table), is_animated, animation=still) for table in ("emitter", "collider")}
    )
    if not SOLVERS[scene.solver].interacting:
        return scene.model_copy(update={"group": each(scene.group, lambda group: not group.solver, muted=True)})
    return scene.model_copy(
        update={
            "emitter": each(scene.emitter, lambda emitter: not emitter.solver, muted=True),
            "force": each(scene.force, emitters=()),
            "collider": each(scene.collider, lambda collider: collider.response == "kill", response="bounce"),
        }
    )
