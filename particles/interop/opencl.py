"""The OpenCL calls that pyopencl's wheels lack, taken from the very loader that pyopencl uses."""

import ctypes
import sys
from collections.abc import Sequence
from ctypes import byref, c_char_p, c_int, c_size_t, c_ssize_t, c_uint, c_uint64, c_void_p
from functools import cache, partial
from pathlib import Path
from typing import Any

import pyopencl as cl

from particles.errors import MachineError
from particles.interop.native import Functions, Signature, load_library, symbol
from particles.interop.window_system import CGL_SHARE_GROUP

_CONTEXT_PLATFORM = 0x1084
_CURRENT_DEVICE_FOR_GL_CONTEXT = 0x2006
_DEVICE_UUID = 0x106A
_OUT_OF_MEMORY = (-4, -5, -6)
_STATUS_NAMES = {value: name for name, value in vars(cl.status_code).items() if name.isupper()} | {
    -1000: "INVALID_GL_SHAREGROUP_REFERENCE_KHR",
    -1142: "INVALID_SEMAPHORE_KHR",
}

_INFO = (c_int, c_void_p, c_uint, c_size_t, c_void_p, c_void_p)
_ENQUEUE_OBJECTS = (c_int, c_void_p, c_uint, c_void_p, c_uint, c_void_p, c_void_p)
_ENQUEUE_SEMAPHORES = (c_int, c_void_p, c_uint, c_void_p, c_void_p, c_uint, c_void_p, c_void_p)
_SIGNATURES: dict[str, Signature] = {
    "clGetExtensionFunctionAddressForPlatform": (c_void_p, c_void_p, c_char_p),
    "clGetDeviceInfo": _INFO,
    "clGetGLContextInfoKHR": _INFO,
    "clCreateContext": (c_void_p, c_void_p, c_uint, c_void_p, c_void_p, c_void_p, c_void_p),
    "clCreateFromGLBuffer": (c_void_p, c_void_p, c_uint64, c_uint, c_void_p),
    "clCreateFromGLTexture": (c_void_p, c_void_p, c_uint64, c_uint, c_int, c_uint, c_void_p),
    "clCreateEventFromGLsyncKHR": (c_void_p, c_void_p, c_void_p, c_void_p),
    "clEnqueueAcquireGLObjects": _ENQUEUE_OBJECTS,
    "clEnqueueReleaseGLObjects": _ENQUEUE_OBJECTS,
    "clCreateBufferWithProperties": (c_void_p, c_void_p, c_void_p, c_uint64, c_size_t, c_void_p, c_void_p),
    "clEnqueueAcquireExternalMemObjectsKHR": _ENQUEUE_OBJECTS,
    "clEnqueueReleaseExternalMemObjectsKHR": _ENQUEUE_OBJECTS,
    "clCreateSemaphoreWithPropertiesKHR": (c_void_p, c_void_p, c_void_p, c_void_p),
    "clEnqueueWaitSemaphoresKHR": _ENQUEUE_SEMAPHORES,
    "clEnqueueSignalSemaphoresKHR": _ENQUEUE_SEMAPHORES,
    "clReleaseSemaphoreKHR": (c_int, c_void_p),
}


class ExhaustedError(MachineError):
    """A driver ran out of memory or another resource, which says nothing about the next attempt."""


