"""A scene open for editing: undo and redo, saving, live reloading, and a draft that survives a crash."""

import logging
import shutil
import time
from collections import deque
from collections.abc import Hashable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import reduce
from os import PathLike
from pathlib import Path
from typing import Self

from particles.editing.assets import AssetCopier, delete_unused_draft_assets, draft_assets_folder
from particles.editing.consent import is_remembered
from particles.editing.drafts import Draft, DraftKeeper
from particles.editing.revision import Revision
from particles.editing.watch import Watcher
from particles.errors import ParticlesError, SceneError
from particles.files import atomic_write, check_writable, read_text, unused_path
from particles.formats.inputs import named_files, unreadable_files
from particles.formats.references import input_files
from particles.formats.scene_file import (
    SCENE_BYTES,
    SceneFile,
    is_bundled,
    read_scene_file,
    scene_from_text,
)
from particles.formats.settings import apply_setting
from particles.scene.model import Scene, same_scene
from particles.scene.paths import replaced, value_at
from particles.text import encodable

MOST_UNDO_STEPS = 1000
WATCH_SECONDS = 0.15
DRAFT_SECONDS = 1.0  # the longest that an edit waits to reach the draft

_log = logging.getLogger(__name__)


class Document:
    """`scene` is a new object after every change. Call it from one thread; it has a worker for reading and drafts."""

    def __init__(self, scene: Scene, title: str = "untitled", snapshot: Path | None = None) -> None:
        """Make a document with no file yet. `snapshot` is where its scene came from, if from one."""
        self.path: Path | None = None
        self._snapshot = snapshot
        self.title = title
        self.problem: str | None = None  # why what is on disk isn't what is running
        self._revision = Revision.of_scene(scene)
        self._saved: Scene | None = scene
        self._on_disk: str | None = None
        self._settings: Sequence[str] = ()
        self._recalled = False  # its trust is a remembered consent's, which doesn't cover other code
        self._past: deque[Revision] = deque(maxlen=MOST_UNDO_STEPS)
        self._future: list[Revision] = []
        self._gesture: Hashable = None
        self._watcher, self._next_watch = Watcher(), 0.0
        self._keeper, self._drafted, self._next_draft = DraftKeeper(), self._revision, 0.0
        self._assets = AssetCopier()
        self._worker = ThreadPoolExecutor(1, "scene files")
        self._reading: Future[SceneFile | None] | None = None
        self._stale: set[Path] = set()  # changed on disk, and not yet read well
        self._named_on_disk: set[Path] = set()  # watched too, so that supplying a missing file completes a reload

    @classmethod
    def open(
        cls,
        source: str | PathLike[str],
        *,
        trust: bool = False,
        settings: Sequence[str] = (),
        allow_missing: bool = False,
    ) -> Self:
        """Open a bundled scene or a file. `settings` (PATH=VALUE) apply at each reload too, and aren't edits."""
        file = read_scene_file(source, trust=trust, allow_missing=allow_missing)
        document = cls(file.scene, file.path.stem)
        document._settings = settings
        document._revision = document._drafted = document._revision_of(file)
        document._attach(file.path, file.text, document.scene)
        return document

    @classmethod
    def recover(cls, draft: Draft, *, trust: bool = False) -> Self:
        """Open a recovery draft, with its edits still unsaved. The new document takes over the draft."""
        scene = scene_from_text(draft.text, draft.folder, origin=str(draft.file), trust=trust)
        document = cls(scene, draft.title)
        document._revision = Revision.of_text(scene, draft.text)
        document._attach(draft.path, draft.on_disk, None)
        document._keeper.write(draft)
        draft.discard()
        return document

    @property
    def scene(self) -> Scene:
        return self._revision.scene

    @property
    def inputs(self) -> list[Path]:
        """The files that no output may replace: the scene's own, and all that it refers to."""
        return [*filter(None, [self.path, self._snapshot]), *input_files(self.scene)]

    @property
    def dirty(self) -> bool:
        return self._saved is None or not same_scene(self.scene, self._saved)

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    @property
    def undo_label(self) -> str:
        return self._revision.label if self._past else ""

    @property
    def redo_label(self) -> str:
        return self._future[-1].label if self._future else ""

    @property
    def can_save_in_place(self) -> bool:
        return self.path is not None and not is_bundled(self.path)

    @property
    def folder(self) -> Path | None:
        """That of its file, if that is the user's own."""
        return self.path.parent if self.path and self.can_save_in_place else None

    @property
    def home(self) -> Path:
        """Its file, if that is the user's own, or else one of its title in the working folder."""
        return self.path if self.path and self.folder else Path(f"{self.title}.toml")

    def edit(self, scene: Scene, label: str, merge_key: Hashable = None) -> None:
        """Change the scene. Edits with the same `merge_key` are one undo step, until `end_gesture`; trust is none."""
        if same_scene(scene, self.scene):
            if scene.trusted != self.scene.trusted:
                self._revision = replace(self._revision, scene=scene)
            return
        self._push(self._revision.edited(scene, label), merge_key)

    def steer(self, scene: Scene) -> None:
        """Take a program's edit. It is no undo step, and leaves a saved document saved."""
        clean = not self.dirty
        self._revision = self._revision.edited(scene, self._revision.label)
        if clean:
            self._saved, self._drafted = scene, self._revision

    def save_draft(self) -> None:
        """Write the recovery draft now, and wait for it."""
        self._update_draft()
        self._worker.submit(lambda: None).result()

    def recall_consent(self) -> None:
        """Trust a newly opened scene if the user has agreed to this very code before."""
        if not self.scene.trusted and is_remembered(self.scene):
            self._recalled = True
            self.edit(self.scene.with_trust(), "Trust")

    def end_gesture(self) -> None:
        if self._gesture is not None and same_scene(self.scene, self._past[-1].scene):
            self._show(self._past.pop())  # the drag ended where it began
        self._gesture = None

    def undo(self) -> None:
        if self._past:
            self._future.append(self._revision)
            self._show(self._past.pop())

    def redo(self) -> None:
        if self._future:
            self._past.append(self._revision)
            self._show(self._future.pop())

    def save_as(self, path: str | PathLike[str]) -> None:
        """Save the scene, with any files from a snapshot and any large arrays in the folder NAME-files beside it.

        Raises a ParticlesError if it can't, and then the old file and this document are as they were.
        """
        target = Path(path).absolute()
        if target.suffix.lower() != ".toml" and target != self.path:
            target = unused_path(Path(f"{target}.toml"))  # nobody was asked about replacing this name
        if is_bundled(target):
            raise SceneError(f"{target}: bundled scenes are never overwritten. Use Save as, in a folder of your own.")
        check_writable(target)
        lasting = self._assets.with_lasting_files(self.scene, target.with_name(f"{target.stem}-files"))
        text = encodable(replace(self._revision, scene=lasting).text(target.parent))
        if not same_scene(scene_from_text(text, target.parent, origin=str(target)), lasting):
            raise SceneError(f"{target}: wouldn't load as this scene, so it wasn't saved. Check its files' names.")
        with atomic_write(target) as written:
            line_end = self._spare_changes_on_disk(target) if target == self.path and target.exists() else "\n"
            written.write_text(text, encoding="utf-8", newline=line_end)
        self.title, self._settings, self._gesture = target.stem, (), None
        self._attach(target, text, self.scene)
        self._worker.submit(self._keeper.discard)

    def poll(self, now: float | None = None) -> bool:
        """Call every frame; it never waits for a read. True if `scene` changed because something on disk did."""
        now = time.monotonic() if now is None else now
        if self._drafted is not self._revision and now >= self._next_draft:
            self._next_draft = now + DRAFT_SECONDS
            self._update_draft()
        if self._reading:
            return self._reading.done() and self._finish_reading(self._reading)
        if now >= self._next_watch:
            self._next_watch = now + WATCH_SECONDS
            self._watch()
        return False

    def close(self, *, discard: bool = False) -> None:
        """Unsaved edits stay in the recovery draft, unless the user chose to `discard` them."""
        if self._drafted is not self._revision and not discard:
            self._update_draft()
        self._worker.shutdown()
        if discard:
            self._keeper.discard()
        self._keeper.release()
        delete_unused_draft_assets()

    def _attach(self, path: Path | None, text: str | None, saved: Scene | None) -> None:
        self.path, self._on_disk, self._saved, self.problem = path and path.absolute(), text, saved, None
        self._reading = None
        if self.path:
            self._stale.discard(self.path)
            self._watcher.accept(self.path)
        for file in named_files(self.scene).values():
            self._watcher.accept(file)

    def _push(self, revision: Revision, merge_key: Hashable = None) -> None:
        if merge_key is None or merge_key != self._gesture:
            self._past.append(self._revision)
        self._revision, self._gesture = revision, merge_key
        self._future.clear()

    def _show(self, revision: Revision) -> None:
        """Go to a revision of the history. Trust stays as it is: undo doesn't change it."""
        if revision.scene.trusted != self.scene.trusted:
            revision = replace(revision, scene=revision.scene.with_trust(self.scene.trusted))
        self._revision, self._gesture = revision, None

    def _revision_of(self, file: SceneFile) -> Revision:
        scene = reduce(apply_setting, self._settings, file.scene)
        return Revision.of_text(file.scene, file.text).edited(scene, "Reload")

    def _spare_changes_on_disk(self, path: Path) -> str:
        """Copy the file aside if it says something that was never loaded. Returns the line end that it uses."""
        try:
            unseen = read_text(path, SCENE_BYTES) != self._on_disk
        except ParticlesError:
            unseen = path.stat().st_size > 0
        if unseen:
            copy = unused_path(path.with_stem(f"{path.stem}-conflict"))
            with atomic_write(copy) as part:
                shutil.copy(path, part)
            _log.warning("%s had changed on disk. That version is kept as %s.", path, copy)
        with path.open("rb") as file:
            return "\r\n" if b"\r" in file.readline(SCENE_BYTES) else "\n"

    def _update_draft(self) -> None:
        self._drafted = self._revision
        if self.dirty:
            self._worker.submit(self._write_draft, self._revision, self.title, self.path, self._on_disk)
        else:
            self._worker.submit(self._keeper.discard)

    def _write_draft(self, revision: Revision, title: str, path: Path | None, on_disk: str | None) -> None:
        folder = path.parent if path else Path.home()
        try:
            revision = replace(revision, scene=self._assets.with_lasting_files(revision.scene, draft_assets_folder()))
            self._keeper.write(
                Draft(title=title, path=path, folder=folder, text=revision.text(folder), on_disk=on_disk)
            )
        except ParticlesError as error:
            self.problem = f"Your edits wouldn't survive a crash, so save them soon. {error}"

    def _watch(self) -> None:
        watched = {*named_files(self.scene).values(), *self._named_on_disk, *filter(None, [self.path])}
        if self._stale and not self._stale & watched:  # an edit has dropped the file that couldn't be read
            self._stale, self.problem = set(), None
        if changed := self._watcher.changed(watched):
            self._stale |= changed
            self._reading = self._worker.submit(self._read, self.path in self._stale, self.scene)

    def _read(self, reload: bool, scene: Scene) -> SceneFile | None:
        """Read the changed files into the readers' cache. Runs on the worker, since a large mesh takes seconds."""
        if reload and self.path:
            text = read_text(self.path, SCENE_BYTES, SceneError)
            on_disk = scene_from_text(text, self.path.parent, origin=str(self.path))
            self._named_on_disk = set(named_files(on_disk).values())
            for file in self._named_on_disk:
                self._watcher.notice(file)
            return read_scene_file(self.path, thorough=True)
        if problems := unreadable_files(scene):
            raise SceneError("\n".join(map(str, problems)))
        return None

    def _finish_reading(self, reading: Future[SceneFile | None]) -> bool:
        self._reading, before = None, self.scene
        try:
            if (file := reading.result()) and file.text != self._on_disk:
                self._reload(file)
        except ParticlesError as error:
            self.problem = str(error)
            return False
        self._renew_users_of(self._stale)
        self._stale, self.problem = set(), None
        return self.scene is not before

    def _reload(self, file: SceneFile) -> None:
        """Take over the file's scene as an undo step, so that undo brings back any unsaved edits."""
        revision = self._revision_of(replace(file, scene=file.scene.with_trust(self.scene.trusted)))
        if self._recalled and not is_remembered(revision.scene):
            self._recalled = False
            self.edit(self.scene.with_trust(False), "Distrust")
            revision = replace(revision, scene=revision.scene.with_trust(False))
        if same_scene(revision.scene, self.scene):
            self._revision = replace(revision, scene=self.scene, label=self._revision.label)
        else:
            self._push(revision)
        self._saved, self._on_disk = revision.scene, file.text

    def _renew_users_of(self, files: set[Path]) -> None:
        """Make new objects of the tables that name changed files, since `is` is what tells a solver to look again."""
        scene = self.scene
        for steps, file in named_files(scene).items():
            if file in files:
                scene = replaced(scene, steps, value_at(scene, steps))
        if scene is not self.scene:
            self._revision = replace(self._revision, scene=scene)
