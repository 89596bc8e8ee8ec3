"""A running scene: its engine, its edits and its notices. Nothing here needs OpenGL."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Self

import pyopencl as cl

from particles.compute.devices import describe
from particles.compute.runtime import Runtime
from particles.errors import MachineError
from particles.runner.notices import Announcer
from particles.runner.timeline import Seeker
from particles.scene.model import Scene
from particles.solvers.base import Saved
from particles.solvers.counts import nominal_count
from particles.solvers.drawable import SplatTarget
from particles.solvers.engine import Engine
from particles.solvers.prepared import Prepared

_STEPS_BETWEEN_CHECKS = 32  # a check can cost as much as a step


class Runner:
    """Runs `scene` on `runtime`, from time 0 or from a `saved` state. A `Viewport` draws it.

    `drawing_bytes` gives the memory that drawing a scene takes for each particle, so that a count is chosen, or
    refused, with room for the picture. Leaving a `with` block announces the last notices and frees the particles.
    """

    def __init__(
        self,
        runtime: Runtime,
        scene: Scene,
        saved: Saved | None = None,
        drawing_bytes: Callable[[Scene], int] = lambda _: 0,
    ) -> None:
        self.runtime = runtime
        self.announcer = Announcer()
        self._drawing_bytes = drawing_bytes
        self.engine = Engine(runtime, self.prepare(scene), saved)
        self.timeline = Seeker(self.engine)
        self._counted: tuple[Scene | None, int] = None, 0
        self._checked_at: int | None = None  # the step of the last thorough check

    @property
    def count(self) -> int:
        """About how many particles the scene asks for."""
        return self.engine.scene.count or self.nominal_count

    @property
    def nominal_count(self) -> int:
        """How many it has as it is written, leaving its count aside."""
        if self._counted[0] is not self.engine.scene:
            self._counted = self.engine.scene, nominal_count(self.engine.scene)
        return self._counted[1]

    def prepare(self, scene: Scene) -> Prepared:
        """Read a scene's files and compile its kernels, for the engine to adopt. Any thread may call this."""
        return Engine.prepare(self.runtime, scene, self._drawing_bytes(scene))

    def tune(self, scene: Scene, *, gradually: bool = False) -> bool:
        """Carry on with `scene` if it differs in numbers only, and return whether it did."""
        return self.engine.tune(scene, self._drawing_bytes(scene), gradually=gradually)

    def edit(self, scene: Scene) -> None:
        """Carry on with `scene`, and wait for the compiler if it needs one. `HotReloader` does this without waiting."""
        if not self.tune(scene):
            self.engine.adopt(self.prepare(scene))

    def step(self, count: int = 1, splat: SplatTarget | None = None) -> None:
        """Queue `count` steps. The last one may draw into `splat`."""
        self.timeline.step(count, splat)

    def check(self, *, wait: bool = True) -> None:
        """Announce what the solvers have to say. Without `wait` it may be a few frames old, and nothing stalls."""
        if wait:
            self._checked_at = self.engine.steps
        self.announcer.announce(self.engine.notices(wait=wait))

    def check_now_and_then(self) -> None:
        """For loops that may wait for the device: a thorough `check` every few dozen steps, or else a quick one."""
        last = self._checked_at
        self.check(wait=last is None or abs(self.engine.steps - last) >= _STEPS_BETWEEN_CHECKS)

    def close(self) -> None:
        self.timeline.checkpoints.kept = []
        self.engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        try:
            if not error:
                self.check()
        finally:
            self.close()


@contextmanager
def device_errors(device: cl.Device) -> Iterator[None]:
    """Turn a driver's error into a `MachineError` that says what happened."""
    try:
        yield
    except cl.Error as error:
        raise MachineError(describe_failure(device, error)) from error


def describe_failure(device: cl.Device, error: cl.Error) -> str:
    cause = (
        "It ran out of memory. Lower the count or the size."
        if isinstance(error, cl.MemoryError)
        else "It may have run out of memory, or its driver was reset, as happens when a kernel takes too long. "
        "Try a lower count."
    )
    return f"{describe(device)} failed: {error}. {cause}"
