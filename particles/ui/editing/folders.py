"""The file dialog's view of a folder."""

import os
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from particles.errors import InputError

MOST_ENTRIES = 50_000  # of one folder; a file beyond them can still be named by typing


@dataclass(frozen=True, order=True)
class Entry:
    is_file: bool
    sort_key: str
    name: str


def list_folder(folder: Path, suffixes: tuple[str, ...]) -> list[Entry]:
    """Its folders, then its files with one of the suffixes. Hidden ones are left out."""
    try:
        with os.scandir(folder) as found:
            entries = [
                Entry(not _is_folder(entry), entry.name.casefold(), entry.name) for entry in islice(found, MOST_ENTRIES)
            ]
    except (OSError, ValueError) as cause:
        raise InputError(f"{folder}: can't be opened: {getattr(cause, 'strerror', cause)}.") from cause
    shown = (entry for entry in entries if not entry.is_file or entry.sort_key.endswith(suffixes))
    return sorted(entry for entry in shown if not entry.name.startswith("."))


def typed_path(folder: Path, text: str) -> Path:
    """What a name or a pasted path means in a folder. It may begin with ~, or be in quotes as Windows copies it."""
    return Path(os.path.normpath(folder / os.path.expanduser(text.strip().strip('"'))))  # noqa: PTH111 (Path's raises)


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link that loops, or leads somewhere forbidden
        return False
