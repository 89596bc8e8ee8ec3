"""Making and changing keyframes."""

import bisect
import math
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from particles.editing.items import add_item, remove_item
from particles.errors import SceneError
from particles.formats.code import source_of, values_of
from particles.scene.animation import Track
from particles.scene.edit import with_value
from particles.scene.forces import Code
from particles.scene.keyframes import Keyframes
from particles.scene.model import Scene
from particles.scene.paths import resolve, spec_at, value_at
from particles.scene.view import Camera
from particles.ui.editing.forms import title_of
from particles.ui.editing.numbers import Scale

KeyPlace = tuple[int, float]  # the index of a track among the scene's keyframes, and the time of one of its keys

_CAMERA = ("target", "distance", "yaw", "pitch")  # what orbiting, panning and zooming change


def can_animate(scene: Scene, path: str) -> bool:
    try:
        Track.bind(scene, Keyframes.model_construct(target=path, values=(value_now(scene, path),)))
    except SceneError:
        return False
    return True


def animate(scene: Scene, path: str, time: float = 0.0) -> Scene:
    """Add a track whose one key holds the value as it is."""
    keys = {"target": path, "times": [key_time(scene, time)], "values": [value_now(scene, path)], "ease": "smooth"}
    return add_item(scene, "keyframe", keys)


def describe(scene: Scene, path: str) -> str:
    """Return a path as the user sees it, such as "rocket › Look › Size"."""
    steps = resolve(scene, path)
    words = [title_of(step) if isinstance(step, str) else str(step) for step in steps if step != "values"]
    if len(steps) > 1 and isinstance(steps[1], int):
        words[:2] = [item_title(scene, str(steps[0]), int(steps[1]))]
    return " › ".join(words)


def scale_of(scene: Scene, track: Track) -> Scale:
    """Return the slider range of an animated value. A code parameter's range is read from its code."""
    if track.steps[2:3] == ("values",) and isinstance(force := value_at(scene, track.steps[:2]), Code):
        with suppress(SceneError):
            for entry in source_of(force).parameters:
                if entry.name == track.steps[3]:
                    return Scale(*entry.slider, track.spec.limits)
    return Scale.of(track.spec, whole=track.whole)


def limits_of(scene: Scene, index: int) -> tuple[float, float]:
    return spec_at(scene, resolve(scene, scene.keyframe[index].target)).limits


def item_title(scene: Scene, table: str, index: int) -> str:
    item = getattr(scene, table)[index]
    if table in ("keyframe", "binding") and not item.name:
        return describe(scene, item.target)
    return str(item.name or f"{getattr(item, 'kind', table)} {index}")


def local_time(keys: Keyframes, time: float) -> float:
    """Convert a simulation time to a time on the keyframe track, allowing for loops."""
    first, last = keys.times[0], keys.times[-1]
    return first + (time - first) % (last - first) if keys.loop and last > first else time


def key_time(scene: Scene, time: float) -> float:
    """The time of the nearest step, in few digits. It is rounded down, so that the key has taken effect by then."""
    digits = 10.0 ** (2 - math.floor(math.log10(scene.step)))
    return float(f"{math.floor(max(round(time / scene.step), 0) * scene.step * digits + 1e-6) / digits:.12g}")


def key_at(scene: Scene, index: int, time: float) -> int | None:
    """The number of the track's key that lies within half a step of `time`."""
    times = scene.keyframe[index].times
    after = bisect.bisect_left(times, time)
    nearest = min({max(after - 1, 0), min(after, len(times) - 1)}, key=lambda place: abs(times[place] - time))
    return nearest if abs(times[nearest] - time) < scene.step / 2 else None


def value_of(scene: Scene, index: int, time: float) -> Any:
    """A track's value at a time, fit to be a key."""
    value = Track.bind(scene, scene.keyframe[index]).value_at(time)
    return value if _is_color(value) else _tidy(np.asarray(value))


def with_key(scene: Scene, index: int, time: float, value: Any) -> Scene:
    """Add a key, or change the one that is there. The ends of a closed loop change together."""
    keys = scene.keyframe[index]
    times, values = list(keys.times), _shaped_like(keys.values, value)
    place = key_at(scene, index, time)
    if place is None:
        place = bisect.bisect_left(times, time)
        times.insert(place, key_time(scene, time))
        values.insert(place, value)
    elif keys.loop and place in (0, len(times) - 1) and values[0] == values[-1]:
        values[0] = values[-1] = value
    values[place] = value
    return _with_keys(scene, index, zip(times, values, strict=True))


