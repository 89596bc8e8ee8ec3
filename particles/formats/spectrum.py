"""A sound's spectrum through time, in bands that are evenly spaced in pitch."""

from functools import cache
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from particles.formats.readers.audio import RATE
from particles.formats.readers.common import Doubles, Floats

FRAME_RATE = 100  # spectra a second
HOP = RATE // FRAME_RATE
WINDOW = 2048  # samples: 43 ms, which tells 50 Hz from 150 Hz
EDGES = np.concatenate([[0.0], 40 * 2 ** (np.arange(37) / 4), [RATE / 2]])  # Hz: four bands to an octave
BANDS = len(EDGES) - 1


def spectra(samples: Floats) -> Floats:
    """Return [frame][band] for each whole WINDOW of [sample][channel], HOP apart. A sine's bands give its amplitude.

    The channels' powers are averaged, since their samples could cancel.
    """
    from scipy import fft

    windows = sliding_window_view(np.ascontiguousarray(samples.T), WINDOW, axis=1)[:, ::HOP]
    taper, weights = _analysis()
    bins = fft.rfft(windows * taper)
    powers = np.square(np.abs(bins)).mean(axis=0)
    amplitudes: Floats = np.sqrt(weights @ powers.T).T
    return amplitudes


def shares(edges: Doubles, low: float, high: float) -> Floats:
    """Return how much of each interval between `edges` lies from `low` to `high`."""
    return np.asarray(np.diff(np.clip(edges, low, high)) / np.diff(edges), np.float32)


@cache
def _analysis() -> tuple[Floats, Any]:
    """Return Hann's window, and how much of each FFT bin's power goes to each band.

    The matrix is sparse, which keeps it from BLAS, whose threads cost more than they save and may round differently.
    """
    from scipy.sparse import csr_array

    taper = np.hanning(WINDOW + 1)[:-1]
    bin_edges = (np.arange(WINDOW // 2 + 2) - 0.5) * RATE / WINDOW
    weights = np.stack([shares(bin_edges, *EDGES[band : band + 2]) for band in range(BANDS)], axis=1)
    weights[:2] = 0  # a constant offset is no sound
    return taper.astype(np.float32), csr_array(weights.T * 4 / (WINDOW * (taper**2).sum()), dtype=np.float32)
