"""Checking a state that came from a file. A checksum shows accidents only, and kernels believe every index."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from particles.errors import SceneError
from particles.formats.readers.common import LARGEST_NUMBER
from particles.text import printable

# A tree of tables and lists, with arrays and values that JSON holds exactly.
Saved = dict[str, Any]

LATEST = 1e18  # seconds
_LARGEST_FLOAT = 1e300


class MisfitError(Exception):
    """Names the part of a state that is wrong."""


@contextmanager
def blaming_state(path: Path) -> Iterator[None]:
    try:
        yield
    except MisfitError as misfit:
        raise SceneError(
            f"{path}: is damaged: its '{printable(str(misfit), 80)}' doesn't fit its scene. "
            "Copy it again, or start from its scene."
        ) from None


@contextmanager
def within(where: str) -> Iterator[None]:
    """Puts `where` before the name of any part that is wrong."""
    try:
        yield
    except MisfitError as misfit:
        raise MisfitError(f"{where}.{misfit}") from None


def require(holds: object, where: str) -> None:
    if not holds:
        raise MisfitError(where)


def part(saved: Any, key: str, like: object) -> Any:
    """`saved[key]`, if it is like the example.

    Arrays have its shape and type, integers aren't negative, tables have at least its keys, and lists are as long.
    An empty list stands for any list.
    """
    require(isinstance(saved, dict) and key in saved, key)
    value = saved[key]
    match like:
        case np.ndarray():
            require(isinstance(value, np.ndarray) and (value.shape, value.dtype) == (like.shape, like.dtype), key)
        case dict():
            require(isinstance(value, dict), key)
            with within(key):
                for name, example in like.items():
                    part(value, name, example)
        case list() | tuple():
            require(isinstance(value, list | tuple) and len(like) in (0, len(value)), key)
            for item, example in zip(value, like, strict=False):
                part({key: item}, key, example)
        case float():
            require(type(value) in (int, float) and abs(value) <= _LARGEST_FLOAT, key)
        case _:
            require(type(value) is type(like) and (not isinstance(value, int) or 0 <= value < 2**56), key)
    return value


def number(saved: Any, key: str, least: float, most: float) -> float:
    value: float = part(saved, key, 0.0)
    require(least <= value <= most, key)
    return value


def table(saved: Any, key: str, dtype: type[np.generic], width: int = 1) -> NDArray[Any]:
    """`saved[key]`, if it is an array of any number of rows of that type and width."""
    values: Any = saved.get(key) if isinstance(saved, dict) else None
    require(isinstance(values, np.ndarray) and values.ndim > 0, key)
    require((values.shape[1:], values.dtype) == ((width,) if width > 1 else (), dtype), key)
    rows: NDArray[Any] = values
    return rows


def is_tame(values: NDArray[Any]) -> bool:
    return bool(np.all(np.abs(values) <= LARGEST_NUMBER))
