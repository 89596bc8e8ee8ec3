"""One buffer or texture that both APIs see."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any, Self

import moderngl

from particles.interop.resource import MisuseError, Resource
from particles.interop.transport import OpenCLHandle
from particles.interop.watch import watch

ACCESSES = ("read", "write", "read-write")
_REALLOCATING_METHODS = ("release", "orphan", "build_mipmaps")


class Shared:
    """Made by `Link.share_buffer` and `Link.share_texture`. As a context manager, it releases itself."""

    def __init__(self, handle: OpenCLHandle, access: str, detach: Callable[["Shared", str], None]) -> None:
        self._resource: Resource = handle.resource
        self._handle = handle
        self._access = access
        self._detach = detach
        self._used = handle.resource.size
        self._acquired = False
        self._loaded = False
        """Whether the handle has had the OpenGL object's first contents."""
        self._ended: str | None = None
        """Why it is no longer shared, or None while it is."""
        self._stop_watching = [
            watch(self.gl, method, partial(detach, self, f"{method}() was called on its OpenGL object"))
            for method in _REALLOCATING_METHODS
            if hasattr(self.gl, method)
        ]

    @property
    def gl(self) -> Any:
        """The moderngl buffer or texture. Use it only outside `acquire` blocks."""
        return self._resource.gl

    @property
    def cl(self) -> Any:
        """The pyopencl buffer or image, inside an `acquire` block that names this object."""
        if not self._acquired:
            self._check_alive()
            raise MisuseError(f"{self} isn't acquired. Use its .cl only inside `with link.acquire(...)` that names it.")
        return self._handle.memory

    @property
    def access(self) -> str:
        return self._access

    @property
    def used(self) -> int:
        """How many bytes at the start of a buffer matter; at first, all. A transport that copies moves only those."""
        return self._used

    @used.setter
    def used(self, size: int) -> None:
        if isinstance(self.gl, moderngl.Texture):
            raise MisuseError("A texture crosses whole: only a buffer's `used` can be set.")
        if not 0 <= operator.index(size) <= self._resource.size:
            raise MisuseError(f"used is {size:,}, and must be from 0 to the buffer's {self._resource.size:,} bytes.")
        self._used = operator.index(size)

    def release(self) -> None:
        """Stop sharing. The OpenGL object stays, with its contents. Releasing twice does nothing."""
        if self._ended is None:
            self._detach(self, "it was released")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

    def __repr__(self) -> str:
        return f"<shared {type(self.gl).__name__.lower()} {self.gl.glo}>"

    def _check_alive(self) -> None:
        if self._ended:
            raise MisuseError(f"{self} is no longer shared: {self._ended}. Share it again.")

    def _end(self, reason: str) -> None:
        self._ended = reason
        self._acquired = False
        del self._handle
        while self._stop_watching:
            self._stop_watching.pop()()
