"""Gives a scene that is being saved lasting files for what it has only in a cache or in memory."""

import filecmp
import logging
import os
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path

from particles.caches import is_cached
from particles.editing import drafts
from particles.files import atomic_write
from particles.formats.points import with_arrays_in_files
from particles.formats.references import file_references
from particles.scene.model import Scene
from particles.scene.paths import replaced

_UNUSED_SECONDS = 24 * 3600

_log = logging.getLogger(__name__)


def draft_assets_folder() -> Path:
    return Path(os.path.realpath(drafts.drafts_folder() / "files"))


class AssetCopier:
    """Remembers the copies that it made for one document, which stand in for the originals if the cache is deleted."""

    def __init__(self) -> None:
        self._copies: dict[Path, list[Path]] = {}

    def with_lasting_files(self, scene: Scene, folder: Path) -> Scene:
        """Return `scene` with its large arrays, and the files that came from a snapshot or a draft, in `folder`."""
        folder = Path(os.path.realpath(folder))
        for steps, path in file_references(scene).items():
            if path.parent != folder and (is_cached(path) or path.parent == draft_assets_folder()):
                scene = replaced(scene, steps, self._copy(path, folder))
        return with_arrays_in_files(scene, folder)

    def _copy(self, path: Path, folder: Path) -> Path:
        copies = self._copies.setdefault(path, [])
        source = next(filter(os.path.isfile, [path, *copies]), None)
        if source is None:  # the edits are worth saving even so
            _log.warning("%s: is gone from the cache. Open its snapshot again to restore it.", path)
            return path
        name = re.sub(r"^\d+-", "", path.name) if is_cached(path) else path.name  # a snapshot numbers its files
        copy = _copied(source, folder / name)
        if copy not in copies:
            copies.append(copy)
        return copy


def delete_unused_draft_assets() -> None:
    """Delete the files that no draft names. Recent ones stay, since their draft may be about to be written."""
    with suppress(OSError):
        old = [path for path in draft_assets_folder().iterdir() if time.time() - path.stat().st_mtime > _UNUSED_SECONDS]
        texts = [draft.read_bytes() for draft in drafts.drafts_folder().glob("*.json")] if old else []
        for path in old:
            if not any(os.fsencode(path.name) in text for text in texts):
                path.unlink()


def _copied(source: Path, wanted: Path) -> Path:
    """Return a copy of `source` at `wanted` or, if another file is there, at `wanted-2`... An equal one is reused."""
    copy, number = wanted, 1
    while os.path.lexists(copy):
        with suppress(OSError):
            if filecmp.cmp(source, copy, shallow=False):
                return copy
        number += 1
        copy = wanted.with_stem(f"{wanted.stem}-{number}")
    with atomic_write(copy) as part:
        shutil.copyfile(source, part)
    return copy
