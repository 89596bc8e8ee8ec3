"""The visualiser's music: eight bars in A minor at 120 beats a minute. Every sound wraps around, so that it loops."""

from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray
from scipy import signal

Samples = NDArray[np.float64]

RATE = 48_000
BEAT = 0.5  # seconds
BARS = 8
LENGTH = round(BARS * 4 * BEAT * RATE)

# For each bar: the bass note and the chord, as MIDI notes. Am9, Fmaj7, Cadd9, G; then Am9, Fmaj7, Dm7, Em7.
_AM, _F = (33, (57, 60, 64, 71)), (29, (57, 60, 64, 65))
CHORDS = [
    _AM,
    _F,
    (36, (55, 60, 62, 64)),
    (31, (55, 59, 62, 67)),
    _AM,
    _F,
    (38, (57, 60, 62, 65)),
    (28, (55, 59, 62, 64)),
]
# The tune of the second half, as (beat, note, beats long).
TUNE = [
    (16, 76, 1.5), (17.5, 79, 0.5), (18, 81, 1), (19, 79, 0.5), (19.5, 76, 0.5),
    (20, 77, 1.5), (21.5, 76, 0.5), (22, 72, 2),
    (24, 74, 1.5), (25.5, 77, 0.5), (26, 81, 1), (27, 77, 1),
    (28, 79, 1.5), (29.5, 76, 0.5), (30, 74, 1), (31, 71, 1),
]  # fmt: skip
KICKS = [beat for beat in range(BARS * 4) if beat not in (15, 30, 31)]  # it takes a breath before each half
CLAPS = list(range(1, BARS * 4, 2))


def song() -> Samples:
    """Return [left, right][sample], with its peak just under full scale."""
    noise = np.random.default_rng(7)
    drums, bass, pads, notes = (np.zeros((2, LENGTH)) for _ in range(4))
    for beat in KICKS:
        _add(drums, beat, _kick())
    for beat in CLAPS:
        _add(drums, beat, 0.5 * _clap(noise))
    for step in range(BARS * 16):
        is_open = step % 4 == 2
        _add(drums, step / 4, (0.2 if is_open else 0.07) * _hat(noise, 0.05 if is_open else 0.012), 0.3)
    for bar, (root, chord) in enumerate(CHORDS):
        for eighth in (1, 3, 5, 7):
            _add(bass, bar * 4 + eighth / 2, 0.26 * _pluck(root + 12, 0.3, damping=2.0, swell=0.02))
        for note in chord:
            for side in (-1, 1):
                _add(pads, bar * 4, 0.03 * _pad(note + side * 0.07, noise), side * 0.8)
        for step, index in enumerate((0, 2, 3, 1, 2, 3, 0, 3) * 2):
            _add(notes, bar * 4 + step / 4, 0.075 * _pluck(chord[index] + 12, 0.35, damping=5.0), (-0.5, 0.5)[step % 2])
    for start, note, beats in TUNE:
        _add(notes, start, 0.16 * _bell(note, beats * BEAT + 0.6))
    notes += sum(0.4**echo * np.roll(notes[:: (-1) ** echo], round(echo * 0.75 * BEAT * RATE), 1) for echo in (1, 2, 3))
    hall = _reverb(notes + pads + 0.1 * _filtered(drums, 800, "highpass"), noise)
    mix = drums + _ducking() * (bass + pads + notes + 0.35 * hall)
    return np.asarray(0.85 * mix / np.abs(mix).max())


def write(path: Path) -> None:
    """As Ogg Opus, which keeps the exact length that a loop needs."""
    with av.open(str(path), "w", "ogg", container_options={"fflags": "+bitexact"}) as container:
        stream = container.add_stream("libopus", RATE, layout="stereo", bit_rate=64_000)
        frame = av.AudioFrame.from_ndarray(song().astype(np.float32), "fltp", "stereo")
        frame.sample_rate, frame.pts = RATE, 0
        container.mux([*stream.encode(frame), *stream.encode()])