def with_keys_moved(
    scene: Scene, chosen: Collection[KeyPlace], shift: float, *, copy: bool = False
) -> tuple[Scene, frozenset[KeyPlace]]:
    """Move keys in time, or copies of them, and return where they are now. They replace any that they land on."""
    shift, landed = max(shift, -min(time for _, time in chosen)), set[KeyPlace]()
    for index in {index for index, _ in chosen}:
        keys = dict(zip(scene.keyframe[index].times, scene.keyframe[index].values, strict=True))
        moved = {_shifted(scene, time, shift): value for time, value in keys.items() if (index, time) in chosen}
        covered = {key_at(scene, index, time) for time in moved}
        kept = {
            time: value
            for place, (time, value) in enumerate(keys.items())
            if place not in covered and (copy or (index, time) not in chosen)
        }
        scene = _with_keys(scene, index, (kept | moved).items())
        landed |= {(index, time) for time in moved}
    return scene, frozenset(landed)


def without_keys(scene: Scene, chosen: Collection[KeyPlace], time: float) -> Scene:
    """A track goes with its last key, and leaves the value that it had at `time`."""
    for index in sorted({index for index, _ in chosen}, reverse=True):
        keys = scene.keyframe[index]
        if kept := [key for key in zip(keys.times, keys.values, strict=True) if (index, key[0]) not in chosen]:
            scene = _with_keys(scene, index, kept)
        else:
            scene = scene if keys.muted else with_value(scene, keys.target, value_of(scene, index, time))
            scene = remove_item(scene, "keyframe", index)
    return scene


def with_value_at(scene: Scene, path: str, value: Any, time: float, *, playing: bool = False) -> Scene:
    """Set a value. An animated one gets a key at `time`, since its keyframes would override the edit.

    While `playing` no key is added: the whole curve moves by the change, or a colour's nearest key takes it.
    """
    steps, whole = resolve(scene, path), False
    for index, keys in enumerate(scene.keyframe):
        moved = resolve(scene, keys.target)
        if keys.muted or moved[: len(steps)] != steps or not isinstance(value, int | float | str | tuple):
            continue
        whole |= moved == steps
        part: Any = value
        for step in moved[len(steps) :]:
            part = part[min(int(step), len(part) - 1)]
        if not playing:
            scene = with_key(scene, index, local_time(keys, time), part)
        elif _is_color(part):
            scene = with_key(scene, index, min(keys.times, key=lambda at: abs(at - local_time(keys, time))), part)
        else:
            scene = _with_curve_through(scene, index, time, part)
    return scene if whole else with_value(scene, path, value)


def with_camera_keys(scene: Scene, camera: Camera, time: float) -> Scene:
    """Key the camera's place at `time`, starting its tracks if it has none."""
    for key in _CAMERA:
        path = f"camera.{key}"
        if not any(resolve(scene, keys.target)[:2] == ("camera", key) and not keys.muted for keys in scene.keyframe):
            scene = animate(scene, path, time)
        scene = with_value_at(scene, path, _tidy(np.round(getattr(camera, key), 3)), time)
    return scene


def _with_curve_through(scene: Scene, index: int, time: float, value: Any) -> Scene:
    keys = scene.keyframe[index]
    track = Track.bind(scene, keys)
    values = np.array(_shaped_like(keys.values, value)) + np.subtract(value, track.value_at(time))
    return _with_keys(scene, index, zip(keys.times, map(_tidy, values.clip(*track.spec.limits)), strict=True))


def _shifted(scene: Scene, time: float, shift: float) -> float:
    """A key on a step stays on one. Keys between steps, as recorded ones are, keep their spacing."""
    on_step = abs(key_time(scene, time) - time) < scene.step / 50
    return key_time(scene, time + shift) if on_step else max(round(time + shift, 6), 0.0)


def _shaped_like(values: Iterable[Any], value: Any) -> list[Any]:
    """A range's keys may be single numbers, until one of them is a pair."""
    if _is_color(value) or not isinstance(value, tuple):
        return list(values)
    return [old if isinstance(old, tuple) else (old,) * len(value) for old in values]


def _is_color(value: object) -> bool:
    return isinstance(value, str) or (isinstance(value, tuple) and isinstance(value[0], tuple))


def _tidy(numbers: NDArray[Any]) -> Any:
    parts = [part if part == round(part) else float(f"{part:.7g}") for part in np.ravel(numbers).tolist()]
    return tuple(parts) if np.ndim(numbers) else parts[0]


def _with_keys(scene: Scene, index: int, keys: Iterable[tuple[float, Any]]) -> Scene:
    times, values = zip(*sorted(keys, key=lambda key: key[0]), strict=True)
    return with_value(scene, f"keyframe.{index}", dict(scene.keyframe[index]) | {"times": times, "values": values})


def value_now(scene: Scene, path: str) -> Any:
    steps = resolve(scene, path)
    if steps[2:3] == ("values",) and isinstance(force := value_at(scene, steps[:2]), Code):
        return values_of(force, source_of(force)).get(str(steps[3]), 0.0)
    return value_at(scene, steps)
