"""A scene's sound in its place on the timeline, and the signals that it gives the scene's bindings."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np

from particles.errors import SceneError
from particles.formats.code import source_of, values_of
from particles.formats.listening import band_amplitudes, find_onsets
from particles.formats.readers.audio import RATE, Decoder
from particles.formats.readers.common import Floats
from particles.formats.sound import Sound, read_sound
from particles.formats.spectrum import FRAME_RATE
from particles.scene.bindings import Binding, DrivenKeys
from particles.scene.forces import Code
from particles.scene.model import MOST_ITEMS, Scene
from particles.scene.paths import replaced, resolve, value_at
from particles.scene.signals import Envelope, Signal, smoothed

_SILENCE = np.zeros((4096, 2), np.float32)


@dataclass(frozen=True)
class Soundtrack:
    """Its times are seconds of the film, which are the scene's divided by its `time_scale`."""

    path: Path
    start: float = 0.0
    loop: bool = False

    @classmethod
    def of(cls, scene: Scene) -> Self | None:
        timeline = scene.timeline
        return cls(timeline.sound, timeline.sound_start, timeline.sound_loop) if timeline.sound else None

    def samples(self, begin: float) -> Iterator[Floats]:
        """Give what is heard from that time on, without end: [sample][left, right] at RATE, in pieces of any length."""
        place, length = round((begin - self.start) * RATE), round(read_sound(self.path).duration * RATE)
        while True:
            place = place % length if self.loop else place
            if 0 <= place < length:
                for piece in Decoder(self.path, place / RATE):
                    yield piece[: max(length - place, 0)]
                    place += len(piece)
                yield np.zeros((max(length - place, 0), 2), np.float32)  # after a seek, it may end a little early
                place = length
            else:
                quiet = _SILENCE[:-place] if place < 0 else _SILENCE
                yield quiet
                place += len(quiet)


def driven_keys(scene: Scene) -> tuple[DrivenKeys, ...]:
    """The bindings that aren't muted, with their signals. A live one has none yet. This may read the sound."""
    bindings = (binding for binding in scene.binding if not binding.muted)
    return tuple(DrivenKeys.of(_written(scene, binding), binding, signal_of(scene, binding)) for binding in bindings)


def _written(scene: Scene, binding: Binding) -> Scene:
    """The scene, with the defaults that only its code states if the binding is on one of a code force's parameters."""
    steps = resolve(scene, binding.target)
    if steps[2:3] == ("values",) and isinstance(force := value_at(scene, steps[:2]), Code) and not force.muted:
        with suppress(SceneError):  # the solver says what is wrong with the code
            return replaced(scene, steps[:3], values_of(force, source_of(force)))
    return scene


def signal_of(scene: Scene, binding: Binding) -> Signal | None:
    """None for a live input, or if the scene has no sound to follow."""
    if binding.source == "cues":
        times = np.unique(np.array(binding.cues, float))
        return binding.pulses(times, np.ones_like(times), scene.time_scale)
    if binding.source != "sound" or not (track := Soundtrack.of(scene)):
        return None
    listener = binding.model_copy(update={"name": "", "muted": False, "target": "", "range": ()})  # for the cache
    return _heard(read_sound(track.path), track, listener, scene.time_scale)


@lru_cache(MOST_ITEMS)
def _heard(sound: Sound, track: Soundtrack, binding: Binding, time_scale: float) -> Signal:
    period = sound.duration * time_scale * track.loop
    if binding.follows_onsets:
        times, strengths = find_onsets(sound.spectrum, binding.band, binding.sensitivity)
        inside = times < sound.duration
        return binding.pulses((times[inside] + track.start) * time_scale, strengths[inside], time_scale, period)
    amplitudes = band_amplitudes(sound.spectrum, binding.band)
    levels = binding.scaled(amplitudes / (amplitudes.max() or 1))
    reach = round(max(binding.attack, binding.release) * FRAME_RATE) + 1  # of the smoothing, past the sound's end
    levels = np.pad(levels, reach, "wrap" if track.loop else "constant")
    levels = smoothed(levels, 1 / FRAME_RATE, binding.attack, binding.release)[reach:]
    return Envelope(levels.astype(np.float32), track.start * time_scale, time_scale / FRAME_RATE, period)
