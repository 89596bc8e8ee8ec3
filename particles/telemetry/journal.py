"""Appends to a file while frames run. The frame loop only queues text, and a thread writes it to the disk."""

import os
import threading
from collections import deque
from contextlib import ExitStack
from io import FileIO
from pathlib import Path

from particles.errors import InputError, MachineError
from particles.files import BEING_WRITTEN, check_writable, try_lock

FLUSH_SECONDS = 0.5


class Journal:
    """Holds `head`, all that was appended, then `tail` after every flush, so a killed run leaves a whole file."""

    def __init__(self, path: Path, head: str, tail: str = "") -> None:
        check_writable(path)
        self._file = _open_exclusively(path)
        self._path = path
        self._tail = tail.encode()
        self._size = 0  # without the tail
        self._queue = deque([head])
        self._failure: OSError | None = None
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._keep_flushing, name=f"write {path.name}", daemon=True)
        self._thread.start()

    def append(self, text: str) -> None:
        if self._failure:
            self.close()
        if self._closing.is_set():
            raise MachineError(f"{self._path}: the recording has ended. Start a new one.")
        self._queue.append(text)

    def close(self) -> None:
        """Write what is left. A failure to write is raised once, here or in `append`."""
        self._closing.set()
        self._thread.join()
        failure, self._failure = self._failure, None
        if failure:
            raise MachineError(
                f"{self._path}: can't be written any further: {failure.strerror}. "
                "The frames before that are in the file. Free some space, or record to another disk."
            ) from failure

    def _keep_flushing(self) -> None:
        try:
            with self._file:
                self._flush()
                while not self._closing.wait(FLUSH_SECONDS):
                    self._flush()
                self._flush()
        except OSError as failure:
            self._failure = failure

    def _flush(self) -> None:
        if not self._queue:
            return
        data = "".join([self._queue.popleft() for _ in range(len(self._queue))]).encode(errors="replace")
        try:
            self._write_at_end(data + self._tail)
        except OSError:
            self._file.truncate(self._size)  # half a row is worse than none
            self._write_at_end(self._tail)
            raise
        self._size += len(data)
        os.fsync(self._file.fileno())

    def _write_at_end(self, data: bytes) -> None:
        self._file.seek(self._size)
        while data:
            data = data[self._file.write(data) :]


def _open_exclusively(path: Path) -> FileIO:
    """Return the file, emptied, unless another run is writing it. The system frees the lock even after a kill."""
    try:
        with ExitStack() as unless_returned:
            file = unless_returned.enter_context(FileIO(path, "w", opener=_open_without_emptying))
            if not try_lock(file):
                raise InputError(f"{path}: {BEING_WRITTEN}")
            file.truncate(0)
            unless_returned.pop_all()
            return file
    except OSError as cause:
        raise InputError(f"{path}: can't be written: {cause.strerror}. Name another file.") from cause


def _open_without_emptying(path: str, flags: int) -> int:
    return os.open(path, flags & ~os.O_TRUNC, 0o666)
