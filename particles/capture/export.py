"""Stepping a scene, and writing its particles or its whole state on the way."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from particles.capture.points import read_points
from particles.capture.progress import JobProgress
from particles.capture.sequence import Sequence, is_pattern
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


@dataclass(frozen=True)
class Export:
    """With `every`, file n has the state after n × every steps, and the last one that after all of them."""

    path: Path
    steps: int
    every: int | None = None
    inputs: Collection[Path] = ()  # which it refuses to replace

    def __post_init__(self) -> None:
        suffixes = (*WRITERS, SNAPSHOT_SUFFIX)
        if self.path.suffix.lower() not in suffixes:
            raise InputError(f"{self.path}: its suffix says what to write. Use one of {', '.join(suffixes)}.")
        check_within("--steps", self.steps, 0, MOST_STEPS)
        if self.every is not None:
            if not self.steps:
                raise InputError("--every needs --steps, which says where the sequence ends.")
            check_within("--every", self.every, -(-self.steps // MOST_FRAMES), self.steps)
        elif is_pattern(self.path):
            raise InputError(f"{self.path}: names a sequence. Add --every, or name one file.")
        if self.every:
            check_writable(Sequence(self.path)[1])  # `run` checks the real numbers, which a snapshot shifts
        else:
            check_writable(self.path, self.inputs)

    def run(self, runner: Runner, progress: JobProgress) -> Iterator[Path]:
        """Yields each file once it is complete. After a snapshot, the numbers go on from where it was taken."""
        engine, every, sequence = runner.engine, self.every or self.steps, Sequence(self.path)
        first = -(-engine.steps // max(every, 1)) + 1
        if self.every:
            sequence.check(range(first, first + -(-self.steps // every)), self.inputs)
        with device_errors(runner.runtime.device):
            if not self.steps:
                yield _write(engine, self.path)
            for done in progress.track("Simulating", range(1, self.steps + 1), "steps"):
                engine.step()
                if done % every == 0 or done == self.steps:
                    yield _write(engine, sequence[first + (done - 1) // every] if self.every else self.path)
                elif done % _STEPS_BETWEEN_WAITS == 0:
                    engine.runtime.finish()
                runner.check_now_and_then()


def _write(engine: Engine, path: Path) -> Path:
    try:
        if is_snapshot(path):
            write_snapshot(path, engine.scene, engine.save())
        else:
            write_points(path, read_points(engine))
    except MemoryError as error:
        raise MachineError(f"{path}: the particles don't fit in this computer's memory. Lower the count.") from error
    return path
