"""Applies the user's edits to the document, and holds the selection."""

from collections import deque
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

from particles.editing import consent, items
from particles.errors import ParticlesError
from particles.scene.animation import Animation
from particles.scene.edit import with_value
from particles.scene.forces import Code
from particles.scene.model import Scene
from particles.scene.paths import Step, resolve
from particles.scene.solvers import SolverName
from particles.ui.controls import Controls
from particles.ui.editing import bindings, goals, keys, systems, templates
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
        self.revealed = ""  # the path of a value that the sidebar is to scroll to, and point out
        self.types_in_revealed = False  # so that a number can be typed straight away
        self.revealed_track: int | None = None  # likewise for the timeline
        self._chosen_keys: frozenset[keys.KeyPlace] = frozenset()
        self._keys_checked_in: Scene | None = None
        self._emitters = len(controls.document.scene.emitter)
        self._document = controls.document
        self._page = ""
        self._chosen: dict[str, int] = {}
        self._gesture_time: float | None = None  # a drag keys one moment, though the simulation runs on
        self._gesture_keys = "", self.scene.keyframe  # the path that it changes, and the keyframes before that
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

    @property
    def chosen_keys(self) -> frozenset[keys.KeyPlace]:
        """The keys that are selected on the timeline."""
        if self._keys_checked_in is not self.scene:  # an undo may have taken some away
            self._keys_checked_in, tracks = self.scene, self.scene.keyframe
            indices = {index for index, _ in self._chosen_keys if index < len(tracks)}
            self._chosen_keys &= {(index, time) for index in indices for time in tracks[index].times}
        return self._chosen_keys

    def choose_keys(self, chosen: Iterable[keys.KeyPlace]) -> None:
        self._chosen_keys, self._keys_checked_in = frozenset(chosen), None

    def follow(self) -> None:
        """Keep the selection valid when the document is replaced or reloaded. Call each frame, before any edit."""
        if self.controls.document is not self._document:
            self._document, self._page, self._chosen = self.controls.document, "", {}
            self.tool, self.foreign_code = None, []
            self._chosen_keys, self.controls.solo = frozenset(), frozenset()
        if len(self.scene.emitter) != self._emitters:  # solos go by index
            self._emitters, self.controls.solo = len(self.scene.emitter), frozenset()
        if not self.scene.trusted:
            known = {(force.code, force.file) for force in self.foreign_code}
            code = (force for force in self.scene.force if isinstance(force, Code))
            self.foreign_code += [force for force in code if (force.code, force.file) not in known]

    def select(self, page: str, index: int | None = None) -> None:
        self._page = page
        if index is not None:
            self._chosen[page], self.tool = index, self.tool or "move"
        self.choose_keys(())  # so that Delete acts on whatever was chosen last

    def reveal(self, path: str, *, typing: bool = False) -> None:
        """Show a value in the sidebar. The selected keys stay selected."""
        steps = resolve(self.scene, path)
        table = str(steps[0])
        self._page = next((page.name for page in pages_for(self.scene) if table in (page.keys or (page.name,))), "")
        if len(steps) > 1 and isinstance(steps[1], int):
            self._chosen[table] = steps[1]
        self.revealed, self.types_in_revealed = _row_path(steps), typing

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

    def set(self, path: str, value: Any, *, merge_as: str = "") -> None:
        """Set one value. Changes with the same path, or the same `merge_as`, are one undo step until `end_gesture`."""
        if path == "solver":
            self.change("Change the solver", lambda scene: templates.with_solver(scene, value))
            return
        if self._gesture_time is None or self._gesture_keys[0] != path:
            self._gesture_keys = path, self.scene.keyframe
        time = self._gesture_time = self.controls.time if self._gesture_time is None else self._gesture_time
        playing, scene = not self.controls.paused, self.scene
        if playing and path in self.animated:  # from where the drag began, so that a limit can't flatten the curve
            scene = scene.model_copy(update={"keyframe": self._gesture_keys[1]})
        topic = merge_as or path

        def changed(_: Scene) -> Scene:
            edited = goals.with_ages_following(scene, keys.with_value_at(scene, path, value, time, playing=playing))
            return bindings.with_end_following(scene, edited, self.controls.inputs.sound)

        self.change(f"Change {topic}", changed, topic)
        if key := self.key_here(path):
            self.choose_keys([key])

    def end_gesture(self) -> None:
        self._gesture_time = None
        self.controls.document.end_gesture()

    def add(self, table: str, kind: str, /, **values: Any) -> None:
        """Add an item. New code is trusted, unless that would also let untrusted code in the scene run."""
        trusted = self.scene.trusted or (kind == "code" and not self.foreign_code)
        self._append(table, lambda scene: templates.with_new_item(scene, table, kind, **values).with_trust(trusted))

    def add_sub_emitter(self, parent: int, trigger: str, table: str = "emitter") -> None:
        self._append("emitter", lambda scene: templates.with_sub_emitter(scene, parent, trigger, table))

    def add_smoke_trail(self, parent: int, table: str = "emitter") -> None:
        self._append("emitter", lambda scene: templates.with_smoke_trail(scene, parent, table))

    def add_system(self, table: str, solver: SolverName) -> None:
        """Add an emitter or a group for any solver. A new emitter runs for a few seconds only, so time starts over."""
        before = self.scene
        self._append(table, lambda scene: systems.with_new_system(scene, table, solver))
        if self.scene is not before and table == "emitter" and self.scene.emitter[-1].duration:
            self.attempt(self.controls.restart)

    def animate(self, path: str) -> None:
        """Key a value at the playhead, starting a track if it has none. The new key is selected."""
        index, time = self.animated.get(path), self.controls.time
        if index is not None:
            self.add_keys([index], keys.local_time(self.scene.keyframe[index], time))
        elif self.change(f"Animate {path}", lambda scene: keys.animate(scene, path, time)):
            index = len(self.scene.keyframe) - 1
            self.choose_keys([(index, self.scene.keyframe[index].times[0])])
        self.revealed_track = index

    def key_here(self, path: str) -> keys.KeyPlace | None:
        """An animated value's key at the playhead. While time runs there is none."""
        index = self.animated.get(path)
        if index is None or not self.controls.paused:
            return None
        track = self.scene.keyframe[index]
        place = keys.key_at(self.scene, index, keys.local_time(track, self.controls.time))
        return None if place is None else (index, track.times[place])

    def add_keys(self, tracks: Sequence[int], time: float) -> None:
        """Add keys that hold the tracks' values at that time, and select them."""

        def keyed(scene: Scene, index: int) -> Scene:
            return keys.with_key(scene, index, time, keys.value_of(scene, index, time))

        if self.change("Add a key", lambda scene: reduce(keyed, tracks, scene)):
            places = ((index, keys.key_at(self.scene, index, time) or 0) for index in tracks)
            self.choose_keys((index, self.scene.keyframe[index].times[place]) for index, place in places)

    def delete_keys(self, chosen: Collection[keys.KeyPlace]) -> None:
        self.change("Delete keys", lambda scene: keys.without_keys(scene, chosen, self.controls.time))
        self.choose_keys(())

    def move_keys(self, start: Scene, chosen: Collection[keys.KeyPlace], shift: float, *, copy: bool = False) -> None:
        """Move keys from where they are in `start`, the scene at the beginning of the drag."""

        def moved(_: Scene) -> Scene:
            scene, landed = keys.with_keys_moved(start, chosen, shift, copy=copy)
            self.choose_keys(landed)
            return scene

        self.change("Copy keys" if copy else "Move keys", moved, None if copy else "keys")

    def go_to_key(self, key: keys.KeyPlace) -> None:
        """Pause at a key, and show its value in the sidebar."""
        self.controls.paused = True
        self.controls.playback.seek(key[1])
        self.reveal(self.scene.keyframe[key[0]].target)

    def key_camera(self) -> None:
        """Key the camera at the playhead, where the user's orbit, pan and zoom have put it."""
        if self._follows_camera_file():
            return
        camera, time = self.controls.navigation.apply(self.scene_now.camera), self.controls.time
        if self.change("Key the camera", lambda scene: keys.with_camera_keys(scene, camera, time)):
            self.controls.navigation.reset()
            self.revealed_track = self.animated.get("camera.yaw")

    def toggle_solo(self, index: int | None = None) -> None:
        """Draw an emitter alone, or with the others that are soloed. All go on being simulated."""
        if index is None and self.selection and self.selection[0] == "emitter":
            index = self.selection[1]
        if index is not None:
            self.controls.solo ^= {index}

    def duplicate(self) -> None:
        """Copy the selected keys to the playhead, or else the selected item."""
        at = self.selection
        if chosen := self.chosen_keys:
            self.move_keys(self.scene, chosen, self.controls.time - min(time for _, time in chosen), copy=True)
        elif at and self.change(f"Duplicate {self._title(*at)}", lambda scene: items.duplicate_item(scene, *at)):
            self.select(at[0], at[1] + 1)

    def delete(self) -> None:
        """Delete the selected keys, or else the selected item."""
        if self.chosen_keys:
            self.delete_keys(self.chosen_keys)
        elif at := self.selection:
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
        if self._follows_camera_file():
            return
        before = self.scene_now.camera
        for key, value in self.controls.navigation.apply(before):
            if value != getattr(before, key):
                tidy = tuple(round(part, 3) for part in value) if isinstance(value, tuple) else round(value, 3)
                self.change("Keep this view", self._setter(f"camera.{key}", tidy), "camera")
        self.controls.navigation.reset()

    def _follows_camera_file(self) -> bool:
        if self.scene.camera.file:
            self.tell("The camera comes from a file. To place it here, clear the camera's File.", is_error=True)
        return bool(self.scene.camera.file)

    def _setter(self, path: str, value: Any) -> Callable[[Scene], Scene]:
        return lambda scene: keys.with_value_at(
            scene, path, value, self.controls.time, playing=not self.controls.paused
        )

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
                self._moved[_row_path(resolve(scene, track.target))] = index
        return self._animation


def _row_path(steps: tuple[Step, ...]) -> str:
    """The path of the inspector's row that holds a value, which may be part of a vector or a gradient."""
    return _row_path(steps[:-1]) if isinstance(steps[-1], int) else ".".join(map(str, steps))
