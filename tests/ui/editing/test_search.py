import pytest

from particles.scene.model import Scene
from particles.ui.editing import keys, search

SCENE = Scene(
    emitter=[{"name": "rocket"}, {"name": "sparks", "shape": "ring"}],
    force=[{"kind": "code", "code": "// param lift = 2 [0, 5]\ndrag = lift;"}],
    collider=[{"kind": "box"}],
)


@pytest.mark.parametrize(
    ("typed", "path"),
    [
        ("bloom", "render.bloom"),
        ("sparks rate", "emitter.1.rate"),
        ("color rock", "emitter.0.look.color"),
        ("fov", "camera.fov"),
        ("field of", "camera.fov"),
        ("emitter.1.look.size", "emitter.1.look.size"),
        ("exposrue", "render.exposure"),
        ("lift", "force.0.values.lift"),
        ("radius sparks", "emitter.1.radius"),
    ],
)
def test_the_best_match_comes_first(typed, path):
    assert search.matching(search.entries_of(SCENE), typed)[0].path == path


def test_the_selected_item_wins_a_tie():
    assert search.matching(search.entries_of(SCENE), "lifetime", "emitter.1")[0].path == "emitter.1.lifetime"


def test_what_doesnt_show_leads_to_what_would_bring_it():
    entries = search.entries_of(SCENE)
    assert search.matching(entries, "rocket radius")[0].switch == "emitter.0.shape"
    assert search.matching(entries, "viscosity")[0].adds == ("system", "fluid")
    assert search.matching(entries, "curl")[0].adds == ("force", "curl")
    assert search.matching(entries, "zzzz") == []


def test_every_value_that_is_offered_for_animation_takes_a_key():
    shown = (entry.path for entry in search.entries_of(SCENE) if not (entry.adds or entry.switch))
    paths = [path for path in shown if keys.can_animate(SCENE, path)]
    assert {"emitter.0.look.color", "force.0.values.lift", "collider.0.size", "render.background"} <= set(paths)
    assert not {"seed", "step", "emitter.0.look.size_curve"} & set(paths)
    assert [keys.animate(SCENE, path).keyframe[0].target for path in paths] == paths
