"""A running scene: its solver, its clock and its keyframes."""

import traceback
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import pyopencl as cl

from particles.compute.runtime import Runtime
from particles.errors import InputError, ParticlesError
from particles.formats.snapshot.file import Snapshot
from particles.scene.animation import Animation
from particles.scene.model import Scene, same_scene
from particles.solvers.base import Pointer, Saved, Solver, State, Tick
from particles.solvers.cloud import Cloud, SplatTarget
from particles.solvers.counts import with_count_for
from particles.solvers.registry import solver_class
from particles.solvers.saved import blaming_state, check_clock, check_state

_STEPS_BETWEEN_MARKS = 16  # at most two such batches wait in the queue
_WARM_UP_STEPS_AT_ONCE = 8


@dataclass(frozen=True)
class Prepared:
    """A scene with its files read and its programs built."""

    scene: Scene
    plan: Any


class Engine:
    """Steps a scene on a runtime. The app and `Simulation` both drive one."""

    def __init__(self, runtime: Runtime, prepared: Prepared, saved: Saved | None = None) -> None:
        """Start a scene from time 0, from what `save` returned, or from a snapshot's `saved`."""
        self.runtime = runtime
        self.pointer: Pointer | None = None
        self._epoch, self._epoch_steps = 0.0, 0  # the time and the steps when the step's length last changed
        self._warm_up: Iterator[None] | None = None
        self._marks: deque[cl.Event] = deque()
        self._start(prepared, saved)

    @staticmethod
    def prepare(runtime: Runtime, scene: Scene, drawing_bytes: int = 0) -> Prepared:
        """The slow part of starting or restructuring a scene. Any thread may call it."""
        scene = with_count_for(runtime, scene, drawing_bytes)
        return Prepared(scene, solver_class(scene.solver).prepare(runtime, scene))

    @staticmethod
    def precompile(prepared: Prepared) -> None:
        """Have the driver finish compiling, on a thread that can afford the wait."""
        solver_class(prepared.scene.solver).rehearse(prepared.plan)

    @staticmethod
    def structure(scene: Scene) -> object:
        """Equal for two scenes that the same compiled code serves."""
        return scene.solver, solver_class(scene.solver).structure(scene)

    @property
    def scene(self) -> Scene:
        """The scene as it was given, with its count settled."""
        return self.prepared.scene

    @property
    def time(self) -> float:
        return self._epoch + (self.steps - self._epoch_steps) * self.scene.step

    def scene_at(self, time: float) -> Scene:
        return self._animation.at(time)

    def tune(self, scene: Scene, drawing_bytes: int = 0) -> bool:
        """Carry on with `scene`, if it differs in numbers only. If not, return False: it needs `prepare`, `adopt`."""
        kind = type(self.solver)
        if scene.solver != self.scene.solver:
            return False
        scene = with_count_for(self.runtime, scene, drawing_bytes)
        if kind.structure(scene) != kind.structure(self.scene):
            return False
        self.adopt(Prepared(scene, self.prepared.plan))
        return True

    def adopt(self, prepared: Prepared) -> None:
        """Carry on with another scene. The particles stay, unless what they started from has changed."""
        scene = prepared.scene
        if not _same_origin(scene, self.scene):
            self.restart(prepared)
            return
        if prepared.plan is not self.prepared.plan:
            self.solver.adopt(scene, prepared.plan)
        self.solver.retune(scene)
        if scene.step != self.scene.step:
            self._epoch, self._epoch_steps = self.time, self.steps
        self._use(prepared)

    def restart(self, prepared: Prepared | None = None, saved: Saved | None = None, *, gradually: bool = False) -> None:
        """Go back to time 0, or to `saved`. If the new scene can't start, the old one starts again.

        With `gradually`, the warm-up takes the place of the next steps, so that a window can go on drawing.
        """
        previous = self.prepared
        self._drop_solver()  # the old particles and the new may not fit together
        try:
            self._start(prepared or previous, saved, gradually)
        except (ParticlesError, cl.Error) as error:
            traceback.clear_frames(error.__traceback__)  # they hold the failed solver's memory
            self._drop_solver()
            self._start(previous, None, gradually)
            raise

    @property
    def warming_up(self) -> bool:
        return self._warm_up is not None

    def step(self, count: int = 1, splat: SplatTarget | None = None) -> None:
        """Queue `count` steps. The last one may draw into `splat`."""
        if self._warm_up:
            self._continue_warm_up(_WARM_UP_STEPS_AT_ONCE)
            return
        for left in reversed(range(count)):
            time, dt = self.time, self.scene.step
            self.steps += 1
            self.current = self.scene_at(self.time)
            self.solver.step(Tick(self.current, time, dt, self.pointer, None if left else splat))
            if self.steps % _STEPS_BETWEEN_MARKS == 0:
                self._marks.append(cl.enqueue_marker(self.runtime.queue))
                if len(self._marks) > 1:
                    self._marks.popleft().wait()

    def read(self) -> State:
        """Wait for the device, and copy the live particles to the host."""
        return self.solver.read(self.time)

    def alive(self, *, wait: bool = False) -> int | None:
        """How many particles there are. Without `wait` it may be a few frames old, or not known yet."""
        return self.solver.alive(wait=wait)

    def health(self, *, wait: bool = False) -> dict[str, float]:
        """The solvers' checks on themselves. Without `wait`, the last that arrived."""
        return self.solver.health(wait=wait)

    def health_unit(self, name: str) -> str:
        return self.solver.HEALTH.get(name, "")

    def notices(self, *, wait: bool = False) -> list[str]:
        """Sentences about what a solver had to clamp, drop or approximate. Without `wait`, a few frames late."""
        if wait:
            self.solver.health(wait=True)
            self.solver.notices()
            self.runtime.finish()
        return self.solver.notices() + self.scene.ignored()

    def clouds(self) -> list[Cloud]:
        return self.solver.clouds(self.current)

    def save(self) -> Saved:
        self._continue_warm_up()
        clock = {"steps": self.steps, "epoch": self._epoch, "epoch_steps": self._epoch_steps}
        return {"clock": clock, "solver": self.solver.save()}

    def close(self) -> None:
        self._marks.clear()
        self._drop_solver()

    def _drop_solver(self) -> None:
        self._warm_up = None
        self.__dict__.pop("solver", None)

    def _continue_warm_up(self, most: int | None = None) -> None:
        if self._warm_up and sum(1 for _ in islice(self._warm_up, most)) != most:
            self._warm_up = None

    def _start(self, prepared: Prepared, saved: Saved | None, gradually: bool = False) -> None:
        if saved and "snapshot" in saved:
            self._resume(prepared, saved["snapshot"])
        else:
            self._begin(prepared, saved)
            self._continue_warm_up(1 if gradually else None)

    def _resume(self, prepared: Prepared, snapshot: Snapshot) -> None:
        """Take up a snapshot as it was saved. Whatever `prepared` has changed since then comes after, as an edit."""
        own = prepared
        if not same_scene(snapshot.scene, prepared.scene):
            own = self.prepare(self.runtime, snapshot.scene.with_trust(prepared.scene.trusted))
        if not _same_origin(own.scene, prepared.scene):
            raise InputError(
                f"{snapshot.path}: its particles can't carry on with another solver, count, seed or groups. "
                "Leave those as they are, or start from a scene."
            )
        with blaming_state(snapshot.path):
            check_clock(snapshot.state, own.scene)
            self._begin(own, snapshot.state, check=True)
        if own is not prepared:
            self.adopt(prepared)

    def _begin(self, prepared: Prepared, saved: Saved | None, *, check: bool = False) -> None:
        clock = saved["clock"] if saved else {}
        self.steps: int = clock.get("steps", 0)
        self._epoch = clock.get("epoch", 0.0)
        self._epoch_steps = clock.get("epoch_steps", 0)
        self._use(prepared)
        self.solver: Solver[Any] = solver_class(self.scene.solver)(self.runtime, self.current, prepared.plan)
        self.solver.retune(self.scene)
        if saved:
            if check:
                check_state(saved.get("solver"), self.solver, self.current, self.time)
            self.solver.restore(saved["solver"])
        else:
            self._warm_up = self.solver.warm_up(self.scene_at)

    def _use(self, prepared: Prepared) -> None:
        self.prepared = prepared
        self._animation = Animation(prepared.scene, prepared.scene.keyframe)
        self.current = self.scene_at(self.time)  # the scene now, with its keyframes applied


def _same_origin(scene: Scene, other: Scene) -> bool:
    kind = solver_class(scene.solver)
    return scene.solver == other.solver and kind.origin(scene) == kind.origin(other)
