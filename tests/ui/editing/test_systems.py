import numpy as np
import pytest

from particles.scene.model import Scene
from particles.ui.editing import templates
from particles.ui.editing.systems import with_new_system


@pytest.mark.parametrize("table", ["emitter", "group"])
@pytest.mark.parametrize("solver", ["fluid", "granular"])
def test_what_pours_comes_with_gravity_and_a_tank_around_it(table, solver):
    scene = with_new_system(templates.empty_scene(), table, solver)
    item = getattr(scene, table)[0]
    assert [(force.kind, force.emitters) for force in scene.force] == [("gravity", ())]
    assert np.all(np.subtract(item.position, item.radius) > scene.bounds.min)
    assert np.all(np.add(item.position, item.radius) < scene.bounds.max)


def test_a_tap_and_its_foam_fall_and_the_sparks_beside_them_still_dont():
    scene = with_new_system(Scene(emitter=[{"name": "sparks"}]), "emitter", "fluid")
    scene = templates.with_sub_emitter(scene, 1, "foam")
    assert (scene.force[0].emitters, scene.collider) == (("tap", "foam"), ())


def test_a_liquid_is_as_coarse_as_the_view_is_wide_unless_the_user_has_chosen():
    near, far = (with_new_system(Scene(camera={"distance": d}), "group", "fluid").fluid.spacing for d in (1, 100))
    assert far == pytest.approx(100 * near)
    assert with_new_system(Scene(fluid={"spacing": 0.01}), "group", "fluid").fluid.spacing == 0.01


def test_a_tap_that_is_added_late_is_still_seen_to_pour(editor, app):
    app.time = 60.0
    editor.add_system("emitter", "fluid")
    assert app.requests == ["restart"]
