"""Calling a driver's C functions by name."""

import ctypes
import sys
from collections.abc import Callable, Mapping
from typing import Any

from particles.errors import MachineError

Signature = tuple[Any, ...]
"""The ctypes types of a function's result and then of its arguments."""

if sys.platform == "win32":
    _prototype = ctypes.WINFUNCTYPE
else:
    _prototype = ctypes.CFUNCTYPE


class Functions:
    """Each function in `signatures` is an attribute, bound at its first use, because drivers lack many of them."""

    def __init__(self, driver: str, signatures: Mapping[str, Signature], address_of: Callable[[str], int]) -> None:
        self._driver = driver
        self._signatures = signatures
        self._address_of = address_of

    def __getattr__(self, name: str) -> Any:
        if name not in self._signatures:
            raise AttributeError(name)
        address = self._address_of(name)
        if not address:
            raise MachineError(f"the {self._driver} driver has no {name}")
        function = _prototype(*self._signatures[name])(address)
        setattr(self, name, function)
        return function


def load_library(name: str, *, everywhere: bool = False) -> ctypes.CDLL | None:
    """The library, or None if it isn't installed. With `everywhere`, other libraries can see its symbols."""
    try:
        return ctypes.CDLL(name, ctypes.RTLD_GLOBAL if everywhere else ctypes.DEFAULT_MODE)
    except OSError:
        return None


def symbol(library: ctypes.CDLL | None, name: str) -> int:
    """The address of an exported function, or 0."""
    return ctypes.cast(getattr(library, name, 0), ctypes.c_void_p).value or 0
