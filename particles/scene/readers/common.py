"""What every reader shares: the cache, errors that name the file, and checks of numbers."""

import functools
import threading
from collections import OrderedDict
from collections.abc import Callable, Collection, Hashable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

from particles.errors import ParticlesError, SceneError
from particles.text import without_controls

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Integers = NDArray[np.int64]
Stamp = tuple[int, int, int] | None

MIB = 2**20
LARGEST_NUMBER = 1e15  # its square still fits a float32
CACHE_ENTRIES = 32
CACHE_BYTES = 512 * MIB

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_cache: OrderedDict[Hashable, Any] = OrderedDict()
_cache_lock = threading.Lock()


class ContentError(Exception):
    """What is wrong inside a file. `blaming` adds the file's name."""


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
    except MemoryError as cause:
        raise SceneError(f"{path}: holds more than fits in memory. Use a smaller file.") from cause
    except Exception as cause:
        detail = printable(str(cause).rstrip(".") or type(cause).__name__, 120)
        raise SceneError(f"{path}: is damaged or isn't {kind} ({detail}). Export it again.") from cause


def printable(text: str | bytes, length: int = 40) -> str:
    """A piece of a user's file, made short and harmless for a terminal."""
    if isinstance(text, bytes):
        text = text.decode(errors="replace")
    return without_controls(text[:length], "?") + "…" * (len(text) > length)


def suffix_among(path: Path, suffixes: Collection[str], kind: str) -> str:
    suffix = path.suffix.lower()
    if suffix not in suffixes:
        raise SceneError(f"{path}: isn't a format of {kind} that can be read. Use one of {', '.join(suffixes)}.")
    return suffix


def checked_floats(values: NDArray[Any], item: str) -> Floats:
    """`values` as float32, if they are usable numbers. `item` says what one row of them is."""
    if values.dtype.kind not in "fiu":
        raise ContentError(f"holds values of type {values.dtype}, not real numbers. Save them as float32.")
    floats = np.ascontiguousarray(values, dtype=np.float32)
    usable = np.abs(floats) <= LARGEST_NUMBER
    if not usable.all():
        place = np.unravel_index(np.argmin(usable), usable.shape)
        where = place[0] + 1 if values.ndim <= 2 else "".join(f"[{index}]" for index in place[:-1])
        value = "NaN" if np.isnan(values[place]) else f"{values[place]:g}"
        raise ContentError(f"{item} {where} holds {value}. Numbers must be finite and within ±{LARGEST_NUMBER:g}.")
    return floats


def linear_from_srgb(values: NDArray[Any]) -> Floats:
    values = np.clip(values, 0, 1).astype(np.float32)
    return np.asarray(np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4), np.float32)


def unit_vectors(vectors: Floats) -> Floats:
    """Each of `vectors` at length 1, or 0 where it has no direction."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    return np.asarray(vectors / np.where(lengths > 0, lengths, np.inf), np.float32)


def stamp_of(path: Path) -> Stamp:
    """Something that changes whenever the file does; None if it isn't there."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def cached(read: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Remember a reader's results until one of its Path arguments changes on disk. Their arrays become read-only."""

    @functools.wraps(read)
    def remembering(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> _Result:
        given = (*arguments, *options.values())
        key = (read, *options, *((a.absolute(), stamp_of(a)) if isinstance(a, Path) else a for a in given))
        with _cache_lock:
            if key in _cache:
                _cache.move_to_end(key)
                known: _Result = _cache[key]
                return known
        result = read(*arguments, **options)
        _remember(key, result)
        return result

    return remembering


def _remember(key: Hashable, result: object) -> None:
    for array in _arrays_of(result):
        array.flags.writeable = False
    with _cache_lock:
        _cache[key] = result
        while len(_cache) > CACHE_ENTRIES or (len(_cache) > 1 and _cached_bytes() > CACHE_BYTES):
            _cache.popitem(last=False)


def _cached_bytes() -> int:
    return sum(array.nbytes for result in _cache.values() for array in _arrays_of(result))


def _arrays_of(result: object) -> list[NDArray[Any]]:
    parts = [result] if isinstance(result, np.ndarray) else vars(result).values()
    return [part for part in parts if isinstance(part, np.ndarray)]
