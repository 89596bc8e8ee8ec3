"""The `Simulation` that `particles.run` hands to `on_frame`."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from particles.app.application import Application
from particles.runner.simulation import Simulation
from particles.scene.model import Scene


class WindowSimulation(Simulation):
    """It works on the application's own runner. Its edits show in the overlay, and closing it ends the run."""

    def __init__(self, application: Application, stop: Callable[[], None]) -> None:
        self.application = application
        self._runner = application.player.runner
        self._cleanup = ExitStack()
        self._cleanup.callback(stop)

    def _scene(self) -> Scene:
        return self.application.document.scene

    def _edit(self, scene: Scene) -> None:
        self.application.steer(scene)


@contextmanager
def steering(
    application: Application, on_frame: Callable[[Simulation], object] | None, stop: Callable[[], None]
) -> Iterator[Callable[[], object] | None]:
    """Yield what the loop is to call before each frame, if anything. Afterwards the simulation is closed."""
    if on_frame is None:
        yield None
        return
    with WindowSimulation(application, stop) as simulation:
        yield lambda: on_frame(simulation)
