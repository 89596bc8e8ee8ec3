"""Noticing that files have changed, cheaply enough to ask every frame."""

from collections.abc import Iterable
from pathlib import Path

from particles.formats.readers.common import Stamp, stamp_of


class Watcher:
    def __init__(self) -> None:
        self._known: dict[Path, Stamp] = {}
        self._seen: dict[Path, Stamp] = {}

    def accept(self, path: Path) -> None:
        """Take the file as it is now for unchanged."""
        self._known[path] = stamp_of(path)

    def notice(self, path: Path) -> None:
        """Start watching a file, unless it is watched already."""
        self._known.setdefault(path, stamp_of(path))

    def changed(self, paths: Iterable[Path]) -> set[Path]:
        """Return the files that changed and then held still since the last call, as editors save in several steps."""
        before, self._seen = self._seen, {path: stamp_of(path) for path in paths}
        self._known = {path: self._known.get(path, stamp) for path, stamp in self._seen.items()}
        settled = {path for path, stamp in self._seen.items() if self._known[path] != stamp == before.get(path, ())}
        self._known.update((path, self._seen[path]) for path in settled)
        return settled
