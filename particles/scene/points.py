"""Particles that are given as arrays: a group's `data`."""

from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import PlainValidator

from particles.errors import suggest

_NAMES = ("position", "velocity", "mass")
_LARGEST = float(np.finfo(np.float32).max)  # what a device can hold


class FrozenArray:
    """A read-only float64 copy of an array. It compares by value, as the rest of a scene does."""

    def __init__(self, values: ArrayLike) -> None:
        self.values: NDArray[np.float64] = np.array(values, np.float64, order="C")
        self.values.flags.writeable = False

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.values, dtype, copy=copy)

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, FrozenArray) and np.array_equal(self.values, other.values))

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        return f"<array of shape {self.values.shape}>"


def _checked_data(data: object) -> dict[str, FrozenArray]:
    if not isinstance(data, Mapping):
        raise ValueError("must be a table of arrays, as in {position = [[0, 1, 0]], velocity = [[1, 0, 0]]}")
    for name in data:
        if name not in _NAMES:
            raise ValueError(f"there is no array '{name}'. {suggest(str(name), _NAMES)}")
    if not data:
        return {}
    if "position" not in data:
        raise ValueError("needs an array 'position', of shape (n, 3)")
    arrays = {name: _checked_array(name, data[name]) for name in _NAMES if name in data}
    shape = arrays["position"].values.shape
    if len(shape) != 2 or shape[1] != 3 or not shape[0]:
        raise ValueError(f"'position' has the shape {shape}; it must be (n, 3), with n at least 1")
    for name, wanted in (("velocity", shape), ("mass", shape[:1])):
        if name in arrays and (found := arrays[name].values.shape) != wanted:
            raise ValueError(f"'{name}' has the shape {found}; to match the positions it must be {wanted}")
    return arrays


def _checked_array(name: str, given: Any) -> FrozenArray:
    if isinstance(given, FrozenArray) and name != "mass":  # it was checked when it was made
        return given
    try:
        values = np.asarray(given)
    except ValueError:
        raise ValueError(f"'{name}' has rows of different lengths") from None
    if values.dtype.kind not in "iuf":
        raise ValueError(f"'{name}' must hold real numbers only")
    array = given if isinstance(given, FrozenArray) else FrozenArray(values)
    least = 0 if name == "mass" else -_LARGEST
    wrong = np.atleast_1d(~((array.values >= least) & (array.values <= _LARGEST)) | np.ma.getmask(given))
    if wrong.any():
        row = np.argwhere(wrong)[0, 0]
        raise ValueError(
            f"row {row} of '{name}' is {np.ma.atleast_1d(given)[row]}; use numbers from {least:.2g} to {_LARGEST:.2g}"
        )
    return array


PointData = Annotated[dict[str, FrozenArray], PlainValidator(_checked_data)]
