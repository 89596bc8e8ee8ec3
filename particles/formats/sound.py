"""A sound file as a scene uses it: its length, its waveform and its spectrum. The samples stay in the file."""

import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from particles.errors import SceneError
from particles.formats.readers.audio import RATE, SOUND_SUFFIXES, Decoder
from particles.formats.readers.cache import cached
from particles.formats.readers.common import Floats
from particles.formats.spectrum import FRAME_RATE, HOP, WINDOW, spectra

__all__ = ["SOUND_SUFFIXES", "Sound", "read_sound"]

PEAK_RATE = 4 * FRAME_RATE  # the waveform's points a second

_CHUNK = 200 * HOP  # samples that are analysed at once
_COARSE = 64  # points of the waveform in one of its overview

_readers: dict[Path, threading.Lock] = {}


@dataclass(frozen=True, eq=False)
class Sound:
    path: Path
    duration: float  # seconds
    lost: float  # seconds that were damaged, and count as silence
    waveform: NDArray[np.float16]  # [point][lowest, highest], at PEAK_RATE
    overview: NDArray[np.float16]  # the same, coarser, so that drawing a long stretch stays quick
    spectrum: NDArray[np.float16]  # [frame][band], as `spectra` gives; frame i is centred on i / FRAME_RATE seconds

    @property
    def notices(self) -> list[str]:
        return [f"{self.path}: {self.lost:.2f} s of it are damaged, and count as silence."] if self.lost else []

    def peaks(self, start: float, end: float, columns: int) -> Floats:
        """Return [column][lowest, highest] sample, from -1 to 1, for equal columns from `start` to `end` seconds.

        Columns outside the sound are 0.
        """
        coarse = (end - start) * PEAK_RATE > 4 * _COARSE * columns
        points, rate = (self.overview, PEAK_RATE / _COARSE) if coarse else (self.waveform, PEAK_RATE)
        edges = np.floor(np.linspace(start, end, columns + 1) * rate + 1e-6).astype(np.int64)
        stops = np.maximum(edges[1:], edges[:-1] + 1)
        inside = (stops > 0) & (edges[:-1] < len(points))
        peaks = np.zeros((columns, 2), np.float32)
        if end > start and inside.any():
            starts = np.maximum(edges[:-1][inside], 0)
            shown = points[starts[0] : stops[inside][-1]].astype(np.float32)
            peaks[inside] = _extremes(shown, starts - starts[0])
        return np.clip(peaks, -1, 1)


def read_sound(path: Path) -> Sound:
    """Analyse a sound file, or return the cached result. Raises SceneError.

    Threads that want the same file wait for the first of them, since a long sound takes many seconds.
    """
    with _readers.setdefault(path, threading.Lock()):
        return _analysed(path)


@cached
def _analysed(path: Path) -> Sound:
    decoder, margin = Decoder(path), WINDOW // 2
    length, waveforms, spectrum = 0, [], []
    unanalysed = np.zeros((margin, 2), np.float32)
    for chunk in _chunks(decoder):
        length += len(chunk)
        starts = np.arange(0, len(chunk), RATE // PEAK_RATE)
        bounds = np.stack([np.minimum(*chunk.T), np.maximum(*chunk.T)], axis=1)
        waveforms.append(_extremes(bounds, starts))
        unanalysed = np.concatenate([unanalysed, chunk])
        if len(unanalysed) >= WINDOW:
            spectrum.append(spectra(unanalysed).astype(np.float16))
            unanalysed = unanalysed[len(spectrum[-1]) * HOP :]
    if not length or decoder.lost > length / RATE / 2:
        raise SceneError(f"{path}: is damaged, or holds no sound. Export it again.")
    spectrum.append(spectra(np.pad(unanalysed, ((0, margin + HOP), (0, 0)))).astype(np.float16))
    waveform = np.concatenate(waveforms)
    overview = _extremes(waveform, np.arange(0, len(waveform), _COARSE))
    return Sound(path, length / RATE, decoder.lost, waveform, overview, np.concatenate(spectrum))


def _chunks(pieces: Iterable[Floats]) -> Iterator[Floats]:
    """Regroup samples into chunks of one length, and a shorter last one."""
    held, count = [], 0
    for piece in pieces:
        held.append(piece)
        count += len(piece)
        while count >= _CHUNK:
            joined = np.concatenate(held) if len(held) > 1 else held[0]
            yield joined[:_CHUNK]
            held, count = [joined[_CHUNK:]], count - _CHUNK
    if count:
        yield np.concatenate(held)


def _extremes(bounds: NDArray[np.floating], starts: NDArray[np.integer]) -> NDArray[np.float16]:
    """Merge rows of [lowest, highest] from each of `starts` up to the next."""
    merged = [np.minimum.reduceat(bounds[:, 0], starts), np.maximum.reduceat(bounds[:, 1], starts)]
    return np.stack(merged, axis=1).astype(np.float16)
