"""Resuming a sequence. Each frame is stamped with a digest of all that it depends on, so a rerun knows its own."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from particles import __version__
from particles.capture.exr import read_exr_text
from particles.capture.png import read_png_text
from particles.capture.sequence import Sequence
from particles.capture.shot import Shot
from particles.capture.stills import STAMP_KEY
from particles.formats.references import input_files
from particles.scene.model import Scene
from particles.scene.params import Model
from particles.scene.points import FrozenArray
from particles.solvers.saved import Saved

_DIGEST_LETTERS = 32


def stamp_of(scene: Scene, saved: Saved | None, shot: Shot) -> str:
    """Equal for two renders whose frames of the same number are the same, on one device."""
    whole = shot.frames if shot.fade or shot.fit else range(1)  # otherwise a frame doesn't depend on the others
    settings = replace(shot, frames=whole, part=whole, kept=frozenset())
    digest = hashlib.sha256(f"{__version__} {settings}".encode())
    for part in _contents(scene.model_copy(update={"export": None, "description": ""})):
        digest.update(part)
    for path in [*input_files(scene), *([saved["snapshot"].path] if saved else [])]:
        with suppress(OSError), path.open("rb") as file:  # a muted item's file may be missing
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:_DIGEST_LETTERS]


def finished_frames(sequence: Sequence, frames: range, stamp: str) -> frozenset[int]:
    """Those whose files have a stamp that begins so. If all do, nothing was interrupted, and none is returned."""
    taken = (number for number in sequence.taken(frames) if sequence[number].is_file())
    found = frozenset(number for number in taken if read_stamp(sequence[number]).startswith(stamp))
    return found if len(found) < len(frames) else frozenset()


def read_stamp(path: Path) -> str:
    """Return "" for a file that isn't a frame of a rendered sequence."""
    return (read_exr_text if path.suffix.lower() == ".exr" else read_png_text)(path, STAMP_KEY)


def _contents(value: object) -> Iterator[bytes]:
    """A file counts by what it holds and not by where it lies, so that a project's folder can move."""
    if isinstance(value, Model | dict):
        value = tuple(dict(value).items())
    if isinstance(value, tuple):
        yield b"("
        for part in value:
            yield from _contents(part)
        yield b")"
    elif isinstance(value, FrozenArray):
        yield np.asarray(value).tobytes()
    else:
        yield b"file," if isinstance(value, Path) else ascii(value).encode() + b","
