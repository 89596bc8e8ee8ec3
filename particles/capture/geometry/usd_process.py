"""Handing frames to the process that writes USD.

USD and the mesher hold Python's lock while they work, so on a thread they would stop the simulation.
"""

import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from particles.capture.geometry.axes import Up
from particles.capture.geometry.frame import GeometryFrame
from particles.capture.processes import start_module
from particles.errors import MachineError
from particles.part_files import part_file_for

# Ctrl-C reaches a whole group of processes, and this one must go on to finish the frames so far.
_APART: dict[str, Any] = {"creationflags": 0x200} if sys.platform == "win32" else {"start_new_session": True}


class UsdProcess:
    """`add` and `finish` wait until the process has done it, and raise its errors."""

    def __init__(self, process: "subprocess.Popen[bytes]", settings: object) -> None:
        assert process.stdin
        assert process.stdout
        self._process, self._orders, self._answers = process, process.stdin, process.stdout
        pickle.dump(settings, self._orders)

    def add(self, frame: GeometryFrame) -> None:
        self._send(frame)

    def finish(self) -> None:
        self._send(None)
        self._process.wait()

    def _send(self, order: GeometryFrame | None) -> None:
        with suppress(OSError):  # if it has ended, it may have said why
            pickle.dump(order, self._orders, pickle.HIGHEST_PROTOCOL)
            self._orders.flush()
        try:
            error = pickle.load(self._answers)
        except EOFError:
            raise MachineError(
                f"The process that writes USD ended with status {self._process.wait()}. It may have run out of memory: "
                "lower the count or --detail. Nothing was replaced."
            ) from None
        if error:
            raise error


@contextmanager
def usd_process(path: Path, rate: float, up: Up, detail: float) -> Iterator[UsdProcess]:
    """Start writing `path`. Leaving the block ends the process, finished or not."""
    binary = part_file_for(path.with_suffix(".usdc")) if path.suffix.lower() == ".usda" else path
    process = start_module("particles.capture.geometry.usd.writer", **_APART)
    try:
        yield UsdProcess(process, (path, binary, rate, up, detail))
    finally:
        process.kill()
        with suppress(OSError), process:  # which closes its pipes, and waits
            pass
        if binary != path:
            binary.unlink(missing_ok=True)
