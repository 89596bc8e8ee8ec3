"""The stretch of time that a window plays again and again. It is the user's, and no part of the scene."""

from particles.scene.model import Scene
from particles.scene.spans import one_shot_end

Range = tuple[float, float]  # simulated seconds

_PAUSE = 0.3  # seconds of the film between a one-shot's last particle and its replay


class LoopRange:
    """A scene loops at its `timeline.end`. With `replays`, so does a one-shot effect once it is over."""

    def __init__(self, *, replays: bool = True) -> None:
        self._replays = replays
        self._natural: tuple[Scene | None, Range | None] = None, None
        self.reset()

    def reset(self) -> None:
        self.enabled = True
        self.chosen: Range | None = None  # it takes the place of the scene's own

    def of(self, scene: Scene) -> Range | None:
        """The range that loops while `enabled`. A scene that goes on for ever has none of its own."""
        if self.chosen:
            return self.chosen
        if self._natural[0] is not scene:
            end = self._end_of(scene)
            self._natural = scene, (0.0, end) if end else None
        return self._natural[1]

    def _end_of(self, scene: Scene) -> float | None:
        if scene.timeline.end:
            return scene.timeline.end
        end = one_shot_end(scene) if self._replays and not scene.timeline.sound else None
        return end and end + _PAUSE * scene.time_scale
