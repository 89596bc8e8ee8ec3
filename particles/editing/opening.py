"""Opening a scene or a snapshot as a document."""

from collections.abc import Sequence
from functools import reduce
from os import PathLike
from pathlib import Path

from particles.editing.document import Document
from particles.formats.scene_file import is_snapshot
from particles.formats.settings import apply_setting
from particles.formats.snapshot.file import read_snapshot
from particles.formats.snapshot.tree import Tree


def open_source(
    source: str | PathLike[str], *, trust: bool = False, settings: Sequence[str] = ()
) -> tuple[Document, Tree | None]:
    """Open a command's SCENE. Returns its document and, for a snapshot, the state to start from."""
    if not is_snapshot(source):
        return Document.open(source, trust=trust, settings=settings), None
    snapshot = read_snapshot(Path(source), trust=trust)
    scene = reduce(apply_setting, settings, snapshot.scene)
    return Document(scene, snapshot.path.stem, snapshot.path), snapshot.saved
