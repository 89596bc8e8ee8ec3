"""New, open, save, drop, recover and quit, with the questions that keep edits from being lost."""

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path

from particles.editing import consent
from particles.editing.document import Document
from particles.editing.drafts import Draft, recoverable_drafts
from particles.formats.scene_file import is_snapshot
from particles.ui.dialogs.files import FileDialog
from particles.ui.dialogs.question import Question, TrustQuestion
from particles.ui.dialogs.queue import Answer, Dialogs, nothing
from particles.ui.dialogs.relink import Relinker
from particles.ui.editing import drops
from particles.ui.editing.bindings import with_sound
from particles.ui.editing.editor import Editor
from particles.ui.editing.scene_templates import Template
from particles.ui.editing.templates import empty_scene


class Workflow:
    def __init__(self, editor: Editor, dialogs: Dialogs) -> None:
        self.finished = False
        self._editor = editor
        self._controls = editor.controls
        self._dialogs = dialogs
        self._reader = ThreadPoolExecutor(1, "dropped files")
        self._imports: deque[Future[drops.Import]] = deque()
        self._empty: Document | None = None
        self._asking: Question | None = None  # about unsaved edits

    @property
    def has_work(self) -> bool:
        """Whether `advance` would do anything."""
        return bool(self._imports and self._imports[0].done()) or (self._editor.scene.needs_trust and not self._dialogs)

    @property
    def reading(self) -> bool:
        return bool(self._imports)

    def advance(self) -> None:
        while self._imports and self._imports[0].done():
            self._editor.attempt(partial(self._add, self._imports.popleft()))
        if self._editor.scene.needs_trust and not self._dialogs:
            self._dialogs.ask(TrustQuestion(self._editor))

    def new(self) -> None:
        self._when_saved(self._start_empty)

    @property
    def offers_templates(self) -> bool:
        """Whether the scene is a new one that the user hasn't begun on."""
        document = self._controls.document
        return document is self._empty and not (document.dirty or document.path or self.reading)

    def decline_templates(self) -> None:
        self._empty = None

    def start_from(self, template: Template) -> None:
        self._replace(Document(template.scene, template.name))
        self._controls.paused = False

    def browse(self) -> None:
        self._dialogs.ask(FileDialog("Open a scene", self._dialogs.folder, drops.SCENE_SUFFIXES, self.drop))

    def open(self, source: str | Path) -> None:
        """Open a bundled scene by name, a scene file or a snapshot."""
        if is_snapshot(source):
            self._when_saved(partial(self._open_snapshot, Path(source)))
        else:
            self._when_saved(Relinker(source, self._dialogs, self._replace).open)

    def drop(self, path: Path) -> None:
        """Open a dropped scene. Any other file is read on another thread, and then added to the open scene."""
        if path.suffix.lower() in drops.SCENE_SUFFIXES:
            self.open(path)
            return
        page = self._editor.page.name
        table, kind = drops.choose_use(path, self._editor.scene, page)
        if not drops.could_be_goal(path, page):
            self._import(table, kind, path)
            return
        answers: dict[str, Answer] = {
            "Gather on it": partial(self._import, *drops.GOAL, path),
            "Start from it": partial(self._import, table, kind, path),
            "Cancel": nothing,
        }
        text = f"Particles can gather on “{path.name}” as a goal, or be born in its shape."
        self._dialogs.ask(Question("What is it for?", text, answers))

    def add(self, table: str, kind: str) -> None:
        """Add an item. One that needs a file, such as a mesh, asks for it first."""
        if kind in (*drops.IMPORTED_KINDS, "sound"):
            chosen = partial(self._import, table, kind)
            self._dialogs.ask(FileDialog(f"Choose a {kind}", self._dialogs.folder, drops.suffixes_for(kind), chosen))
        else:
            self._editor.add(table, kind)

    def save(self, then: Answer = nothing) -> None:
        document = self._controls.document
        if document.path and document.can_save_in_place:
            self._save_to(document.path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Answer = nothing) -> None:
        start = self._dialogs.folder / f"{self._controls.document.title}.toml"
        self._dialogs.ask(
            FileDialog("Save the scene", start, (".toml",), partial(self._save_to, then=then), saving=True)
        )

    def quit(self) -> None:
        self._when_saved(self._finish)

    def offer_recovery(self) -> None:
        """Offer to recover the newest draft. Older ones are offered at later starts."""
        for draft in recoverable_drafts()[:1]:
            moment = time.strftime("%d %B at %H:%M", time.localtime(min(max(draft.time, 0), time.time())))
            answers: dict[str, Answer] = {
                "Recover": partial(self._when_saved, partial(self._recover, draft)),
                "Discard": draft.discard,
                "Later": nothing,
            }
            text = f"The app ended before your edits to “{draft.title}” were saved. They are from {moment}."
            self._dialogs.offer = Question("Recover unsaved edits?", text, answers, keys=False)

    def close(self) -> None:
        self._reader.shutdown(wait=False, cancel_futures=True)

    def _start_empty(self) -> None:
        self._empty = Document(empty_scene())
        self._replace(self._empty)
        self._controls.paused = False  # or the first emitter would show nothing

    def _when_saved(self, action: Callable[[], None]) -> None:
        document = self._controls.document
        self._controls.inputs.stop_recording(document)
        if not document.dirty:
            self._editor.attempt(action)
            return
        answers: dict[str, Answer] = {"Save": partial(self.save, action), "Don't save": action, "Cancel": nothing}
        self._dialogs.withdraw(self._asking)
        self._asking = Question("Save your edits?", f"“{document.title}” has edits that aren't saved.", answers)
        self._dialogs.ask(self._asking)

    def _save_to(self, path: Path, then: Answer) -> None:
        self._controls.document.save_as(path)
        consent.remember(self._editor.scene)
        self._editor.tell(f"Saved {self._controls.document.path}")
        then()

    def _import(self, table: str, kind: str, path: Path) -> None:
        self._imports.append(self._reader.submit(drops.read_import, path, table, kind, self._editor.scene))

    def _add(self, reading: Future[drops.Import]) -> None:
        item = reading.result()
        if item.kind != "sound":
            self._editor.add(item.table, item.kind, **item.keys)
        elif self._editor.change("Add a sound", lambda scene: with_sound(scene, item.keys["sound"])):
            self._editor.select("binding")
            if not self._controls.paused:
                self._controls.playback.seek(0.0)

    def _recover(self, draft: Draft) -> None:
        self._replace(Document.recover(draft))

    def _open_snapshot(self, path: Path) -> None:
        old = self._controls.document
        self._controls.open_snapshot(path)
        self._leave(old)

    def _replace(self, document: Document) -> None:
        old, self._controls.document = self._controls.document, document
        self._leave(old)

    def _leave(self, old: Document) -> None:
        """Close the old document and delete its recovery draft: its edits have been saved or discarded."""
        old.close(discard=True)
        self._imports.clear()
        self._controls.document.recall_consent()
        self._editor.follow()

    def _finish(self) -> None:
        if (document := self._controls.document).dirty:  # the app closes what it finds here, and would keep the draft
            self._replace(Document(document.scene, document.title))
        self.finished = True
