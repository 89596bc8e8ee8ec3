"""The `external-memory` transport: both APIs import one allocation of Vulkan's, and signal by its semaphores.

An OpenGL object that exists can't move into imported memory without becoming immutable and unmappable. So the shared
allocation stands beside it, and OpenGL copies between the two on the device. Nothing crosses the host.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from ctypes import byref, c_uint, c_uint64, create_string_buffer
from dataclasses import dataclass
from typing import Any, NamedTuple

import moderngl
import pyopencl as cl

from particles.errors import MachineError
from particles.interop import opencl
from particles.interop.gl import COPY_WRITE_BUFFER, RawGL
from particles.interop.resource import Resource
from particles.interop.transport import Moves, OpenCLHandle, Transport
from particles.interop.vulkan import Exporter

SEMAPHORE_EXTENSION = "cl_khr_external_semaphore_opaque_fd"

_GL_OPAQUE_FD = 0x9586
_GL_DEVICE_UUID = 0x9597
_CL_MEMORY_OPAQUE_FD = 0x2060
_CL_MEMORY_DEVICES = 0x2051
_CL_SEMAPHORE_TYPE = 0x203D
_CL_SEMAPHORE_BINARY = 1
_CL_SEMAPHORE_OPAQUE_FD = 0x2055
_CL_SEMAPHORE_DEVICES = 0x2053


class _Semaphore(NamedTuple):
    gl: int
    cl: int


@dataclass(eq=False)
class ImportedHandle(OpenCLHandle):
    """`memory` is `imported` itself, unless kernels see an image."""

    imported: cl.Buffer | cl.Image
    staging: moderngl.Buffer
    """The same memory as `imported`."""
    owner: ExitStack

    def release(self) -> None:
        self.owner.close()


class ExternalMemory(Transport[ImportedHandle]):
    def __init__(self, raw_gl: RawGL, queue: cl.CommandQueue) -> None:
        super().__init__(raw_gl, queue)
        uuid = create_string_buffer(16)
        raw_gl.call.glGetUnsignedBytei_vEXT(_GL_DEVICE_UUID, 0, uuid)
        if uuid.raw != self.raw_cl.device_uuid():
            raise MachineError("OpenGL runs on another device")
        with ExitStack() as owner:
            self._exporter = Exporter(uuid.raw, owner)
            if SEMAPHORE_EXTENSION in opencl.extensions_of(queue.device):  # without it, the probe rules out the fence
                self._drawn = self._new_semaphore(owner)
                self._computed = self._new_semaphore(owner)
            self._owner = owner.pop_all()

    def attach(self, resource: Resource) -> ImportedHandle:
        with ExitStack() as owner:
            allocation, allocated = self._exporter.memory(resource.size, owner)
            staging = self._import_into_opengl(allocation, allocated, resource.size, owner)
            with _closed_on_failure(self._exporter.memory_fd(allocation)) as descriptor:
                properties = self._properties(_CL_MEMORY_OPAQUE_FD, descriptor, _CL_MEMORY_DEVICES)
                arguments = (self.context, properties, cl.mem_flags.READ_WRITE, resource.size, None)
                imported = self.raw_cl.create_memory("clCreateBufferWithProperties", *arguments)
            owner.callback(imported.release)
            memory = imported
            if resource.image_format:
                memory = resource.new_memory(self.context)
                owner.callback(memory.release)
            return ImportedHandle(resource, memory, imported, staging, owner.pop_all())

    def to_opencl(self, handles: Sequence[ImportedHandle], moves: Moves[ImportedHandle]) -> None:
        for handle, size in moves:
            self.copier.stage(handle.resource, handle.staging, size)
        if self.fenced:
            self.raw_gl.call.glSignalSemaphoreEXT(self._drawn.gl, *_barriers(handles))
            self.raw_gl.flush()  # a binary semaphore's signal must be submitted before its wait
            self._enqueue("wait", "clEnqueueWaitSemaphoresKHR", [self._drawn.cl])
        else:
            self.raw_gl.finish()
        self._enqueue(
            "acquire", "clEnqueueAcquireExternalMemObjectsKHR", [handle.imported.int_ptr for handle in handles]
        )
        for handle, _ in moves:
            self._copy_image(handle, handle.memory, handle.imported)

    def to_opengl(self, handles: Sequence[ImportedHandle], moves: Moves[ImportedHandle]) -> None:
        for handle, _ in moves:
            self._copy_image(handle, handle.imported, handle.memory)
        self._enqueue(
            "release", "clEnqueueReleaseExternalMemObjectsKHR", [handle.imported.int_ptr for handle in handles]
        )
        if self.fenced:
            self._enqueue("signal", "clEnqueueSignalSemaphoresKHR", [self._computed.cl])
            self.queue.flush()
            self.raw_gl.call.glWaitSemaphoreEXT(self._computed.gl, *_barriers(handles))
        else:
            self.queue.finish()
        for handle, size in moves:
            self.copier.unstage(handle.resource, handle.staging, size)

    def close(self) -> None:
        super().close()
        self._owner.close()

    def _enqueue(self, name: str, function: str, pointers: list[int]) -> None:
        self.events.append((name, self.raw_cl.enqueue(function, self.queue, pointers)))

    def _copy_image(self, handle: ImportedHandle, target: Any, source: Any) -> None:
        if handle.resource.image_format:
            place: dict[str, Any] = {"offset": 0, "origin": (0, 0), "region": handle.resource.shape}
            self.events.append(("copy", cl.enqueue_copy(self.queue, target, source, **place)))

    def _import_into_opengl(self, allocation: int, allocated: int, size: int, owner: ExitStack) -> moderngl.Buffer:
        call = self.raw_gl.call
        memory = self._new_name("glCreateMemoryObjectsEXT", "glDeleteMemoryObjectsEXT", owner)
        with _closed_on_failure(self._exporter.memory_fd(allocation)) as descriptor:
            self.raw_gl.checked("glImportMemoryFdEXT", memory, allocated, _GL_OPAQUE_FD, descriptor)
        # moderngl goes on thinking that it has one byte, and needs only its name. Its external_buffer() would leak.
        buffer = self.raw_gl.gl.buffer(reserve=1)
        owner.callback(buffer.release)
        call.glBindBuffer(COPY_WRITE_BUFFER, buffer.glo)
        call.glBufferStorageMemEXT(COPY_WRITE_BUFFER, size, memory, 0)
        if self.raw_gl.buffer_size(buffer.glo) != size:
            raise opencl.ExhaustedError(f"OpenGL couldn't import {size:,} bytes of Vulkan's memory")
        return buffer

    def _new_semaphore(self, owner: ExitStack) -> _Semaphore:
        semaphore = self._exporter.semaphore(owner)
        name = self._new_name("glGenSemaphoresEXT", "glDeleteSemaphoresEXT", owner)
        with _closed_on_failure(self._exporter.semaphore_fd(semaphore)) as descriptor:
            self.raw_gl.checked("glImportSemaphoreFdEXT", name, _GL_OPAQUE_FD, descriptor)
        with _closed_on_failure(self._exporter.semaphore_fd(semaphore)) as descriptor:
            properties = self._properties(
                _CL_SEMAPHORE_TYPE, _CL_SEMAPHORE_BINARY, _CL_SEMAPHORE_OPAQUE_FD, descriptor, _CL_SEMAPHORE_DEVICES
            )
            handle = self.raw_cl.create("clCreateSemaphoreWithPropertiesKHR", self.context.int_ptr, properties)
        owner.callback(self.raw_cl.call.clReleaseSemaphoreKHR, handle)
        return _Semaphore(name, handle)

    def _new_name(self, create: str, delete: str, owner: ExitStack) -> int:
        name = c_uint()
        getattr(self.raw_gl.call, create)(1, byref(name))
        owner.callback(getattr(self.raw_gl.call, delete), 1, byref(name))
        return name.value

    def _properties(self, *leading: int) -> object:
        """A property list whose last key, the last of `leading`, is for a list of devices."""
        values = (*leading, self.queue.device.int_ptr, 0, 0)
        return (c_uint64 * len(values))(*values)


@contextmanager
def _closed_on_failure(descriptor: int) -> Iterator[int]:
    """A driver takes over only a descriptor that it imports. Left open, one would keep its memory allocated."""
    try:
        yield descriptor
    except MachineError:
        with suppress(OSError):
            os.close(descriptor)
        raise


def _barriers(handles: Sequence[ImportedHandle]) -> tuple[object, ...]:
    """The buffers, and no textures, whose contents a semaphore's signal or wait covers."""
    return len(handles), (c_uint * len(handles))(*[handle.staging.glo for handle in handles]), 0, None, None
