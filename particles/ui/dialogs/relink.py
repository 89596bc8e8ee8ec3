"""Opening a scene whose song, logo or other files have moved: the user finds each, or goes on without it."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from particles.editing.document import Document
from particles.formats.inputs import needed_files
from particles.formats.scene_file import read_scene_file
from particles.scene.edit import with_value
from particles.scene.model import Scene
from particles.ui.dialogs.files import FileDialog
from particles.ui.dialogs.question import Question
from particles.ui.dialogs.queue import Answer, Dialogs, nothing

Links = dict[Path, Path | None]  # for each missing file, the one that takes its place, if any


class Relinker:
    """The new links are an unsaved edit, so the scene's file stays as it was."""

    def __init__(self, source: str | Path, dialogs: Dialogs, opened: Callable[[Document], None]) -> None:
        self._source, self._dialogs, self._opened = source, dialogs, opened
        self._links: Links = {}

    def open(self) -> None:
        """Ask about the next missing file. When none is left, open the scene."""
        file = read_scene_file(self._source, allow_missing=True)
        missing = [path for path in needed_files(file.scene).values() if not os.path.exists(path)]  # noqa: PTH110
        if not (unanswered := [path for path in missing if path not in self._links]):
            document = Document.open(self._source, allow_missing=bool(missing))
            document.edit(relinked(document.scene, self._links), "Relink files")
            self._opened(document)
            return
        path, found = unanswered[0], partial(self._found, unanswered)
        answers: dict[str, Answer] = {
            "Find it": lambda: self._dialogs.ask(FileDialog(f"Find {path.name}", file.path, (path.suffix,), found)),
            "Open without it": partial(found, None),
            "Cancel": nothing,
        }
        self._dialogs.ask(Question("A file is missing", f"“{file.path.stem}” needs {path}.", answers))

    def _found(self, missing: list[Path], chosen: Path | None) -> None:
        """`chosen` stands for the first of the missing files. The others may have moved to its folder with it."""
        if chosen:
            beside = ((path, chosen.with_name(path.name)) for path in missing)
            self._links |= {path: moved for path, moved in beside if os.path.isfile(moved)}  # noqa: PTH113
        self._links[missing[0]] = chosen
        self.open()


def relinked(scene: Scene, links: Links) -> Scene:
    """An item that can't do without its file is muted."""
    for steps, path in needed_files(scene).items():
        if path in links and links[path] is None and steps[-1] == "file":
            scene = with_value(scene, ".".join(map(str, (*steps[:-1], "muted"))), True)
        elif path in links:
            scene = with_value(scene, ".".join(map(str, steps)), links[path])
    return scene
