"""Where frame records go: the overlay's history, the frame log and the trace."""

from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from particles.errors import MachineError
from particles.telemetry.history import History
from particles.telemetry.log import FrameLog
from particles.telemetry.record import FrameRecord
from particles.telemetry.trace import TraceWriter


class Logs:
    def __init__(self) -> None:
        self.history = History()
        self.log: FrameLog | None = None
        self._trace: TraceWriter | None = None

    def add(self, record: FrameRecord) -> None:
        self.history.add(record)
        if self._trace:
            self._trace.write(record)
        if self.log:
            self.log.write(record)

    def start_log(self, path: Path, setup: Mapping[str, Any]) -> None:
        self.log = FrameLog(path, setup["devices"]["opengl"], setup["versions"]["opengl"], setup)

    def stop_log(self) -> None:
        log, self.log = self.log, None
        if log:
            log.close()

    def start_trace(self, path: Path) -> None:
        self._trace = TraceWriter(path)

    def abandon(self) -> None:
        """Close the log and the trace after a write has failed, ignoring further errors."""
        with suppress(MachineError):
            self.close()

    def close(self) -> None:
        with ExitStack() as stack:
            stack.callback(self.stop_log)
            if self._trace:
                stack.callback(self._trace.close)
                self._trace = None
