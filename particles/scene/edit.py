"""Checked edits. Each returns a new scene that shares what didn't change, and keeps the scene's trust."""

import re
from typing import Any

from pydantic import ValidationError

from particles.errors import InputError, SceneError
from particles.scene.model import Scene
from particles.scene.params import Model, specs
from particles.scene.paths import AnyModel, Step, resolve, value_at
from particles.scene.problems import MOST_SHOWN, problems_of
from particles.scene.quantities import parse_count
from particles.scene.readers.common import printable
from particles.scene.schema import is_optional, kinds_of, tables_of
from particles.scene.text.syntax import parse_toml


def with_value(scene: Scene, path: str, value: object) -> Scene:
    """`scene` with the value at `path` replaced. Changing an item's `kind` keeps the keys that both kinds have."""
    scene = _with_table_for(scene, path)
    steps = resolve(scene, path)
    if len(steps) == 3 and steps[-1] == "kind":
        kind = kinds_of(tables_of(Scene, str(steps[0]))).get(str(value))
        shared = {key: part for key, part in value_at(scene, steps[:2]) if kind and key in kind.model_fields}
        steps, value = steps[:2], shared | {"kind": value}
    edited: Scene = _rebuilt(scene, steps, 0, value)
    return edited.with_trust(scene.trusted)


def with_values(scene: Scene, **values: object) -> Scene:
    """`scene` with several of its own keys replaced at once, for changes that are valid only together."""
    return _validated(Scene, dict(scene) | values, ()).with_trust(scene.trusted)


def apply_setting(scene: Scene, setting: str) -> Scene:
    """Apply one `--set PATH=VALUE`. The value is TOML, except that text needs no quotes and lists no brackets."""
    path, equals, text = (part.strip() for part in setting.partition("="))
    if not path or not equals:
        raise SceneError(f"--set {printable(setting)}: write PATH=VALUE, as in --set force.0.strength=2.")
    if re.search(r"[\ud800-\udfff]", setting):
        raise SceneError(f"--set {printable(setting)}: has bytes that aren't text. Type it again.")
    try:
        scene = _with_table_for(scene, path)
        steps = resolve(scene, path)
        return with_value(scene, path, _parse_value(text, value_at(scene, steps[:-1]), str(steps[-1])))
    except InputError as error:
        raise SceneError(f"--set {error}") from error


def _parse_value(text: str, owner: object, key: str) -> object:
    if isinstance(owner, Model):
        model, widget = type(owner), specs(type(owner))[key].widget
        if text.lower() == "none" and is_optional(model, key):
            return None
        if not text.startswith(("'", '"', "[")):
            if model.model_fields[key].annotation is str or widget == "file":
                return text
            if widget == "names":
                return [name.strip() for name in text.split(",") if name.strip()]
    if re.fullmatch(r"[\d.]+[kKmMG]", text) and key in ("count", "cpu", "gpu", "rate", "burst"):
        return parse_count(text)
    for spelling in (text, f"[{text}]"):
        try:
            return parse_toml(f"value = {spelling}", "--set")["value"]
        except SceneError:
            continue
    return [word.strip() for word in text.split(",")] if "," in text else text


def _with_table_for(scene: Scene, path: str) -> Scene:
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
