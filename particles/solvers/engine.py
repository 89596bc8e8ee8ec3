"""A running scene: a solver for each of its systems, its clock and its keyframes."""

import traceback
from collections import deque
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import islice
from time import perf_counter
from typing import Any

import pyopencl as cl
from numpy.typing import ArrayLike

from particles.compute.runtime import Runtime
from particles.errors import InputError, ParticlesError
from particles.formats.snapshot.file import Snapshot
from particles.scene.animation import Animation
from particles.scene.model import Scene, same_scene
from particles.scene.solvers import SolverName
from particles.scene.systems import systems_of
from particles.solvers import access
from particles.solvers.base import Pointer, Solver, Tick
from particles.solvers.copies import copied
from particles.solvers.counts import counted_systems, with_count_for
from particles.solvers.drawable import Drawable, SplatTarget
from particles.solvers.driven_looks import DrivenLooks
from particles.solvers.particle_set import DeviceParticles
from particles.solvers.prepared import Prepared, scene_files, structure_of
from particles.solvers.registry import solver_class
from particles.solvers.saved import LATEST, Saved, blaming_state, number, part, require, within
from particles.solvers.state import State
from particles.solvers.volume import DeviceVolume, Volume, checked_fields
from particles.solvers.warm_up import warm_up_stages

_STEPS_BETWEEN_MARKS = 16  # at most two such batches wait in the queue
_WARM_UP_STEPS_AT_ONCE = 4
_WARM_UP_SLICE = 0.03  # seconds of a frame


