import numpy as np
import pytest

import particles
from particles.errors import SceneError
from particles.formats.scene_file import dump_scene, scene_from_text
from particles.scene.animation import Animation
from particles.scene.paths import resolve, value_at


def keyed(target, values, **more):
    keys = {"target": target, "times": [0, 2], "values": values}
    return particles.make_scene({"emitter": [{}], "keyframe": [keys]} | more)


@pytest.mark.parametrize(
    ("target", "values", "halfway"),
    [
        ("render.background", ["#000000", "#fe0040"], "#7f0020"),
        ("render.background", [[0, 0, 0], [0.8, 0, 0]], "#660000"),
        ("emitter.0.palette.0.1", ["#ffffff", "#ffffff01"], "#ffffff80"),
        ("emitter.0.look.color", ["#000000", "#0000fe"], ((0, "#00007f"),)),
        ("emitter.0.look.color", ["#000000", ["#fe0000", "#00fe00"]], ((0, "#7f0000"), (1, "#007f00"))),
        ("emitter.0.look.color", [[[0.2, "#ffffff"]], [[0.6, "#ffffff"]]], ((0.4, "#ffffff"),)),
    ],
)
def test_colours_and_gradients_blend_between_keys_and_are_saved(target, values, halfway, tmp_path):
    scene = keyed(target, values)
    assert value_at(Animation(scene, scene.keyframe).at(1), resolve(scene, target)) == halfway
    assert scene_from_text(dump_scene(scene), tmp_path).keyframe == scene.keyframe


@pytest.mark.parametrize(
    ("target", "values", "words"),
    [
        ("render.background", ["red", "blue"], "must be a colour"),
        ("emitter.0.look.color", [1, 2], "must be a colour"),
        ("emitter.0.rate", ["#000000", "#ffffff"], "must be 1 number"),
        ("emitter.0.position", [[0, 0, 0], 1], "must be 3 number"),
        ("render.horizon", ["#000000", "#ffffff"], "can't move this"),
    ],
)
def test_a_key_of_the_wrong_kind_is_named(target, values, words):
    with pytest.raises(SceneError, match=f"{target}: .*{words}"):
        keyed(target, values)


@pytest.mark.parametrize("target", ["emitter.0.look.color", "emitter.0.palette"])
def test_the_picture_follows_the_keys(target):
    emitter = {"rate": 600, "lifetime": 0.1, "shape": "sphere", "look": {"size": 0.5, "color": "#ffffff"}}
    scene = keyed(target, ["#ff0000", "#0000ff"], emitter=[emitter])
    with particles.Simulation(scene) as sim:
        strongest = []
        for moment in (0.2, 2.2):
            sim.seek(moment)
            strongest.append(np.asarray(sim.render((64, 64)))[..., :3].sum(axis=(0, 1)).argmax())
    assert strongest == [0, 2]


def test_a_collider_that_changes_colour_still_stops_particles():
    scene = keyed("collider.0.color", ["#ff0000", "#0000ff"], collider=[{}], force=[{}])
    with particles.Simulation(scene) as sim:
        sim.step(30)
        assert sim.read().position[:, 1].min() > -1e-3
