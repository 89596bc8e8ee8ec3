"""A video's sound."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from particles.formats.readers.audio import RATE
from particles.inputs.follower import Follower, Playhead

if TYPE_CHECKING:
    import av

AUDIO_CODECS = {".mp4": ("aac", 256_000), ".webm": ("libopus", 192_000), ".mov": ("pcm_s24le", 0)}  # bits a second

PlayheadAt = Callable[[int], Playhead | None]  # as the picture with that number appears


class AudioStream:
    """Each picture gets the samples of its own time, so that the parts of a split render join without a gap."""

    def __init__(
        self, container: "av.container.OutputContainer", suffix: str, playhead_at: PlayheadAt, fps: Fraction, first: int
    ) -> None:
        codec, bit_rate = AUDIO_CODECS[suffix]
        self._stream: Any = container.add_stream(codec, RATE, layout="stereo", bit_rate=bit_rate)
        self._container, self._playhead_at, self._fps = container, playhead_at, fps
        self._first = self._next = self._sample_at(first)
        self._follower = Follower()

    def accompany(self, picture: int) -> None:
        """Encode the sound up to the end of that picture. A live recording may have dropped those before it."""
        import av

        playhead, end = self._playhead_at(picture), self._sample_at(picture + 1)
        if playhead:
            dropped = (self._sample_at(picture) - self._next) / RATE
            playhead = replace(playhead, position=playhead.position - dropped * playhead.speed)
        if end > self._next:
            samples = self._follower.read(playhead, end - self._next)
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples.T), "fltp", "stereo")
            frame.sample_rate, frame.time_base, frame.pts = RATE, Fraction(1, RATE), self._next - self._first
            self._container.mux(self._stream.encode(frame))
            self._next = end

    def finish(self) -> None:
        self._follower.stop()
        self._container.mux(self._stream.encode())

    def _sample_at(self, picture: int) -> int:
        return round(picture * RATE / self._fps)
