"""Makes and reads sound files for tests."""

import av
import numpy as np

CODECS = {
    ".wav": "pcm_s16le",
    ".mp3": "libmp3lame",
    ".flac": "flac",
    ".ogg": "vorbis",
    ".opus": "libopus",
    ".m4a": "aac",
    ".aiff": "pcm_s16be",
}


def tone(hertz, seconds, amplitude=0.5, rate=44_100):
    return amplitude * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)


def write_sound(path, samples, rate=44_100, codec=None):
    """`samples` is [sample] or [channel][sample]."""
    samples = np.atleast_2d(samples).astype(np.float32)
    samples = samples.repeat(2, axis=0) if path.suffix == ".ogg" and len(samples) == 1 else samples
    layout = {1: "mono", 2: "stereo", 6: "5.1"}[len(samples)]
    with av.open(str(path), "w") as container:
        codec = codec or CODECS[path.suffix]
        stream = container.add_stream(codec, 48_000 if codec == "libopus" else rate, {"strict": "-2"}, layout=layout)
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples), "fltp", layout)
        frame.sample_rate, frame.pts = rate, 0
        container.mux(stream.encode(frame) + stream.encode())
    return path


def drums(beats, seconds, rate=44_100, loudness=None):
    """A kick drum at each of the `beats`."""
    time = np.arange(round(0.25 * rate)) / rate
    kick = np.sin(2 * np.pi * (50 * time + 3 * (1 - np.exp(-time * 30)))) * np.exp(-time * 20)
    samples = np.zeros(round(seconds * rate) + len(kick))
    for beat, amplitude in zip(beats, loudness or [0.7] * len(beats), strict=True):
        samples[round(beat * rate) :][: len(kick)] += amplitude * kick
    return samples[: round(seconds * rate)]
