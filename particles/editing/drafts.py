"""Recovery drafts: unsaved edits, kept in the user's state folder so that they survive a crash."""

import errno
import secrets
import time
from pathlib import Path
from typing import IO, Literal

import platformdirs
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from particles.errors import InputError, MachineError
from particles.files import atomic_write, read_bytes, try_lock

_DRAFT_BYTES = 64 * 2**20


class Draft(BaseModel):
    """What a draft's JSON file holds."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    format: Literal[1] = 1
    title: str
    path: Path | None  # the scene's own file
    folder: Path  # where the text's relative paths start
    text: str
    on_disk: str | None  # what the scene's own file said, to tell whether it has changed since
    time: float = Field(default_factory=time.time)  # of the last edit, in seconds since 1970
    file: Path = Field(Path(), exclude=True)  # the draft's own file

    def discard(self) -> None:
        self.file.unlink(missing_ok=True)
        self.file.with_suffix(".lock").unlink(missing_ok=True)


def drafts_folder() -> Path:
    return platformdirs.user_state_path("particles", appauthor=False) / "drafts"


def recoverable_drafts() -> list[Draft]:
    """The drafts that no running window owns, newest first."""
    drafts = []
    for file in drafts_folder().glob("[!.]*.json"):
        try:
            _lock(file).close()
            drafts.append(Draft.model_validate_json(read_bytes(file, _DRAFT_BYTES)).model_copy(update={"file": file}))
        except (OSError, InputError, ValidationError):
            continue  # in use, damaged or from a newer version: left as it is
    return sorted(drafts, key=lambda draft: -draft.time)


class DraftKeeper:
    """Writes one document's draft, and holds a lock on it, which the system frees however the process ends."""

    def __init__(self) -> None:
        self._file = drafts_folder() / f"{secrets.token_hex(8)}.json"
        self._lock: IO[bytes] | None = None

    def write(self, draft: Draft) -> None:
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            self._lock = self._lock or _lock(self._file)
        except OSError as cause:
            raise MachineError(f"{self._file.parent}: can't be written: {cause.strerror}.") from cause
        with atomic_write(self._file, disposable=True) as written:
            written.write_text(draft.model_dump_json(), encoding="utf-8")

    def discard(self) -> None:
        if self._lock:
            self._file.unlink(missing_ok=True)
            self.release()

    def release(self) -> None:
        """Leave the draft for a later run to recover."""
        if self._lock:
            self._lock.close()
            self._lock = None
            self._file.with_suffix(".lock").unlink(missing_ok=True)


def _lock(draft: Path) -> IO[bytes]:
    """Take a draft's lock. Raises OSError if a running window holds it."""
    file = draft.with_suffix(".lock").open("ab")
    if not try_lock(file):
        file.close()
        raise BlockingIOError(errno.EAGAIN, "a running window has it")
    return file
