"""How a scene's values are written: only what differs from the defaults, each in its shortest form."""

import os
import re
from pathlib import Path
from typing import Any

from particles.resources import ASSETS
from particles.scene.params import Model, specs
from particles.scene.points import FrozenArray
from particles.scene.schema import defaults_of

_ALWAYS_WRITTEN = ("format", "kind")
_WIDEST = 100


def table_of(model: Model, folder: Path | None) -> dict[str, Any]:
    """Plain values, tables and lists. Paths are relative to `folder`, or absolute without one."""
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
    """A file that has no folder in common with the scene, or that the package owns, won't move with the scene."""
    if folder is None:
        return path.as_posix()
    folder, assets = folder.resolve(), ASSETS.resolve()
    if path.parts[:2] != folder.parts[:2] or path.is_relative_to(assets) != folder.is_relative_to(assets):
        return path.as_posix()
    return Path(os.path.relpath(path, folder)).as_posix()


def spell_key(*words: str) -> str:
    return ".".join(word if re.fullmatch(r"[\w-]+", word, re.ASCII) else _quoted(word) for word in words)


def spell(value: Any) -> str:
    """A plain value in TOML. Text with line breaks, and a long list of lists, take several lines."""
    if isinstance(value, str) and "\n" in value:
        return '"""\n' + "\n".join(_quoted(line)[1:-1] for line in value.split("\n")) + '"""'
    text = _inline(value)
    if len(text) > _WIDEST and isinstance(value, list) and isinstance(value[0], list | dict):
        return "[\n" + "".join(f"    {_inline(part)},\n" for part in value) + "]"
    return text


def _inline(value: Any) -> str:
    if isinstance(value, FrozenArray):
        return _inline(value.values.tolist())
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return _quoted(value)
    if isinstance(value, list):
        return "[" + ", ".join(map(_inline, value)) + "]"
    if isinstance(value, dict):
        pairs = ", ".join(f"{spell_key(key)} = {_inline(part)}" for key, part in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if abs(value) < 1e15 and value == int(value):
        return f"{int(value):_}" if abs(value) >= 10_000 else str(int(value))
    return repr(float(value))


def _quoted(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    return '"' + re.sub(r"[\x00-\x1f\x7f]", lambda control: f"\\u{ord(control[0]):04x}", escaped) + '"'
