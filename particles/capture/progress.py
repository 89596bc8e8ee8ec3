"""A long job's progress on standard error, and stopping it early without losing what it has made."""

import math
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

INTERRUPTED = 130  # the exit status that shells give Ctrl-C

_TERMINAL_SECONDS, _LOG_SECONDS = 0.1, 5.0  # between reports
_ECHO_SECONDS = 1.0  # `timeout` and some launchers send one signal twice
_BAR = 12


class Progress:
    """Says nothing, and never stops. `reporting` gives one that does both."""

    stopped = False

    def track(self, task: str, items: range, unit: str) -> Iterator[int]:
        """The items, until the job is stopped."""
        began = time.monotonic()
        for done, item in enumerate(items, 1):
            if self.stopped:
                break
            yield item
            self._report(task, done, len(items), unit, time.monotonic() - began)

    def _report(self, task: str, done: int, total: int, unit: str, seconds: float) -> None:
        pass


class _Reporter(Progress):
    """One line that is written over in a terminal, and a line now and then in a log."""

    def __init__(self) -> None:
        self._terminal = sys.stderr.isatty()
        self._due = 0.0
        self._first_took = 0.0
        self._open_line = False
        self._stopped_at = math.inf

    def on_signal(self, *_: object) -> None:
        if time.monotonic() > self._stopped_at + _ECHO_SECONDS:
            raise KeyboardInterrupt
        self.stopped, self._stopped_at = True, min(time.monotonic(), self._stopped_at)

    def end_line(self) -> None:
        if self._open_line:
            self._open_line = False
            print(file=sys.stderr)

    def _report(self, task: str, done: int, total: int, unit: str, seconds: float) -> None:
        if done == 1:  # it waited for the compilers, so it says nothing about the rest
            self._first_took, self._due = seconds, 0.0
        if seconds < self._due and done < total:
            return
        self._due = seconds + (_TERMINAL_SECONDS if self._terminal or done == 1 else _LOG_SECONDS)
        text = f"{done:,} of {total:,} {unit}"
        if done > 1:
            rate = (done - 1) / max(seconds - self._first_took, 1e-9)
            left = f"{_clock((total - done) / rate)} left" if done < total else f"took {_clock(seconds)}"
            text += f", {rate:,.1f} a second, {left}"
        if not self._terminal:
            print(f"{task}: {text}", file=sys.stderr, flush=True)
            return
        print(
            f"\r{task} [{'#' * (_BAR * done // total):<{_BAR}}] {text}".ljust(79), end="", file=sys.stderr, flush=True
        )
        self._open_line = True
        if done == total:
            self.end_line()


@contextmanager
def reporting() -> Iterator[Progress]:
    """Ctrl-C or SIGTERM ends the job after the item in hand. A later one gives it up at once."""
    reporter = _Reporter()
    handlers = {number: signal.signal(number, reporter.on_signal) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield reporter
    finally:
        reporter.end_line()
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
