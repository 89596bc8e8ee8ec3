"""The code that the user has agreed to run, remembered so that the window asks about it only once.

Each consent is an empty file in the user's state folder, named by the hash of all of a scene's code. So there is
nothing to parse, windows can't overwrite each other's entries, and damage can only make the window ask again.
"""

import hashlib
import json
import logging
import re
from contextlib import suppress
from pathlib import Path

import platformdirs

from particles.scene.forces import Code
from particles.scene.model import Scene

MOST_CONSENTS = 1000

_SUFFIX = ".consent-1"  # the number is the format's version
_SPLICE = re.compile(r"(\\|\?\?/)[^\S\r\n]*[\r\n]+")  # the compiler joins such lines first, even within a word
_READS_A_FILE = re.compile(r"\b(include|include_next|import|embed)\b", re.ASCII)

_log = logging.getLogger(__name__)


def consent_folder() -> Path:
    return platformdirs.user_state_path("particles", appauthor=False) / "consent"


def is_remembered(scene: Scene) -> bool:
    entry = _entry_for(scene)
    with suppress(OSError):
        return entry is not None and entry.is_file()
    return False


def remember(scene: Scene) -> None:
    """Record consent to a trusted scene's code. Past MOST_CONSENTS, the oldest are deleted."""
    if not scene.trusted or not (entry := _entry_for(scene)):
        return
    try:
        entry.parent.mkdir(0o700, parents=True, exist_ok=True)
        entry.touch()
    except OSError as cause:
        _log.warning("%s: can't be written: %s. You'll be asked about this code again.", entry.parent, cause.strerror)
        return
    with suppress(OSError):  # another window is making room too
        others = [other for other in entry.parent.glob(f"*{_SUFFIX}") if other != entry and other.is_file()]
        for old in sorted(others, key=lambda other: -other.stat().st_mtime_ns)[MOST_CONSENTS - 1 :]:
            old.unlink()


def _entry_for(scene: Scene) -> Path | None:
    """Return the consent's file. Code that reads other files has none, since those could change after any check.

    Muted code is included in the hash, since a trusted scene can unmute it.
    """
    forces, folder = [force for force in scene.force if isinstance(force, Code)], consent_folder()
    if not forces or any(force.file or _READS_A_FILE.search(_SPLICE.sub("", force.code)) for force in forces):
        return None
    if not folder.is_absolute():  # it would lie in the working folder, which may be the scene's
        return None
    return folder / (hashlib.sha256(json.dumps([force.code for force in forces]).encode()).hexdigest() + _SUFFIX)
