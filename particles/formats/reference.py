"""Writes docs/scene-reference.md from the models: `python -m particles.formats.reference`, in the repository's root."""

import inspect
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from particles.formats.toml.spelling import plain_value, spell
from particles.scene.model import Scene
from particles.scene.params import FAR, Model, Spec, specs
from particles.scene.schema import allowed_range, defaults_of, expected_value, is_list_of_tables, kinds_of, tables_of
from particles.text import one_of

PAGE = Path("docs/scene-reference.md")

_INTRODUCTION = f"""\
# Scene reference

Every key of a scene file. This page is generated: change the models in `particles/scene/`, then run
`python -m particles.formats.reference`.

Units are metres, seconds and degrees, and y is up. Every key but `format` has a default. A number with no range listed
lies within ±{FAR:,.0f}. A path is relative to the scene's file. [Files](files.md) describes the formats and limits.

| Kind of value | Written as |
|---|---|
| interval | `2`, or `[1, 3]` for a range; each particle draws its own lifetime, angle or spin from such a range |
| colour | `"#rrggbb"` or `"#rrggbbaa"` in sRGB, or 3 or 4 numbers from 0 to 1 |
| curve | `1`, or stops `[[0, 0], [0.1, 1], [1, 0]]` whose places rise from 0 to 1 |
| gradient | a colour, evenly spaced colours `["#ffffff", "#ff800000"]`, or stops `[[0, "#ffffff"], [1, "#000000"]]` |
"""
_NAMED_KINDS = {"interval": "interval", "color": "colour", "curve": "curve", "gradient": "gradient", "file": "path"}


def reference_page() -> str:
    return "\n".join([_INTRODUCTION, "## Top level\n", _keys(Scene, _plain_keys(Scene)), *_tables((Scene,), "", {})])


def _tables(owners: tuple[type[Model], ...], prefix: str, described: dict[type[Model], str]) -> Iterator[str]:
    """The tables within a table, whichever of those kinds it is."""
    for key, owner in {name: kind for kind in owners for name in specs(kind)}.items():
        if not (models := tables_of(owner, key)):
            continue
        header = f"`[[{prefix}{key}]]`" if is_list_of_tables(owner, key) else f"`[{prefix}{key}]`"
        yield f"## {header}\n\n{_meaning(owner, key)}\n"
        if len(models) > 1:
            yield from _kinds(kinds_of(models))
        elif (model := models[0]) in described:
            yield f"It has the keys of {described[model]}.\n"
            continue
        else:
            described[model] = header
            yield _more_about(model, specs(owner)[key]) + _keys(model, _plain_keys(model))
        yield from _tables(models, f"{prefix}{key}.", described)


def _kinds(kinds: dict[str, type[Model]]) -> Iterator[str]:
    first = next(iter(kinds.values()))
    own = {key for model in kinds.values() for key, spec in specs(first).items() if specs(model).get(key) != spec}
    shared = [key for key in _plain_keys(first) if key not in own]
    choices = ", ".join(f'`"{kind}"`' for kind in kinds)
    yield f"`kind` is one of {choices}; the first is the default. Every kind has these keys:\n"
    yield _keys(first, [key for key in shared if key != "kind"])
    for kind, model in kinds.items():
        yield f'### `kind = "{kind}"`\n\n{inspect.getdoc(model)}\n'
        yield _keys(model, [key for key in _plain_keys(model) if key not in shared])


def _more_about(model: type[Model], spec: Spec) -> str:
    """The model's docstring, without an opening sentence that would only repeat the key's help."""
    more = (inspect.getdoc(model) or "").replace(".\n", ". ", 1).partition(". ")[2].strip()
    return f"{more}\n\n" if more and more not in spec.help else ""


def _plain_keys(model: type[Model]) -> list[str]:
    return [key for key in model.model_fields if not tables_of(model, key)]


def _keys(model: type[Model], keys: list[str]) -> str:
    rows = [("Key", "Value", "Default", "Unit", "Meaning"), ("---",) * 5]
    for key in keys:
        spec = specs(model)[key]
        value = _NAMED_KINDS.get(spec.widget) or expected_value(model, key).removeprefix("a ")
        if spec.limits != (-FAR, FAR) and (limits := allowed_range(model, key)):
            value += f", {limits}"
        rows.append((f"`{key}`", value, _default(model, key), spec.unit, _meaning(model, key)))
    return "".join("| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |\n" for row in rows)


def _default(model: type[Model], key: str) -> str:
    defaults = defaults_of(model)
    if getattr(defaults, key) is None:
        return "none"
    value = plain_value(defaults, key, None)
    text = spell(float(f"{value:.6g}") if isinstance(value, float) else value)
    return "an example" if "\n" in text else f"`{text}`"


def _meaning(model: type[Model], key: str) -> str:
    spec = specs(model)[key]
    if spec.when is None:
        return spec.help
    other, values = spec.when
    choices = get_args(model.model_fields[other].annotation) or values  # an emitter lacks some of a group's shapes
    return f"{spec.help} Used when `{other}` is {one_of([spell(value) for value in values if value in choices])}."


if __name__ == "__main__":
    PAGE.write_text(reference_page(), encoding="utf-8")
