"""Stepping a scene, and writing its particles, its gas or its whole state on the way."""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from particles.capture.export_request import ExportRequest
from particles.capture.geometry.camera import write_camera
from particles.capture.geometry.options import FGA, VDB
from particles.capture.geometry.outputs import Contents, fga_source, read_gas, usd_output, view_at
from particles.capture.points import read_points
from particles.capture.progress import JobProgress
from particles.capture.schedule import FrameSchedule, Moment
from particles.capture.sequence import Sequence
from particles.capture.series import HealthSeries, particle_series
from particles.capture.tables import write_points
from particles.capture.write_behind import Write, WriteBehind
from particles.compute.runtime import Runtime
from particles.errors import MachineError
from particles.files import atomic_write
from particles.formats.cameras.file import USD_SUFFIXES
from particles.formats.scene_file import is_snapshot
from particles.formats.snapshot.file import write_snapshot
from particles.runner.runner import Runner, device_errors
from particles.scene.model import Scene
from particles.solvers.base import Saved
from particles.solvers.engine import Engine
from particles.text import counted

_STEPS_BETWEEN_WAITS = 16
_PARTICLE_BYTES, _CELL_BYTES = 48, 16  # in a frame of USD, and of OpenVDB
_LARGE_BYTES = 10e9

_log = logging.getLogger(__name__)

Output = Callable[[Moment], Write | None]  # reads what it needs of the present, and returns what is left to do


@dataclass
class Exported:
    """What an export wrote. If it was stopped, that is what there was so far."""

    request: ExportRequest
    schedule: FrameSchedule
    steps: int = 0  # that were taken
    frames: int = 0  # that were reached
    files: list[Path] = field(default_factory=list)  # those that -o names

    @property
    def stopped(self) -> bool:
        return self.frames < len(self.schedule.numbers)

    def describe(self) -> list[str]:
        """A line for each thing that was written."""
        request, files = self.request, self.files
        lines = [str(files[0]) + f" to {files[-1].name}" * (len(files) > 1)] if files else []
        if files and request.suffix in USD_SUFFIXES:
            first = f"from frame {self.schedule.numbers[0]}"
            lines[0] += f": {counted(self.frames, 'frame')} at {self.schedule.rate:.6g} a second, {first}"
        return lines + [str(path) for path in (request.health, self.frames and request.write_camera) if path]


def export_scene(
    request: ExportRequest, scene: Scene, saved: Saved | None, device: str | None, progress: JobProgress
) -> Exported:
    """Start a scene, or carry on from a snapshot's `saved` state, and export it."""
    if not saved:
        request.schedule(scene)  # so that a mistake is reported before any kernel is compiled
    with closing(Runtime.create(device)) as runtime, Runner(runtime, scene, saved) as runner:
        return run_export(request, runner, progress)


def run_export(
    request: ExportRequest, runner: Runner, progress: JobProgress, before_step: Callable[[], object] | None = None
) -> Exported:
    """Export from the runner's present on. If `progress` is stopped, tables and animations end where the run did."""
    engine = runner.engine
    began, schedule = engine.steps, request.schedule(engine.scene, engine.steps)
    _warn_of_size(request, runner, len(schedule.numbers))
    if request.is_of_gas(engine.scene) and not schedule.steps:
        _warn_of_empty_gas(engine)
    result, health, views = Exported(request, schedule), HealthSeries(), {}
    with device_errors(runner.runtime.device), _memory_errors(), ExitStack() as stack:
        output = _open_output(request, engine, schedule, stack)
        behind = stack.enter_context(closing(WriteBehind()))
        if request.health and schedule.steps:
            health.add(engine)
        needs_steps = request.path or request.health or before_step  # a camera alone is a function of time
        began_at, step = engine.time, engine.scene.step
        for moment in _moments(runner, schedule, progress, before_step) if needs_steps else schedule:
            if request.health:
                health.add(engine)
            if request.write_camera:
                time = engine.time if needs_steps else began_at + moment.steps * step
                views[moment.frame] = view_at(engine, time + moment.ahead, request)
            result.frames += 1
            if write := output(moment):
                result.files += behind.add(write)
        result.files += behind.finish()
    if request.path and (request.series or (result.frames and request.suffix in USD_SUFFIXES)):
        result.files.append(request.path)
    if request.health:
        health.write(request.health)
    if request.write_camera and views:
        write_camera(request.write_camera, views, schedule.rate, request.up or "y")
    result.steps = engine.steps - began
    return result


