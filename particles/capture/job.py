"""A render in a process of its own, with its own OpenGL context, so that a window stays alive whatever it does."""

import json
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import particles
from particles.capture.worker import CANCEL, GO_ON, STOP, Order
from particles.errors import MachineError, ParticlesError

_PATIENCE = 30.0  # seconds for which closing waits for the frames so far to be written


class RenderJob:
    """Starts at once. `tell` is called with the outcome, on another thread."""

    def __init__(self, order: Order, tell: Callable[[str | ParticlesError], None]) -> None:
        self.share, self.status = 0.0, "Preparing…"
        self.finished = self.failed = False
        self._tell, self._answer = tell, GO_ON
        # It must be this very copy of the package, whatever the working folder holds.
        paths = filter(None, (str(Path(particles.__file__).parents[1]), os.environ.get("PYTHONPATH")))
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "particles.capture.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(paths)},
            )
        except OSError as error:
            raise MachineError(f"The render's process can't be started: {error}.") from error
        self._thread = threading.Thread(target=self._attend, args=(order,), name="render")
        self._thread.start()

    def stop(self, *, keep: bool) -> None:
        """End it after the present frame. Without `keep`, no video or sheet is written, and an old one stays."""
        if not self.finished:
            self._answer, self.status = STOP if keep else CANCEL, "Stopping…"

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
                if "share" in report:
                    self.share, self.status = (
                        report["share"],
                        report["status"] if self._answer == GO_ON else self.status,
                    )
                    process.stdin.write(self._answer)
                    process.stdin.flush()
        crash = f"The render ended unexpectedly, with status {process.wait()}. The terminal may say why."
        self.failed, self.status = "outcome" not in report, report.get("outcome") or report.get("error", crash)
        self._tell(MachineError(self.status) if self.failed else self.status)
        self.finished = True
