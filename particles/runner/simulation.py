"""The public way to run and steer a scene from Python."""

import math
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self

from numpy.typing import ArrayLike

from particles.compute.runtime import Runtime
from particles.errors import InputError, ParticlesError
from particles.files import check_writable
from particles.formats.snapshot.file import split, write_snapshot
from particles.runner.runner import Runner, device_errors
from particles.runner.values import python_value_at, with_python_value
from particles.scene.model import Scene
from particles.scene.quantities import parse_size
from particles.solvers.base import State
from particles.solvers.particle_set import DeviceParticles
from particles.solvers.volume import Volume

if TYPE_CHECKING:
    import pyopencl as cl
    from PIL import Image

    from particles.runner.stills import StillRenderer


class Simulation:
    """A scene running on an OpenCL device. It needs no display, and no OpenGL until `render` is called.

    `device` picks the device whose name contains that text; by default the best one is used.
    """

    _runner: Runner | None = None
    _stills: "StillRenderer | None" = None

    def __init__(self, scene: Scene, *, device: str | None = None) -> None:
        if not isinstance(scene, Scene):
            raise TypeError(f"Simulation takes a scene from load_scene or make_scene, not {type(scene).__name__}.")
        self._given, saved = split(scene)
        with ExitStack() as stack:
            runtime = stack.enter_context(closing(Runtime.create(device)))
            with device_errors(runtime.device):
                self._runner = stack.enter_context(Runner(runtime, self._given, saved))
                self._runner.check(wait=False)
            self._cleanup = stack.pop_all()

    @property
    def time(self) -> float:
        """Simulated seconds since the start."""
        return self._open().engine.time

    def step(self, count: int = 1) -> None:
        """Advance by `count` steps of the scene's `step` seconds."""
        if not isinstance(count, Integral):
            raise InputError(f"step takes a whole number of steps, not {count!r:.40}.")
        if count < 0:
            raise InputError(f"Can't take {count} steps. To go back, call seek.")
        with self._running() as runner:
            runner.step(count)
            runner.check_now_and_then()

    def seek(self, seconds: float) -> None:
        """Go to the step that ends nearest to that time, with the very bits that stepping gives.

        Going forward carries on from the present. Going back replays the scene as it now is, without what was written.
        """
        with self._running() as runner:
            first = runner.engine.first_time
            if not (isinstance(seconds, Real) and first - runner.engine.scene.step / 2 <= seconds < math.inf):
                raise InputError(f"seek takes a time from {first:g} s on, not {seconds!r:.40}.")
            runner.timeline.seek(float(seconds))
            runner.check_now_and_then()

    def get(self, path: str) -> Any:
        """A value of the scene, by its `--set` path, as it is written: keyframes aren't applied. A table is a dict."""
        self._open()
        return python_value_at(self._scene(), path)

    def set(self, path: str, value: object) -> None:
        """Change a value of the running scene, by its `--set` path. A value that is refused changes nothing.

        The particles carry on, unless they were laid out from that value: then the scene starts again.
        """
        with self._running() as runner:
            self._edit(with_python_value(self._scene(), path, value))
            runner.check(wait=False)

    def read(self, solver: str | None = None) -> State:
        """The live particles, in order of id: all of them, or one solver's."""
        with self._running() as runner:
            state = runner.engine.read(solver)
            runner.check_now_and_then()
            return state

    def write(self, solver: str | None = None, /, **attributes: ArrayLike) -> None:
        """Overwrite attributes, with a row for each particle in the order of `read(solver)`, or one row for all.

        Nothing is written unless all of it is right.
        """
        with self._running() as runner:
            runner.engine.write(solver, **attributes)

    def read_volume(self) -> Volume:
        """The gas at its cells' centres: `density`, `temperature` and `fuel` [z][y][x], and `velocity` [z][y][x][3]."""
        with self._running() as runner:
            volume = runner.engine.read_volume()
            runner.check_now_and_then()
            return volume

    def write_volume(self, **fields: ArrayLike) -> None:
        """Overwrite any of those four, with an array of the shape that `read_volume` gives, or one value for all."""
        with self._running() as runner:
            runner.engine.write_volume(**fields)

    def buffers(self, solver: str | None = None) -> list[DeviceParticles]:
        """Each particle set's own device memory, for a kernel on `queue`. It is valid until the next step or edit."""
        with self._running() as runner:
            return runner.engine.buffers(solver)

    @property
    def queue(self) -> "cl.CommandQueue":
        """The OpenCL queue that the steps run on. Work that is put on it runs in order with them."""
        return self._open().runtime.queue

    def health(self) -> dict[str, float]:
        """The solvers' checks on themselves, such as energy drift or density error. `health_units` has their units."""
        with self._running() as runner:
            runner.check()
            return runner.engine.health(wait=True)

    def health_units(self) -> dict[str, str]:
        """The unit of each of `health`'s figures. That of a pure number is empty."""
        with self._running() as runner:
            return {name: runner.engine.health_unit(name) for name in runner.engine.health(wait=True)}

    def render(self, size: tuple[int, int] = (1280, 720), *, transparent: bool = False) -> "Image.Image":
        """An RGBA picture of `size` = (width, height), through the scene's camera.

        A notebook shows it, `np.asarray` gives its pixels, and its `save` writes a file.
        """
        from PIL import Image

        from particles.runner.stills import StillRenderer

        size = parse_size(size if isinstance(size, str) else "x".join(map(str, size)))
        with self._running() as runner:
            if not self._stills:
                self._stills = StillRenderer(runner)
                self._close_stills = weakref.finalize(self, self._stills.close)
            return Image.fromarray(self._stills.render(size, transparent))

    def save(self, path: str | PathLike[str]) -> None:
        """Write a .snapshot. `load_scene` reads it as a scene that carries on from here, with the same bits."""
        check_writable(Path(path))
        with self._running() as runner:
            write_snapshot(Path(path), runner.engine.scene, runner.engine.save())

    def close(self) -> None:
        """Free the device's memory."""
        self.__exit__(None, None, None)

    def __repr__(self) -> str:
        if not (runner := self._runner):
            return "<closed simulation>"
        solvers, device = " and ".join(runner.engine.solvers), runner.runtime.device.name.strip()
        return f"<simulation of {solvers} at {runner.engine.time:g} s on {device}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        runner, self._runner = self._runner, None
        if self._stills:
            self._close_stills()
            self._stills = None
        if runner:
            with device_errors(runner.runtime.device):
                self._cleanup.__exit__(kind, error, trace)

    def _scene(self) -> Scene:
        return self._given

    def _edit(self, scene: Scene) -> None:
        self._open().edit(scene)
        self._given = scene

    def _open(self) -> Runner:
        if self._runner is None:
            raise ParticlesError("This simulation is closed.")
        return self._runner

    @contextmanager
    def _running(self) -> Iterator[Runner]:
        runner = self._open()
        with device_errors(runner.runtime.device):
            yield runner
