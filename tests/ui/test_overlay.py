"""The view's mouse, the keys, the toolbar and the monitor, in a real window."""

import time
from pathlib import Path

import numpy as np
import pytest
from imgui_bundle import imgui

from particles.scene.gas import Gas, GasGrid
from particles.ui.commands import build_commands
from particles.ui.mouse import GESTURES
from particles.ui.widgets import basic


@pytest.mark.parametrize("visible", [True, False])
def test_the_mouse_orbits_pans_zooms_and_pulls(sit_down, app, visible):
    user = sit_down(visible=visible)
    camera = lambda: app.navigation.apply(app.document.scene.camera)  # noqa: E731
    (left, top), (width, height) = app.margins[:2], app.view.size
    user.drag((700, 300), -height / 10, height / 20)
    assert (camera().yaw, camera().pitch) == pytest.approx((20, 25), abs=0.3)
    user.drag((700, 300), 100, button=2)
    assert camera().target[0] < -0.5
    user.xdotool("click", 4)
    assert camera().distance < 8

    user.move(left + width // 4, top + 100)
    user.xdotool("mousedown", 3)
    assert (app.pointer.direction, app.pointer.pull) == (
        pytest.approx(app.view.ray(width // 4 / width, 100 / height)[1]),
        1,
    )
    user.xdotool("keydown", "shift")
    assert app.pointer.pull == -1
    user.xdotool("keyup", "shift", "mouseup", 3)
    assert app.pointer is None

    user.press("Home")
    assert not app.navigation.moved


def test_the_mouse_on_a_panel_leaves_the_view_alone(user, app):
    user.drag("view tab", 500, 200)
    user.click("view tab")
    user.xdotool("click", 4, "mousedown", 3)
    pointer = app.pointer
    user.xdotool("mouseup", 3)
    assert (app.navigation.moved, pointer) == (False, None)

    user.drag((700, 300), -app.view.size[1] / 10)
    user.click("Keep this view")
    assert (app.document.scene.camera.yaw, app.navigation.moved) == (pytest.approx(20, abs=0.3), False)


def test_buttons_and_keys_reach_the_app_and_a_failure_is_only_a_note(user, app):
    user.click("pause", "step", "restart", "screenshot", "video", "log", "snapshot")
    assert (app.requests, app.paused) == (["step", "restart", "screenshot"], True)
    assert app.log_path
    assert app.video_path
    assert user.sees("The disk is full.")

    user.press("space", "F9", "F10", "F12")
    assert (app.paused, app.log_path, app.video_path, app.requests[3:]) == (False, None, None, ["screenshot"])
    user.fill("time scale", "0.25")
    user.click("transport", "transport copy finish")
    assert (app.time_scale, app.mode) == (0.25, ("copy", "finish"))


def test_a_chord_counts_though_ctrl_is_let_go_within_one_slow_frame(user):
    user.xdotool("keydown", "ctrl")
    user.xdotool("keydown", "o", "keyup", "ctrl", "keyup", "o")
    assert "file name" in user.places


def test_a_reduced_picture_is_pointed_out(user, app, monkeypatch):
    said, small = [], basic.small
    monkeypatch.setattr(basic, "small", lambda words, *rest, **keys: (said.append(words), small(words, *rest, **keys)))
    app.render_scale = 0.5
    user.press("p")
    user.wait(lambda: "Not recording." in said)
    assert "Drawn at {}×{} and enlarged.".format(*app.view.size) in said


def test_the_card_gives_a_gass_cells_in_place_of_no_particles(user, app, monkeypatch):
    drawn, put_text = [], basic.put_text
    monkeypatch.setattr(basic, "put_text", lambda words, *rest: (drawn.append(words), put_text(words, *rest)))
    app.particles, app.gas_grid = 0, GasGrid.of(Gas(resolution=50))
    user.wait(lambda: "40 × 50 × 40 cells" in drawn)
    assert "0 particles" not in drawn


def test_pinned_figures_are_compared_with_later_ones(user, app, monkeypatch):
    drawn, put_text = [], basic.put_text
    monkeypatch.setattr(basic, "put_text", lambda words, *rest: (drawn.append(words), put_text(words, *rest)))
    app.add_frames(50, 8.0)
    user.press("p")
    user.wait(lambda: "update" in drawn)
    assert user.sees("125 fps")
    user.click("pin", "transport", "transport copy finish")
    user.wait(lambda: not len(app.history))
    app.add_frames(50, 4.0)
    user.wait(lambda: user.sees("250 fps"))
    at = len(drawn) - drawn[::-1].index("update")
    assert drawn[at : at + 3] == ["-50%", "2.00", "4.00"]


def test_problems_and_health_show_while_they_last(user, app):
    app.document.problem, app.notices, app.health = "a.toml:3: bad", ["Clamped to 5%."], {"energy": (-0.25, "J")}
    user.wait(lambda: user.sees("Energy"))
    assert user.sees("a.toml:3: bad")
    assert user.sees("Clamped to 5%.")
    app.document.problem, app.notices, app.health = None, [], {}
    user.wait(lambda: not (user.sees("Energy") or user.sees("bad") or user.sees("Clamped")))


def test_hidden_it_draws_nothing_until_a_key_shows_it(sit_down, app):
    user = sit_down(visible=False)
    app.messages.append("Something that can wait")
    user.settle()
    assert not np.asarray(user.picture()).any()
    user.press("h")
    assert np.asarray(user.picture()).any()
    assert user.sees("Something that can wait")


def test_it_comes_to_rest_and_wakes_for_news(user, app):
    user.wait(lambda: not user.overlay.busy)
    started = time.monotonic()
    assert not user.window.poll(0.05)
    assert time.monotonic() - started >= 0.04
    app.problem = "The file has changed, and is broken."
    assert user.overlay.busy


def test_the_manual_lists_every_key_and_gesture(user, editor):
    manual = (Path(__file__).parents[2] / "docs" / "controls.md").read_text(encoding="utf-8")
    keys = [command.keys for command in build_commands(editor, user.overlay._workflow, user.overlay).values()]
    assert len(set(keys)) == len(keys)
    assert [key for key in (*keys, *GESTURES) if f"| {key}" not in manual] == []


def test_a_second_message_shows_whole_on_its_first_frame(user, app):
    app.messages.append("Saved one")
    user.settle()
    app.messages.append("A second one, long enough to need more than one line of the box. " * 3)
    user.frame()
    first = tuple(imgui.internal.find_window_by_name("notices").size)
    user.settle()
    assert tuple(imgui.internal.find_window_by_name("notices").size) == first


def test_a_folded_sidebar_stays_so_through_the_bundled_scenes(user):
    user.click("scenes", "scene fountain")
    assert "add" in user.places
    user.click("fold", "scenes", "scene comet")
    assert "add" not in user.places
    user.click("fold")
    assert "add" in user.places
    user.click("emitter tab")
    assert "add" not in user.places
    user.press("ctrl+n")
    assert "add" in user.places


def test_another_scene_shows_the_top_of_each_page(user):
    user.click("scenes", "scene comet")
    user.point("emitter.0.look.brightness")
    keys = user.places["emitter.0.look.brightness"][-1]
    assert keys.scroll.y > 0
    user.click("force tab", "scenes", "scene fountain")
    assert keys.scroll.y == 0


@pytest.mark.parametrize(("page", "table"), [("solver", "bounds"), ("scene", "budget")])
def test_an_optional_table_has_a_switch_with_a_short_label(user, app, monkeypatch, page, table):
    drawn, put_text = [], basic.put_text
    monkeypatch.setattr(basic, "put_text", lambda words, *rest: (drawn.append(words), put_text(words, *rest)))
    user.overlay._editor.set("solver", "nbody")
    user.overlay._editor.select(page)
    before = getattr(app.document.scene, table)
    user.click(table)
    assert (getattr(app.document.scene, table) is None) != (before is None)
    assert "Enabled" in drawn
    assert [words for words in drawn if words.endswith(".") and not words.startswith("To animate")] == []
