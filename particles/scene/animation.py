"""A scene at a moment: its keyframes applied."""

from dataclasses import dataclass
from typing import Any, Generic, Self

import numpy as np

from particles.errors import SceneError
from particles.scene.bindings import DrivenKeys
from particles.scene.color_keys import color_of, color_rows
from particles.scene.keyframes import Jump, Keyframes
from particles.scene.params import Model, Spec
from particles.scene.paths import AnyModel, Step, replaced, resolve, spec_at, value_at
from particles.scene.solvers import SPACINGS

# These decide what is built or stored, or what time itself means.
_FIXED = (
    "format",
    "seed",
    "step",
    "count",
    "budget",
    "group",
    "keyframe",
    "binding",
    "timeline",
    "resolution",
    "points",
    "animation",
    "letter_spacing",
    "line_spacing",
)
_GAS_BOX = ("gas", "min"), ("gas", "max")


@dataclass(frozen=True)
class Track:
    """Keyframes, bound to the value that they move."""

    keys: Keyframes  # with any colours as rows of numbers
    steps: tuple[Step, ...]
    spec: Spec
    whole: bool  # the value is made of integers
    colored: bool = False  # it is a colour or a gradient

    @classmethod
    def bind(cls, scene: Model, keys: Keyframes) -> "Track":
        steps = resolve(scene, keys.target)
        current, spec = value_at(scene, steps), spec_at(scene, steps)
        parts = current if isinstance(current, tuple) else (current,)
        fixed = {*steps} & {*_FIXED} or steps in SPACINGS or steps[:2] in _GAS_BOX
        is_gradient = spec.widget == "gradient" and isinstance(steps[-1], str)
        if not fixed and (is_gradient or (spec.widget in ("color", "gradient") and isinstance(current, str))):
            return cls(_in_numbers(keys, gradients=is_gradient), steps, spec, whole=False, colored=True)
        movers, values = ("bindings", "range's") if isinstance(keys, DrivenKeys) else ("keyframes", "keyframes'")
        if fixed or not parts or any(type(part) not in (int, float) for part in parts):
            raise SceneError(f"{keys.target}: {movers} can't move this. They move live numbers, vectors and colours.")
        shapes = set(map(_shape_of, keys.values))
        if shapes != {np.shape(current)} and not (spec.widget == "interval" and shapes == {()}):
            raise SceneError(f"{keys.target}: each of the {values} values must be {len(parts)} number(s).")
        low, high = spec.limits
        if (numbers := np.array(keys.values)).min() < low or numbers.max() > high:
            raise SceneError(f"{keys.target}: the {values} values must be from {low:,.10g} to {high:,.10g}.")
        return cls(keys, steps, spec, isinstance(parts[0], int))

    @property
    def fires(self) -> bool:
        """Whether it is a binding that fires an emitter's burst."""
        return isinstance(self.keys, DrivenKeys) and self.keys.fires

    def value_at(self, time: float) -> Any:
        if self.colored:
            return color_of(self.keys.value_at(time))
        value = np.minimum(np.maximum(self.keys.value_at(time), self.spec.limits[0]), self.spec.limits[1])
        if self.spec.widget == "interval" and isinstance(self.steps[-1], str):
            value = np.sort(np.broadcast_to(value, 2))
        plain = (np.rint(value).astype(int) if self.whole else value).tolist()
        return tuple(plain) if isinstance(plain, list) else plain


def _in_numbers(keys: Keyframes, *, gradients: bool) -> Keyframes:
    try:
        return keys.model_copy(update={"values": color_rows(keys.values, gradients=gradients)})
    except SceneError as error:
        raise SceneError(f"{keys.target}: {error}") from None


def _shape_of(value: object) -> tuple[int, ...] | None:
    """As NumPy gives it, or None for a colour."""
    if isinstance(value, tuple):
        return (len(value),) if all(isinstance(part, int | float) for part in value) else None
    return None if isinstance(value, str) else ()


class Animation(Generic[AnyModel]):
    def __init__(self, scene: AnyModel, keyframes: tuple[Keyframes, ...]) -> None:
        self.scene = scene
        self.tracks = _in_force([Track.bind(scene, keys) for keys in keyframes if not keys.muted])

    @classmethod
    def of_tracks(cls, scene: AnyModel, tracks: tuple[Track, ...]) -> Self:
        animation = cls(scene, ())
        animation.tracks = list(tracks)
        return animation

    def at(self, time: float) -> AnyModel:
        """The scene at `time`; the very same object if nothing in it moves."""
        scene = self.scene
        for track in self.tracks:
            scene = replaced(scene, track.steps, track.value_at(time))
        return scene

    def jumps(self, path: tuple[Step, ...], begin: float, end: float) -> list[Jump]:
        """Return, in order, the jumps after `begin` and up to `end` of the value at `path`, or of any part of it.

        A jump is no motion: nothing is born along it, and it hands on no speed. A path: ("emitter", 0, "position").
        """
        tracks = [track for track in self.tracks if track.steps[: len(path)] == path[: len(track.steps)]]
        return sorted((jump for track in tracks for jump in track.keys.jumps(begin, end)), key=lambda jump: jump.time)


def _in_force(tracks: list[Track]) -> list[Track]:
    """A binding takes the place of earlier tracks on its value. Bindings that fire the same burst all do."""
    kept: list[Track] = []
    for track in tracks:
        if isinstance(track.keys, DrivenKeys):
            depth = len(track.steps)
            kept = [other for other in kept if other.steps[:depth] != track.steps or (track.fires and other.fires)]
        kept.append(track)
    return kept
