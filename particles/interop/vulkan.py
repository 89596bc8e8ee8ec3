"""Just enough Vulkan to make device memory and semaphores that OpenGL and OpenCL can both import."""

import ctypes
import sys
from contextlib import ExitStack
from ctypes import byref, c_char_p, c_float, c_int, c_ubyte, c_uint32, c_uint64, c_void_p, pointer
from functools import cache
from typing import Any

from particles.errors import MachineError
from particles.interop.native import Functions, Signature, load_library, symbol
from particles.interop.opencl import ExhaustedError

_VERSION_1_1 = 1 << 22 | 1 << 12
_OPAQUE_FD = 0x1
_DEVICE_LOCAL = 0x1
_TRANSFER_STORAGE_AND_VERTEX_USE = 0xA3
_RESULTS = {
    -1: "out of host memory",
    -2: "out of device memory",
    -3: "initialisation failed",
    -7: "an extension is missing",
    -9: "no Vulkan driver is installed",
}
_STRUCTURE_TYPES = {
    "application": 0,
    "instance": 1,
    "queue": 2,
    "device": 3,
    "allocation": 5,
    "semaphore": 9,
    "buffer": 12,
    "properties": 1000059001,
    "identity": 1000071004,
    "external buffer": 1000072000,
    "export memory": 1000072002,
    "memory fd": 1000074002,
    "export semaphore": 1000077000,
    "semaphore fd": 1000079001,
}

_CREATE = (c_int, c_void_p, c_void_p, c_void_p, c_void_p)
_DESTROY = (None, c_void_p, c_uint64, c_void_p)
_FETCH = (c_int, c_void_p, c_void_p, c_void_p)
_TWO_POINTERS = (None, c_void_p, c_void_p)
_SIGNATURES: dict[str, Signature] = {
    "vkCreateInstance": _FETCH,
    "vkDestroyInstance": _TWO_POINTERS,
    "vkEnumeratePhysicalDevices": _FETCH,
    "vkGetPhysicalDeviceProperties2": _TWO_POINTERS,
    "vkGetPhysicalDeviceMemoryProperties": _TWO_POINTERS,
    "vkCreateDevice": _CREATE,
    "vkDestroyDevice": _TWO_POINTERS,
    "vkGetDeviceProcAddr": (c_void_p, c_void_p, c_char_p),
    "vkCreateBuffer": _CREATE,
    "vkDestroyBuffer": _DESTROY,
    "vkGetBufferMemoryRequirements": (None, c_void_p, c_uint64, c_void_p),
    "vkAllocateMemory": _CREATE,
    "vkFreeMemory": _DESTROY,
    "vkGetMemoryFdKHR": _FETCH,
    "vkCreateSemaphore": _CREATE,
    "vkDestroySemaphore": _DESTROY,
    "vkGetSemaphoreFdKHR": _FETCH,
}


class _Requirements(ctypes.Structure):
    _fields_ = (("size", c_uint64), ("alignment", c_uint64), ("types", c_uint32))


class _MemoryType(ctypes.Structure):
    _fields_ = (("flags", c_uint32), ("heap", c_uint32))


class _MemoryProperties(ctypes.Structure):
    _fields_ = (("count", c_uint32), ("types", _MemoryType * 32), ("heap_count", c_uint32), ("heaps", c_uint64 * 32))


@cache
def loader() -> ctypes.CDLL | None:
    return load_library("libvulkan.so.1") if sys.platform == "linux" else None


