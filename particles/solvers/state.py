"""Particles on the host."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from particles.errors import InputError, suggest
from particles.formats.readers.common import LARGEST_NUMBER

Arrays = dict[str, NDArray[Any]]

_NOBODY: Arrays = {
    "position": np.empty((0, 3), np.float32),
    "velocity": np.empty((0, 3), np.float32),
    "id": np.empty(0, np.uint64),
    "age": np.empty(0, np.float32),
    "mass": np.empty(0, np.float32),
}


@dataclass(frozen=True)
class State:
    """The live particles, in order of id. Metres, seconds and kilograms."""

    position: NDArray[np.float32]  # (n, 3)
    velocity: NDArray[np.float32]  # (n, 3)
    id: NDArray[np.uint64]
    age: NDArray[np.float32]
    mass: NDArray[np.float32]  # 1 where the solver has no use for masses
    attributes: Arrays = field(default_factory=dict)  # whatever else is known of all of them, by name

    def __len__(self) -> int:
        return len(self.id)

    @classmethod
    def joined(cls, parts: Sequence[Arrays]) -> Self:
        """One part after another, with the attributes that they all have."""
        parts = [dict[str, Any](mass=np.ones(len(part["id"]), np.float32)) | part for part in parts] or [_NOBODY]
        shared = [name for name in parts[0] if all(name in part for part in parts)]
        arrays = parts[0] if len(parts) == 1 else {name: np.concatenate([p[name] for p in parts]) for name in shared}
        others = {name: values for name, values in arrays.items() if name not in _NOBODY}
        return cls(**{name: arrays[name] for name in _NOBODY}, attributes=others)


def checked_for_writing(
    arrays: Mapping[str, ArrayLike], shapes: Mapping[str, tuple[int, ...]], count: int, readable: Collection[str]
) -> Arrays:
    """A row for each of `count` particles. `shapes` has one particle's, for each attribute that can be written."""
    checked = {}
    for name, given in arrays.items():
        if name not in shapes:
            if name in readable:
                raise InputError(f"'{name}' can't be written for these particles, only {', '.join(sorted(shapes))}.")
            raise InputError(f"There is no attribute '{name}'. {suggest(name, sorted(shapes))}")
        shape = (count, *shapes[name])
        try:
            values = np.asarray(given, np.float64)
        except (TypeError, ValueError):
            raise InputError(f"{name} must be an array of numbers.") from None
        if values.shape not in (shape, shapes[name], ()):
            raise InputError(f"{name} must have the shape {shape}, a row for each live particle, not {values.shape}.")
        least, most = {"mass": (0, 1e38), "age": (0, LARGEST_NUMBER)}.get(name, (-LARGEST_NUMBER, LARGEST_NUMBER))
        if not np.all((least <= values) & (values <= most)):
            raise InputError(f"{name} must hold finite numbers from {least:g} to {most:g}.")
        checked[name] = np.broadcast_to(values, shape)
    return checked
