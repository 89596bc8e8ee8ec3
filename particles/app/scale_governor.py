"""Choosing the share of the window's width and height at which a slow scene is drawn."""

from statistics import median

_SCALES = (1.0, 0.75, 0.625, 0.5, 0.375, 0.25)
_FEWEST_ROWS = 360
_SLOW_MS = 50.0  # a longer frame calls for a smaller picture
_AIM_MS = 47.0  # what a change is expected to reach, so that the next frames don't call for another
_FILL_SHARE = 0.75  # at least this share of the drawing time is proportional to the pixels
_LEAST_SAVING = 0.1  # of a frame; less isn't worth a softer picture
_SETTLING_FRAMES = 2  # after a change, they allocate and compile
_FEWEST_FRAMES = 4
_SAMPLE_MS = 1000.0
_CLEARLY_SLOW_MS = 65.0  # a scene whose first few frames all take longer needn't wait for a whole sample
_CALM_SAMPLES = 3  # before the first rise; each later one waits four times as long, so the scale can't flicker


class ScaleGovernor:
    """Adapts the render scale to the median of each second's frames, so that a single stall changes nothing."""

    def __init__(self) -> None:
        self._scale = 1.0
        self._settling = _SETTLING_FRAMES
        self._sample: list[tuple[float, float]] = []  # each frame's time, and its drawing's
        self._judged = False
        self._calm = 0  # samples in a row with time to spare for a larger picture
        self._patience = _CALM_SAMPLES

    def scale_for(self, height: int) -> float:
        """The scale for the next frame of a window of this height."""
        return max(self._scale, smallest_scale(height))

    def add(self, height: int, frame_ms: float, draw_ms: float) -> None:
        """Take in a frame that was drawn at `scale_for(height)`."""
        if self._settling:
            self._settling -= 1
            return
        self._sample.append((frame_ms, min(draw_ms, frame_ms)))
        frames, draws = zip(*self._sample, strict=True)
        clearly_slow = not self._judged and min(frames) > _CLEARLY_SLOW_MS
        if len(frames) >= _FEWEST_FRAMES and (clearly_slow or sum(frames) >= _SAMPLE_MS):
            self._sample, self._judged = [], True
            self._judge(height, median(frames), median(draws))

    def _judge(self, height: int, frame_ms: float, draw_ms: float) -> None:
        now, scales = self.scale_for(height), _scales_for(height)

        def expected_ms(scale: float) -> float:
            """A pessimistic estimate of the frame time at another scale."""
            return frame_ms + draw_ms * ((scale / now) ** 2 - 1) * (_FILL_SHARE if scale < now else 1.0)

        best = next((scale for scale in scales if expected_ms(scale) <= _AIM_MS), scales[-1])
        self._calm = self._calm + 1 if best > now else 0
        if frame_ms > _SLOW_MS and expected_ms(best) < frame_ms * (1 - _LEAST_SAVING):
            self._change_to(best)
        elif self._calm >= self._patience:
            self._patience *= 4
            self._change_to(best)

    def _change_to(self, scale: float) -> None:
        self._scale, self._settling, self._calm = scale, _SETTLING_FRAMES, 0


def smallest_scale(height: int) -> float:
    return _scales_for(height)[-1]


def _scales_for(height: int) -> list[float]:
    return [scale for scale in _SCALES if scale == 1 or scale * height >= _FEWEST_ROWS]
