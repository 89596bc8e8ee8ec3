"""Turns what live inputs did into keyframes, so that it can be scrubbed, edited and rendered."""

import math
from dataclasses import dataclass, field
from typing import Any

from particles.scene.animation import Track
from particles.scene.bindings import Binding, DrivenKeys
from particles.scene.edit import with_values
from particles.scene.keyframes import MOST_KEYS, Keyframes
from particles.scene.model import Scene
from particles.scene.paths import resolve
from particles.scene.signals import Ramp

_TOLERANCE = 0.004  # of the range, by which the keyframes may miss the recording: half a step of a MIDI control


@dataclass
class Take:
    """What one live binding did. Times are the scene's."""

    times: list[float] = field(default_factory=list)
    levels: list[float] = field(default_factory=list)
    onsets: list[float] = field(default_factory=list)


def with_takes(scene: Scene, takes: dict[int, Take]) -> Scene:
    """`takes` go by their bindings' indices. Those bindings are muted, so that the recording is what plays.

    Keyframes can't fire a burst, so such onsets become the cues of a new binding.
    """
    bindings, keyframes = list(scene.binding), list(scene.keyframe)
    for index, take in takes.items():
        binding = scene.binding[index]
        track = Track.bind(scene, DrivenKeys.of(scene, binding, Ramp(0, 1, 0, 1)))  # its time is the level
        if track.fires and take.onsets:
            cues = tuple(round(time, 4) for time in take.onsets[:MOST_KEYS])
            bindings.append(Binding(target=binding.target, source="cues", cues=cues, range=binding.range))
        elif take.times and not track.fires:
            old = [keys for keys in keyframes if not keys.muted and resolve(scene, keys.target) == track.steps]
            keyframes = [*(keys for keys in keyframes if keys not in old), _keys_of(take, track, old)]
        else:
            continue
        bindings[index] = binding.model_copy(update={"muted": True})
    return with_values(scene, binding=bindings, keyframe=keyframes)


def _keys_of(take: Take, track: Track, old: list[Keyframes]) -> Keyframes:
    """An earlier recording's keys stay, where they lie before or after this one."""
    keys = {
        time: value
        for earlier in old
        if earlier.ease == "linear" and not earlier.loop
        for time, value in zip(earlier.times, earlier.values, strict=True)
        if not take.times[0] - 0.01 < time < take.times[-1] + 0.01 and type(value) is type(_plain(track.value_at(0)))
    }
    keys = keys if len(keys) < MOST_KEYS // 2 else {}
    times, levels, tolerance = take.times, take.levels, _TOLERANCE
    while len(kept := _corners(times, levels, tolerance)) > MOST_KEYS - len(keys):
        tolerance *= 2
    keys |= {round(take.times[at], 5): _plain(track.value_at(take.levels[at])) for at in kept}
    order = sorted(keys)
    return Keyframes(target=track.keys.target, times=tuple(order), values=tuple(keys[time] for time in order))


def _plain(value: Any) -> Any:
    """As keyframes hold it, with no more digits than a control has."""
    if isinstance(value, tuple):
        return tuple(map(_plain, value))
    return value if isinstance(value, str) else float(f"{value:.5g}")


def _corners(times: list[float], levels: list[float], tolerance: float) -> list[int]:
    """The indices of the samples between which straight lines stay within `tolerance` of all the others.

    Each line goes on for as long as some slope fits, which takes one pass however long the recording is.
    """
    kept, low, high = [0], -math.inf, math.inf
    for at in range(1, len(times)):
        if not low <= (levels[at] - levels[kept[-1]]) / (times[at] - times[kept[-1]]) <= high:
            kept.append(at - 1)
            low, high = -math.inf, math.inf
        rise, run = levels[at] - levels[kept[-1]], times[at] - times[kept[-1]]
        low, high = max(low, (rise - tolerance) / run), min(high, (rise + tolerance) / run)
    return sorted({*kept, len(times) - 1})
