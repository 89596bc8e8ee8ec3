"""What the models' annotations say, for error messages, saving and the reference."""

from collections.abc import Iterator
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from particles.scene.model import Scene
from particles.scene.params import Item, Model, Spec, specs
from particles.text import one_of

_BY_WIDGET = {
    "interval": "a number or [least, most]",
    "color": 'a colour "#rrggbb" or "#rrggbbaa"',
    "curve": "a number or [[place, value], …]",
    "gradient": "a colour, [colour, …] or [[place, colour], …]",
    "file": "a file's path",
    "arrays": "a table of arrays",
    "names": "a list of names",
    "keys": "a list of numbers, vectors, colours or gradients",
}
_SCALARS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


@cache
def tables_of(model: type[Model], key: str) -> tuple[type[Model], ...]:
    """The models that a key's table, or each of its list of tables, can be. None for a plain value."""
    parts = _parts(model.model_fields[key].annotation)
    return tuple(part for part in parts if isinstance(part, type) and issubclass(part, Model))


def is_list_of_tables(model: type[Model], key: str) -> bool:
    return bool(tables_of(model, key)) and get_origin(model.model_fields[key].annotation) is tuple


def is_optional(model: type[Model], key: str) -> bool:
    return NoneType in get_args(model.model_fields[key].annotation)


def item_tables() -> list[str]:
    """The keys of a scene that hold lists of named items: emitter, force..."""
    return [key for key in Scene.model_fields if any(issubclass(table, Item) for table in tables_of(Scene, key))]


def kinds_of(tables: tuple[type[Model], ...]) -> dict[str, type[Model]]:
    return {table.model_fields["kind"].default: table for table in tables if "kind" in table.model_fields}


def all_models(model: type[Model] = Scene) -> Iterator[type[Model]]:
    yield model
    for key in model.model_fields:
        for table in tables_of(model, key):
            yield from all_models(table)


@cache
def defaults_of(model: type[Model]) -> Model:
    return model()


def expected_value(model: type[Model], key: str) -> str:
    """What a key must be, in words that follow "must be"."""
    if is_list_of_tables(model, key):
        return f"a list of tables, each headed [[{key}]]"
    if tables_of(model, key):
        return "a table"
    widget, annotation = specs(model)[key].widget, model.model_fields[key].annotation
    if widget == "names" and get_origin(name := get_args(annotation)[0]) is Literal:
        return f"a list of {_in_words(name)}"
    return _BY_WIDGET.get(widget) or _in_words(annotation)


def allowed_range(model: type[Model], key: str) -> str:
    """Such as "0 to 1"; empty if the key holds no numbers."""
    spec: Spec = specs(model)[key]
    if spec.widget == "gradient" or not any(
        part in (int, float) for part in _parts(model.model_fields[key].annotation)
    ):
        return ""
    return " to ".join(map(_limit_in_figures, spec.limits))


def _limit_in_figures(limit: float) -> str:
    if abs(limit) >= 1e11:
        return f"{limit:g}".replace("e+", "e")
    return f"{limit:,.0f}" if limit == int(limit) else f"{limit:.10f}".rstrip("0")


def _in_words(annotation: Any) -> str:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _in_words(arguments[0])
    if origin in (Union, UnionType):
        return " or ".join(_in_words(argument) for argument in arguments if argument is not NoneType)
    if origin is Literal:
        return one_of([f'"{choice}"' if isinstance(choice, str) else str(choice) for choice in arguments])
    if origin is tuple and arguments[-1] is ...:
        return "a list of numbers" if arguments[0] is float else f"a list, each entry {_in_words(arguments[0])}"
    if origin is tuple:
        return "[x, y, z]" if arguments == (float,) * 3 else f"{len(arguments)} {_in_words(arguments[0])[2:]}s"
    return "a table of numbers" if origin is dict else _SCALARS[annotation]


def _parts(annotation: Any) -> Iterator[Any]:
    if arguments := get_args(annotation):
        for argument in arguments:
            yield from _parts(argument)
    else:
        yield annotation
