"""The process that renders or exports for a window: `python -m particles.capture.worker`. job.py is its other end.

It reads a pickled `Order` from standard input. Then it writes reports as lines of JSON, and after each one reads a line
that says whether to go on. It needs no thread for that, and it stops in good order if the window has gone.
"""

import base64
import json
import logging
import os
import pickle
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from numpy.typing import NDArray

from particles.capture.delivery import Connection, Delivery
from particles.capture.export_request import ExportRequest
from particles.capture.progress import JobProgress, describe_progress
from particles.capture.request import RenderRequest
from particles.errors import ParticlesError
from particles.formats.flipbook import description_path
from particles.scene.export import SHEET
from particles.scene.model import Scene
from particles.solvers.base import Saved
from particles.stopping import stop_requests

GO_ON, STOP, CANCEL = b"go on\n", b"stop\n", b"cancel\n"

Request = RenderRequest | ExportRequest

_REPORT_SECONDS, _THUMBNAIL_SECONDS = 0.1, 0.3
_THUMBNAIL_SIDE = 480


@dataclass(frozen=True)
class Order:
    request: Request
    scene: Scene
    saved: Saved | None
    inputs: list[Path]  # that the output mustn't replace
    connection: Connection

    def check(self) -> None:
        """Raise any mistake that shows without a device."""
        if isinstance(self.request, RenderRequest):
            Delivery(self.request, self.scene, self.saved, self.inputs)
        elif not self.saved:
            self.request.schedule(self.scene)


class _CancelledError(Exception):
    pass


class _PipedProgress(JobProgress):
    def __init__(self, reports: TextIO, premultiplied: bool) -> None:
        self._reports, self._premultiplied = reports, premultiplied
        self._next_report = self._next_thumbnail = self._first_took = 0.0

    def send(self, **report: object) -> None:
        with suppress(OSError):  # the window has gone
            print(json.dumps(report), file=self._reports, flush=True)

    def show(self, pixels: NDArray[Any]) -> None:
        if time.monotonic() > self._next_thumbnail:
            small = _thumbnail(pixels, self._premultiplied)
            self.send(thumbnail=base64.b64encode(small.tobytes()).decode(), size=small.shape[1::-1])
            self._next_thumbnail = time.monotonic() + _THUMBNAIL_SECONDS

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


class _PipedWarnings(logging.Handler):
    def __init__(self, progress: _PipedProgress) -> None:
        super().__init__(logging.WARNING)
        self._progress = progress

    def emit(self, record: logging.LogRecord) -> None:
        self._progress.send(warning=record.getMessage())


def _thumbnail(pixels: NDArray[Any], premultiplied: bool) -> NDArray[np.uint8]:
    """Some of a picture's pixels in any format, over black, as RGB bytes with a gamma of 2.2."""
    stride = -(-max(pixels.shape) // _THUMBNAIL_SIDE)
    values = pixels[::stride, ::stride].astype(np.float32)
    if pixels.dtype.kind == "f":
        shown = (values[..., :3] / np.hypot(values[..., :3], 1)) ** (1 / 2.2)
    else:
        values /= np.iinfo(pixels.dtype).max
        shown = values[..., :3] * (1 if premultiplied else values[..., 3:] ** (1 / 2.2))
    return np.asarray(shown * 255 + 0.5).astype(np.uint8)


def _carry_out(order: Order, progress: JobProgress) -> dict[str, str]:
    """The same calls as the commands make. Returns the last report."""
    request = order.request
    if isinstance(request, ExportRequest):
        from particles.capture.export import export_scene

        lines = export_scene(request, order.scene, order.saved, order.connection[2], progress).describe()
        return {"outcome": f"Exported {'; '.join(lines)}" if lines else "The export stopped before its first frame."}
    done = Delivery(request, order.scene, order.saved, order.inputs).run(order.connection, progress)
    if not done.made:
        return {"outcome": "The render stopped with nothing written."}
    sheet = {"sheet": str(description_path(request.path))} if request.format == SHEET else {}
    return {"outcome": f"Rendered {done}"} | sheet


def main() -> None:
    reports = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # whatever a driver prints mustn't be taken for a report
    logging.basicConfig(format="particles: %(message)s")
    order = pickle.load(sys.stdin.buffer)
    request = order.request
    shot = request.shot_of(order.scene, resumed=bool(order.saved)) if isinstance(request, RenderRequest) else None
    progress = _PipedProgress(reports, bool(shot and shot.premultiplied))
    logging.getLogger("particles.capture").addHandler(_PipedWarnings(progress))
    try:
        with stop_requests(progress.stop):
            progress.send(**_carry_out(order, progress))
    except _CancelledError:
        progress.send(outcome="The render was cancelled." + " Its files so far remain." * request.numbered)
    except ParticlesError as error:
        progress.send(error=str(error))


if __name__ == "__main__":
    main()
