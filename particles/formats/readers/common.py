"""What every reader shares: errors that name the file, and checks of numbers."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from particles.errors import ParticlesError, SceneError
from particles.scene.ramps import linear_light
from particles.text import printable

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Integers = NDArray[np.int64]
Stamp = tuple[int, int, int] | None

MIB = 2**20
LARGEST_NUMBER = 1e15  # its square still fits a float32
LARGEST_QUANTITY = 1e38  # in a list of particles, which may be in SI units: the Sun has 2e30 kg


class ContentError(Exception):
    """A fault in a file's content. `blaming` turns it into a SceneError that names the file."""


@contextmanager
def blaming(path: Path, kind: str) -> Iterator[None]:
    """Turn whatever goes wrong while `path` is parsed into a SceneError: libraries raise anything on damaged files."""
    try:
        with np.errstate(all="ignore"):
            yield
    except ParticlesError:
        raise
    except ContentError as cause:
        raise SceneError(f"{path}: {cause}") from cause
    except ImportError as cause:
        advice = "Run `pip install .` in the project's folder."
        raise SceneError(f"{path}: the library that reads {kind} can't be loaded ({cause}). {advice}") from cause
    except MemoryError as cause:
        raise SceneError(f"{path}: holds more than fits in memory. Use a smaller file.") from cause
    except Exception as cause:
        detail = printable(str(cause).rstrip(".") or type(cause).__name__, 120)
        raise SceneError(f"{path}: is damaged or isn't {kind} ({detail}). Export it again.") from cause


def suffix_among(path: Path, suffixes: Collection[str], kind: str) -> str:
    suffix = path.suffix.lower()
    if suffix not in suffixes:
        raise SceneError(f"{path}: isn't a format of {kind} that can be read. Use one of {', '.join(suffixes)}.")
    return suffix


def checked_floats(values: NDArray[Any], item: str) -> Floats:
    """Return `values` as float32, if they are usable numbers. `item` says what one row of them is, for the error."""
    return _checked(values, item, np.float32, LARGEST_NUMBER)


def checked_doubles(values: NDArray[Any], item: str) -> Doubles:
    """Like `checked_floats`, for physical quantities that keep their full precision and range."""
    return _checked(values, item, np.float64, LARGEST_QUANTITY)


def _checked(values: NDArray[Any], item: str, dtype: type, largest: float) -> NDArray[Any]:
    if values.dtype.kind not in "fiu":
        raise ContentError(f"holds values of type {values.dtype}, not real numbers. Save them as float32.")
    floats: NDArray[Any] = np.ascontiguousarray(values, dtype=dtype)
    usable = np.abs(floats) <= largest
    if not usable.all():
        place = np.unravel_index(np.argmin(usable), usable.shape)
        where = place[0] + 1 if values.ndim <= 2 else "".join(f"[{index}]" for index in place[:-1])
        value = "NaN" if np.isnan(values[place]) else f"{values[place]:g}"
        raise ContentError(f"{item} {where} holds {value}. Numbers must be finite and within ±{largest:g}.")
    return floats


def linear_from_srgb(values: NDArray[Any]) -> Floats:
    return linear_light(np.clip(values, 0, 1).astype(np.float32))


def unit_vectors(vectors: Floats) -> Floats:
    """Each of `vectors` at length 1, or 0 where it has no direction."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    return np.asarray(vectors / np.where(lengths > 0, lengths, np.inf), np.float32)


def stamp_of(path: Path) -> Stamp:
    """Return a file's time, size and inode, to tell when it changes. Return None if it doesn't exist."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
