"""The OpenGL calls that moderngl lacks: fences, timestamps, 64-bit buffer transfers and imported memory."""

from collections.abc import Sequence
from ctypes import byref, c_int, c_int64, c_ssize_t, c_uint, c_uint64, c_void_p
from functools import cached_property

import moderngl
import numpy as np
from numpy.typing import NDArray

from particles.errors import MachineError
from particles.interop.native import Functions, Signature
from particles.interop.window_system import current_system

Bytes = NDArray[np.uint8]

TEXTURE_2D = 0x0DE1
COPY_READ_BUFFER = 0x8F36
COPY_WRITE_BUFFER = 0x8F37
_READ_FRAMEBUFFER = 0x8CA8
_COLOR_BUFFER_BIT = 0x4000
_NEAREST = 0x2600
_RGBA, _BGRA, _UNSIGNED_BYTE = 0x1908, 0x80E1, 0x1401
_BUFFER_SIZE = 0x8764
_TEXTURE_WIDTH = 0x1000
_TEXTURE_INTERNAL_FORMAT = 0x1003
_QUERY_RESULT = 0x8866
_QUERY_COUNTER_BITS = 0x8864
_CURRENT_QUERY = 0x8865
_TIMESTAMP = 0x8E28
_TIME_ELAPSED = 0x88BF
_SYNC_FLUSH_COMMANDS = 0x1
_SYNC_GPU_COMMANDS_COMPLETE = 0x9117
_TIMEOUT_EXPIRED = 0x911B
_WAIT_FAILED = 0x911D

_NAMES = (None, c_int, c_void_p)
_SEMAPHORE_USE = (None, c_uint, c_uint, c_void_p, c_uint, c_void_p, c_void_p)
_SIGNATURES: dict[str, Signature] = {
    "glGetError": (c_uint,),
    "glFlush": (None,),
    "glFinish": (None,),
    "glFenceSync": (c_void_p, c_uint, c_uint),
    "glClientWaitSync": (c_uint, c_void_p, c_uint, c_uint64),
    "glDeleteSync": (None, c_void_p),
    "glGenQueries": _NAMES,
    "glDeleteQueries": _NAMES,
    "glQueryCounter": (None, c_uint, c_uint),
    "glBeginQuery": (None, c_uint, c_uint),
    "glEndQuery": (None, c_uint),
    "glGetQueryiv": (None, c_uint, c_uint, c_void_p),
    "glGetQueryObjectui64v": (None, c_uint, c_uint, c_void_p),
    "glTexImage2D": (None, *[c_int] * 8, c_void_p),
    "glGetInteger64v": (None, c_uint, c_void_p),
    "glGetTexLevelParameteriv": (None, c_uint, c_int, c_uint, c_void_p),
    "glBindFramebuffer": (None, c_uint, c_uint),
    "glBlitFramebuffer": (None, *[c_int] * 8, c_uint, c_uint),
    "glBindBuffer": (None, c_uint, c_uint),
    "glBindBufferRange": (None, c_uint, c_uint, c_uint, c_ssize_t, c_ssize_t),
    "glBufferSubData": (None, c_uint, c_ssize_t, c_ssize_t, c_void_p),
    "glGetBufferSubData": (None, c_uint, c_ssize_t, c_ssize_t, c_void_p),
    "glCopyBufferSubData": (None, c_uint, c_uint, c_ssize_t, c_ssize_t, c_ssize_t),
    "glGetBufferParameteri64v": (None, c_uint, c_uint, c_void_p),
    "glGetUnsignedBytei_vEXT": (None, c_uint, c_uint, c_void_p),
    "glCreateMemoryObjectsEXT": _NAMES,
    "glDeleteMemoryObjectsEXT": _NAMES,
    "glImportMemoryFdEXT": (None, c_uint, c_uint64, c_uint, c_int),
    "glBufferStorageMemEXT": (None, c_uint, c_ssize_t, c_uint, c_uint64),
    "glGenSemaphoresEXT": _NAMES,
    "glDeleteSemaphoresEXT": _NAMES,
    "glImportSemaphoreFdEXT": (None, c_uint, c_uint, c_int),
    "glSignalSemaphoreEXT": _SEMAPHORE_USE,
    "glWaitSemaphoreEXT": _SEMAPHORE_USE,
}


