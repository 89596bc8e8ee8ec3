"""Playing, stepping and looping: what the commands do, and their buttons."""

from imgui_bundle import imgui

from particles.ui import theme
from particles.ui.editing import keys
from particles.ui.editing.editor import Editor
from particles.ui.editing.numbers import Scale, brief_time
from particles.ui.theme import px
from particles.ui.widgets import basic, entry

_SPEED = Scale(0.05, 4.0, (0.0, 100.0), log=True, unit="×")
_USUAL_LOOP = 4.0  # seconds of the film


class PlayButtons:
    def __init__(self, editor: Editor) -> None:
        self._editor, self._controls = editor, editor.controls

    @property
    def looping(self) -> bool:
        loop = self._controls.playback.loop
        return loop.enabled and loop.of(self._editor.scene) is not None

    def toggle_pause(self) -> None:
        self._controls.paused = not self._controls.paused

    def step(self) -> None:
        self._controls.paused = True
        self._controls.step_once()

    def step_back(self) -> None:
        self._pause_at(self._controls.time - self._editor.scene.step)

    def go_to_key(self, direction: int) -> None:
        """Go to the next key or the one before: of the selected keys' tracks, or else of all."""
        scene, now = self._editor.scene, self._controls.time
        tracks = {index for index, _ in self._editor.chosen_keys} or range(len(scene.keyframe))
        ahead = ((time - now) * direction for index in tracks for time in scene.keyframe[index].times)
        if distance := min((distance for distance in ahead if distance > scene.step / 2), default=None):
            self._pause_at(now + distance * direction)

    def toggle_loop(self) -> None:
        """A scene without an end gets a range that begins at the playhead."""
        loop = self._controls.playback.loop
        if loop.of(self._editor.scene):
            loop.enabled = not loop.enabled
        else:
            self.loop_from_here()

    def loop_from_here(self) -> None:
        scene, loop = self._editor.scene, self._controls.playback.loop
        start, end = keys.key_time(scene, self._controls.time), (loop.of(scene) or (0.0, 0.0))[1]
        loop.chosen = start, end if end > start + scene.step / 2 else start + _USUAL_LOOP * scene.time_scale
        loop.enabled = True

    def loop_to_here(self) -> None:
        scene, loop = self._editor.scene, self._controls.playback.loop
        start, end = (loop.of(scene) or (0.0, 0.0))[0], max(keys.key_time(scene, self._controls.time), scene.step)
        loop.chosen, loop.enabled = (start if start < end - scene.step / 2 else 0.0, end), True

    def draw_boxes(self) -> None:
        """The time, which can be dragged or typed, and the speed."""
        controls = self._controls
        words = f"{brief_time(controls.time)} s"
        scale = Scale(0.0, 2 * self._editor.scene.time_scale, (0.0, 1e15), unit="s")
        if (time := entry.number("playhead", controls.time, scale, px(70), words=words, bar=False)) is not None:
            self._pause_at(time)
        basic.hint("The playhead. Drag it, or click it to type a time.")
        imgui.same_line()
        if (
            speed := entry.number("time scale", controls.time_scale, _SPEED, px(48), theme.LABEL, bar=False)
        ) is not None:
            controls.time_scale = min(max(speed, _SPEED.limits[0]), _SPEED.limits[1])
        if imgui.is_item_clicked(imgui.MouseButton_.right):
            controls.time_scale = 1.0
        basic.hint("How fast it plays in this window", "Right-click for normal speed")

    def _pause_at(self, time: float) -> None:
        self._controls.paused = True
        self._controls.playback.seek(time)
