"""The labels and rows that follow from the scene's models."""

import re

import pytest

from particles.scene.groups import Group
from particles.scene.model import Scene
from particles.scene.schema import tables_of
from particles.ui.editing.forms import fields_of, pages_for, sections_of
from particles.ui.editing.relevance import matters, remark_on


def models_under(model):
    inner = (table for key in model.model_fields for table in tables_of(model, key))
    return {model}.union(*map(models_under, inner))


def test_every_label_is_a_few_plain_words_and_every_help_a_sentence():
    models = models_under(Scene)
    fields = [field for model in models for field in fields_of(model).values()]
    labels = {field.label for field in fields} | {title for model in models for title in sections_of(model) if title}
    labels |= {
        page.title
        for solver in ("effects", "fluid", "nbody", "flock", "granular")
        for page in pages_for(Scene(solver=solver))
    }
    assert {"Bounds", "Colour by", "Sub-emitter", "Colliders"} <= labels
    assert [label for label in labels if not re.fullmatch(r"[A-Z][A-Za-z]*([ -][a-z]+){0,2}", label)] == []
    assert [field.key for field in fields if not field.spec.help.endswith(".")] == []
    assert [field.key for field in fields if field.spec.unit[:1].isdigit()] == [], "2 1/s would read as 21/s"


@pytest.mark.parametrize(
    ("solver", "shape", "shown"),
    [
        ("nbody", "box", ["count", "mass"]),
        ("nbody", "file", []),
        ("granular", "box", ["mass"]),
        ("fluid", "box", []),
        ("fluid", "plummer", ["count"]),
    ],
)
def test_a_group_shows_its_count_and_mass_only_where_they_are_used(solver, shape, shown):
    scene = Scene(solver=solver, group=[{"shape": shape}])
    assert [key for key in ("count", "mass") if matters(fields_of(Group)[key], scene.group[0], scene)] == shown


def test_a_spacing_says_what_overrides_it():
    assert remark_on("fluid.spacing", Scene(solver="fluid")) == ""
    assert "budget" in remark_on("fluid.spacing", Scene(solver="fluid", budget={}))
    assert "count" in remark_on("granular.radius", Scene(solver="granular", budget={}, count=5))