class RawGL:
    """Raw calls on `gl`, which must be current now and whenever they are made."""

    def __init__(self, gl: moderngl.Context) -> None:
        system = current_system()
        if system is None:
            raise MachineError("No OpenGL context is current on this thread.")
        self.gl = gl
        self.system = system
        self.call = Functions("OpenGL", _SIGNATURES, system.address_of)
        self._handle = system.context()

    def is_current(self) -> bool:
        return self.system.context() == self._handle

    def checked(self, function: str, *arguments: object) -> None:
        """Make a call that tells of failure only through glGetError, which then forgets any earlier error."""
        self.call.glGetError()
        getattr(self.call, function)(*arguments)
        if error := self.call.glGetError():
            raise MachineError(f"{function} failed with OpenGL's error {error:#06x}")

    def flush(self) -> None:
        self.call.glFlush()

    def finish(self) -> None:
        self.call.glFinish()

    def fence(self) -> int:
        """A fence that is passed when all commands so far have completed. The caller deletes it."""
        fence: int | None = self.call.glFenceSync(_SYNC_GPU_COMMANDS_COMPLETE, 0)
        if not fence:
            raise MachineError("OpenGL couldn't make a fence: the context was lost or memory ran out.")
        return fence

    def wait(self, fence: int, timeout_ns: int) -> bool:
        """Whether the fence was passed within the time. It flushes, so the wait can end."""
        outcome: int = self.call.glClientWaitSync(fence, _SYNC_FLUSH_COMMANDS, timeout_ns)
        if outcome == _WAIT_FAILED:
            raise MachineError("OpenGL couldn't wait for a fence: it was deleted, or the context was lost.")
        return outcome != _TIMEOUT_EXPIRED

    def delete_fence(self, fence: int) -> None:
        self.call.glDeleteSync(fence)

    def new_queries(self, count: int) -> list[int]:
        queries = (c_uint * count)()
        self.call.glGenQueries(count, queries)
        return list(queries)

    def delete_queries(self, queries: Sequence[int]) -> None:
        if not self.timestamp_bits:
            self._end_elapsed_query()
        self.call.glDeleteQueries(len(queries), (c_uint * len(queries))(*queries))

    @cached_property
    def timestamp_bits(self) -> int:
        """The width of the timestamp counter, or 0 if the driver has none that works, as on macOS."""
        bits = self._query_parameter(_TIMESTAMP, _QUERY_COUNTER_BITS)
        return bits if bits and self.now_ns() else 0

    def stamp(self, query: int) -> None:
        """Have the device note the time at which all commands so far have completed.

        Without timestamps, the query measures the time from here to the next stamp instead. `OpenGLClock` reads both.
        """
        if self.timestamp_bits:
            self.call.glQueryCounter(query, _TIMESTAMP)
        else:
            self._end_elapsed_query()
            self.call.glBeginQuery(_TIME_ELAPSED, query)

    def stamp_ns(self, query: int) -> int:
        """The query's result. This blocks until the device has come that far."""
        value = c_uint64()
        self.call.glGetQueryObjectui64v(query, _QUERY_RESULT, byref(value))
        return value.value

    def now_ns(self) -> int:
        """The time on the timestamps' clock."""
        return self.integer(_TIMESTAMP)

    def integer(self, name: int) -> int:
        value = c_int64()
        self.call.glGetInteger64v(name, byref(value))
        return value.value

    def blit(self, source: moderngl.Framebuffer, target: moderngl.Framebuffer) -> None:
        """Copy all of `source`, and leave `target` in use. moderngl's copy goes by the size that a window first had."""
        target.use()
        self.call.glBindFramebuffer(_READ_FRAMEBUFFER, source.glo)
        self.call.glBlitFramebuffer(0, 0, *source.size, 0, 0, *source.size, _COLOR_BUFFER_BIT, _NEAREST)
        self.call.glBindFramebuffer(_READ_FRAMEBUFFER, target.glo)

    def buffer_size(self, buffer: int) -> int:
        """The bytes really allocated: moderngl reports what was asked for, even if memory ran out."""
        value = c_int64()
        self.call.glBindBuffer(COPY_READ_BUFFER, buffer)
        self.call.glGetBufferParameteri64v(COPY_READ_BUFFER, _BUFFER_SIZE, byref(value))
        return value.value

    def write_buffer(self, buffer: int, offset: int, data: Bytes) -> None:
        self.call.glBindBuffer(COPY_WRITE_BUFFER, buffer)
        self.call.glBufferSubData(COPY_WRITE_BUFFER, offset, data.nbytes, data.ctypes.data)

    def read_buffer(self, buffer: int, offset: int, data: Bytes) -> None:
        self.call.glBindBuffer(COPY_READ_BUFFER, buffer)
        self.call.glGetBufferSubData(COPY_READ_BUFFER, offset, data.nbytes, data.ctypes.data)

    def copy_buffer(self, source: int, target: int, source_offset: int, target_offset: int, size: int) -> None:
        self.call.glBindBuffer(COPY_READ_BUFFER, source)
        self.call.glBindBuffer(COPY_WRITE_BUFFER, target)
        self.call.glCopyBufferSubData(COPY_READ_BUFFER, COPY_WRITE_BUFFER, source_offset, target_offset, size)

    def internal_format(self, texture: moderngl.Texture) -> int:
        return self._level_parameter(texture, 0, _TEXTURE_INTERNAL_FORMAT)

    def store_as_bgra(self, texture: moderngl.Texture) -> None:
        """Ask for an 8-bit texture's bytes to lie blue first. Shaders see no difference. Its contents are lost."""
        texture.use(self.gl.default_texture_unit)
        self.call.glTexImage2D(TEXTURE_2D, 0, _RGBA, *texture.size, 0, _BGRA, _UNSIGNED_BYTE, None)

    def has_mipmaps(self, texture: moderngl.Texture) -> bool:
        return self._level_parameter(texture, 1, _TEXTURE_WIDTH) > 0

    def _end_elapsed_query(self) -> None:
        if self._query_parameter(_TIME_ELAPSED, _CURRENT_QUERY):
            self.call.glEndQuery(_TIME_ELAPSED)

    def _query_parameter(self, target: int, what: int) -> int:
        value = c_int()
        self.call.glGetQueryiv(target, what, byref(value))
        return value.value

    def _level_parameter(self, texture: moderngl.Texture, level: int, what: int) -> int:
        value = c_int()
        texture.use(self.gl.default_texture_unit)  # the unit that moderngl keeps for its own work
        self.call.glGetTexLevelParameteriv(TEXTURE_2D, level, what, byref(value))
        return value.value
