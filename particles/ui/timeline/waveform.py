"""The lane of the scene's sound."""

import math
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import numpy as np
from imgui_bundle import imgui

from particles.formats.sound import Sound, read_sound
from particles.scene.model import Scene
from particles.ui import theme
from particles.ui.theme import faded, px
from particles.ui.timeline.axis import Axis

_MOST_REPEATS = 200  # of a looping sound that are drawn


class Waveform:
    """The file is read on another thread. If it can't be, the lane stays empty: the scene's own problem says why."""

    def __init__(self) -> None:
        self._reader = ThreadPoolExecutor(1, "waveform")
        self._timeline: object = None
        self._path: Path | None = None
        self._reading: Future[Sound] | None = None
        self._drawn: tuple[object, list[imgui.ImVec2]] = None, []
        self.sound: Sound | None = None

    @property
    def has_news(self) -> bool:
        return bool(self._reading and self._reading.done())

    def follow(self, scene: Scene) -> None:
        if scene.timeline is not self._timeline:  # it is a new object when its file has changed, too
            self.sound = self.sound if scene.timeline.sound == self._path else None
            self._timeline, self._path = scene.timeline, scene.timeline.sound
            if self._reading:
                self._reading.cancel()
            self._reading = self._reader.submit(read_sound, self._path) if self._path else None
        if self._reading and self._reading.done():
            self.sound, self._reading = None if self._reading.exception() else self._reading.result(), None

    def end_in(self, scene: Scene) -> float:
        """Where the sound has played once, in the scene's time."""
        return (scene.timeline.sound_start + self.sound.duration) * scene.time_scale if self.sound else 0.0

    def draw(self, scene: Scene, axis: Axis, top: float, bottom: float) -> None:
        if not self.sound:
            return
        key = self.sound, scene.timeline, scene.time_scale, axis, top, bottom
        if key != self._drawn[0]:
            self._drawn = key, _zigzag(self.sound, scene, axis, top, bottom)
        imgui.get_window_draw_list().add_polyline(self._drawn[1], faded(theme.SOUND, 0.85), theme.current.scale, 0)  # type: ignore[arg-type]

    def close(self) -> None:
        self._reader.shutdown(wait=False, cancel_futures=True)


def _zigzag(sound: Sound, scene: Scene, axis: Axis, top: float, bottom: float) -> list[imgui.ImVec2]:
    """One line that runs up and down each column, which is far cheaper to draw than a bar for each."""
    columns = max(round((axis.right - axis.left) / max(px(1), 1)), 1)
    start, end = (axis.time_at(x) / scene.time_scale - scene.timeline.sound_start for x in (axis.left, axis.right))
    laps = range(math.floor(start / sound.duration), math.ceil(end / sound.duration))
    shifts = np.array(laps[:_MOST_REPEATS] if scene.timeline.sound_loop else [0]) * sound.duration
    layers = np.array([sound.peaks(start - shift, end - shift, columns) for shift in shifts.tolist()])
    peaks = np.stack([layers[..., 0].min(axis=0), layers[..., 1].max(axis=0)], axis=1)
    peaks[1::2] = peaks[1::2, ::-1]
    loudest = float(np.abs(sound.overview).max()) or 1.0
    across = np.linspace(axis.left, axis.right, columns).repeat(2)
    down = (top + bottom) / 2 - peaks.ravel() / min(loudest, 1.0) * (bottom - top) / 2
    return list(map(imgui.ImVec2, across.tolist(), down.tolist()))
