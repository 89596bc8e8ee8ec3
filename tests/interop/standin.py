"""A strict OpenCL driver that can share, for machines whose real one can't.

It supplies the sharing functions at the C level, on top of the real CPU drivers, and keeps OpenGL's and OpenCL's
copies of an object apart. Contents cross only at the points where the specifications promise that they do, so a missing
wait shows as stale data. Each broken rule goes into `violations`. As a program, it is the probe's child.
"""

import ctypes
import os
import signal
import sys
import time
from ctypes import POINTER, c_int, c_size_t, c_ssize_t, c_uint, c_uint64, c_void_p
from dataclasses import dataclass

import moderngl
import numpy as np
import pyopencl as cl
import pytest

from particles.compute.devices import choose_device
from particles.interop import external_memory, opencl, probe, selection, trial, vulkan
from particles.interop.gl import TEXTURE_2D, RawGL
from particles.interop.window_system import CGL_SHARE_GROUP, WindowSystem, current_system

SHARING = {"cl_khr_gl_sharing", "cl_khr_gl_event"}
EXTERNAL = {"cl_khr_external_memory_opaque_fd", "cl_khr_external_semaphore_opaque_fd"}
# What each driver advertises. Their faults are in the functions below.
DRIVERS = {
    "complete": SHARING | EXTERNAL,
    "nvidia-glx": {"cl_khr_gl_event"},
    "nvidia-egl": {"cl_khr_gl_event"} | EXTERNAL,
    "amd-rocm": {"cl_khr_gl_sharing"},
    **dict.fromkeys(("intel", "refusing", "pocl", "crashing-fence", "unordered", "hanging", "exhausted"), SHARING),
}
TEXTURE_FORMATS = {
    0x8058: (4, "f1", cl.channel_order.RGBA, cl.channel_type.UNORM_INT8),
    0x881A: (4, "f2", cl.channel_order.RGBA, cl.channel_type.HALF_FLOAT),
    0x8814: (4, "f4", cl.channel_order.RGBA, cl.channel_type.FLOAT),
}
STATUS, HANDLES, LIST = POINTER(c_int), POINTER(c_void_p), POINTER(c_uint64)
ENQUEUE = (c_int, c_void_p, c_uint, HANDLES, c_uint, HANDLES, HANDLES)
ENQUEUE_SEMAPHORES = (c_int, c_void_p, c_uint, HANDLES, c_void_p, c_uint, HANDLES, HANDLES)
GL_SEMAPHORE_USE = (None, c_uint, c_uint, POINTER(c_uint), c_uint, c_void_p, c_void_p)
GL_NAMES = (None, c_int, POINTER(c_uint))


def exported(*signature):
    def mark(method):
        method.signature = signature
        return method

    return mark


@dataclass
class Pair:
    """An object's two copies."""

    memory: cl.MemoryObject
    gl: moderngl.Buffer | moderngl.Texture
    size: int
    acquired: bool = False
    from_gl: np.ndarray | None = None
    from_cl: np.ndarray | None = None

    @property
    def place(self):
        return {"origin": (0, 0), "region": self.gl.size} if isinstance(self.memory, cl.Image) else {}

    @property
    def alive(self):
        return self.memory.reference_count > 1