class Engine:
    """Steps a scene on a runtime. The runner drives one."""

    def __init__(self, runtime: Runtime, prepared: Prepared, saved: Saved | None = None) -> None:
        """Start a scene from time 0, from what `save` returned, or from a snapshot's `saved`."""
        self.runtime = runtime
        self.pointer: Pointer | None = None
        self.origin: Saved | None = None  # the state that the run began from, if not from the scene's start
        self.first_time = 0.0  # of the run
        self.disturbed = False  # by an edit, the mouse or a write: a run from the origin would now give other particles
        self.solvers: dict[SolverName, Solver[Any]] = {}  # in the order in which they step
        self._epoch, self._epoch_steps = 0.0, 0  # the time and the steps when the step's length last changed
        self._warm_up: Iterator[None] | None = None
        self._waiting: set[SolverName] = set()  # for their turn to join the warm-up
        self._driven_looks = DrivenLooks(runtime)
        self._marks: deque[cl.Event] = deque()
        self._start(prepared, saved)

    @staticmethod
    def prepare(runtime: Runtime, scene: Scene, drawing_bytes: int = 0) -> Prepared:
        """The slow part of starting or restructuring a scene. Any thread may call it."""
        return Prepared.make(runtime, scene, drawing_bytes)

    @staticmethod
    def precompile(prepared: Prepared) -> None:
        """Have the driver finish compiling, on a thread that can afford the wait."""
        for name, plan in prepared.plans.items():
            solver_class(name).precompile(plan)

    @staticmethod
    def structure(scene: Scene) -> object:
        """Equal for two scenes that the same compiled code serves."""
        return structure_of(systems_of(scene)), scene_files(scene)

    @property
    def scene(self) -> Scene:
        """The scene as it was given, with its count settled."""
        return self.prepared.scene

    @property
    def solver(self) -> Solver[Any]:
        """That of the scene's own system, or else of its first."""
        return self.solvers.get(self.scene.solver) or next(iter(self.solvers.values()))

    @property
    def time(self) -> float:
        return self._epoch + (self.steps - self._epoch_steps) * self.scene.step

    def scene_at(self, time: float) -> Scene:
        """The scene with its keyframes, bindings and camera file applied."""
        scene, track = self._animation.at(time), self.prepared.camera
        if not track:
            return scene
        return scene.model_copy(update={"camera": track.applied(scene.camera, time / scene.time_scale)})

    def refresh(self) -> None:
        """Apply the tracks again at the present time, since a live input has changed."""
        self._show(self.time)

    def tune(self, scene: Scene, drawing_bytes: int = 0, *, gradually: bool = False) -> bool:
        """Carry on with `scene`, if it differs in numbers only. If not, return False: it needs `prepare`, `adopt`."""
        if scene_files(scene) != scene_files(self.scene):
            return False
        scene = with_count_for(self.runtime, scene, drawing_bytes)
        systems = counted_systems(scene)
        if structure_of(systems) != structure_of(self.prepared.systems):
            return False
        self.adopt(replace(self.prepared, scene=scene, systems=systems), gradually=gradually)
        return True

    def adopt(self, prepared: Prepared, *, gradually: bool = False) -> None:
        """Carry on with another scene. The particles stay, unless what they started from has changed."""
        if not prepared.continues(self.prepared):
            self.restart(prepared, gradually=gradually)
            return
        self.disturbed |= not prepared.moves_like(self.prepared)
        self._continue_warm_up(None if prepared.systems.keys() != self.solvers.keys() else 0)
        added = {name: self._make(prepared, name) for name in prepared.systems.keys() - self.solvers.keys()}
        for name, system in prepared.systems.items():
            if name not in added:
                if prepared.plans[name] is not self.prepared.plans[name]:
                    self.solvers[name].adopt(system, prepared.plans[name])
                self.solvers[name].retune(system)
        self.solvers = {name: added.get(name) or self.solvers[name] for name in prepared.systems}
        if prepared.scene.step != self.scene.step:
            self._epoch, self._epoch_steps = self.time, self.steps
        self._use(prepared)
        for name in (name for name in self.solvers if name in added):
            self._join(name, self.solvers, self.time)

    def restart(self, prepared: Prepared | None = None, saved: Saved | None = None, *, gradually: bool = False) -> None:
        """Go back to time 0, or to `saved`. If the new scene can't start, the old one starts again.

        With `gradually`, the warm-up takes the place of the next steps, so that a window can go on drawing.
        """
        previous = self.prepared
        self._drop_solvers()  # the old particles and the new may not fit together
        try:
            self._start(prepared or previous, saved, gradually)
        except (ParticlesError, cl.Error) as error:
            traceback.clear_frames(error.__traceback__)  # they hold the failed solver's memory
            self._drop_solvers()
            self._start(previous, None, gradually)
            raise

    @property
    def warming_up(self) -> bool:
        return self._warm_up is not None

    def step(self, count: int = 1, splat: SplatTarget | None = None) -> None:
        """Queue `count` steps. The last one may draw into `splat`."""
        if self._warm_up:
            deadline = perf_counter() + _WARM_UP_SLICE
            while self._warm_up:
                self._continue_warm_up(_WARM_UP_STEPS_AT_ONCE)
                self.runtime.finish()
                if perf_counter() > deadline:
                    break
            return
        self.disturbed |= bool(count and self.pointer)
        for left in reversed(range(count)):
            time = self.time
            self.steps += 1
            self._show(self.time)
            self._advance(self._ticks(self.solvers, time, self.scene.step, None if left else splat), self.steps)

    def read(self, solver: str | None = None) -> State:
        """Wait for the device, and copy the live particles to the host: all of them, or one solver's."""
        self._continue_warm_up()
        return access.read(self.solvers, solver)

    def write(self, solver: str | None = None, /, **arrays: ArrayLike) -> None:
        """Overwrite attributes of the live particles, in the order of `read`."""
        self._continue_warm_up()
        access.write(self.solvers, solver, arrays)
        self.disturbed = True

    def volume(self, ahead: float = 0.0, solo: Collection[int] = ()) -> DeviceVolume | None:
        """The gas on the device, if there is any, `ahead` seconds on. With `solo`, if one of those feeds it."""
        shown = (name for name, system in self._systems.items() if not solo or system.emitter.keys() & set(solo))
        return next(filter(None, (self.solvers[name].volume(ahead) for name in shown)), None)

    def read_volume(self) -> Volume:
        """Wait for the device, and copy the gas to the host."""
        return self._required_volume().read(self.runtime)

    def write_volume(self, **arrays: ArrayLike) -> None:
        """Overwrite some of the fields that `read_volume` gives."""
        checked = checked_fields(arrays, self._required_volume().grid)
        for solver in self.solvers.values():
            solver.write_volume(checked)
        self.disturbed = True

    def approach_volume(self, goal: "Engine", motion: float, matter: float) -> None:
        """Move the gas's velocity, and what that carries, by those shares towards another run's of the same scene."""
        for name, solver in self.solvers.items():
            solver.approach_volume(goal.solvers[name], motion, matter)
        self.disturbed = True

    def buffers(self, solver: str | None = None) -> list[DeviceParticles]:
        """The particle sets' device memory, in the order of their ids."""
        self._continue_warm_up()
        self.disturbed = True
        return [particles.share(name) for name, particles in access.particle_sets(self.solvers, solver)]

    def alive(self, *, wait: bool = False) -> int | None:
        """How many particles there are. Without `wait` it may be a few frames old, or not known yet."""
        counts = [solver.alive(wait=wait) for solver in self.solvers.values()]
        return None if None in counts else sum(filter(None, counts))

    def health(self, *, wait: bool = False) -> dict[str, float]:
        """The solvers' checks on themselves. Without `wait`, the last that arrived."""
        return {
            self._health_name(name, figure): value
            for name, solver in self._started().items()
            for figure, value in solver.health(wait=wait).items()
        }

    def health_unit(self, name: str) -> str:
        figures = ((own, *entry) for own, solver in self.solvers.items() for entry in solver.HEALTH.items())
        return next((unit for own, figure, unit in figures if self._health_name(own, figure) == name), "")

    def notices(self, *, wait: bool = False) -> list[str]:
        """Sentences about what a solver had to clamp, drop or approximate. Without `wait`, a few frames late."""
        return [
            sentence for solver in self._started().values() for sentence in solver.notices(wait=wait)
        ] + self._scene_notices

    def drawables(self, solo: Collection[int] = ()) -> list[Drawable]:
        """What there is to draw. With `solo`, only those emitters' particles."""
        systems = self._systems
        if solo:
            systems = {
                name: replace(system, emitter=emitters, group={})
                for name, system in systems.items()
                if (emitters := {index: item for index, item in system.emitter.items() if index in solo})
            }
        own = [drawable for name, system in systems.items() for drawable in self.solvers[name].drawables(system)]
        return self._driven_looks.apply(own, self.time)

    def save(self) -> Saved:
        """The whole state, on the host."""
        return self._state(on_device=False)

    def checkpoint(self) -> Saved:
        """The whole state, with the particles copied within the device. Only `rewind` takes it."""
        return self._state(on_device=True)

    def checkpoint_bytes(self) -> int:
        sets = access.particle_sets(self.solvers)
        columns = sum(column.nbytes for _, particles in sets for column in particles.columns.values())
        return columns + sum(solver.checkpoint_bytes() for solver in self.solvers.values())

    def rewind(self, checkpoint: Saved) -> None:
        """Go to a checkpoint of an undisturbed run of a scene that moves like the present one."""
        self._warm_up, self.disturbed = None, False
        self.steps, self._epoch, self._epoch_steps = _clock_of(checkpoint, self.scene.step)
        self._show(self.time)
        self._restore(copied(checkpoint))

    def close(self) -> None:
        self._marks.clear()
        self._drop_solvers()

    def _state(self, *, on_device: bool) -> Saved:
        self._continue_warm_up()
        clock = {"steps": self.steps, "epoch": self._epoch, "epoch_steps": self._epoch_steps}
        systems = {name: solver.save() for name, solver in self.solvers.items()}
        return {"clock": clock, "systems": copied(systems, on_device=on_device)}

    def _started(self) -> dict[SolverName, Solver[Any]]:
        return {name: solver for name, solver in self.solvers.items() if not (self._warm_up and name in self._waiting)}

    def _required_volume(self) -> DeviceVolume:
        self._continue_warm_up()
        if not (volume := self.volume()):
            raise InputError('This scene has no gas. It needs an emitter with solver = "gas".')
        return volume

    def _health_name(self, solver: SolverName, figure: str) -> str:
        shared = sum(figure in other.HEALTH for other in self.solvers.values()) > 1
        return f"{solver} {figure}" if shared else figure

    def _ticks(
        self, solvers: Mapping[SolverName, Solver[Any]], time: float, dt: float, splat: SplatTarget | None = None
    ) -> dict[SolverName, Tick]:
        ticks: dict[SolverName, Tick] = {}
        for name, solver in solvers.items():
            ticks[name] = Tick(self._systems[name], time, dt, self.pointer, splat, ticks, solver)
        return ticks

    def _join(self, name: SolverName, running: Mapping[SolverName, Solver[Any]], time: float) -> None:
        ticks = self._ticks(running, time, 0.0)
        try:
            running[name].check_start(ticks[name])
            running[name].start(ticks[name])
        finally:
            ticks.clear()

    def _advance(self, ticks: dict[SolverName, Tick], serial: int) -> None:
        try:
            for name, tick in ticks.items():
                self.solvers[name].spawn(tick)
            for name, tick in ticks.items():
                self.solvers[name].step(tick)
        finally:
            ticks.clear()  # they refer to each other, and would keep a closed scene's memory
        if serial % _STEPS_BETWEEN_MARKS == 0:
            self._marks.append(cl.enqueue_marker(self.runtime.queue))
            if len(self._marks) > 1:
                with self.runtime.waits.counting():
                    self._marks.popleft().wait()

    def _warming_up(self) -> Iterator[None]:
        """Run up to time 0, yielding after each step."""
        own_times = {name: solver.warm_up_times(self._systems[name]) for name, solver in self.solvers.items()}
        running: dict[SolverName, Solver[Any]] = {}
        for done, stage in enumerate(warm_up_stages(own_times)):
            self._show(stage.end)
            if running:
                self._advance(self._ticks(running, stage.begin, stage.end - stage.begin), done)
            for name in stage.joining:
                running = {other: item for other, item in self.solvers.items() if other in (name, *running)}
                self._join(name, running, stage.end)
                self._waiting.remove(name)
            if not stage.is_last:
                yield
        self.alive(wait=True)

    def _drop_solvers(self) -> None:
        self._warm_up = None
        self.solvers, self._driven_looks = {}, DrivenLooks(self.runtime)

    def _continue_warm_up(self, most: int | None = None) -> None:
        if self._warm_up and sum(1 for _ in islice(self._warm_up, most)) != most:
            self._warm_up = None

    def _start(self, prepared: Prepared, saved: Saved | None, gradually: bool = False) -> None:
        if saved and "snapshot" in saved:
            self._resume(prepared, saved["snapshot"])
        else:
            self._begin(prepared, saved)
            self._continue_warm_up(1 if gradually else None)
        self.origin, self.first_time, self.disturbed = saved, self.time, False

    def _resume(self, prepared: Prepared, snapshot: Snapshot) -> None:
        """Take up a snapshot as it was saved. Whatever `prepared` has changed since then comes after, as an edit."""
        own = prepared
        if not same_scene(snapshot.scene, prepared.scene):
            own = self.prepare(self.runtime, snapshot.scene.with_trust(prepared.scene.trusted))
        if not prepared.continues(own):
            raise InputError(
                f"{snapshot.path}: its particles can't carry on with another solver, count, seed or groups. "
                "Leave those as they are, or start from a scene."
            )
        with blaming_state(snapshot.path):
            self._begin(own, snapshot.state or {"clock": None})
        if own is not prepared:
            self.adopt(prepared)

    def _begin(self, prepared: Prepared, saved: Saved | None) -> None:
        self.steps, self._epoch, self._epoch_steps = _clock_of(saved, prepared.scene.step) if saved else (0, 0.0, 0)
        self._use(prepared)
        self.solvers = {name: self._make(prepared, name) for name in prepared.systems}
        if not saved:
            self._warm_up, self._waiting = self._warming_up(), set(self.solvers)
        else:
            self._restore(saved)

    def _restore(self, saved: Saved) -> None:
        for name, solver in self.solvers.items():
            tick = Tick(self._systems[name], self.time, 0.0)
            if "solver" in saved:  # format 1, whose scenes have one system
                state = solver.from_format_1(part(saved, "solver", {}), tick)
            else:
                state = part(saved, "systems", {name: {}})[name]
            with within(name):
                solver.restore(state, tick)
        self.alive(wait=True)

    def _make(self, prepared: Prepared, name: SolverName) -> Solver[Any]:
        solver = solver_class(name)(self.runtime, prepared.systems[name], prepared.plans[name])
        solver.retune(prepared.systems[name])
        return solver

    def _use(self, prepared: Prepared) -> None:
        self.prepared, self._scene_notices = prepared, prepared.notices()
        self.tracks = next(iter(prepared.systems.values())).tracks  # every system has them all
        self._animation = Animation.of_tracks(prepared.scene, self.tracks)
        self.current, self._systems = prepared.scene, prepared.systems
        self._show(self.time)

    def _show(self, time: float) -> None:
        """Set `current`, the scene with its keyframes applied, and its systems."""
        if self._animation.tracks:
            self.current = self._animation.at(time)
            self._systems = {name: system.at(self.current) for name, system in self.prepared.systems.items()}


def _clock_of(saved: Saved, step: float) -> tuple[int, float, int]:
    clock = part(saved, "clock", {"steps": 0, "epoch_steps": 0})
    passed = (clock["steps"] - clock["epoch_steps"]) * step
    require(passed >= 0, "clock")
    with within("clock"):
        return clock["steps"], number(clock, "epoch", 0, LATEST - passed), clock["epoch_steps"]
