"""The frame loop, in a window and without one."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from particles.app.application import Application
from particles.app.offscreen import Offscreen
from particles.app.options import Options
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


def run_window(application: Application, window: "Window", overlay: "Overlay", finish: Finish) -> None:
    timer = application.player.timer

    def frame() -> None:
        overlay.update()  # input becomes edits to the scene
        application.follow_edits()
        timer.lap("input and edits")
        if not window.minimised:
            application.draw(window.framebuffer, window.size)  # see Player.frame
            timer.start_pass("overlay")
        overlay.draw()
        timer.start_pass("")
        timer.lap("overlay")
        window.swap()
        timer.rest("swap")
        timer.end_frame()  # waits for the frame before this one

    def finished() -> bool:
        return overlay.finished or finish.reached(timer.record.frame)

    def frame_while_resizing() -> None:
        if idle:
            application.rest()
        if not finished():
            frame()

    while not finished():
        idle = window.minimised or (application.at_rest and not overlay.busy)
        touched = window.poll(_NAP if idle else 0.0, frame_while_resizing)
        if idle:
            application.rest()
            if not (application.follow_edits() or touched):
                continue
        frame()


def run_headless(application: Application, surface: Offscreen, finish: Finish) -> None:
    timer = application.player.timer
    while not finish.reached(timer.record.frame):
        application.draw(surface.framebuffer, surface.size)
        timer.end_frame()


@contextmanager
def finishing(options: Options) -> Iterator[Finish]:
    """A request to stop ends the loop after its frame, so that logs and videos are finished."""
    finish = Finish(options)
    with stop_requests(finish.stop):
        yield finish
