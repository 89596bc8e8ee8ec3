"""What a band of a spectrum holds: how loud it is, and where its beats and notes begin."""

import numpy as np
from numpy.typing import NDArray

from particles.formats.readers.common import Doubles
from particles.formats.spectrum import EDGES, FRAME_RATE, shares

Band = tuple[float, float]  # Hz

SILENCE = 10 ** (-70 / 20)  # the amplitude below which a band counts as silent

_CHUNK = 2**15  # frames that are worked on at once

# In frames, for finding onsets.
_LAG = 3  # over which a rise is measured; a little less than the analysis window
_MEMORY = 5  # before that, whose loudest a rise has to pass, so that a wavering note is no onset
_SHORTEST_GAP = 6  # between two onsets
_NEIGHBOURHOOD = 3 * FRAME_RATE  # in which rises are compared, so that a quiet verse has beats too

_BEGUN = 0.6  # of its peak, at which a rise counts as begun: a kick drum's goes on while its pitch falls
_LEAST_RISE = 0.25  # of the band's amplitude at that moment
_QUIETEST = 0.15  # of the strongest rise in the sound. A neighbourhood is never taken for quieter than this


def band_amplitudes(spectrum: NDArray[np.floating], band: Band) -> Doubles:
    """The band's amplitude in each frame."""
    from scipy.ndimage import maximum_filter1d

    weights = np.stack([shares(EDGES, *band), _spill(band)])
    chunks = (spectrum[first : first + _CHUNK].astype(np.float64) ** 2 for first in range(0, len(spectrum), _CHUNK))
    own, spilt = np.concatenate([np.einsum("fb,wb->wf", chunk, weights) for chunk in chunks], axis=1)
    spilt = maximum_filter1d(spilt, 5)  # a window that holds only the click doesn't show what made it
    return np.asarray(np.sqrt(np.maximum(own - spilt - SILENCE**2, 0)))


def find_onsets(
    spectrum: NDArray[np.floating], band: Band, sensitivity: float, weakest: float = SILENCE
) -> tuple[Doubles, Doubles]:
    """Return the onsets' times in seconds, and their strengths as shares of the strongest, or else of `weakest`.

    An onset is a peak of the spectral flux: of how much louder the band's parts are than they were just before.
    The flux is of amplitudes, not of decibels, so that drums and bass count for more than a cymbal's hiss.
    """
    from scipy.ndimage import maximum_filter1d

    amplitudes = band_amplitudes(spectrum, band)
    flux = np.minimum(_flux(spectrum, band), 2 * amplitudes)
    strongest = max(flux.max(), weakest)
    nearby = np.maximum(maximum_filter1d(flux, _NEIGHBOURHOOD), _QUIETEST * strongest)
    before = np.concatenate([np.zeros(_LAG), amplitudes])[: len(flux)]
    frames = np.flatnonzero(
        (flux == maximum_filter1d(flux, 2 * _SHORTEST_GAP - 1))
        & (flux > nearby * 0.9 * 0.16**sensitivity)
        & (flux > _LEAST_RISE * amplitudes)
        & (amplitudes > 0.9 * before)  # a note that is cut off clicks too
    )
    frames = frames[np.diff(frames, prepend=-_SHORTEST_GAP) >= _SHORTEST_GAP]
    earlier = np.maximum(frames[:, None] - np.arange(_SHORTEST_GAP), 0)
    begins = frames + 1 - np.cumprod(flux[earlier] >= _BEGUN * flux[frames, None], axis=1).sum(axis=1)
    return np.maximum(begins, 0) / FRAME_RATE, flux[frames] / strongest


def _spill(band: Band) -> Doubles:
    """The share of each other band's power that doesn't count as this one's own.

    A tone that starts or stops at once clicks, with a power that falls as the square of the distance in Hz. That click
    would be the loudest thing in an empty band. Upwards little is taken off, since real treble is that much weaker too.
    """
    distance = np.maximum(EDGES[:-1] - band[1], 1)
    downwards = np.clip(50 * (band[1] - band[0]) / distance**2, 3e-4, 0.02)
    return np.asarray(downwards * (EDGES[:-1] >= band[1]) + 3e-6 * (EDGES[1:] <= band[0]))


def _flux(spectrum: NDArray[np.floating], band: Band) -> Doubles:
    weights = shares(EDGES, *band)
    inside, reach = np.flatnonzero(weights), _LAG + _MEMORY - 1
    parts = []
    for first in range(0, len(spectrum), _CHUNK):
        chunk = spectrum[max(first - reach, 0) : first + _CHUNK, inside].astype(np.float32)
        chunk = np.pad(chunk, ((max(reach - first, 0), 0), (0, 0)))
        now = chunk[reach:]
        before = np.maximum.reduce([chunk[shift : shift + len(now)] for shift in range(_MEMORY)])
        rises = np.maximum(now - before, 0)
        parts.append(np.einsum("fb,fb,b->f", rises, rises, weights[inside]))
    return np.asarray(np.sqrt(np.concatenate(parts), dtype=np.float64))
