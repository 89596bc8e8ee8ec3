import pytest

from particles.editing.document import Document
from particles.scene.animation import Animation
from particles.scene.model import Scene
from particles.ui.editing import keys


def track(editor, index=0):
    return editor.scene.keyframe[index].times, editor.scene.keyframe[index].values


@pytest.fixture
def keyed(editor, app):
    app.document.close()
    keyframe = {"target": "emitter.0.rate", "times": [0, 1, 2], "values": [0, 100, 50]}
    app.document = Document(Scene(emitter=[{}], keyframe=[keyframe]))
    editor.follow()
    return editor


def test_a_new_track_has_one_key_at_the_playhead_and_doesnt_loop(editor, app):
    app.time, app.paused = 1.5, True
    editor.animate("camera.distance")
    assert (track(editor), editor.scene.keyframe[0].loop) == (((1.5,), (8,)), False)
    app.time = 3.0
    editor.set("camera.distance", 11.0)
    assert track(editor) == ((1.5, 3), (8, 11))


def test_a_nudge_during_play_moves_the_curve_and_adds_no_key(keyed, app):
    for app.time, rate in ((0.5, 20.0), (0.8, 0.0), (1.1, 60.0)):  # on the way, the first key meets its limit
        keyed.set("emitter.0.rate", rate)
    keyed.end_gesture()
    assert track(keyed) == ((0, 1, 2), (10, 110, 60))
    app.document.undo()
    assert track(keyed) == ((0, 1, 2), (0, 100, 50))


@pytest.mark.parametrize(
    ("path", "value"), [("render.background", "#ff0000"), ("emitter.0.look.color", ((0, "#ff0000"), (1, "#000000")))]
)
def test_colours_take_keys_and_during_play_the_nearest_one_changes(keyed, app, path, value):
    app.paused = True
    keyed.animate(path)
    app.time = 2.0
    keyed.animate(path)
    app.time, app.paused = 1.7, False
    keyed.set(path, value)
    times, values = track(keyed, 1)
    assert (times, values[1]) == ((0, 2), value)
    assert values[0] != value


@pytest.mark.parametrize("step", [1 / 60, 1 / 24, 1e-4, 10.0])
def test_a_key_takes_effect_on_the_very_step_at_which_it_was_set(step):
    scene = Scene(step=step, keyframe=[{"target": "camera.yaw", "times": [0], "values": [0], "ease": "step"}])
    for steps in range(1, 70):
        scene = keys.with_value_at(scene, "camera.yaw", float(steps), steps * step)
    animation = Animation(scene, scene.keyframe)
    assert [animation.at(steps * step).camera.yaw for steps in range(70)] == list(range(70))


def test_keys_pass_their_neighbours_replace_those_they_land_on_and_stop_at_0(keyed):
    start = keyed.scene
    for shift, expected in [(1.5, ((0, 2, 2.5), (0, 50, 100))), (1, ((0, 2), (0, 100))), (-9, ((0, 2), (100, 50)))]:
        keyed.move_keys(start, {(0, 1.0)}, shift)
        assert track(keyed) == expected
    assert keyed.chosen_keys == {(0, 0)}


def test_keys_are_copied_to_the_playhead_and_a_track_goes_with_its_last_key(keyed, app):
    keyed.choose_keys({(0, 1.0), (0, 2.0)})
    app.time = 4.0
    keyed.duplicate()
    assert track(keyed) == ((0, 1, 2, 4, 5), (0, 100, 50, 100, 50))
    keyed.choose_keys((0, time) for time in track(keyed)[0])
    keyed.delete()
    assert (keyed.scene.keyframe, keyed.scene.emitter[0].rate) == ((), 100)


def test_the_camera_is_keyed_where_the_user_has_put_it_in_one_undo_step(editor, app):
    editor.key_camera()
    app.time = 2.0
    app.navigation.orbit(-0.25, 0)
    app.navigation.zoom(1)
    wanted = app.navigation.apply(editor.scene.camera)
    editor.key_camera()
    assert (editor.scene_now.camera, app.navigation.moved) == (wanted, False)
    app.time = 0.0
    assert editor.scene_now.camera == Scene().camera
    app.document.undo()
    assert {entry.times for entry in editor.scene.keyframe} == {(0,)}


def test_keys_on_one_part_of_a_vector_take_that_part():
    scene = Scene(keyframe=[{"target": "camera.target.1", "times": [0, 1], "values": [0, 1]}])
    scene = keys.with_value_at(scene, "camera.target", (7.0, 8.0, 9.0), 1.0)
    assert (scene.camera.target[::2], scene.keyframe[0].values) == ((7, 9), (0, 8))


def test_a_range_keyed_by_single_numbers_takes_a_pair():
    scene = Scene(emitter=[{}], keyframe=[{"target": "emitter.0.lifetime", "times": [0, 1], "values": [1, 2]}])
    assert keys.with_value_at(scene, "emitter.0.lifetime", (2.0, 3.0), 1.0).keyframe[0].values == ((1, 1), (2, 3))


def test_a_closed_loop_stays_closed():
    scene = Scene(keyframe=[{"target": "camera.yaw", "times": [0, 2, 4], "values": [0, 9, 0], "loop": True}])
    assert keys.with_key(scene, 0, 4, 30.0).keyframe[0].values == (30, 9, 30)
