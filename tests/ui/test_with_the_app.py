"""The overlay on the real app: what the hand does reaches the particles."""

from contextlib import ExitStack, closing

import numpy as np
import pytest

from particles.app.application import Application
from particles.app.options import Options
from particles.app.window import Window
from particles.editing.document import Document
from particles.interop import connect
from particles.scene.model import Scene
from particles.ui.overlay import Overlay
from tests.ui.user import User

SCENE = {"emitter": [{"rate": 600, "lifetime": 0.1}], "force": [{"kind": "code", "code": "drag = 0;"}]}


@pytest.fixture
def running(screen, monkeypatch):
    """The user, the app, and a function that runs some frames and returns the particles."""
    with ExitStack() as stack:
        window = stack.enter_context(Window((960, 540), vsync=False))
        link = stack.enter_context(connect(window.gl, "copy"))
        document = Document(Scene(**SCENE, render={"bloom": 0}).with_trust())
        stack.callback(document.close, discard=True)
        studio = stack.enter_context(
            closing(Application(window.gl, link, window.size, document, Options(lockstep=True)))
        )
        user = User(window, stack.enter_context(closing(Overlay(window, studio))), monkeypatch.setattr)

        def run(frames=8):
            user.wait(lambda: not (studio.follow_edits() or studio.compiling))
            for _ in range(frames):
                studio.draw(window.framebuffer, window.size)
                studio.player.timer.end_frame()
            user.settle()
            return studio.player.engine.read()

        yield user, studio, run


def test_a_slider_the_right_button_and_typed_code_each_change_the_simulation(running):
    user, studio, run = running
    assert not run().velocity.any()

    user.drag("emitter.0.velocity.1", 34)
    assert np.allclose(run().velocity, (0, 4, 0), atol=0.15)
    user.press("ctrl+z")

    user.move(540, 270)
    user.xdotool("mousedown", 3)
    pulled = run().velocity
    user.xdotool("mouseup", 3)
    assert pulled[:, 0].mean() > 0.1

    user.click("force tab")
    user.move(600, 440)
    user.xdotool("click", 1)
    user.press("ctrl+a")
    user.type("drag = 0;\nacceleration.z = gale;")
    user.wait(lambda: "gale" in studio.document.scene.force[0].code)
    assert len(run()) > 0, "the last good version runs on"
    assert user.sees("Line 2:")
    assert user.sees("gale")
