"""Seeking, looping, replaying and soloing in the running app."""

import numpy as np
import pytest

import particles
from particles.app import playback
from particles.editing.document import Document
from particles.scene.edit import with_value
from particles.scene.model import Scene

STREAM = Scene(emitter=[{"rate": 600, "scatter": 1}], force=[{"kind": "drag"}])
BURST = Scene(emitter=[{"rate": 0, "burst": 50, "lifetime": 0.2, "scatter": 1}])


def arrive(app):
    app.settle()
    while app.application.playback.reached is not None:
        app.play()


def stepped(scene, steps):
    with particles.Simulation(scene) as sim:
        sim.step(steps)
        return sim.read().position


def times_of(app, frames):
    return [app.play() or round(app.application.time * 60) for _ in range(frames)]


def test_a_one_shot_replays_for_a_designer_and_the_scene_is_untouched(open_app):
    app = open_app(Document(BURST))
    assert times_of(app, 65)[28:33] == [29, 30, 1, 2, 3]
    assert len(app.read()) == 50
    assert not app.application.document.dirty
    assert times_of(open_app(Document(BURST), frames=40), 40)[-1] == 40, "a measured run goes straight on"


def test_a_chosen_range_and_the_scenes_end_loop_until_that_is_switched_off(open_app):
    app = open_app(Document(with_value(STREAM, "timeline.end", 0.1)))
    assert times_of(app, 8) == [1, 2, 3, 4, 5, 6, 1, 2]
    loop = app.application.playback.loop
    loop.chosen = 2 / 60, 4 / 60
    assert times_of(app, 4) == [3, 4, 3, 4]
    assert np.array_equal(app.read().position, stepped(STREAM, 4))
    loop.enabled = False
    assert times_of(app, 3) == [5, 6, 7]


@pytest.mark.parametrize(("path", "value"), [("emitter.0.scatter", 3), ("force.0.muted", True), ("seed", 5)])
def test_an_edit_while_paused_shows_at_the_same_moment(open_app, path, value):
    app, edited = open_app(Document(STREAM)), with_value(STREAM, path, value)
    app.play(40)
    app.application.paused = True
    app.application.document.edit(edited, path)
    arrive(app)
    assert app.application.at_rest
    assert np.array_equal(app.read().position, stepped(edited, 40))


def test_a_long_seek_takes_many_frames_and_the_last_one_asked_for_wins(open_app, monkeypatch):
    monkeypatch.setattr(playback, "_BUDGET", 0.0)
    app = open_app(Document(STREAM))
    app.play()
    app.application.paused = True
    app.application.playback.seek(60.0)
    app.play(3)
    assert app.application.playback.reached < 1
    assert (app.application.time, app.application.at_rest) == (60, False)
    app.application.playback.seek(0.1)
    arrive(app)
    assert np.array_equal(app.read().position, stepped(STREAM, 6))


def test_a_restart_while_paused_goes_to_0(open_app):
    app = open_app(Document(STREAM))
    app.play(10)
    app.application.paused = True
    app.application.restart()
    arrive(app)
    assert app.application.time == 0


@pytest.mark.parametrize("renderer", ["sprites", "splat"])
def test_a_soloed_sub_emitter_is_drawn_alone_while_its_parent_runs_on(open_app, renderer):
    look = {"size": 1, "brightness": 0.1}
    emitters = [
        {"name": "parent", "rate": 60, "lifetime": 0.05, "look": look | {"color": "#ff0000"}},
        {"parent": "parent", "burst": 2, "look": look | {"color": "#0000ff"}},
    ]
    app = open_app(Document(Scene(emitter=emitters, render={"renderer": renderer, "background": "#000000"})))
    pictures = []
    for app.application.solo in (frozenset({0}), frozenset({1})):
        app.play(10)
        pictures.append(np.frombuffer(app.surface.framebuffer.read(), np.uint8).reshape(-1, 3).sum(axis=0))
    assert pictures[0][0] > 3 * pictures[0][2]
    assert pictures[1][2] > 3 * pictures[1][0]
