"""The timeline, the search box, the templates and the Render dialog, with a real mouse and keyboard."""

import numpy as np
import pytest

from particles.scene.model import Scene
from particles.ui.editing.scene_templates import scene_templates
from particles.ui.timeline.goal_bars import turns_of
from tests.sounds import write_sound
from tests.ui.test_editing import use

RATE = {"target": "emitter.0.rate", "times": [1, 3, 5], "values": [0, 100, 50]}


def at(user, name, time, down=0.5):
    """Point at a moment in a lane of a timeline that shows 10 s. Returns the place, and the pixels in a second."""
    user.point(name)
    left, top, right, bottom, _ = user.places[name]
    second = (right - left - 20) / 10
    spot = left + 10 + time * second, top + (bottom - top) * down
    user.move(*spot)
    return spot, second


def test_scrubbing_holds_time_under_the_pointer_and_play_goes_on_afterwards(user, app):
    spot, second = at(user, "ruler", 6)
    user.xdotool("mousedown", 1)
    user.move(spot[0] - 4 * second, spot[1])
    assert (app.time, app.paused) == (pytest.approx(2, abs=0.02), True)
    user.xdotool("mouseup", 1)
    assert not app.paused
    user.fill("playhead", "1")
    user.press("comma")
    assert (app.time, app.paused) == (pytest.approx(59 / 60), True)


def test_a_drag_counts_to_its_end_though_the_last_move_and_the_release_share_a_slow_frame(user, app):
    use(app, emitter=[{}], keyframe=[RATE])
    for name in ("ruler", "keyframe.0 lane"):
        (x, y), second = at(user, name, 5)
        user.xdotool("mousedown", 1)
        user.xdotool("mousemove", "--window", user.id, round(x + 2 * second), round(y), "mouseup", 1)
    assert (app.time, app.document.scene.keyframe[0].times[-1]) == pytest.approx((7, 7), abs=0.02)


def test_a_range_is_looped_without_changing_the_scene(user, app):
    spot, second = at(user, "loop range", 2)
    user.drag(spot, 3 * second)
    user.drag(at(user, "loop range", 5)[0], second)
    assert app.playback.loop.chosen == (2, 6)
    app.time = 3.0
    user.press("i", "l")
    assert (app.playback.loop.chosen, app.playback.loop.enabled, app.document.dirty) == ((3, 6), False, False)


def test_the_diamond_adds_and_deletes_keys(user, app):
    use(app, force=[{"kind": "drag"}])
    user.click("force tab", "pause")
    user.point("force.0.strength")
    user.click("force.0.strength animate")
    user.fill("playhead", "2")
    user.fill("force.0.strength", "9")
    user.fill("key value", "5")
    assert (app.document.scene.keyframe[0].times, app.document.scene.keyframe[0].values) == ((0, 2), (1, 5))
    user.click("force.0.strength animate")
    assert app.document.scene.keyframe[0].times == (0,)


def test_keys_are_dragged_boxed_added_and_deleted_and_undo_covers_it(user, app):
    use(app, emitter=[{}], keyframe=[RATE | {"values": [9, 100, 50]}])
    times = lambda: app.document.scene.keyframe[0].times  # noqa: E731
    spot, second = at(user, "keyframe.0 lane", 3)
    user.drag(spot, 4 * second)
    assert times() == (1, 5, 7)
    user.press("ctrl+z")
    assert (times(), app.document.can_undo) == ((1, 3, 5), False)

    user.drag(at(user, "keyframe.0 lane", 2, 0.1)[0], 4 * second, 12)
    user.drag(at(user, "keyframe.0 lane", 5)[0], second)
    assert times() == (1, 4, 6)
    user.press("Delete")
    assert (times(), len(app.document.scene.emitter)) == ((1,), 1)
    at(user, "keyframe.0 lane", 8)
    user.xdotool("click", "--repeat", 2, "--delay", 0, 1)
    assert times() == (1, 8)


