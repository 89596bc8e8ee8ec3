"""Running a callback before a method of a moderngl object is called.

Orphaning or deleting a shared object leaves its OpenCL handle pointing at freed memory, which neither API can detect.
"""

from collections.abc import Callable
from typing import Any


class _Watched:
    """Wraps one method of one object, and calls its listeners first."""

    def __init__(self, method: Callable[..., Any]) -> None:
        self.method = method
        self.listeners: list[Callable[[], None]] = []

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        for listener in self.listeners.copy():
            listener()
        return self.method(*arguments, **options)


def watch(target: object, method: str, listener: Callable[[], None]) -> Callable[[], None]:
    """Call `listener` before each call of the method, until the function returned is called."""
    if not is_watched(target, method):
        setattr(target, method, _Watched(getattr(target, method)))
    watched: _Watched = getattr(target, method)
    watched.listeners.append(listener)

    def stop() -> None:
        watched.listeners.remove(listener)
        if not watched.listeners:
            delattr(target, method)

    return stop


def is_watched(target: object, method: str) -> bool:
    return isinstance(getattr(target, method), _Watched)
