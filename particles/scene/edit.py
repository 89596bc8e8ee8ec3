"""Checked edits. Each returns a new scene that shares what didn't change, and keeps the scene's trust."""

from typing import Any

from pydantic import ValidationError

from particles.errors import SceneError
from particles.scene.model import Scene
from particles.scene.params import Model
from particles.scene.paths import AnyModel, Step, resolve, value_at
from particles.scene.problems import MOST_SHOWN, problems_of
from particles.scene.schema import kinds_of, tables_of


def with_value(scene: Scene, path: str, value: object) -> Scene:
    """`scene` with the value at `path` replaced. Changing an item's `kind` keeps the keys that both kinds have."""
    scene = with_table_for(scene, path)
    steps = resolve(scene, path)
    if len(steps) == 3 and steps[-1] == "kind":
        kind = kinds_of(tables_of(Scene, str(steps[0]))).get(str(value))
        shared = {key: part for key, part in value_at(scene, steps[:2]) if kind and key in kind.model_fields}
        steps, value = steps[:2], shared | {"kind": value}
    edited: Scene = _rebuilt(scene, steps, 0, value)
    return edited.with_trust(scene.trusted)


def with_values(scene: Scene, /, **values: object) -> Scene:
    """`scene` with several of its own keys replaced at once, for changes that are valid only together."""
    return _validated(Scene, dict(scene) | values, ()).with_trust(scene.trusted)


def with_table_for(scene: Scene, path: str) -> Scene:
    """Setting a key of a table that the scene lacks, such as [bounds], adds that table."""
    table, dot, _ = path.partition(".")
    if dot and table in Scene.model_fields and tables_of(Scene, table) and getattr(scene, table) is None:
        return with_value(scene, table, {})
    return scene


def _rebuilt(node: Any, steps: tuple[Step, ...], depth: int, value: object) -> Any:
    if depth == len(steps):
        return value
    step = steps[depth]
    if isinstance(step, int):
        return (*node[:step], _rebuilt(node[step], steps, depth + 1, value), *node[step + 1 :])
    table = dict(node)
    table[step] = _rebuilt(table.get(step), steps, depth + 1, value)
    return _validated(type(node), table, steps[:depth]) if isinstance(node, Model) else table


def _validated(model: type[AnyModel], table: dict[str, Any], steps: tuple[Step, ...]) -> AnyModel:
    try:
        return model.model_validate(table)
    except ValidationError as error:
        raise SceneError("\n".join(map(str, problems_of(error, model, steps)[:MOST_SHOWN]))) from None