def test_a_key_on_a_curve_is_dragged_in_time_and_value(user, app):
    use(app, emitter=[{}], keyframe=[RATE])
    user.click("keyframe.0 open")
    spot, second = at(user, "keyframe.0 lane", 5)
    user.drag(spot, second, -18)
    keys = app.document.scene.keyframe[0]
    assert (keys.times, keys.values) == ((1, 3, 6), (0, 100, pytest.approx(75, abs=2)))


def test_a_goals_bar_is_dragged_and_ends_where_the_next_takes_over(user, app):
    use(app, emitter=[{}], force=[{"kind": "goal"}, {"kind": "goal", "start": 4, "stagger": 0.5}])
    user.drag(*at(user, "goal.1 lane", 5))
    assert turns_of(app.document.scene, 0, 0, 10) == [(0, 0, 5, 6.5)]
    user.press("ctrl+z")
    assert app.document.scene.force[1].start == 4

    use(app, force=[{"kind": "goal", "repeat": 6}, {"kind": "goal", "start": 2, "repeat": 6}])
    assert turns_of(app.document.scene, 1, 0, 10) == [(2, 3, 6, 7), (8, 9, 12, 13)]


def test_an_emitters_bar_is_moved_and_trimmed(user, app):
    use(app, emitter=[{}, {}])
    span = lambda: (app.document.scene.emitter[0].start, app.document.scene.emitter[0].duration)  # noqa: E731
    spot, second = at(user, "emitter.0 lane", 5)
    user.drag(spot, second)
    spot = at(user, "emitter.0 lane", 10.07)[0]
    user.drag(spot, -4.07 * second)
    assert span() == (1, 5)
    user.drag(at(user, "emitter.0 lane", 1)[0], second)
    assert span() == (2, 4)
    user.press("ctrl+z")
    assert span() == (1, 5)


def test_the_waveform_shows_where_the_sound_is(user, app, tmp_path):
    write_sound(tmp_path / "a.wav", np.concatenate([np.zeros(48_000), np.sin(np.arange(48_000) / 20)]))
    use(app, timeline={"sound": tmp_path / "a.wav", "sound_start": 3, "end": 10})
    user.wait(lambda: user.overlay._timeline.waveform.sound)
    spots = [at(user, "waveform", time, 0.25)[0] for time in (3.5, 4.5, 5.5)]
    picture = user.picture()
    assert [picture.getpixel((round(x), round(y)))[2] > 100 for x, y in spots] == [False, True, False]


def test_a_solo_is_no_edit(user, app):
    use(app, emitter=[{"name": "a"}, {"name": "b"}])
    user.click("emitter.1 solo")
    assert (app.solo, app.document.can_undo, user.sees("Solo: b")) == ({1}, False, True)
    user.press("Delete")
    assert not app.solo


def test_a_parameter_is_found_in_a_folded_section_and_typed_at_once(user, app):
    use(app, emitter=[{"name": "a"}, {"name": "b"}])
    user.click("view tab")
    user.press("ctrl+f")
    user.type("ribbon")
    user.press("Down", "Return")
    user.type("2\n")
    assert [emitter.look.ribbon for emitter in app.document.scene.emitter] == [0, 2]
    assert app.requests == [], "typing isn't taken for commands"

    user.click("track")
    user.type("background\n")
    assert app.document.scene.keyframe[0].target == "render.background"


def test_a_new_scene_offers_the_templates_until_it_is_begun(user, app):
    user.press("ctrl+n")
    user.click("template explosion")
    assert (app.document.scene, app.document.path) == (scene_templates()[0].scene, None)
    assert app.playback.loop.of(app.document.scene)[1] < 4
    user.click("new", "add", "add point")
    assert "template explosion" not in user.places


def test_the_render_dialog_offers_the_loop_and_asks_before_replacing(user, app, tmp_path):
    app.document.edit(Scene(time_scale=2), "Faster")
    app.playback.loop.chosen = 2.0, 8.0
    (tmp_path / "untitled.gif").touch()
    user.click("render", "render format", "render format=2", "Render")
    assert user.sees("untitled.gif exists already")
    assert not app.renders.started
    user.click("Replace")
    ((path, flags),) = app.renders.started
    assert (path, flags["start"], flags["seconds"], flags["size"]) == (tmp_path / "untitled.gif", 1, 3, "640x360")
