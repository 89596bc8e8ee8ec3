"""Keeps a scene's sound in step with its picture, which may pause, jump, or run fast or slow."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from particles.formats.readers.audio import RATE
from particles.formats.readers.common import Floats
from particles.formats.soundtrack import Soundtrack

FASTEST = 4.0  # above this speed there is no sound

_UNNOTICED = 0.03  # seconds by which sound and picture may differ before anything is done about it
_LOST = 0.25  # seconds of difference at which the sound jumps
_CATCH_UP = 0.5  # seconds in which a smaller difference is mostly made up, by playing faster or slower
_PACE_MEMORY = 0.5  # seconds over which a slow scene's speed is averaged


@dataclass(frozen=True)
class Playhead:
    """Where a soundtrack should be at one moment."""

    track: Soundtrack
    position: float  # seconds of the film
    speed: float  # at which that moves


class SpeedGauge:
    """Finds the speed at which a scene really plays. It is below the chosen one if the device can't keep up."""

    def __init__(self) -> None:
        self._last: tuple[float, float, float] | None = None
        self._share = 1.0

    def measure(self, now: float, position: float, chosen: float) -> float:
        """`now` is in seconds of any clock. `chosen` is 0 while nothing moves."""
        last, self._last = self._last, (now, position, chosen)
        if last and chosen and chosen == last[2] and position >= last[1] and now > last[0]:
            share = min((position - last[1]) / (now - last[0]) / chosen, 1.5)
            self._share += (share - self._share) * -math.expm1(-min(now - last[0], 0.1) / _PACE_MEMORY)
        return chosen if self._share > 0.95 else chosen * self._share


class Follower:
    """Reads a soundtrack like a tape: a change of speed changes the pitch. At speed 1 the samples are the file's."""

    def __init__(self) -> None:
        self._track: Soundtrack | None = None
        self._pieces: Iterator[Floats] = iter(())
        self._held = np.zeros((0, 2), np.float32)  # decoded and not yet passed
        self._first = 0  # the number of the first of those samples
        self._cursor = 0.0  # in samples

    def is_lost(self, playhead: Playhead) -> bool:
        """Whether the next `read` would have to jump."""
        return playhead.track != self._track or abs(playhead.position - self._cursor / RATE) > _LOST

    def read(self, playhead: Playhead | None, count: int) -> Floats:
        """Return the next `count` samples. `playhead` is as it will be when the first of them is heard."""
        if not (playhead and 0 < playhead.speed <= FASTEST and count):
            return np.zeros((count, 2), np.float32)
        if self.is_lost(playhead):
            self._jump(playhead)
        behind = playhead.position - self._cursor / RATE
        correction = math.copysign(max(abs(behind) - _UNNOTICED, 0), behind) / _CATCH_UP
        speed = max(playhead.speed + correction, playhead.speed / 2)
        places = self._cursor - self._first + speed * np.arange(count)
        self._cursor += speed * count
        self._decode(int(self._cursor) + 2)
        whole, shares = places.astype(np.intp), (places % 1).astype(np.float32)[:, None]
        samples: Floats = self._held[whole] * (1 - shares) + self._held[whole + 1] * shares
        self._held, self._first = self._held[int(self._cursor) - self._first :], int(self._cursor)
        return samples

    def stop(self) -> None:
        """Close the file. The next `read` starts exactly at its playhead."""
        self._track, self._pieces = None, iter(())

    def _jump(self, playhead: Playhead) -> None:
        self._track, self._first = playhead.track, round(playhead.position * RATE)
        self._cursor, self._held = self._first, self._held[:0]
        self._pieces = playhead.track.samples(self._first / RATE)

    def _decode(self, up_to: int) -> None:
        pieces, missing = [self._held], up_to - self._first - len(self._held)
        while missing > 0:
            pieces.append(next(self._pieces))
            missing -= len(pieces[-1])
        self._held = np.concatenate(pieces)
