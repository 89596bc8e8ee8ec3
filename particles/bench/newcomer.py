"""A newcomer's first minutes, acted out in a real window. The `first-minutes` case runs this with cold caches.

It prints JSON: when the window first showed a picture, and for each thing that the newcomer does, the longest time
between two pictures until its result had been on screen for a few frames.
"""

import json
import sys
import time
from collections.abc import Iterator

from particles.app.application import Application
from particles.app.launch import DEFAULT_SCENE, play_in_window
from particles.app.options import Options
from particles.app.steering import WindowSimulation
from particles.app.window import Window
from particles.editing.document import Document
from particles.errors import MachineError
from particles.formats.settings import apply_setting
from particles.runner.simulation import Simulation
from particles.ui.editing.templates import with_new_item

_EDITS = ("force.0.strength=2", "force.0.muted=true", "render.trails=0.3", "count=20k", "emitter.0.look.blend=alpha")
_ADDED_SOLVERS = ("fluid", "granular")
_FRAMES_AFTER = 8


class _WatchedWindow(Window):
    def __init__(self) -> None:
        super().__init__()
        self.activity = "start"
        self.appeared = self._shown = 0.0  # by the wall clock, which the parent process shares
        self.longest_gaps: dict[str, float] = {}

    def swap(self) -> None:
        super().swap()
        now = time.time()
        if self.appeared:
            self.longest_gaps[self.activity] = max(self.longest_gaps.get(self.activity, 0.0), now - self._shown)
        self.appeared, self._shown = self.appeared or now, now


def main(device: str, *scenes: str) -> None:
    script: Iterator[None] | None = None

    def on_frame(simulation: Simulation) -> None:
        nonlocal script
        assert isinstance(simulation, WindowSimulation)
        script = script or _act(simulation, window, scenes)
        next(script, None)

    with _WatchedWindow() as window:
        options = Options(device=device, seconds=3600, on_frame=on_frame)
        play_in_window(window, Document.open(DEFAULT_SCENE), options, None)
    print(json.dumps({"appeared": window.appeared, "gaps": window.longest_gaps}))


def _act(simulation: WindowSimulation, window: _WatchedWindow, scenes: tuple[str, ...]) -> Iterator[None]:
    """Yields after each frame. Edits reach the document, as the overlay's do."""
    application = simulation.application
    yield from _settle(application)
    for setting in _EDITS:
        window.activity = f"edit {setting}"
        application.document.steer(apply_setting(application.document.scene, setting))
        yield from _settle(application)
    for solver in _ADDED_SOLVERS:
        window.activity = f"add a {solver} emitter"
        application.document.steer(with_new_item(application.document.scene, "emitter", "disc", solver=solver))
        yield from _settle(application)
    for name in scenes:
        window.activity = f"open {name}"
        application.document.close()
        application.document = Document.open(name)
        yield from _settle(application)
    simulation.close()


def _settle(application: Application) -> Iterator[None]:
    yield
    while application.compiling:
        yield
    if application.problem:
        raise MachineError(application.problem)
    for _ in range(_FRAMES_AFTER):
        yield


if __name__ == "__main__":
    main(*sys.argv[1:])
