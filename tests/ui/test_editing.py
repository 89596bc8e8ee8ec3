"""Editing with a real mouse and keyboard."""

import math

import numpy as np
import pytest
from imgui_bundle import imgui

from particles import load_scene
from particles.editing.document import Document
from particles.scene.edit import with_value
from particles.scene.model import Scene
from particles.scene.params import specs
from particles.scene.schema import tables_of
from particles.ui import theme
from particles.ui.editing import keys, templates
from particles.ui.editing.forms import fields_of, pages_for
from particles.ui.panels import inspector


def use(app, **keys):
    app.document.close()
    app.document = Document(Scene(**keys).with_trust())


def on_screen(app, point):
    view = app.view
    x, y, depth = (np.dot(row[:3], point) + row[3] for row in view.rows)
    left, top = app.margins[:2]
    return left + view.size[0] / 2 + x * view.focal / depth, top + view.size[1] / 2 - y * view.focal / depth


def test_an_edit_is_undone_redone_saved_and_reopened(user, app, tmp_path):
    user.click("add", "add point")
    before = app.document.scene.emitter[0].spread
    user.drag("emitter.0.spread", 34)
    assert app.document.scene.emitter[0].spread == pytest.approx(before + 180 * 34 / 170, abs=1.5)
    edited = app.document.scene

    user.press("ctrl+z")
    assert app.document.scene.emitter[0].spread == before, "one drag is one step"
    user.press("ctrl+shift+z", "ctrl+s")
    user.type("sparks\n")
    assert dict(load_scene(tmp_path / "sparks.toml")) == dict(edited)
    assert not app.document.dirty

    user.press("ctrl+n")
    assert app.document.scene.emitter == ()
    user.press("ctrl+o")
    user.type("sparks.toml\n")
    assert dict(app.document.scene) == dict(edited)


def test_numbers_are_typed_and_tab_goes_on(user, app):
    user.click("add", "add point", "emitter.0.position.0")
    user.type("1,5\t")
    user.type("-2\t")
    user.type("1/4\n")
    assert app.document.scene.emitter[0].position == (1.5, -2, 0.25)
    assert user.overlay.visible, "Tab also hides the overlay, but not while typing"

    user.fill("emitter.0.rate", "2.5k")
    user.fill("emitter.0.rate", "r h")
    user.fill("emitter.0.spread", "999")
    assert user.sees("must be from 0 to 180")
    assert (app.document.scene.emitter[0].rate, app.document.scene.emitter[0].spread) == (2500, 20)
    assert (app.requests, app.paused) == ([], False)

    user.click("emitter.0.rate reset")
    assert app.document.scene.emitter[0].rate == 1000


def test_items_are_renamed_duplicated_muted_and_deleted(user, app):
    user.click("add", "add point", "add", "add death", "emitter.0")
    user.fill("emitter.0.name", "100%s ##rocket")
    assert app.document.scene.emitter[1].parent == "100%s ##rocket"

    user.click("duplicate", "emitter.1.muted")
    assert [(item.name, item.muted) for item in app.document.scene.emitter] == [
        ("100%s ##rocket", False),
        ("100%s ##rocket 2", True),
        ("burst", False),
    ]
    user.press("Delete")
    assert len(app.document.scene.emitter) == 2
    user.point("undo")
    user.wait(lambda: user.sees("Delete 100%s ##rocket 2"))


def test_curves_and_gradients_gain_move_and_lose_stops(user, app):
    use(app, emitter=[{"look": {"color": ["#ff0000", "#0000ff"]}}])
    look = lambda: app.document.scene.emitter[0].look  # noqa: E731

    user.drag("emitter.0.look.size_curve", 0, -12)
    assert look().size_curve == ((0, 1), (pytest.approx(0.5, abs=0.01), pytest.approx(1.52, abs=0.05)))
    user.press("ctrl+z")
    assert look().size_curve == ((0, 1),)

    user.click("emitter.0.look.color")
    place, color = look().color[1]
    assert (place, color[3:5]) == (pytest.approx(0.5, abs=0.01), "00")
    user.click("emitter.0.look.color color")
    user.drag(
        user.point("emitter.0.look.color color", 0.5 + 0.5, 2.5), 10
    )  # in the picker, which opens under the pointer
    assert look().color[1] != (place, color)
    assert look().color[1][0] == place
    user.press("Escape")
    user.click("emitter.0.look.color", button=3)
    assert look().color == ((0, "#ff0000"), (1, "#0000ff"))


