from contextlib import ExitStack, closing

import pytest

from particles.app.offscreen import Offscreen
from particles.app.options import Options
from particles.app.studio import Studio
from particles.editing.document import Document
from particles.interop import connect
from particles.interop.contexts import close_context, headless_context
from particles.scene.model import Scene

SIZE = (64, 36)


class App:
    """A studio with no window, played frame by frame."""

    def __init__(self, studio, surface):
        self.studio, self.surface = studio, surface

    def play(self, frames=1):
        for _ in range(frames):
            self.studio.follow_edits()
            self.studio.draw(self.surface.framebuffer, SIZE)
            self.studio.stage.timer.end_frame()

    def settle(self):
        """Play until the last edit has been prepared; returns the frames that took."""
        frames = 1
        self.play()
        while self.studio.compiling:
            self.play()
            frames += 1
        return frames

    def read(self):
        return self.studio.stage.engine.read()


@pytest.fixture(scope="module")
def linked():
    gl = headless_context()
    with connect(gl) as link:
        yield gl, link
    close_context(gl)


@pytest.fixture
def open_app(linked):
    with ExitStack() as stack:

        def open_one(document=None, **options):
            document = document or Document(
                Scene(emitter=[{"rate": 600, "scatter": 1}], force=[{"kind": "drag"}]).with_trust()
            )
            surface = stack.enter_context(closing(Offscreen(linked[0], SIZE)))
            return App(
                stack.enter_context(closing(Studio(*linked, SIZE, document, Options(lockstep=True, **options)))),
                surface,
            )

        yield open_one
