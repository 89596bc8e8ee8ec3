"""The process that renders for a window: `python -m particles.capture.worker`. job.py is its other end.

It reads a pickled `Order` from standard input. Then it writes reports as lines of JSON, and after each one reads a line
that says whether to go on. It needs no thread for that, and it stops in good order if the window has gone.
"""

import json
import logging
import os
import pickle
import sys
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from particles.capture.progress import JobProgress, describe_progress
from particles.capture.request import RenderRequest
from particles.errors import ParticlesError
from particles.scene.model import Scene
from particles.solvers.base import Saved
from particles.stopping import stop_requests

GO_ON, STOP, CANCEL = b"go on\n", b"stop\n", b"cancel\n"

_REPORT_SECONDS = 0.1


@dataclass(frozen=True)
class Order:
    request: RenderRequest
    scene: Scene
    saved: Saved | None
    inputs: list[Path]  # that the output mustn't replace
    connection: tuple[str, str, str | None]  # --interop, --sync and --device


class _CancelledError(Exception):
    pass


class _PipedProgress(JobProgress):
    def __init__(self, reports: TextIO) -> None:
        self._reports = reports
        self._next_report = self._first_took = 0.0

    def send(self, **report: object) -> None:
        with suppress(OSError):  # the window has gone
            print(json.dumps(report), file=self._reports, flush=True)

    def _report(self, task: str, done: int, total: int, unit: str, seconds: float) -> None:
        self._first_took = seconds if done == 1 else self._first_took
        if time.monotonic() < self._next_report:
            return
        self._next_report = time.monotonic() + _REPORT_SECONDS
        self.send(
            share=done / total, status=f"{task}: {describe_progress(done, total, unit, seconds, self._first_took)}"
        )
        answer = sys.stdin.buffer.readline()
        if answer == CANCEL:
            raise _CancelledError
        self.stopped |= answer != GO_ON


def _render(order: Order, progress: JobProgress) -> str:
    """The same calls as `particles render` makes. Returns what to tell the user."""
    from particles.capture.offline import render_frames
    from particles.interop import connect
    from particles.interop.contexts import close_context, headless_context

    request = order.request
    shot = request.shot()
    sink = request.sink(shot, order.inputs)
    with ExitStack() as stack:
        gl = headless_context()
        stack.callback(close_context, gl)
        link = stack.enter_context(connect(gl, *order.connection))
        stack.enter_context(stop_requests(progress.stop))
        made = render_frames(gl, link, order.scene, order.saved, shot, sink, progress)
    return (
        f"Rendered {request.describe(shot.part[:made], sink)}" if made else "The render stopped before its first frame."
    )


def main() -> None:
    reports = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # whatever a driver prints mustn't be taken for a report
    logging.basicConfig(format="particles: %(message)s")
    order, progress = pickle.load(sys.stdin.buffer), _PipedProgress(reports)
    try:
        progress.send(outcome=_render(order, progress))
    except _CancelledError:
        progress.send(outcome="The render was cancelled." + " Its pictures so far remain." * order.request.numbered)
    except ParticlesError as error:
        progress.send(error=str(error))


if __name__ == "__main__":
    main()
