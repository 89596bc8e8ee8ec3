"""The renders and exports that the overlay asks for."""

import logging
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from particles.app.options import Options
from particles.capture.sequence import Sequence, is_pattern
from particles.editing.document import Document
from particles.errors import InputError, ParticlesError
from particles.scene.export import SHEET, picture_suffix
from particles.solvers.engine import Engine

if TYPE_CHECKING:
    from particles.capture.job import RenderJob
    from particles.capture.worker import Request

_FLAG_TITLES = {"seconds": "the length", "fps": "the frame rate", "supersample": "supersampling"}

_log = logging.getLogger(__name__)


class Renders:
    """One at a time. The flags are those of `particles render` or `particles export`, whichever writes the file.

    `tell` is called with each outcome.
    """

    def __init__(self, engine: Engine, options: Options, tell: Callable[[str | ParticlesError], None]) -> None:
        self.job: RenderJob | None = None
        self._engine, self._options, self._tell = engine, options, tell
        self._previews: TemporaryDirectory[str] | None = None

    def replaced_by(self, path: Path, **flags: Any) -> Path | None:
        from particles.capture.request import RenderRequest

        scene, saved = self._engine.scene, self._engine.origin
        with _without_flags():
            request = _request(path, flags, [])
            if isinstance(request, RenderRequest):
                frames = request.shot_of(scene, resumed=bool(saved)).part
            else:
                frames = request.schedule(scene, self._first_step).numbers
        paths = [request.path, request.write_camera]
        if request.path and request.numbered:
            paths[0] = next(map(Sequence(request.path).__getitem__, Sequence(request.path).taken(frames)), None)
        return next((path for path in paths if path and os.path.isfile(path)), None)  # noqa: PTH113 (Path's may raise)

    def start(self, document: Document, path: Path, **flags: Any) -> None:
        """Later edits don't reach it. A scene that was opened from a snapshot is rendered from there."""
        self._start(document, path, flags, is_preview=False)

    def preview(self, document: Document, **flags: Any) -> None:
        """Render a sheet into a temporary folder, where it replaces the last one."""
        self._previews = self._previews or TemporaryDirectory(prefix="particles-", ignore_cleanup_errors=True)
        self._start(document, Path(self._previews.name) / f"preview{SHEET}", flags, is_preview=True)

    def close(self) -> None:
        if self.job:
            self.job.close(_log.warning)
        if self._previews:
            self._previews.cleanup()

    @property
    def _first_step(self) -> int:
        return int(self._engine.origin["clock"]["steps"]) if self._engine.origin else 0

    def _start(self, document: Document, path: Path, flags: dict[str, Any], *, is_preview: bool) -> None:
        from particles.capture.job import RenderJob
        from particles.capture.worker import Order

        if self.job and not self.job.finished:
            if not self.job.is_preview:
                raise InputError("Another render is running. Wait for it, or cancel it.")
            self.job.close(self._tell)
        options = self._options
        connection = options.interop, options.sync, options.device
        with _without_flags():
            request = _request(path, flags, document.inputs)
            order = Order(request, document.scene, self._engine.origin, document.inputs, connection)
            order.check()  # so that a mistake is reported at once
        self.job = RenderJob(order, self._tell, is_preview=is_preview)


def _request(path: Path, flags: dict[str, Any], inputs: list[Path]) -> "Request":
    """A sequence's name gets a place for its numbers, which is what allows it to replace an earlier one."""
    from particles.capture.export_request import ExportRequest
    from particles.capture.request import RenderRequest

    is_picture = picture_suffix(path.name)
    request = RenderRequest.of(path, **flags) if is_picture else ExportRequest.of(path, inputs, **flags)
    plain = request.numbered and not is_pattern(path)
    return replace(request, path=path.with_stem(f"{path.stem}-####")) if plain else request


@contextmanager
def _without_flags() -> Iterator[None]:
    """Word an error for someone who has typed no flags."""
    try:
        yield
    except InputError as error:
        words = re.sub(r"(?<!\S)--([a-z-]+)", lambda flag: _FLAG_TITLES.get(flag[1], f"the {flag[1]}"), str(error))
        raise InputError(words[0].upper() + words[1:] if words.startswith(("the ", "super")) else words) from error
