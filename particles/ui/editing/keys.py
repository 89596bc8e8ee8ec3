"""Making and changing keyframes."""

import bisect
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from particles.editing.items import add_item
from particles.errors import SceneError
from particles.formats.code import source_of, values_of
from particles.scene.animation import Track
from particles.scene.edit import with_value
from particles.scene.forces import Code
from particles.scene.keyframes import Keyframes
from particles.scene.model import Scene
from particles.scene.params import Model, specs
from particles.scene.paths import resolve, value_at
from particles.ui.editing.forms import title_of
from particles.ui.editing.numbers import Scale

NEAR = 0.01  # seconds: keys are no closer than this
_FIRST_TIMES = (0.0, 2.0, 4.0)


def can_animate(scene: Scene, path: str) -> bool:
    try:
        Track.bind(scene, Keyframes.model_construct(target=path, values=(_value_now(scene, path),)))
    except SceneError:
        return False
    return True


def animate(scene: Scene, path: str) -> Scene:
    """Adds a loop of three equal keys: changing the middle one makes the value swing there and back."""
    values = [_value_now(scene, path)] * len(_FIRST_TIMES)
    keys = {"target": path, "times": _FIRST_TIMES, "values": values, "ease": "smooth", "loop": True}
    return add_item(scene, "keyframe", keys)


def targets(scene: Scene) -> list[str]:
    """The paths of all the values that keyframes could move, and don't yet."""
    taken = {resolve(scene, keys.target) for keys in scene.keyframe}
    return [path for path in _paths(scene, "") if can_animate(scene, path) and resolve(scene, path) not in taken]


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


def item_title(scene: Scene, table: str, index: int) -> str:
    item = getattr(scene, table)[index]
    if table == "keyframe" and not item.name:
        return describe(scene, item.target)
    return str(item.name or f"{getattr(item, 'kind', table)} {index}")


def local_time(keys: Keyframes, time: float) -> float:
    """Convert a simulation time to a time on the keyframe track, allowing for loops."""
    first, last = keys.times[0], keys.times[-1]
    return first + (time - first) % (last - first) if keys.loop and last > first else time


def with_key(scene: Scene, index: int, time: float, value: Any) -> Scene:
    """Adds a key, or changes the one that is there. The ends of a closed loop change together."""
    keys = scene.keyframe[index]
    times, values = list(keys.times), list(keys.values)
    if np.shape(value) != np.shape(values[0]):  # a range whose keys were single numbers
        values = [tuple(np.broadcast_to(old, np.shape(value)).tolist()) for old in values]
    place = bisect.bisect_left(times, time - NEAR * 0.99)
    if place < len(times) and times[place] <= time + NEAR * 0.99:
        if keys.loop and place in (0, len(times) - 1) and values[0] == values[-1]:
            values[0] = values[-1] = value
        values[place] = value
    else:
        times.insert(place, round(time, 3))
        values.insert(place, value)
    return _with_keys(scene, index, times, values)


def with_time(scene: Scene, index: int, place: int, time: float) -> Scene:
    """Moves a key, but not past its neighbours."""
    keys = scene.keyframe[index]
    times = list(keys.times)
    earliest = times[place - 1] + NEAR if place else 0.0
    latest = times[place + 1] - NEAR if place + 1 < len(times) else max(time, earliest)
    if earliest <= latest:
        times[place] = round(min(max(time, earliest), latest), 3)
    return _with_keys(scene, index, times, list(keys.values))


def without_key(scene: Scene, index: int, place: int) -> Scene:
    keys = scene.keyframe[index]
    if len(keys.times) == 1:
        raise SceneError("This is the only key. To stop the animation, delete its keyframes from the list.")
    times, values = list(keys.times), list(keys.values)
    del times[place], values[place]
    return _with_keys(scene, index, times, values)


def with_value_at(scene: Scene, path: str, value: Any, time: float) -> Scene:
    """Set a value. An animated one gets a key at `time`, since its keyframes would override the edit."""
    steps, whole = resolve(scene, path), False
    for index, keys in enumerate(scene.keyframe):
        moved = resolve(scene, keys.target)
        if keys.muted or moved[: len(steps)] != steps or not isinstance(value, int | float | tuple):
            continue
        whole |= moved == steps
        part = value[int(moved[-1])] if moved != steps and isinstance(value, tuple) else value
        scene = with_key(scene, index, local_time(keys, time), part)
    return scene if whole else with_value(scene, path, value)


def _with_keys(scene: Scene, index: int, times: list[float], values: list[Any]) -> Scene:
    return with_value(scene, f"keyframe.{index}", dict(scene.keyframe[index]) | {"times": times, "values": values})


def _value_now(scene: Scene, path: str) -> Any:
    steps = resolve(scene, path)
    if steps[2:3] == ("values",) and isinstance(force := value_at(scene, steps[:2]), Code):
        return values_of(force, source_of(force)).get(str(steps[3]), 0.0)
    return value_at(scene, steps)


def _paths(model: Model, prefix: str) -> Iterator[str]:
    for key, value in model:
        if not specs(type(model))[key].applies_to(model) or key == "keyframe":
            continue
        if isinstance(value, Model):
            yield from _paths(value, f"{prefix}{key}.")
        elif isinstance(value, tuple) and value and isinstance(value[0], Model):
            for index, item in enumerate(value):
                yield from _paths(item, f"{prefix}{key}.{index}.")
        elif isinstance(value, dict):
            yield from (f"{prefix}{key}.{name}" for name in value)
        else:
            yield prefix + key
