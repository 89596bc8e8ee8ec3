"""Bindings: a sound or a live input drives one of a scene's values, or fires an emitter's burst."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import model_validator

from particles.scene.keyframes import MOST_KEYS, Jump, Key, Keyframes
from particles.scene.params import Interval, Item, Model, param
from particles.scene.paths import Step, resolve, spec_at, value_at
from particles.scene.signals import Pulses, Signal

Source = Literal["sound", "microphone", "midi", "osc", "cues"]

LIVE_SOURCES: tuple[Source, ...] = ("microphone", "midi", "osc")
SHORTEST_PULSE = 0.05  # seconds, so that no step misses one

_AS_WRITTEN = 2.0  # the level that stands for no signal
_HEARD = ("source", ("sound", "microphone"))
_MIDI = ("source", ("midi",))
_OSC = ("source", ("osc",))
_ONSETS = ("follow", ("onsets",))


class Binding(Item):
    """Drives one value from a sound or a live input.

    It takes the place of the value's keyframes. With an emitter's `burst` as its target, each onset fires the burst.
    """

    target: str = param("render.exposure", "The value's path, as in emitter.0.rate or force.wind.velocity.1.")
    source: Source = param(
        "sound", "The timeline's sound, a live input, or the moments that `cues` lists, which count as onsets."
    )
    follow: Literal["level", "onsets"] = param(
        "level", "The loudness or a control's position; or a pulse at each beat, note or press."
    )
    range: tuple[Key, Key] = param(
        (0.0, 1.0),
        "The value in silence, and at the band's loudest in the file; or at the two ends of a control.",
        limits=(-1e11, 1e11),
        widget="keys",
    )
    band: Interval = param(
        (20.0, 20_000.0),
        "The pitches that it listens to.",
        unit="Hz",
        limits=(0, 24_000),
        slider=(20, 20_000),
        log=True,
        widget="interval",
        when=_HEARD,
    )
    channel: int = param(0, "The MIDI channel; 0 is any.", limits=(0, 16), when=_MIDI)
    message: Literal["control", "note", "bend"] = param(
        "control", "A knob or fader, a key or pad, or the pitch wheel.", when=_MIDI
    )
    number: int | None = param(None, "Of the control or the note. Without it, any.", limits=(0, 127), when=_MIDI)
    address: str = param("", "The OSC address, as in /fader1.", when=_OSC)
    argument: int = param(0, "Which of the message's numbers, from 0.", limits=(0, 63), slider=(0, 7), when=_OSC)
    cues: tuple[float, ...] = param(
        (), "The moments of the onsets.", unit="s", limits=(0, 1e9), when=("source", ("cues",))
    )
    input: Interval = param(
        (0.0, 1.0), "The levels, or OSC numbers, that give the two ends of the range.", slider=(0, 1), widget="interval"
    )
    attack: float = param(0.0, "How long the value takes to rise.", unit="s", limits=(0, 60), slider=(0, 1))
    release: float = param(0.0, "How long it takes to fall back.", unit="s", limits=(0, 60), slider=(0, 2))
    sensitivity: float = param(0.5, "Higher finds weaker onsets in a sound too.", limits=(0, 1), when=_ONSETS)
    dynamics: float = param(
        0.0, "At 0 every onset reaches the end of the range; at 1 only the strongest do.", limits=(0, 1), when=_ONSETS
    )

    @model_validator(mode="after")
    def _check_pairs(self) -> Self:
        if self.band[1] - self.band[0] < 1:
            raise ValueError("band must be [lowest, highest], at least 1 Hz apart")
        if self.input[1] - self.input[0] < 1e-6:
            raise ValueError("input must be two different numbers")
        if len(self.cues) > MOST_KEYS:
            raise ValueError(f"cues can have at most {MOST_KEYS:,} entries")
        if self.address and not self.address.startswith("/"):
            raise ValueError("address must begin with a /")
        return self

    @property
    def is_live(self) -> bool:
        return self.source in LIVE_SOURCES

    @property
    def follows_onsets(self) -> bool:
        return self.follow == "onsets" or self.source == "cues"

    def scaled(self, levels: NDArray[np.float64]) -> NDArray[np.float64]:
        """Turn the source's levels into shares of the range."""
        return np.clip((levels - self.input[0]) / (self.input[1] - self.input[0]), 0, 1)

    def pulses(
        self, times: NDArray[np.float64], strengths: NDArray[np.float64], time_scale: float = 1.0, period: float = 0.0
    ) -> Pulses:
        """`times` and `period` are simulated seconds, of which a second of attack or release lasts `time_scale`."""
        heights = 1 - self.dynamics * (1 - self.scaled(strengths))
        return Pulses(times, heights, self.attack * time_scale, max(self.release, SHORTEST_PULSE) * time_scale, period)