def test_the_gizmo_moves_and_sizes_the_selection_in_one_step_each(user, app):
    use(app, collider=[{"kind": "sphere"}], camera={"pitch": 0})
    user.click("collider tab", "collider.0")
    x, y = on_screen(app, (0, 0, 0))
    user.drag((x + 60, y), on_screen(app, (1, 0, 0))[0] - x)
    assert app.document.scene.collider[0].position == pytest.approx((1, 0, 0), abs=0.02)
    assert not app.navigation.moved
    user.press("ctrl+z", "s")
    assert app.document.scene.collider[0].position == (0, 0, 0)

    user.drag((x + 60, y), 60)
    assert app.document.scene.collider[0].radius == pytest.approx(1.0, abs=0.05)


def test_the_gizmo_turns_a_plane(user, app):
    use(app, collider=[{"kind": "plane"}], camera={"pitch": 0})
    user.click("collider tab", "turn tool")
    x, y = on_screen(app, (0, 0, 0))
    reach = 90 * 1.2 * math.sqrt(0.5)
    user.drag((x + reach, y - reach), -2 * reach)
    assert app.document.scene.collider[0].normal == pytest.approx((-1, 0, 0), abs=0.05)


def test_typed_code_is_trusted_and_its_faults_are_marked(user, app):
    user.click("force tab", "add", "add code")
    user.move(640, 520)
    user.xdotool("click", 1)
    user.press("ctrl+a")
    user.type("// param lift = 2 [0, 5]\nacceleration.y = lift * r;")
    user.wait(lambda: "lift * r" in app.document.scene.force[0].code)
    assert not app.document.scene.needs_trust
    assert (app.requests, app.paused) == ([], False), "keys typed in the code aren't commands"

    app.problem = "The OpenCL compiler refused a.cl:\ncode:2:25: error: use of undeclared identifier 'r' %n"
    user.settle()
    assert user.sees("Line 2: use of undeclared identifier 'r' %n")

    user.fill("force.0.values.lift", "4")
    assert app.document.scene.force[0].values == {"lift": 4}


@pytest.mark.parametrize("solver", ["effects", "fluid", "nbody", "flock", "granular"])
def test_every_page_and_kind_draws_without_editing_anything(user, app, solver):
    scene = with_value(Scene().with_trust(), "solver", solver)
    for table in ("emitter" if solver == "effects" else "group", "force", "collider"):
        for kind in templates.kinds_for(scene, table):
            scene = templates.with_new_item(scene, table, kind)
    scene = keys.animate(with_value(scene, "bounds", {}), "camera.target")
    use(app, **dict(scene))
    for page in pages_for(scene):
        user.overlay._editor.select(page.name)
        user.settle()
        for index in range(0 if page.keys else len(getattr(scene, page.name))):
            user.overlay._editor.select(page.name, index)
            user.frame()
            assert f"{page.name}.{index}.name" in user.places
    assert not app.document.can_undo


def test_a_group_of_liquid_gets_its_foam_from_the_add_menu(user, app):
    user.click("group tab", "add", "add fluid", "add", "add foam")
    assert [(item.parent, item.trigger) for item in app.document.scene.emitter] == [("liquid", "foam")]
    assert "emitter.0.rate" in user.places


def test_a_gas_comes_from_the_add_menu_with_its_page_and_its_slices(user, app):
    user.click("add", "add gas")
    scene = app.document.scene
    assert scene.solver_of(scene.emitter[-1]) == "gas"
    assert f"emitter.{len(scene.emitter) - 1}.rate" not in user.places
    user.click("solver tab")
    assert "gas.walls" in user.places
    use(app, **dict(with_value(scene, "gas.look.slice", "heat")))
    user.frame()
    assert user.sees("A slice of the gas's heat: white is 2000 K")


def test_no_label_is_cut_off(user):
    def labels(model):
        for field in fields_of(model).values():
            if field.control != "table":
                yield field.label
        for key in specs(model):
            for inner in tables_of(model, key):
                yield from labels(inner)

    user.frame()
    room = theme.px(inspector._LABEL - 2)
    assert {label for label in labels(Scene) if imgui.calc_text_size(label).x > room} == set()
