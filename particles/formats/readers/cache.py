"""Caches the readers' results until their files change."""

import functools
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

from particles.formats.readers.common import MIB, stamp_of

CACHE_ENTRIES = 32
CACHE_BYTES = 512 * MIB

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_cache: OrderedDict[Hashable, Any] = OrderedDict()
_cache_lock = threading.Lock()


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
    parts = [result] if isinstance(result, np.ndarray) else getattr(result, "__dict__", {}).values()
    return [part for part in parts if isinstance(part, np.ndarray)]
