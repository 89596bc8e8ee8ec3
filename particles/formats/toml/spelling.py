"""How a scene's values are written: only what differs from the defaults, each in its shortest form."""

import os
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import Item

from particles.resources import ASSETS
from particles.scene.params import Model, specs
from particles.scene.points import FrozenArray
from particles.scene.schema import defaults_of

_ALWAYS_WRITTEN = ("format", "kind")
_WIDEST = 100


def table_of(model: Model, folder: Path | None) -> dict[str, Any]:
    """Return a model as plain values, tables and lists. Paths are relative to `folder`, or absolute without one."""
    defaults = defaults_of(type(model))
    keys = [key for key in _ALWAYS_WRITTEN if key in type(model).model_fields]
    keys += [key for key, value in model if value is not None and value != getattr(defaults, key)]
    return {key: plain_value(model, key, folder) for key in keys}


def plain_value(model: Model, key: str, folder: Path | None) -> Any:
    value, widget = getattr(model, key), specs(type(model))[key].widget
    if widget == "interval" and value[0] == value[1]:
        return value[0]
    if widget in ("curve", "gradient") and len(value) == 1 and value[0][0] == 0:
        return value[0][1]
    return _plain(value, folder)


def _plain(value: Any, folder: Path | None) -> Any:
    if isinstance(value, Model):
        return table_of(value, folder)
    if isinstance(value, FrozenArray):
        return value.values.tolist()
    if isinstance(value, dict):
        return {key: _plain(part, folder) for key, part in value.items()}
    if isinstance(value, tuple):
        return [_plain(part, folder) for part in value]
    return _relative(value, folder) if isinstance(value, Path) else value


def _relative(path: Path, folder: Path | None) -> str:
    """Return a path relative to `folder`. It stays absolute if they share no folder, or if it is a bundled asset."""
    if folder is None:
        return path.as_posix()
    folder, assets = folder.resolve(), ASSETS.resolve()
    if path.parts[:2] != folder.parts[:2] or path.is_relative_to(assets) != folder.is_relative_to(assets):
        return path.as_posix()
    return Path(os.path.relpath(path, folder)).as_posix()


def toml_value(value: Any, *, inline: bool = False) -> Item:
    """Return a plain value as TOML. Unless `inline`, text with line breaks and a long list of lists take several."""
    match value:
        case FrozenArray():
            return toml_value(value.values.tolist(), inline=inline)
        case str() if "\n" in value and "\r" not in value and not inline:
            # It starts below its quotes. The space keeps tomlkit from adding a line break of its own there.
            return tomlkit.value('"""\n' + tomlkit.string(f" {value}", multiline=True).as_string()[4:])
        case list():
            array = tomlkit.array()
            array.extend(toml_value(part, inline=True) for part in value)
            return array.multiline(
                not inline and len(array.as_string()) > _WIDEST and isinstance(value[0], list | dict)
            )
        case dict() if value:
            table = tomlkit.inline_table()
            table.update({key: toml_value(part, inline=True) for key, part in value.items()})
            return tomlkit.value(f"{{ {table.as_string()[1:-1]} }}")
        case dict():
            return tomlkit.inline_table()
        case int() | float() if not isinstance(value, bool) and abs(value) < 1e15 and value == int(value):
            return tomlkit.value(f"{int(value):_}" if abs(value) >= 10_000 else str(int(value)))
    item: Item = tomlkit.item(value)
    return item


def spell(value: Any) -> str:
    return toml_value(value).as_string()
