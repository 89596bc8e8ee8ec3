"""The microphone, analysed as a sound file is, but over its last few seconds only."""

from collections import deque

import numpy as np

from particles.formats.listening import Band, band_amplitudes, find_onsets
from particles.formats.readers.common import Floats
from particles.formats.spectrum import BANDS, FRAME_RATE, HOP, WINDOW, spectra
from particles.inputs import devices
from particles.scene.bindings import Binding

_MEMORY = 8 * FRAME_RATE  # frames, whose loudest gives a band's full level
_QUIETEST = 0.03  # the least amplitude that is taken for loud, so that a quiet room stays near 0
_WEAKEST_BEAT = 0.1  # likewise for onsets
_SAME_ONSET = 0.08  # seconds by which an onset's peak may still move once it has been reported
_MOST_WAITING = 100  # periods of samples; after a longer stall the oldest are dropped


class Microphone:
    def __init__(self) -> None:
        self._waiting: deque[bytes] = deque(maxlen=_MOST_WAITING)
        self._unanalysed = np.zeros(0, np.float32)
        self._spectrum = np.zeros((_MEMORY, BANDS), np.float32)
        self._frames = self._new_frames = 0
        self._device = devices.open_device("microphone", self._listen())

    @property
    def running(self) -> bool:
        return bool(self._device.running)

    def update(self) -> None:
        """Analyse what has been heard since the last call."""
        heard = b"".join(self._waiting.popleft() for _ in range(len(self._waiting)))
        self._unanalysed = np.concatenate([self._unanalysed, np.nan_to_num(np.frombuffer(heard, np.float32))])
        self._new_frames = 0
        if len(self._unanalysed) >= WINDOW:
            new = spectra(self._unanalysed[:, None])
            self._unanalysed = self._unanalysed[len(new) * HOP :]
            self._spectrum = np.concatenate([self._spectrum, new])[-_MEMORY:]
            self._frames, self._new_frames = self._frames + len(new), len(new)

    @property
    def spectrum(self) -> Floats:
        """Of the latest frame."""
        return np.asarray(self._spectrum[-1])

    def level(self, band: Band) -> float:
        """The band's loudest since the last `update`, as a share of its loudest lately."""
        amplitudes = band_amplitudes(self._spectrum, band)
        return float(amplitudes[-max(self._new_frames, 1) :].max() / max(amplitudes.max(), _QUIETEST))

    def onsets(self, binding: Binding, after: float) -> list[tuple[float, float]]:
        """The time and the strength of each new onset. `after` is the time of the last that was returned."""
        if not self._new_frames:
            return []
        times, strengths = find_onsets(self._spectrum, binding.band, binding.sensitivity, _WEAKEST_BEAT)
        times += (self._frames - _MEMORY) / FRAME_RATE
        new = times > max(after + _SAME_ONSET, (self._frames - self._new_frames) / FRAME_RATE - _SAME_ONSET)
        return list(zip(times[new].tolist(), strengths[new].tolist(), strict=True))

    def close(self) -> None:
        self._device.close()

    def _listen(self) -> devices.Callback:
        while True:
            self._waiting.append(bytes((yield)))
