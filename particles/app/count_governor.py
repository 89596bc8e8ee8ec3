"""Running fewer particles, or fewer cells of gas, than a scene's budget, on a device that is too slow for it."""

from statistics import median

from particles.scene.gas import FEWEST_CELLS
from particles.scene.model import Scene
from particles.scene.systems import has_volume
from particles.telemetry.record import FrameRecord

_SLOW_MS = 55.0
_AIM_MS = 45.0
_LEAST_ROOM_MS = 20.0  # the particles may always take this long: the rest of the frame isn't their fault
_SAMPLE_MS = 1000.0  # the frames of about this long are judged together
_FEWEST_FRAMES = 3
_SAMPLES = 8  # judged at a scene's start. Later, a new count would restart something that the user is watching
_LEAST_SAVING = 0.2  # of the count
_LEAST_GAIN = 0.1  # of the frame time; a cut that gains less is taken back
_LEAST_SHARE = 1 / 64


def has_budget(scene: Scene) -> bool:
    return not scene.count and (bool(scene.budget) or has_gas_budget(scene))


def has_gas_budget(scene: Scene) -> bool:
    return scene.gas.resolution is None and has_volume(scene)


class CountGovernor:
    """Scales a scene's budgets down. A `count` or a `gas.resolution` that the scene names is never touched."""

    def __init__(self) -> None:
        self.share = 1.0  # of the budget
        self._samples_left = _SAMPLES
        self._sample: list[tuple[float, float]] = []  # each frame's time, and the part of it that goes with the count
        self._before_cut: tuple[float, float] | None = None  # the share and the frame time
        self._adapted: tuple[Scene, Scene] | None = None

    def apply(self, scene: Scene) -> Scene:
        """The scene to run. For the same `scene` and share it is the same object."""
        if self.share == 1 or not has_budget(scene):
            return scene
        if not self._adapted or self._adapted[0] is not scene:
            changes: dict[str, object] = {}
            if scene.budget:
                counts = {device: max(round(count * self.share), 1) for device, count in scene.budget}
                changes["budget"] = scene.budget.model_copy(update=counts)
            if has_gas_budget(scene):
                gas, share = scene.gas, self.share ** (1 / 3)
                sides = {device: max(round(cells * share), FEWEST_CELLS) for device, cells in gas.budget}
                changes["gas"] = gas.model_copy(update={"budget": gas.budget.model_copy(update=sides)})
            self._adapted = scene, scene.model_copy(update=changes)
        return self._adapted[1]

    def restore(self, scene: Scene) -> bool:
        """Go back to the whole budget for good. Returns whether that changes what `scene` runs with."""
        adapted = self.apply(scene) is not scene
        self.share, self._samples_left = 1.0, 0
        return adapted

    def add(self, record: FrameRecord, *, drawing_counts: bool) -> bool:
        """Take in a typical frame, and return whether the share changed.

        `drawing_counts` says that the picture can get no smaller, so that fewer particles must speed up drawing too.
        """
        if not self._samples_left:
            return False
        step_ms = (record.sim_ms or 0.0) / max(record.steps, 1)
        self._sample.append((record.frametime_ms, step_ms + drawing_counts * (record.draw_ms or 0.0) / 2))
        frames, costs = zip(*self._sample, strict=True)
        if len(frames) < _FEWEST_FRAMES or sum(frames) < _SAMPLE_MS:
            return False
        self._sample, self._samples_left = [], self._samples_left - 1
        frame_ms, cost_ms = median(frames), median(costs)
        if self._before_cut and frame_ms > self._before_cut[1] * (1 - _LEAST_GAIN):  # the count isn't to blame
            self.share, self._adapted, self._samples_left = self._before_cut[0], None, 0
            return True
        self._before_cut = None
        # A picture that can still shrink will, so the particles needn't make up for all of its cost.
        room_ms = max(_AIM_MS - (frame_ms - cost_ms), _LEAST_ROOM_MS if drawing_counts else _AIM_MS / 1.5)
        share = max(self.share * room_ms / max(cost_ms, room_ms), _LEAST_SHARE)
        if frame_ms <= _SLOW_MS or share > self.share * (1 - _LEAST_SAVING):
            return False
        self._before_cut = self.share, frame_ms
        self.share, self._adapted = share, None
        return True
