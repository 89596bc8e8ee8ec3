"""The public way to run a scene without a window."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from types import TracebackType
from typing import Self

import pyopencl as cl

from particles.compute.runtime import Runtime
from particles.errors import InputError, MachineError, ParticlesError
from particles.files import check_writable
from particles.formats.snapshot.file import split, write_snapshot
from particles.scene.model import Scene
from particles.solvers.base import State
from particles.solvers.engine import Engine


class Simulation:
    """A scene running on an OpenCL device. It needs no display and no OpenGL.

    `device` picks the device whose name contains that text; by default the best one is used.
    """

    def __init__(self, scene: Scene, *, device: str | None = None) -> None:
        if not isinstance(scene, Scene):
            raise TypeError(f"Simulation takes a scene from load_scene, not {type(scene).__name__}.")
        scene, saved = split(scene)
        runtime = Runtime.create(device)
        self._running: Engine | None = Engine(runtime, Engine.prepare(runtime, scene), saved)

    @property
    def time(self) -> float:
        """Simulated seconds since the start."""
        return self._engine.time

    def step(self, count: int = 1) -> None:
        """Advance by `count` steps of the scene's `step` seconds."""
        if count < 0:
            raise InputError(f"Can't take {count} steps: time only runs forwards.")
        with _device_errors():
            self._engine.step(count)

    def read(self) -> State:
        """The live particles, in order of id."""
        with _device_errors():
            return self._engine.read()

    def health(self) -> dict[str, float]:
        """The solver's checks on itself, such as energy, density error or order."""
        with _device_errors():
            return self._engine.health(wait=True)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a .snapshot. `load_scene` reads it as a scene that carries on from here, with the same bits."""
        check_writable(Path(path))
        with _device_errors():
            write_snapshot(Path(path), self._engine.scene, self._engine.save())

    def close(self) -> None:
        """Free the device's memory."""
        if self._running:
            engine, self._running = self._running, None
            engine.runtime.close()
            engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()

    @property
    def _engine(self) -> Engine:
        if self._running is None:
            raise ParticlesError("This simulation is closed.")
        return self._running


@contextmanager
def _device_errors() -> Iterator[None]:
    try:
        yield
    except cl.Error as error:
        raise MachineError(f"The device failed: {error}. If it ran out of memory, lower the count.") from error