class Exporter:
    """The Vulkan device with a given UUID. What it makes is freed by the `owner` passed with each request."""

    def __init__(self, uuid: bytes, owner: ExitStack) -> None:
        self._call = Functions("Vulkan", _SIGNATURES, self._address_of)
        instance = self._create_instance()
        owner.callback(self._call.vkDestroyInstance, instance, None)
        self._physical = self._find_device(instance, uuid)
        self._device = self._create_device()
        owner.callback(self._call.vkDestroyDevice, self._device, None)

    def memory(self, size: int, owner: ExitStack) -> tuple[int, int]:
        """The handle of exportable device memory for a buffer of `size` bytes, and the bytes allocated."""
        needs = self._requirements(size)
        exported = _info("export memory", handle_types=c_uint32(_OPAQUE_FD))
        request = _info("allocation", exported, size=c_uint64(needs.size), type=c_uint32(self._device_local(needs)))
        memory = self._create("vkAllocateMemory", self._device, request)
        owner.callback(self._call.vkFreeMemory, self._device, memory, None)
        return memory, needs.size

    def semaphore(self, owner: ExitStack) -> int:
        request = _info("semaphore", _info("export semaphore", handle_types=c_uint32(_OPAQUE_FD)), flags=c_uint32())
        semaphore = self._create("vkCreateSemaphore", self._device, request)
        owner.callback(self._call.vkDestroySemaphore, self._device, semaphore, None)
        return semaphore

    def memory_fd(self, memory: int) -> int:
        """A new file descriptor. A driver that imports it owns it."""
        return self._export("vkGetMemoryFdKHR", "memory fd", memory)

    def semaphore_fd(self, semaphore: int) -> int:
        return self._export("vkGetSemaphoreFdKHR", "semaphore fd", semaphore)

    def _address_of(self, name: str) -> int:
        if name.endswith("KHR"):
            return self._call.vkGetDeviceProcAddr(self._device, name.encode()) or 0
        return symbol(loader(), name)

    def _create_instance(self) -> int:
        application = _info(
            "application",
            name=c_char_p(b"particles"),
            version=c_uint32(),
            engine=c_char_p(),
            engine_version=c_uint32(),
            api_version=c_uint32(_VERSION_1_1),
        )
        request = _info("instance", flags=c_uint32(), application=pointer(application), **_layers_and_extensions())
        instance = c_void_p()
        self._checked("vkCreateInstance", byref(request), None, byref(instance))
        return instance.value or 0

    def _find_device(self, instance: int, uuid: bytes) -> int:
        devices = (c_void_p * 64)()
        count = c_uint32(len(devices))
        self._checked("vkEnumeratePhysicalDevices", instance, byref(count), devices)
        for device in filter(None, devices[: count.value]):
            identity = _info("identity", uuid=(c_ubyte * 16)(), unread=(c_uint32 * 8)())
            properties = _info("properties", identity, unread=(c_uint64 * 128)())
            self._call.vkGetPhysicalDeviceProperties2(device, byref(properties))
            if bytes(identity.uuid) == uuid:
                return int(device)
        raise MachineError("no Vulkan driver offers the GPU that runs OpenGL")

    def _create_device(self) -> int:
        # Nothing is ever submitted, but a device must have a queue.
        queue = _info("queue", flags=c_uint32(), family=c_uint32(), count=c_uint32(1), priority=pointer(c_float(1)))
        wanted = _layers_and_extensions(b"VK_KHR_external_memory_fd", b"VK_KHR_external_semaphore_fd")
        request = _info(
            "device", flags=c_uint32(), queue_count=c_uint32(1), queues=pointer(queue), **wanted, features=c_void_p()
        )
        return self._create("vkCreateDevice", self._physical, request)

    def _requirements(self, size: int) -> _Requirements:
        request = _info(
            "buffer",
            _info("external buffer", handle_types=c_uint32(_OPAQUE_FD)),
            flags=c_uint32(),
            size=c_uint64(size),
            usage=c_uint32(_TRANSFER_STORAGE_AND_VERTEX_USE),
            sharing_mode=c_uint32(),
            family_count=c_uint32(),
            families=c_void_p(),
        )
        buffer = self._create("vkCreateBuffer", self._device, request)
        needs = _Requirements()
        self._call.vkGetBufferMemoryRequirements(self._device, buffer, byref(needs))
        self._call.vkDestroyBuffer(self._device, buffer, None)
        return needs

    def _device_local(self, needs: _Requirements) -> int:
        properties = _MemoryProperties()
        self._call.vkGetPhysicalDeviceMemoryProperties(self._physical, byref(properties))
        for index in range(properties.count):
            if needs.types >> index & 1 and properties.types[index].flags & _DEVICE_LOCAL:
                return index
        raise MachineError("the Vulkan driver can't export device memory")

    def _export(self, function: str, structure: str, handle: int) -> int:
        descriptor = c_int(-1)
        request = _info(structure, handle=c_uint64(handle), handle_type=c_uint32(_OPAQUE_FD))
        self._checked(function, self._device, byref(request), byref(descriptor))
        return descriptor.value

    def _create(self, function: str, parent: int, request: Any) -> int:
        handle = c_uint64()
        self._checked(function, parent, byref(request), None, byref(handle))
        return handle.value

    def _checked(self, function: str, *arguments: Any) -> None:
        result = getattr(self._call, function)(*arguments)
        if result < 0:
            error = ExhaustedError if result in (-1, -2) else MachineError
            raise error(f"{function} failed: {_RESULTS.get(result, 'error')} ({result})")


def _info(kind: str, chained: Any = None, /, **fields: Any) -> Any:
    """A Vulkan structure: its type, the next one in its chain, and then `fields`, which are ctypes values."""
    following = c_void_p() if chained is None else pointer(chained)
    fields = {"structure_type": c_uint32(_STRUCTURE_TYPES[kind]), "following": following, **fields}
    return _structure(*zip(fields, map(type, fields.values()), strict=True))(*fields.values())


@cache
def _structure(*layout: Any) -> type:
    """One class for each layout, since ctypes never frees a class that it has made a pointer to."""
    return type("Info", (ctypes.Structure,), {"_fields_": layout})


def _layers_and_extensions(*extensions: bytes) -> dict[str, Any]:
    names = pointer((c_char_p * len(extensions))(*extensions))
    return {"layer_count": c_uint32(), "layers": c_void_p(), "count": c_uint32(len(extensions)), "extensions": names}
