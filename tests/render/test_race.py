from contextlib import closing

import numpy as np
import pytest

from particles.app.offscreen import Offscreen
from particles.app.player import Player
from particles.interop import connect
from particles.interop.contexts import close_context, headless_context
from particles.render.race import Race
from particles.scene.model import Scene


def run(tiles_ms, opengl_ms, frames, subject=lambda frame: None):
    """Each frame's choice, and how often the device was waited for. A way's first frame is slow."""
    now, waits, choices = [0.0], [], []
    race = Race(lambda: waits.append(1), lambda: now[0])
    for frame in range(frames):
        tiles = race.tiles(subject(frame))
        race.start()
        now[0] += (tiles_ms if tiles else opengl_ms)(frame) + 500 * (choices[-1:] != [tiles])
        race.finish()
        choices.append(tiles)
    return choices, len(waits)


@pytest.mark.parametrize(("opengl", "winner", "trials"), [(1, False, None), (1.9, True, 3), (13, True, 2)])
def test_the_faster_way_wins_and_a_hopeless_one_is_hardly_tried(opengl, winner, trials):
    choices, waits = run(lambda _: 2, lambda _: opengl, 150)
    assert set(choices[30:]) == {winner}
    assert trials is None or choices.count(False) == trials
    assert waits <= 12


def test_a_scene_that_fills_up_is_timed_again():
    choices, _ = run(lambda _: 2, lambda frame: 1 if frame < 100 else 9, 300)
    assert (choices[100], choices[-1]) == (False, True)


def test_a_scene_that_keeps_changing_is_never_timed():
    assert run(lambda _: 2, lambda _: 1, 100, subject=lambda frame: frame // 5) == ([True] * 100, 0)


def test_a_race_between_the_two_ways_of_blending_does_not_show(monkeypatch):
    monkeypatch.setattr("particles.render.graphics.is_software", lambda name: False)
    smoke = {"shape": "sphere", "burst": 500, "look": {"blend": "alpha", "size": 0.3, "color": "#ff803080"}}
    scene = Scene(emitter=[smoke], collider=[{"kind": "plane", "visible": True}])
    gl, pictures = headless_context(), {}
    with (
        connect(gl) as link,
        closing(Offscreen(gl, (96, 54))) as surface,
        Player(gl, link, scene, (96, 54), id) as player,
    ):
        for frame in range(26):
            player.frame(surface.framebuffer, steps=int(frame == 0))
            pictures[player.renderer.way] = np.frombuffer(surface.framebuffer.read(), np.uint8).astype(int)
    close_context(gl)
    assert np.abs(pictures["tiles"] - pictures["OpenGL"]).max() <= 1
