"""Checked edits. Each returns a new scene that shares what didn't change, and keeps the scene's trust."""

from typing import Any

from pydantic import ValidationError

from particles.errors import SceneError
from particles.scene.model import Scene
from particles.scene.params import Model
from particles.scene.paths import Step, resolve


def with_value(scene: Scene, path: str, value: object) -> Scene:
    """`scene` with the value at `path` replaced."""
    try:
        edited: Scene = _rebuilt(scene, resolve(scene, path), value)
    except ValidationError as error:
        raise SceneError(f"{path}: {error}") from error
    return edited.with_trust(scene.trusted)


def _rebuilt(node: Any, steps: tuple[Step, ...], value: object) -> Any:
    if not steps:
        return value
    step = steps[0]
    if isinstance(step, int):
        return (*node[:step], _rebuilt(node[step], steps[1:], value), *node[step + 1 :])
    table = dict(node)
    table[step] = _rebuilt(table.get(step), steps[1:], value)
    return type(node).model_validate(table) if isinstance(node, Model) else table