@dataclass(eq=False)
class Feed:
    """Holds a binding's signal. A live one is replaced before each frame, and is None while its input is off."""

    signal: Signal | None = None


class DrivenKeys(Keyframes):
    """A binding in the form of keyframes, so that whatever follows keyframes follows it too.

    Its first two keys are the ends of the range, and the signal's level takes the place of the time. The third is
    the value as the scene has it, which holds for as long as there is no signal.
    """

    binding: Binding
    feed: Feed
    fires: bool  # its onsets fire a burst, whose size is the value

    @classmethod
    def of(cls, scene: Model, binding: Binding, signal: Signal | None = None) -> "DrivenKeys":
        steps = resolve(scene, binding.target)
        ends = binding.range
        if spec_at(scene, steps).widget == "interval" and isinstance(steps[-1], str):
            first, last = ((end, end) if isinstance(end, float) else end for end in ends)
            ends = first, last
        return cls.model_construct(
            target=binding.target,
            times=(0.0, 1.0, _AS_WRITTEN),
            values=(*ends, value_at(scene, steps)),
            binding=binding,
            feed=Feed(signal),
            fires=fires_burst(scene, binding, steps),
        )

    def value_at(self, time: float) -> NDArray[np.float64]:
        if self.fires:
            return self.at_level(1.0)
        signal = self.feed.signal
        return self.at_level(signal.level_at(time) if signal else _AS_WRITTEN)

    def at_level(self, level: float) -> NDArray[np.float64]:
        return super().value_at(level)

    def jumps(self, begin: float, end: float) -> list[Jump]:
        return []

    def travel(self, begin: float, end: float) -> NDArray[np.float64]:
        return self.value_at(end) - self.value_at(begin)

    def corners(self, begin: float, end: float) -> list[float]:
        """The times from `begin` to `end` at which the value bends or jumps."""
        return self.feed.signal.corners(begin, end) if self.feed.signal and not self.fires else []

    def bursts(self, begin: float, end: float) -> list[tuple[float, float]]:
        """The time and the size of each burst that it fires after `begin` and up to `end`."""
        signal = self.feed.signal
        onsets = signal.onsets(begin, end) if self.fires and isinstance(signal, Pulses) else []
        return [(time, float(self.at_level(height))) for time, height in onsets]

    def top_speed(self) -> float:
        """The most that the value changes in a second, as far as that is known."""
        reach = float(np.linalg.norm(self.at_level(1.0) - self.at_level(0.0)))
        return reach * self.feed.signal.steepest if self.feed.signal else 0.0

    def busiest_value(self) -> NDArray[np.float64]:
        """The mean value in the signal's busiest few seconds."""
        return self.at_level(self.feed.signal.busiest_level if self.feed.signal else _AS_WRITTEN)


def fires_burst(scene: Model, binding: Binding, steps: tuple[Step, ...]) -> bool:
    """A sub-emitter's bursts are fired by its parent's particles, so there the onsets only change their size."""
    is_burst = steps[0] == "emitter" and steps[2:] == ("burst",)
    return binding.follows_onsets and is_burst and not value_at(scene, (*steps[:2], "parent"))
