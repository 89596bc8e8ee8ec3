"""Part files: the hidden files that outputs are written to until they are complete.

A part file's name says which process made it, so that a later run can delete those that a killed one left behind.
"""

import os
import platform
import re
import secrets
import time
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

_NAME = re.compile(r"\.particles-(?P<machine>[0-9a-f]{8})-(?P<process>\d{1,9})-[0-9a-f]{8}\.part(\.[^.]*)?")
_ABANDONED_SECONDS = 7 * 24 * 3600  # unchanged for this long, it has no writer on any machine


def part_file_for(path: Path) -> Path:
    """Return an unused name beside `path`, with the same suffix. A folder's first one clears it of abandoned ones."""
    folder = Path(os.path.realpath(path)).parent
    _delete_abandoned(folder)
    return folder / f".particles-{_machine()}-{os.getpid()}-{secrets.token_hex(4)}.part{path.suffix}"


@cache
def _machine() -> str:
    """Process numbers mean nothing on another machine that shares the folder, or in another container."""
    identity = platform.node()
    with suppress(OSError):
        identity += str(Path("/proc/self/ns/pid").readlink())
    return f"{zlib.crc32(identity.encode(errors='replace')):08x}"


@cache
def _delete_abandoned(folder: Path) -> None:
    with suppress(OSError):
        for path in folder.glob(".particles-*.part*"):
            with suppress(OSError):
                if _is_abandoned(path):
                    path.unlink()


def _is_abandoned(path: Path) -> bool:
    import psutil

    if not (name := _NAME.fullmatch(path.name)):
        return False
    if name["machine"] == _machine() and not psutil.pid_exists(int(name["process"])):
        return True
    return time.time() - path.stat().st_mtime > _ABANDONED_SECONDS
