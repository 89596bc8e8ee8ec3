"""Stepping a scene, and writing its particles or its whole state on the way."""

from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from os.path import realpath
from pathlib import Path

from particles.capture.points import read_points
from particles.capture.progress import JobProgress
from particles.capture.sequence import Sequence, is_pattern
from particles.capture.series import SERIES_SUFFIXES, HealthSeries, particle_series
from particles.capture.shot import MOST_FRAMES, check_within
from particles.capture.tables import WRITERS, write_points
from particles.errors import InputError, MachineError
from particles.files import check_writable
from particles.formats.scene_file import SNAPSHOT_SUFFIX, is_snapshot
from particles.formats.snapshot.file import write_snapshot
from particles.runner.runner import Runner, device_errors
from particles.solvers.engine import Engine

MOST_STEPS = 10**12

_STEPS_BETWEEN_WAITS = 16
_USUAL_MOMENTS = 1000  # in a table over time, at most, unless --every says otherwise


@dataclass(frozen=True)
class Export:
    """What `particles export` writes. Every mistake shows when it is made, before any work.

    With `every`, file n has the state after n × every steps, and the last one that after all of them. With `series`,
    those states and the one before the first step go into one table.
    """

    path: Path | None
    steps: int
    every: int | None = None
    inputs: Collection[Path] = ()  # which it refuses to replace
    series: bool = False
    health: Path | None = None

    def __post_init__(self) -> None:
        if not (self.path or self.health):
            raise InputError("Name a file to write: -o FILE for the particles, or --health FILE.csv.")
        check_within("--steps", self.steps, 0, MOST_STEPS)
        if self.every is not None:
            if not self.steps:
                raise InputError("--every needs --steps, which says where the sequence ends.")
            check_within("--every", self.every, -(-self.steps // MOST_FRAMES), self.steps)
        if self.series and not (self.path and self.path.suffix.lower() in SERIES_SUFFIXES):
            raise InputError(f"--series writes one table. Give -o a name that ends in {' or '.join(SERIES_SUFFIXES)}.")
        if self.path:
            self._check_path(self.path)
        if self.health:
            if self.health.suffix.lower() != ".csv":
                raise InputError(f"{self.health}: --health writes a CSV table. Give its name the suffix .csv.")
            if self.path and realpath(self.path) == realpath(self.health):
                raise InputError("-o and --health each need a file of their own.")
            check_writable(self.health, self.inputs)

    def run(self, runner: Runner, progress: JobProgress) -> Iterator[Path]:
        """Yields each file once it is complete. If `progress` is stopped, the tables end where the run did."""
        engine, health, write_file = runner.engine, HealthSeries(), self._file_writer(runner.engine)
        with device_errors(runner.runtime.device), _memory_errors(), ExitStack() as stack:
            series = stack.enter_context(particle_series(self.path)) if self.path and self.series else None
            for done in self._moments(runner, progress):
                if self.health:
                    health.add(engine)
                if series:
                    series.add(engine)
                elif path := write_file(done):
                    yield path
        if self.path and self.series:
            yield self.path
        if self.health:
            health.write(self.health)
            yield self.health

    @property
    def numbered(self) -> bool:
        """Whether the particles go into a sequence of files."""
        return bool(self.every) and not self.series

    def _check_path(self, path: Path) -> None:
        suffixes = (*WRITERS, SNAPSHOT_SUFFIX)
        if path.suffix.lower() not in suffixes:
            raise InputError(f"{path}: its suffix says what to write. Use one of {', '.join(suffixes)}.")
        if self.numbered:
            check_writable(Sequence(path)[1])  # `run` checks the real numbers, which a snapshot shifts
        elif is_pattern(path):
            remedy = "Leave out --series" if self.series else "Add --every"
            raise InputError(f"{path}: names a sequence. {remedy}, or name one file.")
        else:
            check_writable(path, self.inputs)

    def _moments(self, runner: Runner, progress: JobProgress) -> Iterator[int]:
        """Take the steps, and yield the number taken wherever something is to be written: first 0, and last all."""
        over_time = self.series or self.health
        interval = self.every or (-(-self.steps // _USUAL_MOMENTS) if over_time else self.steps)
        yield 0
        for done in progress.track("Simulating", range(1, self.steps + 1), "steps"):
            runner.engine.step()
            if done % interval == 0 or done == self.steps:
                yield done
            elif done % _STEPS_BETWEEN_WAITS == 0:
                runner.runtime.finish()
            runner.check_now_and_then()

    def _file_writer(self, engine: Engine) -> Callable[[int], Path | None]:
        """A function that writes the file, if any, that is due after so many steps."""
        path, every = self.path, self.every
        if not path or self.series:
            return lambda _: None
        if not every:
            return lambda done: _write(engine, path) if done == self.steps else None
        sequence, first = Sequence(path), -(-engine.steps // every) + 1  # a snapshot's steps count too
        numbers = range(first, first + -(-self.steps // every))
        sequence.check(numbers, self.inputs)
        if self.health and sequence.has(self.health, numbers):
            raise InputError(f"{self.health}: is one of the numbered files too. Give --health another name.")
        return lambda done: _write(engine, sequence[first + (done - 1) // every]) if done else None


@contextmanager
def _memory_errors() -> Iterator[None]:
    try:
        yield
    except MemoryError as error:
        raise MachineError("The particles don't fit in this computer's memory. Lower the count.") from error


def _write(engine: Engine, path: Path) -> Path:
    if is_snapshot(path):
        write_snapshot(path, engine.scene, engine.save())
    else:
        write_points(path, read_points(engine))
    return path
