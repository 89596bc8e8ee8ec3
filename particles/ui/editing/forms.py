"""Which control each of a model's keys gets, and on which page. It all follows from the models' declarations."""

from dataclasses import dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from particles.scene.bindings import Binding
from particles.scene.forces import Code
from particles.scene.groups import Group
from particles.scene.keyframes import Keyframes
from particles.scene.model import Scene
from particles.scene.params import Item, Model, Spec, specs
from particles.scene.schema import defaults_of, is_list_of_tables, is_optional, tables_of
from particles.scene.solvers import SOLVERS, SolverName
from particles.ui.editing.numbers import Scale

_SHARED_BY_SOLVERS = ("bounds", "look")
_VIEW = ("camera", "render", "mouse")
# Keys that other parts of the overlay edit, or that nothing should.
_ELSEWHERE: dict[type[Model], tuple[str, ...]] = {
    Scene: ("format", "keyframe", "export"),
    Item: ("kind", "name", "muted"),
    Group: ("data",),
    Code: ("code", "values"),
    Keyframes: ("target", "times", "values"),
    Binding: ("target", "range", "cues"),
}
_OWN_CONTROL = ("color", "curve", "gradient", "file", "names", "points", "typeface")
_SCALARS = {bool: "switch", int: "number", float: "number", str: "text"}
_TITLES = {
    "fluid": "Liquid",
    "nbody": "Bodies",
    "granular": "Grains",
    "cpu": "CPU",
    "gpu": "GPU",
    "svg": "SVG",
    "fov": "Field of view",
    "render": "Picture",
    "temperature_scale": "Heat scale",
    "environment_strength": "Panorama gain",
    "environment_rotation": "Panorama turn",
}


@dataclass(frozen=True)
class Field:
    key: str
    label: str
    control: str  # switch, number, numbers, text, choice, emitter, table, or one of a Spec's widgets
    spec: Spec
    default: Any
    scale: Scale
    choices: tuple[Any, ...] = ()
    optional: bool = False


@dataclass(frozen=True)
class Page:
    """A tab of the sidebar: one list of items, or some of the scene's own keys and tables."""

    name: str
    title: str
    keys: tuple[str, ...] = ()  # none on a list's page, whose name is the list's key


def title_of(key: str) -> str:
    return _TITLES.get(key) or key.replace("_", " ").replace("color", "colour").capitalize()


@cache
def fields_of(model: type[Model]) -> dict[str, Field]:
    elsewhere = {key for base, keys in _ELSEWHERE.items() if issubclass(model, base) for key in keys}
    shown = (key for key in specs(model) if key not in elsewhere and not is_list_of_tables(model, key))
    return {key: _field(model, key) for key in shown}


@cache
def sections_of(model: type[Model]) -> dict[str, list[Field]]:
    """Group a model's keys by section. Those without one come first, under the title ""."""
    sections: dict[str, list[Field]] = {"": []}
    for field in fields_of(model).values():
        sections.setdefault(field.spec.section, []).append(field)
    return sections


def pages_for(scene: Scene) -> tuple[Page, ...]:
    """Settings are shown for the scene's own solver, and for any other that an emitter or a group names."""
    return _pages(scene.solver, frozenset(map(scene.solver_of, (*scene.emitter, *scene.group))))


@cache
def _pages(main: SolverName, named: frozenset[SolverName]) -> tuple[Page, ...]:
    tables = {traits.settings: name for name, traits in SOLVERS.items() if traits.settings}
    shown = [table for table, name in tables.items() if name == main or name in named]
    keys = [key for key in specs(Scene) if key not in (*_ELSEWHERE[Scene], *tables, *_SHARED_BY_SOLVERS, *_VIEW)]
    lists = [key for key in keys if is_list_of_tables(Scene, key)]
    shared = _SHARED_BY_SOLVERS * any(SOLVERS[tables[table]].interacting for table in shown)
    settings = (
        Page("solver", title_of(shown[0]) if len(shown) == 1 else "Solvers", (*shown, *shared)) if shown else None
    )
    pages = [Page(key, _TITLES.get(key) or f"{title_of(key)}s") for key in lists]
    if settings:
        pages.insert(0 if SOLVERS[main].settings else lists.index("group") + 1, settings)
    return *pages, Page("view", "View", _VIEW), Page("scene", "Scene", tuple(key for key in keys if key not in lists))


def _field(model: type[Model], key: str) -> Field:
    spec, kind = specs(model)[key], _bare(model.model_fields[key].annotation)
    parts = get_args(kind)
    if tables_of(model, key):
        control = "table"
    elif spec.widget in _OWN_CONTROL:
        control = spec.widget
    elif get_origin(kind) is Literal:
        control = "choice"
    elif get_origin(kind) is tuple:
        control = "numbers"
    else:
        control = "emitter" if key == "parent" else _SCALARS[kind]
    scale = Scale.of(spec, whole=int in (kind, *parts))
    choices = parts if control == "choice" else ()
    return Field(
        key, title_of(key), control, spec, getattr(defaults_of(model), key), scale, choices, is_optional(model, key)
    )


def _bare(annotation: Any) -> Any:
    """The type without its validators, and without None."""
    if get_origin(annotation) in (Annotated, Union, UnionType):
        return _bare(next(part for part in get_args(annotation) if part is not NoneType))
    return annotation
