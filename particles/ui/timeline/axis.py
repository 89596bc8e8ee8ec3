"""Which stretch of time the timeline shows, and where on the screen each moment is."""

import math
from dataclasses import dataclass
from functools import cached_property

from particles.ui.theme import px

_FITS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)  # times a power of ten: the lengths that the view fits itself to
_INSET = 10  # pixels at each end, so that a key there can be held
_LABEL_ROOM = 64
_MAGNET = 5
_BEYOND = 1000  # more than there are between two labels


@dataclass(frozen=True)
class Axis:
    left: float
    right: float
    start: float  # seconds
    end: float

    @cached_property
    def pixels_a_second(self) -> float:
        return max(self.right - self.left - 2 * px(_INSET), 1.0) / (self.end - self.start)

    @cached_property
    def _origin(self) -> float:
        return self.left + px(_INSET)

    def x_of(self, time: float) -> float:
        """Times far outside the view are held just beyond its ends."""
        x = self._origin + (time - self.start) * self.pixels_a_second
        return min(max(x, self.left - _BEYOND), self.right + _BEYOND)

    def time_at(self, x: float) -> float:
        return self.start + (x - self._origin) / self.pixels_a_second

    @cached_property
    def spacing(self) -> tuple[float, int]:
        """The seconds between the ruler's labels, and the number of parts that its ticks cut that into."""
        least = px(_LABEL_ROOM) / self.pixels_a_second
        decade = 10.0 ** math.floor(math.log10(least))
        return next(
            (size * decade, parts) for size, parts in ((1, 5), (2, 4), (5, 5), (10, 5)) if size * decade >= least
        )

    def labels(self) -> list[float]:
        spacing = self.spacing[0]
        first, last = max(math.floor(self.start / spacing), 0), math.floor(self.time_at(self.right) / spacing)
        return [number * spacing for number in range(first, last + 1)]

    def snapped(self, time: float, *magnets: float) -> float:
        """The first of the `magnets`, or else of the ruler's ticks, that is a few pixels from `time`; or `time`."""
        tick = self.spacing[0] / self.spacing[1]
        near = (at for at in magnets if abs(at - time) * self.pixels_a_second <= px(_MAGNET))
        on_tick = round(time / tick) * tick
        return max(next(near, on_tick if abs(on_tick - time) * self.pixels_a_second <= px(3) else time), 0.0)


class Zoom:
    """It fits the scene and the playhead until the user zooms or pans. Then it turns the page as time plays."""

    def __init__(self) -> None:
        self.start, self.end = 0.0, 10.0
        self.fit()

    def fit(self) -> None:
        self.manual = False
        self._fitted_to: float | None = None

    def follow(self, first: float, length: float, time: float, *, playing: bool) -> None:
        """`length` is the time from `first` to the last thing that the scene has to show."""
        width = self.end - self.start
        if self.manual:
            if playing and not self.start <= time <= self.end:
                self.start, self.end = time, time + width
            return
        if self._fitted_to is None or (length != self._fitted_to and not 0.45 * width < length <= width):
            width = _round_up(length)
        if time - first > width * 1.001:
            width = _round_up(1.5 * (time - first))
        self.start, self.end, self._fitted_to = first, first + width, length

    def zoom(self, notches: float, around: float, step: float) -> None:
        width = self.end - self.start
        factor = min(max(0.8**notches, 8 * step / width), max(1e7 * step / width, 1.0))
        self._show(around - (around - self.start) * factor, width * factor)

    def pan(self, seconds: float) -> None:
        self._show(self.start + seconds, self.end - self.start)

    def _show(self, start: float, width: float) -> None:
        self.manual, self.start = True, max(start, 0.0)
        self.end = self.start + width


def _round_up(seconds: float) -> float:
    decade = 10.0 ** math.floor(math.log10(seconds))
    return next(size * decade for size in _FITS if size * decade >= seconds * 0.9999)
