"""A long job's progress on standard error, and stopping it early without losing what it has made."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import TYPE_CHECKING, Any

import rich.progress
from rich.console import Console

from particles.stopping import stop_requests

if TYPE_CHECKING:
    from numpy.typing import NDArray

INTERRUPTED = 130  # the exit status that shells give Ctrl-C

_TERMINAL_SECONDS, _LOG_SECONDS = 0.1, 5.0  # between reports


class JobProgress:
    """Counts a job's items, and ends it early once `stopped` is set. Only the one from `reporting` prints."""

    stopped = False

    def stop(self) -> None:
        self.stopped = True

    def track(self, task: str, items: range, unit: str) -> Iterator[int]:
        """Yield the items, until the job is stopped."""
        began = time.monotonic()
        for done, item in enumerate(items, 1):
            if self.stopped:
                break
            yield item
            with suppress(OSError):  # a closed terminal fails writes before its signal arrives
                self._report(task, done, len(items), unit, time.monotonic() - began)

    def show(self, pixels: "NDArray[Any]") -> None:
        """Called with each picture that is made, for whoever is watching."""

    def _report(self, task: str, done: int, total: int, unit: str, seconds: float) -> None:
        pass


class _PrintedProgress(JobProgress):
    """A bar in a terminal, and a line now and then in a log."""

    def __init__(self) -> None:
        console = Console(stderr=True)
        columns = "{task.description}", rich.progress.BarColumn(20), "{task.fields[figures]}"
        self._bars = rich.progress.Progress(*columns, console=console, auto_refresh=False, redirect_stdout=False)
        self._has_terminal = console.is_interactive
        self._next_report = self._first_took = 0.0

    def close(self) -> None:
        if self._bars.tasks:
            with suppress(OSError):
                self._bars.stop()

    def _report(self, task: str, done: int, total: int, unit: str, seconds: float) -> None:
        if done == 1:
            self._first_took, self._next_report = seconds, 0.0
        if seconds < self._next_report and done < total:
            return
        self._next_report = seconds + (_TERMINAL_SECONDS if self._has_terminal or done == 1 else _LOG_SECONDS)
        figures = describe_progress(done, total, unit, seconds, self._first_took)
        if not self._has_terminal:
            print(f"{task}: {figures}", file=sys.stderr, flush=True)
            return
        if done == 1:
            self._bars.add_task(task, total=total, figures=figures)
            self._bars.start()
        self._bars.update(self._bars.task_ids[-1], completed=done, figures=figures, refresh=True)


@contextmanager
def reporting() -> Iterator[JobProgress]:
    """Print the job's progress. Ctrl-C, SIGTERM or closing the terminal ends it after the current item."""
    progress = _PrintedProgress()
    try:
        with stop_requests(progress.stop):
            yield progress
    finally:
        progress.close()


def describe_progress(done: int, total: int, unit: str, seconds: float, first_took: float) -> str:
    """The first item waits for the compilers, so the rate leaves it out."""
    figures = f"{done:,} of {total:,} {unit}"
    if done == 1:
        return figures
    rate = (done - 1) / max(seconds - first_took, 1e-9)
    left = f"{_clock((total - done) / rate)} left" if done < total else f"took {_clock(seconds)}"
    return f"{figures}, {rate:,.1f} a second, {left}"


def _clock(seconds: float) -> str:
    return str(timedelta(seconds=round(min(seconds, 1e12)))).removeprefix("0:")
