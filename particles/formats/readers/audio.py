"""Decodes a sound file a piece at a time, so that its length costs no memory."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from particles.errors import SceneError
from particles.files import check_readable
from particles.formats.readers.arrays import ARRAY_BYTES
from particles.formats.readers.common import ContentError, Floats, blaming, suffix_among

if TYPE_CHECKING:
    import av

SOUND_SUFFIXES = (".wav", ".mp3", ".flac", ".ogg", ".oga", ".opus", ".m4a", ".aif", ".aiff")
RATE = 48_000  # samples a second, whatever the file has
LONGEST_SOUND = 3 * 3600  # seconds

# FFmpeg goes by a file's content, and would follow a playlist to other files and hosts.
_CONTAINERS = {"format_whitelist": "wav,w64,mp3,flac,ogg,mov,aiff", "protocol_whitelist": "none"}
_RUN_UP = 0.5  # seconds decoded before a start, since an MP3 frame depends on those before it
_GAP = 0.02  # seconds. Timestamps that jump by more mean that a stretch was lost
_PIECE = 4096  # samples
_MOST_DAMAGED_PAGES = 100


class Decoder:
    """Iterating gives a file's samples from `start` seconds on, as float32 [sample][left, right] at RATE.

    A stretch that is damaged becomes silence, so that what follows keeps its time. `lost` counts those seconds.
    """

    def __init__(self, path: Path, start: float = 0.0) -> None:
        self.path, self.start, self.lost = path, start, 0.0

    def __iter__(self) -> Iterator[Floats]:
        with _opened(self.path) as container:
            stream = container.streams.audio[0]
            assert stream.time_base
            origin = float((stream.start_time or 0) * stream.time_base)
            seeks = self.start > 2 * _RUN_UP
            if seeks:
                container.seek(int((origin + self.start - _RUN_UP) / stream.time_base), stream=stream)
            place, first = None if seeks else 0, round(self.start * RATE)
            for frame in _resampled(self._without_gaps(_frames(container))):
                if place is None:
                    place = round(((frame.time or 0.0) - origin) * RATE)
                samples = np.asarray(frame.to_ndarray(), np.float32).reshape(frame.samples, -1)
                samples = samples[max(first - place, 0) :]
                place += frame.samples
                _check_length(place / RATE)
                if len(samples):
                    yield _tame_stereo(samples)

    def _without_gaps(self, frames: "Iterator[av.AudioFrame]") -> "Iterator[av.AudioFrame]":
        import av

        expected: float | None = None
        for frame in frames:
            if frame.time is not None and expected is not None and (gap := frame.time - expected) > _GAP:
                self.lost += gap
                _check_length(self.lost)
                for left in range(round(gap * frame.sample_rate), 0, -_PIECE):
                    silence = av.AudioFrame(frame.format, frame.layout, min(left, _PIECE))
                    silence.sample_rate = frame.sample_rate
                    for plane in silence.planes:
                        plane.update((b"\x80" if frame.format.bits == 8 else b"\0") * plane.buffer_size)
                    yield silence
            begins = expected if frame.time is None else frame.time
            expected = None if begins is None else begins + frame.samples / frame.sample_rate
            yield frame


@contextmanager
def _opened(path: Path) -> "Iterator[av.container.InputContainer]":
    import av

    suffix_among(path, SOUND_SUFFIXES, "sound")
    check_readable(path, ARRAY_BYTES, SceneError)
    with blaming(path, "a sound file"), path.open("rb") as file:
        try:
            container = av.open(file, "r", container_options=_CONTAINERS, metadata_errors="ignore")
        except av.FFmpegError as error:
            raise ContentError(
                "is damaged or isn't a sound file. Export it again, as WAV, MP3, FLAC or Ogg."
            ) from error
        with container:
            if not container.streams.audio:
                raise ContentError("holds no sound.")
            if container.format.name != "mp3":  # whose length may be a guess from its first frames
                _check_length((container.duration or 0) / av.time_base)
            yield container


def _frames(container: "av.container.InputContainer") -> "Iterator[av.AudioFrame]":
    import av

    for _ in range(_MOST_DAMAGED_PAGES):
        try:
            for packet in container.demux(container.streams.audio[0]):
                with suppress(av.InvalidDataError):
                    yield from packet.decode()
        except av.InvalidDataError:  # an Ogg page's checksum is wrong; reading again finds the next page
            continue
        return
    raise ContentError("is damaged in many places. Export it again.")


def _resampled(frames: "Iterator[av.AudioFrame]") -> "Iterator[av.AudioFrame]":
    """Files that were joined end to end may change their rate or channels on the way."""
    import av

    resampler, kind = None, None
    for frame in frames:
        if kind != (kind := (frame.format.name, frame.layout.name, frame.sample_rate)):
            yield from resampler.resample(None) if resampler else ()
            resampler = av.AudioResampler("flt", "mono" if frame.layout.nb_channels == 1 else "stereo", RATE)
        assert resampler
        yield from resampler.resample(frame)
    yield from resampler.resample(None) if resampler else ()


def _tame_stereo(samples: Floats) -> Floats:
    """A file of floats may hold anything. A little over full scale is usual after lossy coding, and is kept."""
    if not np.abs(samples).max() <= 4:
        samples = np.clip(np.nan_to_num(samples), -4, 4)
    return samples.repeat(2, axis=1) if samples.shape[1] == 1 else samples


def _check_length(seconds: float) -> None:
    if seconds > LONGEST_SOUND + 1:
        raise ContentError(
            f"is longer than the limit of {LONGEST_SOUND // 3600} hours. Cut out the part that you need."
        )