def _warn_of_size(request: ExportRequest, runner: Runner, frames: int) -> None:
    """A count that a GPU plays with ease fills a disk in seconds."""
    gas, is_usd = runner.engine.volume(), request.suffix in USD_SUFFIXES
    has_voxels = is_usd or (request.suffix == VDB and request.numbered)
    size = frames * (
        _PARTICLE_BYTES * runner.count * is_usd + _CELL_BYTES * (gas.grid.cells if gas else 0) * has_voxels
    )
    if size > _LARGE_BYTES:
        _log.warning(
            "These %s may take about %s GB. For less, lower the count, the gas's resolution or the frame rate.",
            counted(frames, "frame"),
            f"{size / 1e9:,.0f}",
        )


def _warn_of_empty_gas(engine: Engine) -> None:
    gas = (volume := engine.volume()) and volume.read(engine.runtime)
    if gas and not (gas.density.any() or gas.temperature.any() or gas.velocity.any()):
        _log.warning("At %.3g s the gas is empty and still, and so is the file. Export a later moment.", engine.time)


def _moments(
    runner: Runner, schedule: FrameSchedule, progress: JobProgress, before_step: Callable[[], object] | None
) -> Iterator[Moment]:
    """Take the steps, and yield each of the schedule's moments when it has come."""
    steps, done = progress.track("Simulating", range(1, schedule.steps + 1), "steps"), 0
    for moment in schedule:
        while done < moment.steps:
            if not (done := next(steps, 0)):
                return
            if before_step:
                before_step()
            runner.engine.step()
            if done % _STEPS_BETWEEN_WAITS == 0:
                runner.runtime.finish()
            runner.check_now_and_then()
        yield moment
    next(steps, 0)  # which reports the end


def _open_output(request: ExportRequest, engine: Engine, schedule: FrameSchedule, stack: ExitStack) -> Output:
    if not (path := request.path):
        return lambda _: None
    if request.suffix in USD_SUFFIXES:
        return stack.enter_context(usd_output(path, engine, schedule, request))
    if request.series:
        series = stack.enter_context(particle_series(path))
        if schedule.steps:
            series.add(engine)
        return lambda _: series.add(engine)
    read = _file_reader(request, engine)

    def output(moment: Moment) -> Write | None:
        if not request.numbered and moment.number != schedule.numbers[-1]:
            return None
        return partial(_write, read(moment), Sequence(path)[moment.number] if request.numbered else path)

    return output


def _file_reader(request: ExportRequest, engine: Engine) -> Callable[[Moment], Callable[[Path], None]]:
    """Return a function that copies one file's contents to the host, and returns their writer."""
    if request.suffix == VDB:
        return lambda moment: partial(_write_contents, read_gas(engine, moment, request)[1])
    if request.suffix == FGA:
        field = fga_source(engine, request)
        return lambda moment: partial(_write_contents, field(moment))
    if request.path and is_snapshot(request.path):
        return lambda _: partial(write_snapshot, scene=engine.scene, state=engine.save())
    return lambda _: partial(write_points, points=read_points(engine))


def _write(writer: Callable[[Path], None], path: Path) -> Path:
    writer(path)
    return path


def _write_contents(contents: Contents, path: Path) -> None:
    with atomic_write(path) as part, part.open("wb") as file:
        contents(file)


@contextmanager
def _memory_errors() -> Iterator[None]:
    try:
        yield
    except MemoryError as error:
        raise MachineError("The particles don't fit in this computer's memory. Lower the count.") from error
