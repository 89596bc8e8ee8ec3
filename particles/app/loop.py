"""The frame loop, in a window and without one."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import pyopencl as cl

from particles.app.application import Application
from particles.app.offscreen import Offscreen
from particles.app.options import Options
from particles.app.waiter import Waiter
from particles.stopping import stop_requests

if TYPE_CHECKING:
    from particles.app.window import Window
    from particles.ui.overlay import Overlay

_NAP = 0.1  # seconds between looks at files and signals, while nothing moves


class Finish:
    """When to stop: after the frames or seconds asked for, or on Ctrl-C, SIGTERM or a closed terminal."""

    def __init__(self, options: Options) -> None:
        self.signalled = False
        self._frames = options.frames or math.inf
        self._deadline = time.perf_counter() + (options.seconds or math.inf)

    def stop(self) -> None:
        self.signalled = True

    def reached(self, frames: int) -> bool:
        return self.signalled or frames >= self._frames or (frames > 0 and time.perf_counter() >= self._deadline)


class WindowLoop:
    """Draws frames until the window closes, and sleeps while nothing moves."""

    def __init__(
        self, application: Application, window: "Window", overlay: "Overlay", waiter: Waiter, finish: Finish
    ) -> None:
        self._application, self._window, self._overlay = application, window, overlay
        self._waiter, self._finish = waiter, finish
        self._timer = application.player.timer
        self._idle = self._resizing = False
        self._before_frame: Callable[[], object] | None = None
        waiter.redraw = self._redraw_in_stall

    def run(self, before_frame: Callable[[], object] | None = None) -> None:
        application, window = self._application, self._window
        self._before_frame = before_frame
        while not self._finished():
            self._idle = window.minimised or (application.at_rest and not self._overlay.busy)
            touched = window.poll(_NAP if self._idle else 0.0, self._frame_while_resizing)
            try:
                if self._idle:
                    application.rest()
                    if not (application.follow_edits() or touched):
                        continue
                self._frame()
            except cl.Error as error:
                application.fail(error)

    def _frame(self) -> None:
        application, window, overlay, timer = self._application, self._window, self._overlay, self._timer
        overlay.update()  # input becomes edits to the scene
        application.follow_edits()
        if self._before_frame and not application.failure:
            self._before_frame()
        timer.lap("input and edits")
        if not window.minimised:
            application.draw(window.framebuffer, window.size)  # see Player.frame
            timer.start_pass("overlay")
        overlay.draw()
        timer.start_pass("")
        timer.lap("overlay")
        window.swap()
        timer.rest("swap")
        self._waiter.frame_shown()
        if application.failure:
            timer.abandon()
        else:
            timer.end_frame()  # waits for the frame before this one

    def _finished(self) -> bool:
        return self._overlay.finished or self._finish.reached(self._timer.record.frame)

    def _frame_while_resizing(self) -> None:
        if self._idle:
            self._application.rest()
        self._resizing = True
        try:
            if not self._finished():
                self._frame()
        finally:
            self._resizing = False

    def _redraw_in_stall(self) -> None:
        """The overlay works as usual, over the last picture of the scene."""
        window, guard = self._window, self._application.guard
        assert guard
        if not self._resizing:  # then this is inside `poll`, which must not be called again
            window.poll()
        self._overlay.update()
        if not window.minimised:
            guard.show_picture(window.framebuffer)
            self._overlay.draw()
            window.swap()


def run_headless(
    application: Application, surface: Offscreen, finish: Finish, before_frame: Callable[[], object] | None = None
) -> None:
    timer = application.player.timer
    while not finish.reached(timer.record.frame):
        if before_frame:
            before_frame()
        application.draw(surface.framebuffer, surface.size)
        timer.end_frame()


@contextmanager
def finishing(options: Options) -> Iterator[Finish]:
    """A request to stop ends the loop after its frame, so that logs and videos are finished."""
    finish = Finish(options)
    with stop_requests(finish.stop):
        yield finish
