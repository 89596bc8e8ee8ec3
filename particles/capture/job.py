"""A render in a process of its own, with its own OpenGL context, so that a window stays alive whatever it does."""

import base64
import json
import pickle
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from particles.capture.processes import start_module
from particles.capture.worker import CANCEL, GO_ON, STOP, Order
from particles.errors import MachineError, ParticlesError

_PATIENCE = 30.0  # seconds for which closing waits for the frames so far to be written


class RenderJob:
    """Starts at once. `tell` is called with the outcome, on another thread, unless it is only a preview."""

    def __init__(self, order: Order, tell: Callable[[str | ParticlesError], None], *, is_preview: bool = False) -> None:
        self.share, self.status, self.warnings = 0.0, "Preparing…", ""
        self.is_preview = is_preview
        self.thumbnail: tuple[tuple[int, int], bytes] | None = None
        self.sheet: Path | None = None
        self.finished = self.failed = False
        self._tell, self._answer = tell, GO_ON
        try:
            self._process = start_module("particles.capture.worker")
        except OSError as error:
            raise MachineError(f"The render's process can't be started: {error}.") from error
        self._thread = threading.Thread(target=self._attend, args=(order,), name="render")
        self._thread.start()

    def stop(self, *, keep: bool) -> None:
        """End it after the present frame. Without `keep`, no video or sheet is written, and an old one stays."""
        if not self.finished:
            self._answer, self.status = STOP if keep else CANCEL, "Stopping…"
            if self.is_preview:
                self._process.kill()  # it has nothing to keep, and may be waiting for a compiler

    def close(self, tell: Callable[[str | ParticlesError], None]) -> None:
        """Stop it, keeping the frames so far. The outcome now goes to `tell`."""
        self._tell = tell
        self.stop(keep=self._answer != CANCEL)
        self._thread.join(_PATIENCE)
        self._process.kill()
        self._thread.join()

    def _attend(self, order: Order) -> None:
        process, report = self._process, {}
        assert process.stdin
        assert process.stdout
        with suppress(OSError), process:  # if it dies, its pipes break
            pickle.dump(order, process.stdin)
            process.stdin.flush()
            for line in process.stdout:
                report = json.loads(line)
                self._note(report)
                if "share" in report:
                    self.share, self.status = (
                        report["share"],
                        report["status"] if self._answer == GO_ON else self.status,
                    )
                    process.stdin.write(self._answer)
                    process.stdin.flush()
        crash = f"The render ended unexpectedly, with status {process.wait()}. The terminal may say why."
        stopped_preview = self.is_preview and self._answer != GO_ON
        self.failed = not ("outcome" in report or stopped_preview)
        self.status = report.get("outcome") or report.get("error", crash)
        if not self.is_preview:
            self._tell(MachineError(self.status) if self.failed else f"{self.status}\n{self.warnings}".strip())
        self.finished = True

    def _note(self, report: dict[str, Any]) -> None:
        if "thumbnail" in report:
            self.thumbnail = (report["size"][0], report["size"][1]), base64.b64decode(report["thumbnail"])
        if "warning" in report:
            self.warnings = f"{self.warnings} {report['warning']}".strip()
        if "sheet" in report:
            self.sheet = Path(report["sheet"])
