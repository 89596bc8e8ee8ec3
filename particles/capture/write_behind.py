"""Writing on another thread while the simulation goes on."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

Write = Callable[[], Path | None]  # returns the file that it completed, if any

_MOST_WAITING = 2  # so that memory stays flat however slow the disk is


class WriteBehind:
    """Runs writes in order. `add` and `finish` yield the files that are complete, and raise a write's error."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(1, "export")
        self._waiting: deque[Future[Path | None]] = deque()

    def add(self, write: Write) -> Iterator[Path]:
        yield from self._wait(_MOST_WAITING - 1)
        self._waiting.append(self._pool.submit(write))

    def finish(self) -> Iterator[Path]:
        return self._wait(0)

    def close(self) -> None:
        """Drop the writes that haven't begun, and wait for the one that has."""
        self._pool.shutdown(cancel_futures=True)

    def _wait(self, left: int) -> Iterator[Path]:
        while len(self._waiting) > left:
            if path := self._waiting.popleft().result():
                yield path
