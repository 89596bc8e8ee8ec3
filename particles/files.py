"""Reading and writing users' files: bounded reads, text in any usual encoding, atomic writes and locks."""

import codecs
import errno
import os
import shutil
import stat
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TextIO

from particles.errors import InputError, MachineError
from particles.part_files import part_file_for

BEING_WRITTEN = "another run is writing it. Name another file, or wait for that run to end."

_REPLACE_PAUSES = (0.01, 0.03, 0.1, 0.3, 0.5, 0)  # seconds. Virus scanners and sync clients hold a file only briefly
_LOCKED_BYTE = 2**31 - 2  # a Windows lock also blocks readers, so it lies beyond whatever they read


def check_readable(path: Path, limit: int, error: type[InputError] = InputError) -> None:
    """Refuse, without reading it, what isn't a plain file of 1 to `limit` bytes."""
    try:
        status = path.stat()
    except (OSError, ValueError) as cause:
        raise error(f"{path}: can't be read: {getattr(cause, 'strerror', cause)}.") from cause
    if not stat.S_ISREG(status.st_mode):
        raise error(f"{path}: is a folder or a device, not a file.")
    if status.st_size == 0:
        raise error(f"{path}: the file is empty.")
    if status.st_size > limit:
        raise error(f"{path}: is {status.st_size / 2**20:,.1f} MiB; the limit is {limit / 2**20:,.0f} MiB.")


def read_bytes(path: Path, limit: int, error: type[InputError] = InputError) -> bytes:
    check_readable(path, limit, error)
    try:
        return path.read_bytes()
    except OSError as cause:
        raise error(f"{path}: can't be read: {cause.strerror}.") from cause


def read_text(path: Path, limit: int, error: type[InputError] = InputError) -> str:
    """Return the text of a file in UTF-8, marked UTF-16 or Windows-1252, with Unix line ends."""
    data = read_bytes(path, limit, error)
    text = data.decode(_encoding_of(data), errors="replace")
    if "\0" in text.rstrip("\0"):
        raise error(f"{path}: isn't text. If it is, save it as UTF-8.")
    return text.rstrip("\0").replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def open_text(path: Path, limit: int) -> Iterator[TextIO]:
    """Open a text file that may be too large to hold in memory. Its beginning decides the encoding."""
    check_readable(path, limit)
    try:
        with path.open("rb") as raw:
            encoding = _encoding_of(raw.read(2**20), is_whole=not raw.read(1))
        with path.open(encoding=encoding, errors="replace") as stream:
            yield stream
    except OSError as cause:
        raise InputError(f"{path}: can't be read: {cause.strerror}.") from cause


def _encoding_of(data: bytes, is_whole: bool = True) -> str:
    """Name the encoding of a file from all of its bytes, or from its first ones.

    This isn't left to charset-normalizer, which guesses from letter statistics. Version 3.5 took Windows-1252
    with "Größe" in it for Chinese. Limited to our three encodings, it took UTF-8 with "−4" in it for Windows-1252.
    """
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    try:
        codecs.utf_8_decode(data, "strict", is_whole)
    except UnicodeDecodeError:
        return "cp1252"
    return "utf-8-sig"


def check_writable(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Make the folder of `path`. Fail now, before any work, if it couldn't be written or is one of the `inputs`."""
    try:
        if path.is_dir():
            raise InputError(f"{path}: is a folder. Name a file.")
        if os.path.lexists(path) and not _is_replaceable(path):
            raise InputError(f"{path}: is read-only or not a plain file. Name another file.")
        if any(_is_same_file(path, source) for source in inputs):
            raise InputError(f"{path}: is a file that this command reads, and would be lost. Name another file.")
        if _is_locked(path):
            raise InputError(f"{path}: {BEING_WRITTEN}")
        with _part_file(path) as trial:
            trial.touch()
        with suppress(FileNotFoundError):
            path.lstat()  # raises for a name that Windows doesn't allow, such as one with a ?
    except OSError as cause:
        raise InputError(f"{path}: can't be written: {cause.strerror}. Name another file.") from cause


@contextmanager
def atomic_write(path: Path, *, disposable: bool = False) -> Iterator[Path]:
    """Yield a part file to write, with the same suffix. It replaces `path` only if the block completes.

    If another program holds `path` open, which on Windows prevents that, the finished file is kept under a free name
    that the error gives. A `disposable` one, such as a cache entry, is dropped.
    """
    try:
        with _part_file(path) as part:
            yield part
            with part.open("rb+") as written:
                os.fsync(written.fileno())
            with suppress(OSError):  # there is no old file, or the drive has no permissions
                shutil.copymode(path, part)
            _move_into_place(part, Path(os.path.realpath(path)), disposable)
    except OSError as cause:
        raise MachineError(f"{path}: can't be written: {cause.strerror or cause}. Nothing was replaced.") from cause


def unused_path(path: Path) -> Path:
    """Return `path`, or the first of `name-2`, `name-3`... that is free. For files that the user didn't name."""
    candidate, number = path, 1
    while os.path.lexists(candidate):
        number += 1
        candidate = path.with_stem(f"{path.stem}-{number}")
    return candidate


def try_lock(file: BinaryIO) -> bool:
    """Lock an open file, and return False if someone else has. Closing it frees the lock, and so does a kill."""
    try:
        if sys.platform == "win32":
            import msvcrt

            file.seek(_LOCKED_BYTE)
            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as cause:
        return cause.errno not in (errno.EACCES, errno.EAGAIN)  # other errors mean that this disk has no locks
    return True


def _is_locked(path: Path) -> bool:
    with suppress(OSError), path.open("rb+") as file:
        return not try_lock(file)
    return False


def _is_replaceable(path: Path) -> bool:
    try:
        return stat.S_ISREG(path.stat().st_mode) and os.access(path, os.W_OK)
    except FileNotFoundError:  # a link to a file that is yet to be made
        return True


def _is_same_file(path: Path, other: Path) -> bool:
    try:
        return Path(os.path.realpath(path)).samefile(other)
    except (OSError, ValueError):
        return False


@contextmanager
def _part_file(path: Path) -> Iterator[Path]:
    part = part_file_for(path)
    with suppress(FileExistsError):  # a file has the folder's name, which the first write reports better
        part.parent.mkdir(parents=True, exist_ok=True)
    try:
        yield part
    finally:
        with suppress(OSError):
            part.unlink()


def _move_into_place(part: Path, path: Path, disposable: bool) -> None:
    for pause in _REPLACE_PAUSES:
        with suppress(PermissionError):
            part.replace(path)
            return
        time.sleep(pause)
    kept = "" if disposable else f" The new version is kept as {part.rename(unused_path(path)).name}, beside it."
    raise MachineError(f"{path}: can't be replaced: another program has it open, or it is protected.{kept}")
