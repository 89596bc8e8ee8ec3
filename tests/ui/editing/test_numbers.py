import pytest

from particles.scene.model import Scene
from particles.scene.params import specs
from particles.scene.schema import all_models, is_list_of_tables
from particles.ui.editing.forms import fields_of, pages_for
from particles.ui.editing.numbers import Scale, brief, brief_time, parse_number


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("1.5", 1.5),
        ("1,5", 1.5),
        ("0,125", 0.125),
        ("250,000", 250_000),
        (" 2.3k", 2300),
        ("16M", 16e6),
        ("−1e-3", -0.001),
        ("1/4", 0.25),
        ("3 m", 3),
        (".5", 0.5),
    ],
)
def test_numbers_are_read_as_people_type_them(text, number):
    assert parse_number(text, "m") == number


@pytest.mark.parametrize("text", ["", "nan", "inf", "1e999", "1/0", "1..2", "2 apples", "1/2/3"])
def test_what_is_no_finite_number_is_refused(text):
    assert parse_number(text) is None


def test_figures_are_brief():
    values = [0.0025, -0.0, 9.81, 9999, 250_000, 999_990, 1.5e9]
    assert [brief(value) for value in values] == ["0.0025", "0", "9.81", "9999", "250k", "1M", "1.5G"]
    assert brief(-6.199e33) == "-6.199e+33"
    assert [brief_time(time) for time in (4.866, 6_544_800)] == ["4.87", "6.545M"]


def test_a_drag_goes_past_the_usual_range_but_not_the_limits():
    scale = Scale(0, 10, (0, 15))
    assert [scale.value(share) for share in (-1, 0.123456, 1.2, 9)] == [0, 1.23, 12, 15]


def test_a_logarithmic_scale_reaches_zero():
    scale = Scale(0, 1e7, (0, 1e11), log=True, whole=True)
    assert (scale.value(0), scale.value(1), scale.value(scale.share(2500))) == (0, 1e7, 2500)
    assert scale.share(1e5) - scale.share(1e4) == pytest.approx(scale.share(1e6) - scale.share(1e5))


@pytest.mark.parametrize("model", dict.fromkeys(all_models()), ids=lambda model: model.__name__)
def test_every_key_has_a_control_whose_range_is_allowed(model):
    own = {
        "Scene": {"format", "export"},
        "Group": {"data"},
        "Code": {"code", "values"},
        "Keyframes": {"target", "times", "values"},
        "Binding": {"target", "range", "cues"},
    }
    special = {"kind", "muted", *(["name"] if model.__name__ != "Camera" else []), *own.get(model.__name__, ())}
    assert {key for key in specs(model) if not is_list_of_tables(model, key)} - special == set(fields_of(model))
    for field in fields_of(model).values():
        if field.control in ("number", "numbers"):
            low, high = field.spec.limits
            assert (
                low
                <= field.scale.value(-1e9)
                <= field.scale.value(0)
                < field.scale.value(1)
                <= field.scale.value(1e9)
                <= high
            )


def test_pages_follow_the_solvers():
    usual = ["Emitters", "Groups", "Forces", "Colliders", "Bindings", "View", "Scene"]
    assert [page.title for page in pages_for(Scene())] == usual
    mixed = Scene(solver="fluid", group=[{}, {"solver": "granular"}])
    assert [(page.title, page.keys) for page in (pages_for(Scene(solver="fluid"))[0], pages_for(mixed)[0])] == [
        ("Liquid", ("fluid", "bounds", "look")),
        ("Solvers", ("fluid", "granular", "bounds", "look")),
    ]


@pytest.mark.parametrize(
    ("text", "unit", "number"),
    [
        ("1mm", "m", 0.001),
        ("0.5 mm", "m", 0.0005),
        ("2km", "m", 2000),
        ("20 ms", "s", 0.02),
        ("5mm/s", "m/s", 0.005),
        ("5m/s", "m/s", 5),
        ("5m/s", "/s", 5e6),
    ],
)
def test_a_millimetre_is_no_million_metres(text, unit, number):
    assert parse_number(text, unit) == number
