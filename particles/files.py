"""Reading and writing users' files: bounded reads, text in any usual encoding, and atomic writes."""

import codecs
import os
import secrets
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from particles.errors import InputError, MachineError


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


def check_writable(path: Path) -> None:
    """Fail now, before any work, if `path` couldn't be written."""
    try:
        if path.is_dir():
            raise InputError(f"{path}: is a folder. Name a file.")
        if os.path.lexists(path) and not _is_replaceable(path):
            raise InputError(f"{path}: is read-only or not a plain file. Name another file.")
        trial = _draft_of(path)
        trial.touch()
        trial.unlink()
    except OSError as cause:
        raise InputError(f"{path}: can't be written: {cause.strerror}. Name another file.") from cause


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Yield a draft to write, with the same suffix. It replaces `path` only if the block completes."""
    draft = _draft_of(path)
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path.resolve())
    except OSError as cause:
        raise MachineError(f"{path}: can't be written: {cause.strerror or cause}. Nothing was replaced.") from cause
    finally:
        draft.unlink(missing_ok=True)


def unused_path(path: Path) -> Path:
    """`path`, or the first of `name-2`, `name-3`... that is free: for files that the user didn't name."""
    candidate, number = path, 1
    while candidate.exists():
        number += 1
        candidate = path.with_stem(f"{path.stem}-{number}")
    return candidate


def _is_replaceable(path: Path) -> bool:
    try:
        return stat.S_ISREG(path.stat().st_mode) and os.access(path, os.W_OK)
    except FileNotFoundError:  # a link to a file that is yet to be made
        return True


def _draft_of(path: Path) -> Path:
    return Path(os.path.realpath(path)).with_name(f".{secrets.token_hex(6)}.part{path.suffix}")