class StandIn:
    def __init__(self, name, patch):
        self.name = name
        self.calls, self.violations = [], []
        self.pairs, self.fences, self.contexts = {}, {}, {}
        self.pending, self.signalled, self.imported = [], set(), {}
        self.semaphores = set()
        self.gl_finished = False
        self._callbacks = {}
        self._real_gl, self._real_cl = WindowSystem.address_of, opencl.address_of
        self._finish = cl.CommandQueue.finish
        patch.setenv("STANDIN_DRIVER", name)
        patch.setattr(probe, "_CHILD_MODULE", "tests.interop.standin")
        patch.setattr(probe, "_EXTERNAL_GL_EXTENSIONS", ())
        for module in (probe, selection):
            patch.setattr(module, "is_cpu", lambda device: False)
        patch.setattr(vulkan, "loader", lambda: True)
        patch.setattr(external_memory, "Exporter", Exporter)
        patch.setattr(opencl, "extensions_of", lambda device: DRIVERS[name])
        patch.setattr(opencl, "address_of", lambda owner, call: self._address(call) or self._real_cl(owner, call))
        patch.setattr(WindowSystem, "address_of", lambda owner, call: self._address(call) or self._real_gl(owner, call))
        patch.setattr(cl.CommandQueue, "finish", lambda queue: self.clFinish(queue))
        patch.setattr(cl.CommandQueue, "flush", lambda queue: self.clFlush(queue))

    def leaks(self):
        return [pair for pair in self.pairs.values() if pair.alive] + list(self.fences) + list(self.semaphores)

    def require(self, condition, rule):
        if not condition:
            self.violations.append(rule)

    # OpenGL

    @exported(None)
    def glFinish(self):
        self.gl_finished = True
        self._leave_opengl()

    @exported(None)
    def glFlush(self):
        for fence in self.fences.values():
            fence["flushed"] = True

    @exported(c_void_p, c_uint, c_uint)
    def glFenceSync(self, *_):
        self._leave_opengl()
        self.fences[len(self.calls)] = {"flushed": False, "event": None, "acquire": None}
        return len(self.calls)

    @exported(None, c_void_p)
    def glDeleteSync(self, handle):
        fence = self.fences.pop(handle)
        self.require(fence["acquire"] not in self.pending, "a fence was deleted before its acquire completed")
        self.require(not fence["event"] or fence["event"].reference_count == 1, "a fence's event was never released")

    @exported(None, c_uint, c_uint, c_void_p)
    def glGetUnsignedBytei_vEXT(self, _name, _index, uuid):
        ctypes.memset(uuid, 7, 16)

    @exported(*GL_NAMES)
    def glCreateMemoryObjectsEXT(self, _count, names):
        names[0] = len(self.calls)
        self.imported[names[0]] = None

    @exported(*GL_NAMES)
    def glDeleteMemoryObjectsEXT(self, _count, names):
        del self.imported[names[0]]

    @exported(None, c_uint, c_uint64, c_uint, c_int)
    def glImportMemoryFdEXT(self, name, _size, _kind, descriptor):
        self.imported[name] = Exporter.take(descriptor)

    @exported(None, c_uint, c_ssize_t, c_uint, c_uint64)
    def glBufferStorageMemEXT(self, target, size, name, _offset):
        allocate = ctypes.CFUNCTYPE(None, c_uint, c_ssize_t, c_void_p, c_uint)
        allocate(self._real_gl(current_system(), "glBufferData"))(target, size, None, 0x88E8)
        self.imported[name].gl_buffer = self._raw().integer(target)

    @exported(None, c_uint, c_uint, c_int)
    def glImportSemaphoreFdEXT(self, name, _kind, descriptor):
        self.imported[name] = Exporter.take(descriptor)

    glGenSemaphoresEXT, glDeleteSemaphoresEXT = glCreateMemoryObjectsEXT, glDeleteMemoryObjectsEXT

    @exported(*GL_SEMAPHORE_USE)
    def glSignalSemaphoreEXT(self, name, *_):
        self._leave_opengl()
        self._signal(id(self.imported[name]))

    @exported(*GL_SEMAPHORE_USE)
    def glWaitSemaphoreEXT(self, name, count, buffers, *_):
        self._wait(id(self.imported[name]), "clFlush")
        self._arrive_in_opengl(only=buffers[:count])

    # OpenCL

    def clFlush(self, _queue):
        self.calls.append("clFlush")
        if self.calls[-2] == "clEnqueueReleaseGLObjects" and self.name not in ("unordered", "amd-rocm"):
            self._arrive_in_opengl()

    def clFinish(self, queue):
        self.calls.append("clFinish")
        self._finish(queue)
        self._complete(leaving=0)
        self._arrive_in_opengl()

    @exported(c_int, c_void_p, c_uint, c_size_t, c_void_p, c_void_p)
    def clGetGLContextInfoKHR(self, *_):
        return cl.status_code.INVALID_OPERATION

    @exported(c_int, c_void_p, c_uint, c_size_t, c_void_p, c_void_p)
    def clGetDeviceInfo(self, _device, _name, size, uuid, _written):
        ctypes.memset(uuid, 7, size)
        return 0

    @exported(c_void_p, POINTER(c_ssize_t), c_uint, HANDLES, c_void_p, c_void_p, STATUS)
    def clCreateContext(self, properties, count, devices, _callback, _data, status):
        if self.name == "hanging":
            time.sleep(60)
        status[0] = {"nvidia-egl": -59, "exhausted": -6}.get(self.name, 0)
        if status[0]:
            return None
        system = current_system()
        if properties[0] == CGL_SHARE_GROUP:
            self.require(not count and not devices, "a share group's GPUs must not be listed")
            device = choose_device()
        else:
            device, display = (
                cl.Device.from_int_ptr(devices[0]),
                {"EGL": 0x2009, "GLX": 0x200A, "WGL": 0x200B}[system.kind],
            )
            expected = [
                0x2008,
                system.context(),
                display,
                properties[3] or "a display",
                0x1084,
                device.platform.int_ptr,
                0,
            ]
            self.require(properties[:7] == expected, "the context's properties don't name the current OpenGL context")
        context = cl.Context([device])
        self.contexts[context.int_ptr] = context
        return self._hand_out(context, "clRetainContext")

    @exported(c_void_p, c_void_p, c_uint64, c_uint, STATUS)
    def clCreateFromGLBuffer(self, context, flags, name, status):
        if self.name == "pocl":
            os.write(2, b"clCreateFromGLBuffer is unimplemented\n")
            os._exit(2)
        if self.name == "refusing":
            status[0] = cl.status_code.INVALID_GL_OBJECT
            return None
        return self._pair_buffer(self.contexts[context], flags, name)

    @exported(c_void_p, c_void_p, c_uint64, c_uint, c_int, c_uint, STATUS)
    def clCreateFromGLTexture(self, context, flags, target, level, name, _status):
        self.require((target, level) == (TEXTURE_2D, 0), "only level 0 of a 2D texture can be shared")
        raw = self._raw()
        handle = raw.gl.external_texture(name, (1, 1), 4, 0, "f1")
        size = tuple(raw._level_parameter(handle, 0, side) for side in (0x1000, 0x1001))
        components, dtype, *channels = TEXTURE_FORMATS[raw.internal_format(handle)]
        image = cl.create_image(self.contexts[context], flags, cl.ImageFormat(*channels), shape=size)
        texture = raw.gl.external_texture(name, size, components, 0, dtype)
        return self._pair(Pair(image, texture, size[0] * size[1] * image.element_size))

    @exported(c_void_p, c_void_p, LIST, c_uint64, c_size_t, c_void_p, STATUS)
    def clCreateBufferWithProperties(self, context, properties, flags, *_):
        context = cl.Context.from_int_ptr(context)
        expected = [0x2060, properties[1], 0x2051, context.devices[0].int_ptr, 0, 0]
        self.require(properties[:6] == expected, "imported memory needs a descriptor and a list of devices")
        return self._pair_buffer(context, flags, Exporter.take(properties[1]).gl_buffer)

    @exported(c_void_p, c_void_p, c_void_p, STATUS)
    def clCreateEventFromGLsyncKHR(self, context, handle, _status):
        if self.name == "crashing-fence":
            # On Windows, ctypes would catch a real fault outside this callback, and hang on the lock that it holds.
            os._exit(0xC0000005 - 2**32) if sys.platform == "win32" else signal.raise_signal(signal.SIGSEGV)
        if self.name == "intel":
            return None
        self.require("cl_khr_gl_event" in DRIVERS[self.name], "a fence needs cl_khr_gl_event")
        self.require(self.fences[handle]["flushed"], "a fence must be flushed before OpenCL waits for it")
        event = self.fences[handle]["event"] = cl.UserEvent(self.contexts[context])
        event.set_status(cl.command_execution_status.COMPLETE)
        return self._hand_out(event, "clRetainEvent")

    @exported(*ENQUEUE)
    def clEnqueueAcquireGLObjects(self, queue, count, handles, wait_count, waits, event):
        queue = cl.CommandQueue.from_int_ptr(queue)
        self._complete(leaving=1)  # the device runs two frames behind the host
        self.pending.append(cl.UserEvent(queue.context))
        fenced = [fence for fence in self.fences.values() if fence["event"].int_ptr in waits[:wait_count]]
        for fence in fenced:
            fence["acquire"] = self.pending[-1]
        waited = self.calls[-2] == "clEnqueueWaitSemaphoresKHR"
        self.require(self.gl_finished or fenced or waited, "an acquire needs glFinish, a fence or a semaphore")
        for pair in (self.pairs[handle] for handle in handles[:count]):
            self.require(not pair.acquired, "an object was acquired twice")
            pair.acquired = True
            if pair.from_gl is not None:
                cl.enqueue_copy(queue, pair.memory, pair.from_gl, **pair.place)
        self._arrive_in_opengl()  # too late for the frame that it belonged to
        event[0] = self._hand_out(self.pending[-1], "clRetainEvent")
        return 0

    @exported(*ENQUEUE)
    def clEnqueueReleaseGLObjects(self, queue, count, handles, _wait_count, _waits, event):
        queue = cl.CommandQueue.from_int_ptr(queue)
        self.gl_finished = False
        for pair in (self.pairs[handle] for handle in handles[:count]):
            self.require(pair.acquired, "an object was released that wasn't acquired")
            pair.acquired, pair.from_gl, pair.from_cl = False, None, np.empty(pair.size, np.uint8)
            cl.enqueue_copy(queue, pair.from_cl, pair.memory, **pair.place)
        return self._marker(queue.int_ptr, event)

    clEnqueueAcquireExternalMemObjectsKHR = clEnqueueAcquireGLObjects
    clEnqueueReleaseExternalMemObjectsKHR = clEnqueueReleaseGLObjects

    @exported(c_void_p, c_void_p, LIST, STATUS)
    def clCreateSemaphoreWithPropertiesKHR(self, _context, properties, _status):
        expected = [0x203D, 1, 0x2055, properties[3], 0x2053, properties[5], 0, 0]
        self.require(properties[:8] == expected, "a semaphore needs its type, a descriptor and a list of devices")
        handle = id(Exporter.take(properties[3]))
        self.semaphores.add(handle)
        return handle

    @exported(c_int, c_void_p)
    def clReleaseSemaphoreKHR(self, handle):
        self.semaphores.remove(handle)
        return 0

    @exported(*ENQUEUE_SEMAPHORES)
    def clEnqueueWaitSemaphoresKHR(self, queue, _count, handles, _payloads, _wait_count, _waits, event):
        self._wait(handles[0], "glFlush")
        return self._marker(queue, event)

    @exported(*ENQUEUE_SEMAPHORES)
    def clEnqueueSignalSemaphoresKHR(self, queue, _count, handles, _payloads, _wait_count, _waits, event):
        self._signal(handles[0])
        return self._marker(queue, event)

    def _address(self, name):
        method = getattr(self, name, None)
        if method is None:
            return None

        def call(*arguments):
            self.calls.append(name)
            try:
                return method(*arguments)
            except Exception as error:  # it can't pass through C
                self.violations.append(f"{name}: {error!r}")
                return None if method.signature[0] is not c_int else cl.status_code.INVALID_VALUE

        return ctypes.cast(self._callbacks.setdefault(name, ctypes.CFUNCTYPE(*method.signature)(call)), c_void_p).value

    def _raw(self):
        return RawGL(moderngl.get_context())

    def _hand_out(self, thing, retain):
        getattr(opencl._loader(), retain)(c_void_p(thing.int_ptr))
        return thing.int_ptr

    def _marker(self, queue, event):
        event[0] = self._hand_out(cl.enqueue_marker(cl.CommandQueue.from_int_ptr(queue)), "clRetainEvent")
        return 0

    def _pair_buffer(self, context, flags, name):
        size = self._raw().buffer_size(name)
        return self._pair(Pair(cl.Buffer(context, flags, size), self._raw().gl.external_buffer(name, size), size))

    def _pair(self, pair):
        self.pairs[pair.memory.int_ptr] = pair
        return self._hand_out(pair.memory, "clRetainMemObject")

    def _leave_opengl(self):
        for pair in self.pairs.values():
            if pair.alive:
                self.require(not pair.acquired, "OpenGL was synchronised while OpenCL held an object")
                pair.from_gl = np.empty(pair.size, np.uint8)
                if isinstance(pair.gl, moderngl.Buffer):
                    self.require(self._raw().buffer_size(pair.gl.glo) == pair.size, "a shared buffer was reallocated")
                    self._raw().read_buffer(pair.gl.glo, 0, pair.from_gl)
                else:
                    pair.gl.read_into(pair.from_gl)

    def _arrive_in_opengl(self, only=None):
        for pair in self.pairs.values():
            if pair.from_cl is not None and (only is None or pair.gl.glo in only):
                pair.gl.write(pair.from_cl)
                pair.from_cl = None

    def _complete(self, leaving):
        while len(self.pending) > leaving:
            self.pending.pop(0).set_status(cl.command_execution_status.COMPLETE)

    def _signal(self, semaphore):
        self.require(semaphore not in self.signalled, "a binary semaphore was signalled twice")
        self.signalled.add(semaphore)

    def _wait(self, semaphore, flush):
        self.require(self.calls[-2] == flush, "a semaphore's signal must be flushed before its wait")
        self.signalled.remove(semaphore)


class Exporter:
    """Vulkan's part. A descriptor can be imported once."""

    descriptors = {}  # noqa: RUF012

    class Payload:
        gl_buffer = None

    def __init__(self, uuid, owner):
        assert uuid == bytes([7] * 16)

    @classmethod
    def take(cls, descriptor):
        os.close(descriptor)
        return cls.descriptors.pop(descriptor)

    def memory(self, size, owner):
        return self.Payload(), size

    def semaphore(self, owner):
        return self.Payload()

    def memory_fd(self, payload):
        descriptor = os.open(os.devnull, os.O_RDONLY)
        self.descriptors[descriptor] = payload
        return descriptor

    semaphore_fd = memory_fd


if __name__ == "__main__":
    StandIn(os.environ["STANDIN_DRIVER"], pytest.MonkeyPatch())
    trial.main()