def _add(track: Samples, beat: float, sound: Samples, pan: float = 0.0) -> None:
    places = (round(beat * BEAT * RATE) + np.arange(len(sound))) % LENGTH
    track[:, places] += np.sqrt([[1 - pan], [1 + pan]]) * sound * np.minimum(np.arange(len(sound))[::-1] / 480, 1)


def _times(seconds: float) -> Samples:
    return np.arange(round(seconds * RATE)) / RATE


def _hertz(note: float) -> float:
    return float(440 * 2 ** ((note - 69) / 12))


def _filtered(samples: Samples, hertz: float | tuple[float, float], kind: str) -> Samples:
    return np.asarray(signal.sosfilt(signal.butter(2, hertz, kind, fs=RATE, output="sos"), samples))


def _kick() -> Samples:
    """A sine that falls from 170 Hz to 50."""
    time = _times(0.35)
    return np.asarray(
        0.8 * np.tanh(1.5 * np.sin(2 * np.pi * (50 * time + 3 * (1 - np.exp(-40 * time)))) * np.exp(-11 * time))
    )


def _clap(noise: np.random.Generator) -> Samples:
    """Three quick slaps and a tail."""
    time = _times(0.25)
    slaps = np.where(time < 0.02, np.exp(-200 * (time % 0.01)), np.exp(-25 * (time - 0.02)))
    return _filtered(noise.normal(size=len(time)), (1000, 3500), "bandpass") * slaps


def _hat(noise: np.random.Generator, decay: float) -> Samples:
    time = _times(5 * decay)
    return _filtered(noise.normal(size=len(time)), (7500, 14_000), "bandpass") * np.exp(-time / decay)


def _pluck(note: float, seconds: float, damping: float, swell: float = 0.003) -> Samples:
    """A sawtooth whose higher harmonics die first."""
    time, harmonics = _times(seconds), np.arange(1, 13)[:, None]
    waves = np.sin(2 * np.pi * _hertz(note) * harmonics * time) / harmonics * np.exp(-(4 + damping * harmonics) * time)
    return np.asarray(waves.sum(axis=0) * np.minimum(time / swell, 1))


def _pad(note: float, noise: np.random.Generator) -> Samples:
    time, harmonics = _times(4 * BEAT + 0.4), np.arange(1, 9)[:, None]
    phases = noise.uniform(0, 2 * np.pi, harmonics.shape)
    waves = np.sin(2 * np.pi * _hertz(note) * harmonics * time + phases) / harmonics**1.4
    return np.asarray(waves.sum(axis=0) * np.minimum(np.minimum(time, time[::-1]) / 0.4, 1))


def _bell(note: float, seconds: float) -> Samples:
    """Frequency modulation that fades, as in an electric piano."""
    time = _times(seconds)
    phase = 2 * np.pi * _hertz(note) * time
    wave = np.sin(phase + 1.6 * np.exp(-5 * time) * np.sin(2 * phase))
    return np.asarray(wave * np.exp(-3 * time / seconds) * np.minimum(time / 0.004, 1))


def _reverb(dry: Samples, noise: np.random.Generator) -> Samples:
    """A circular convolution with dying noise."""
    time = _times(2.5)
    response = _filtered(noise.normal(size=(2, len(time))), (250, 5000), "bandpass") * np.exp(-2.8 * time)
    response /= np.linalg.norm(response, axis=1, keepdims=True)
    return np.fft.irfft(np.fft.rfft(dry) * np.fft.rfft(response, LENGTH), LENGTH)


def _ducking() -> Samples:
    """The gain by which everything else makes way for the kick."""
    dips, time = np.zeros((2, LENGTH)), _times(0.3)
    for beat in KICKS:
        _add(dips, beat, 0.6 * np.minimum(time / 0.005, 1) * (1 - time / 0.3) ** 2)
    return 1 - dips
