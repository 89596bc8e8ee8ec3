"""Hypothesis strategies for valid scenes, derived from the models so that a new key is covered at once."""

from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Literal, Union, get_args, get_origin

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from particles.editing.items import add_item
from particles.errors import SceneError
from particles.scene.edit import with_value
from particles.scene.model import Scene
from particles.scene.params import specs
from particles.scene.schema import is_list_of_tables, tables_of

FOLDER = Path("/art/scenes").resolve()
_FILES = [FOLDER / "a.ply", FOLDER / "my meshes" / "é.obj", FOLDER.parent / "b.png", Path("/elsewhere/c").resolve()]
_TEXT = st.text(st.sampled_from("ab \n\r\t\"'\\#=[]{}.,é“\u00a0\x1b\x7f😀"), max_size=8)
_COLORS = st.binary(min_size=3, max_size=4).map(lambda channels: f"#{channels.hex()}")
_NEEDS_FILE = ("mesh", "picture", "svg", "file", "field", "code")


def seeded(examples):
    """The same examples on every run, with nothing kept on disk."""
    checks = list(HealthCheck)
    return settings(max_examples=examples, derandomize=True, database=None, deadline=None, suppress_health_check=checks)


@st.composite
def scenes(draw, runnable=False, solver=None):
    """Any valid scene. A `runnable` one names no files, has no code, and keeps its numbers within their sliders."""
    scene = draw(models(Scene, runnable))
    if solver:
        scene = with_value(scene, "solver", solver)
    for table in ("emitter", "group", "force", "collider"):
        for item in draw(st.lists(st.one_of([models(kind, runnable) for kind in tables_of(Scene, table)]), max_size=2)):
            if not (runnable and any(getattr(item, key, "") in _NEEDS_FILE for key in ("shape", "kind"))):
                scene = _added(scene, table, item)
    if len(scene.emitter) == 2 and draw(st.booleans()):
        scene = with_value(with_value(scene, "emitter.0.name", "parent"), "emitter.1.parent", "parent")
    if draw(st.booleans()):
        target = draw(st.sampled_from(["camera.target", "emitter.0.position", "force.0.position"]))
        values = draw(st.lists(st.tuples(*[st.floats(-5, 5)] * 3), min_size=1, max_size=3))
        scene = _added(scene, "keyframe", {"target": target, "times": list(range(len(values))), "values": values})
    return scene


@st.composite
def models(draw, model, runnable=False):
    """A table with a few of its keys set. A value that clashes with the others is left out."""
    keys = [
        key for key in model.model_fields if key not in ("parent", "emitters") and not is_list_of_tables(model, key)
    ]
    table = {}
    for key in draw(st.lists(st.sampled_from(keys), max_size=6, unique=True)) if keys else ():
        trial = table | {key: draw(values(model, key, runnable))}
        try:
            model.model_validate(trial)
        except ValidationError:
            continue
        table = trial
    return model.model_validate(table)


def values(model, key, runnable=False):
    spec = specs(model)[key]
    if tables := tables_of(model, key):
        return models(tables[0], runnable)
    limits = spec.slider if runnable and spec.slider else spec.limits
    if spec.widget == "file":
        return st.none() if runnable else st.sampled_from(_FILES)
    if spec.widget == "arrays":
        return st.fixed_dictionaries({"position": st.lists(st.tuples(*[st.floats(-1, 1)] * 3), min_size=1, max_size=3)})
    if spec.widget == "points":
        return st.lists(st.tuples(*[st.floats(*limits)] * 3), min_size=2, max_size=4)
    if spec.widget == "color":
        return _COLORS
    if spec.widget in ("curve", "gradient"):
        stop = st.tuples(st.floats(0, 1), _COLORS if spec.widget == "gradient" else st.floats(*limits))
        return st.lists(stop, min_size=1, max_size=4).map(sorted)
    if runnable and key == "text":
        return st.just("ab")
    plain = _of_type(model.model_fields[key].annotation, limits)
    return plain.map(sorted) if spec.widget == "interval" else plain


def _of_type(annotation, limits):
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _of_type(arguments[0], limits)
    if origin is Literal:
        return st.sampled_from(arguments)
    if origin in (Union, UnionType, tuple):
        parts = [_of_type(argument, limits) for argument in arguments if argument is not ...]
        return st.tuples(*parts) if origin is tuple else st.one_of(parts)
    if origin is dict:
        return st.dictionaries(_TEXT, st.floats(*limits), max_size=2)
    if annotation in (int, float):
        return st.integers(*map(int, limits)) if annotation is int else st.floats(*limits)
    return {bool: st.booleans(), str: _TEXT, NoneType: st.none()}[annotation]


def _added(scene, table, item):
    try:
        return add_item(scene, table, item)
    except SceneError:  # its name is taken, or its target isn't there
        return scene
