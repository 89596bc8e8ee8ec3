from contextlib import ExitStack, closing

import pytest

from particles.app.application import Application
from particles.app.offscreen import Offscreen
from particles.app.options import Options
from particles.editing.document import Document
from particles.interop import connect
from particles.interop.contexts import close_context, headless_context
from particles.scene.model import Scene

SIZE = (64, 36)


class App:
    """An application with no window, played frame by frame."""

    def __init__(self, application, surface):
        self.application, self.surface = application, surface

    def play(self, frames=1):
        for _ in range(frames):
            self.application.follow_edits()
            self.application.draw(self.surface.framebuffer, SIZE)
            self.application.player.timer.end_frame()

    def settle(self):
        """Play until the last edit has been prepared; returns the frames that took."""
        frames = 1
        self.play()
        while self.application.compiling:
            self.play()
            frames += 1
        return frames

    def read(self):
        return self.application.player.engine.read()


@pytest.fixture(scope="module")
def linked():
    gl = headless_context()
    with connect(gl) as link:
        yield gl, link
    close_context(gl)


@pytest.fixture
def open_app(linked):
    with ExitStack() as stack:

        def open_one(document=None, waiter=None, **options):
            document = document or Document(
                Scene(emitter=[{"rate": 600, "scatter": 1}], force=[{"kind": "drag"}]).with_trust()
            )
            surface = stack.enter_context(closing(Offscreen(linked[0], SIZE)))
            return App(
                stack.enter_context(
                    closing(Application(*linked, SIZE, document, Options(**{"lockstep": True} | options), None, waiter))
                ),
                surface,
            )

        yield open_one
