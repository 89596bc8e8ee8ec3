"""Applies the user's edits to the document, and holds the selection."""

from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

from particles.editing import consent, items
from particles.errors import ParticlesError
from particles.scene.animation import Animation
from particles.scene.edit import with_value
from particles.scene.forces import Code
from particles.scene.model import Scene
from particles.scene.paths import resolve
from particles.scene.solvers import SolverName
from particles.ui.controls import Controls
from particles.ui.editing import keys, systems, templates
from particles.ui.editing.forms import Page, pages_for
from particles.ui.editing.placement import Tool

_MOST_NOTES = 4


@dataclass
class Note:
    """A short message that the overlay shows for a while."""

    text: str
    is_error: bool
    topic: Hashable = None  # a later note on the same topic replaces it
    ends: float | None = None  # set when it first shows


class Editor:
    """No method raises a ParticlesError. An edit that fails leaves the scene as it was, and shows a note."""

    def __init__(self, controls: Controls) -> None:
        self.controls = controls
        self.notes: deque[Note] = deque(maxlen=_MOST_NOTES)
        self.tool: Tool | None = None  # the gizmo that shows on the selected item
        self.foreign_code: list[Code] = []  # all that the document has brought unagreed, since undo can bring it back
        self._document = controls.document
        self._page = ""
        self._chosen: dict[str, int] = {}
        self._gesture_time: float | None = None  # a drag keys one moment, though the simulation runs on
        self._animation: Animation[Scene] | None = None
        self._moved: dict[str, int] = {}

    @property
    def scene(self) -> Scene:
        return self.controls.document.scene

    @property
    def scene_now(self) -> Scene:
        """The scene with its keyframes applied at the current time."""
        return self._bound().at(self.controls.time if self._gesture_time is None else self._gesture_time)

    @property
    def animated(self) -> dict[str, int]:
        """For each animated value's path, the index of the keyframes that move it or one of its components."""
        self._bound()
        return self._moved

    @property
    def page(self) -> Page:
        pages = pages_for(self.scene)
        return next((page for page in pages if page.name == self._page), pages[0])

    @property
    def selection(self) -> tuple[str, int] | None:
        """The open page's table, and the index of its chosen item."""
        page = self.page
        count = 0 if page.keys else len(getattr(self.scene, page.name))
        return (page.name, min(self._chosen.get(page.name, 0), count - 1)) if count else None

    def follow(self) -> None:
        """Keep the selection valid when the document is replaced or reloaded. Call each frame, before any edit."""
        if self.controls.document is not self._document:
            self._document, self._page, self._chosen = self.controls.document, "", {}
            self.tool, self.foreign_code = None, []
        if not self.scene.trusted:
            known = {(force.code, force.file) for force in self.foreign_code}
            code = (force for force in self.scene.force if isinstance(force, Code))
            self.foreign_code += [force for force in code if (force.code, force.file) not in known]

    def select(self, page: str, index: int | None = None) -> None:
        self._page = page
        if index is not None:
            self._chosen[page], self.tool = index, self.tool or "move"

    def tell(self, text: str, *, is_error: bool = False, topic: Hashable = None) -> None:
        if self.notes and (self.notes[-1].text == text or (topic is not None and self.notes[-1].topic == topic)):
            self.notes.pop()  # a drag against a limit fails on every frame
        self.notes.append(Note(text, is_error, topic))

    def attempt(self, action: Callable[[], object], topic: Hashable = None) -> bool:
        try:
            action()
        except (ParticlesError, OSError) as error:
            self.tell(str(error), is_error=True, topic=topic)
            return False
        return True

    def change(self, label: str, edit: Callable[[Scene], Scene], merge_key: Hashable = None) -> bool:
        return self.attempt(lambda: self.controls.document.edit(edit(self.scene), label, merge_key), merge_key)

    def set(self, path: str, value: Any) -> None:
        """Set one value. Changes to the same path are one undo step until `end_gesture`."""
        if path == "solver":
            self.change("Change the solver", lambda scene: templates.with_solver(scene, value))
            return
        time = self._gesture_time = self.controls.time if self._gesture_time is None else self._gesture_time
        self.change(f"Change {path}", lambda scene: keys.with_value_at(scene, path, value, time), path)

    def end_gesture(self) -> None:
        self._gesture_time = None
        self.controls.document.end_gesture()

    def add(self, table: str, kind: str, /, **values: Any) -> None:
        """Add an item. New code is trusted, unless that would also let untrusted code in the scene run."""
        trusted = self.scene.trusted or (kind == "code" and not self.foreign_code)
        self._append(table, lambda scene: templates.with_new_item(scene, table, kind, **values).with_trust(trusted))

    def add_sub_emitter(self, parent: int, trigger: str, table: str = "emitter") -> None:
        self._append("emitter", lambda scene: templates.with_sub_emitter(scene, parent, trigger, table))

    def add_system(self, table: str, solver: SolverName) -> None:
        """Add an emitter or a group for any solver. A new emitter runs for a few seconds only, so time starts over."""
        before = self.scene
        self._append(table, lambda scene: systems.with_new_system(scene, table, solver))
        if self.scene is not before and table == "emitter" and self.scene.emitter[-1].duration:
            self.attempt(self.controls.restart)

    def animate(self, path: str) -> None:
        """Opens the value's keyframes, making them if it has none."""
        if path in self.animated:
            self.select("keyframe", self.animated[path])
        else:
            self._append("keyframe", lambda scene: keys.animate(scene, path))

    def duplicate(self) -> None:
        at = self.selection
        if at and self.change(f"Duplicate {self._title(*at)}", lambda scene: items.duplicate_item(scene, *at)):
            self.select(at[0], at[1] + 1)

    def delete(self) -> None:
        if at := self.selection:
            self.change(f"Delete {self._title(*at)}", lambda scene: items.remove_item(scene, *at))

    def rename(self, name: str) -> None:
        if at := self.selection:
            self.change(f"Rename {self._title(*at)}", lambda scene: templates.renamed(scene, *at, name))

    def toggle_mute(self, at: tuple[str, int] | None = None) -> None:
        if at := at or self.selection:
            path, muted = f"{at[0]}.{at[1]}.muted", getattr(self.scene, at[0])[at[1]].muted
            label = f"{'Unmute' if muted else 'Mute'} {self._title(*at)}"
            self.change(label, lambda scene: with_value(scene, path, not muted))

    def trust(self) -> None:
        self.change("Trust", Scene.with_trust)
        consent.remember(self.scene)

    def mute_code(self) -> None:
        self.change("Mute the code", Scene.without_code)

    def keep_view(self) -> None:
        """Makes the user's orbit, pan and zoom the scene's own camera."""
        before = self.scene_now.camera
        for key, value in self.controls.navigation.apply(before):
            if value != getattr(before, key):
                tidy = tuple(round(part, 3) for part in value) if isinstance(value, tuple) else round(value, 3)
                self.change("Keep this view", self._setter(f"camera.{key}", tidy), "camera")
        self.controls.navigation.reset()

    def _setter(self, path: str, value: Any) -> Callable[[Scene], Scene]:
        return lambda scene: keys.with_value_at(scene, path, value, self.controls.time)

    def _append(self, table: str, edit: Callable[[Scene], Scene]) -> None:
        if self.change(f"Add {table}", edit):
            self.select(table, len(getattr(self.scene, table)) - 1)

    def _title(self, table: str, index: int) -> str:
        return keys.item_title(self.scene, table, index)

    def _bound(self) -> Animation[Scene]:
        scene = self.scene
        if self._animation is None or self._animation.scene is not scene:
            self._animation, self._moved = Animation(scene, scene.keyframe), {}
            for index, track in enumerate(scene.keyframe):
                steps = resolve(scene, track.target)
                self._moved[".".join(map(str, steps[:-1] if isinstance(steps[-1], int) else steps))] = index
        return self._animation
