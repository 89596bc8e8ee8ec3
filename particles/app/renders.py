"""The renders that the overlay asks for."""

import logging
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from particles.app.options import Options
from particles.capture.request import RenderRequest
from particles.capture.sequence import Sequence, is_pattern
from particles.editing.document import Document
from particles.errors import InputError, ParticlesError
from particles.solvers.engine import Engine

if TYPE_CHECKING:
    from particles.capture.job import RenderJob

_FLAG_TITLES = {"seconds": "the length", "fps": "the frame rate", "supersample": "supersampling"}

_log = logging.getLogger(__name__)


class Renders:
    """One at a time. The flags are those of `particles render`, and `tell` is called with each outcome."""

    def __init__(self, engine: Engine, options: Options, tell: Callable[[str | ParticlesError], None]) -> None:
        self.job: RenderJob | None = None
        self._engine, self._options, self._tell = engine, options, tell

    def replaced_by(self, path: Path, **flags: Any) -> Path | None:
        request = _request(path, flags)
        with _without_flags():
            frames = request.shot().part
        if request.numbered and os.path.isdir(path.parent):  # noqa: PTH112 (Path's may raise)
            return next(iter(Sequence(request.path).existing(frames)), None)
        return request.path if os.path.isfile(request.path) else None  # noqa: PTH113

    def start(self, document: Document, path: Path, **flags: Any) -> None:
        """Later edits don't reach it. A scene that was opened from a snapshot is rendered from there."""
        from particles.capture.job import RenderJob
        from particles.capture.worker import Order

        if self.job and not self.job.finished:
            raise InputError("Another render is running. Wait for it, or cancel it.")
        request, options = _request(path, flags), self._options
        with _without_flags():
            request.sink(request.shot(), document.inputs)  # so that a mistake is reported at once
        connection = options.interop, options.sync, options.device
        self.job = RenderJob(
            Order(request, document.scene, self._engine.origin, document.inputs, connection), self._tell
        )

    def close(self) -> None:
        if self.job:
            self.job.close(_log.warning)


def _request(path: Path, flags: dict[str, Any]) -> RenderRequest:
    """A sequence's name gets a place for its numbers, which is what allows it to replace an earlier one."""
    request = RenderRequest(path, **flags)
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