class RawCL:
    def __init__(self, device: cl.Device) -> None:
        self._device = device
        self.call = Functions("OpenCL", _SIGNATURES, partial(address_of, device.platform))

    def create(self, function: str, *arguments: Any) -> int:
        """The handle from a function whose last argument receives a status. The caller owns it."""
        status = c_int()
        handle: int | None = getattr(self.call, function)(*arguments, byref(status))
        _check(function, status.value)
        if not handle:  # Intel's Linux driver does this in clCreateEventFromGLsyncKHR
            raise MachineError(f"{function} reported success and returned nothing")
        return handle

    def create_memory(self, function: str, context: cl.Context, *arguments: Any) -> cl.Buffer | cl.Image:
        """A pyopencl buffer or image, whichever the function makes."""
        memory = cl.MemoryObject.from_int_ptr(self.create(function, context.int_ptr, *arguments), retain=False)
        assert isinstance(memory, cl.Buffer | cl.Image)
        return memory

    def enqueue(self, function: str, queue: cl.CommandQueue, handles: Sequence[int], after: int = 0) -> cl.Event:
        """Enqueue a command on memory objects or semaphores, after the event with the handle `after`, if any."""
        event = c_void_p()
        payloads = (None,) if _SIGNATURES[function] is _ENQUEUE_SEMAPHORES else ()
        waits = (1, byref(c_void_p(after))) if after else (0, None)
        listed = (c_void_p * len(handles))(*handles)
        status = getattr(self.call, function)(queue.int_ptr, len(handles), listed, *payloads, *waits, byref(event))
        _check(function, status)
        if not event.value:
            raise MachineError(f"{function} reported success and returned no event")
        return cl.Event.from_int_ptr(event.value, retain=False)

    def sharing_context(self, gl_properties: list[int]) -> cl.Context:
        """A context that shares with OpenGL. On macOS it may hold other devices besides this one."""
        # Apple's driver takes the GPUs from the share group, and refuses a list of them.
        devices = (0, None) if gl_properties[0] == CGL_SHARE_GROUP else (1, byref(c_void_p(self._device.int_ptr)))
        handle = self.create("clCreateContext", self._properties(gl_properties), *devices, None, None)
        context = cl.Context.from_int_ptr(handle, retain=False)
        if self._device not in context.devices:
            raise MachineError(f"OpenGL runs on another device, {context.devices[0].name.strip()}")
        return context

    def device_behind(self, gl_properties: list[int]) -> cl.Device | None:
        """The device of this platform that runs the OpenGL context, if the platform can tell."""
        device = c_void_p()
        try:
            status = self.call.clGetGLContextInfoKHR(
                self._properties(gl_properties),
                _CURRENT_DEVICE_FOR_GL_CONTEXT,
                ctypes.sizeof(device),
                byref(device),
                None,
            )
        except MachineError:
            return None
        return cl.Device.from_int_ptr(device.value) if status == 0 and device.value else None

    def device_uuid(self) -> bytes:
        uuid = ctypes.create_string_buffer(16)
        _check(
            "asking the device's UUID", self.call.clGetDeviceInfo(self._device.int_ptr, _DEVICE_UUID, 16, uuid, None)
        )
        return uuid.raw

    def _properties(self, gl_properties: list[int]) -> "ctypes.Array[c_ssize_t]":
        values = [*gl_properties, _CONTEXT_PLATFORM, self._device.platform.int_ptr, 0]
        return (c_ssize_t * len(values))(*values)


def extensions_of(device: cl.Device) -> set[str]:
    return set(device.extensions.split())


def address_of(platform: cl.Platform, name: str) -> int:
    if not name.endswith("KHR") or sys.platform == "darwin":  # Apple's framework exports its extensions directly
        return symbol(_loader(), name)
    core = Functions("OpenCL", _SIGNATURES, partial(symbol, _loader()))
    return core.clGetExtensionFunctionAddressForPlatform(platform.int_ptr, name.encode()) or 0


@cache
def _loader() -> ctypes.CDLL | None:
    """Another copy of the loader would know other platforms, and the wheels bring a copy of their own."""
    package = Path(cl.__file__).parent
    if sys.platform == "win32":
        bundled = next(package.with_name("pyopencl.libs").glob("opencl*.dll"), "OpenCL.dll")
        return load_library(str(bundled))
    # Looking a symbol up in an extension module also searches the libraries that it is linked with.
    return load_library(str(sys.modules["pyopencl._cl"].__file__))


def _check(action: str, status: int) -> None:
    if status:
        name = _STATUS_NAMES.get(status, "an error")
        raise (ExhaustedError if status in _OUT_OF_MEMORY else MachineError)(f"{action} failed with {name} ({status})")
