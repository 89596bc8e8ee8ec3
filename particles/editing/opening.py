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
    """A command's SCENE, and the state to start it from if it is a snapshot. Saving never overwrites a snapshot."""
    if not is_snapshot(source):
        return Document.open(source, trust=trust, settings=settings), None
    snapshot = read_snapshot(Path(source), trust=trust)
    return Document(reduce(apply_setting, settings, snapshot.scene), snapshot.path.stem), snapshot.saved
