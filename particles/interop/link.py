"""An OpenCL context tied to an OpenGL context, and the rules for handing objects between them."""

import atexit
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from time import perf_counter_ns
from typing import Any, Self

import moderngl
import pyopencl as cl

from particles.errors import MachineError, suggest
from particles.interop.external_memory import ExternalMemory
from particles.interop.gl import RawGL
from particles.interop.gl_sharing import GLSharing
from particles.interop.host_copy import HostCopy
from particles.interop.modes import Mode, Verdicts, best, working
from particles.interop.opencl import ExhaustedError
from particles.interop.resource import MisuseError, Resource, buffer_resource, texture_resource
from particles.interop.shared import ACCESSES, Shared
from particles.interop.transport import OpenCLHandle, Transport
from particles.interop.watch import is_watched, watch

_TRANSPORTS: dict[str, type[Transport[Any]]] = {
    "gl-sharing": GLSharing,
    "external-memory": ExternalMemory,
    "copy": HostCopy,
}


class Link:
    """Made by `connect`. Use it on the thread where its OpenGL context is current, and close it before that context."""

    def __init__(self, raw: RawGL, queue: cl.CommandQueue, mode: Mode, verdicts: Verdicts) -> None:
        self.device: cl.Device = queue.device
        self.handover_events: list[tuple[str, cl.Event]] = []
        """The OpenCL commands, each with a name, that the last `acquire` block's hand-over enqueued."""
        self.handover_host_ns = 0
        """The host's time in that hand-over, waits included."""
        self._raw = raw
        self._mode = mode
        self._verdicts = verdicts
        self._objects: set[Shared] = set()
        self._in_block = False
        self._transport: Transport[Any] | None = _TRANSPORTS[mode[0]](raw, queue)
        self._transport.fenced = mode[1] == "fence"
        self._transports = {mode[0]: self._transport}
        """Every transport that has been used stays open until the link closes, since Vulkan is slow to start."""
        # Drivers crash when OpenCL objects outlive the OpenGL context that they refer to.
        self._stop_watching = watch(raw.gl, "release", self.close)
        atexit.register(self._close_at_exit)

    @property
    def context(self) -> cl.Context:
        return self._open().context

    @property
    def queue(self) -> cl.CommandQueue:
        """In order, with profiling. Kernels that touch shared objects go on this queue."""
        return self._open().queue

    @property
    def interop(self) -> str:
        """The transport in use: gl-sharing, external-memory or copy."""
        return self._mode[0]

    @property
    def sync(self) -> str:
        """The synchronisation in use: fence or finish."""
        return self._mode[1]

    @property
    def modes(self) -> list[Mode]:
        """The (interop, sync) pairs that work here, the best first."""
        return working(self._verdicts)

    def share_buffer(self, buffer: moderngl.Buffer, access: str = "read-write") -> Shared:
        """Share a buffer. `access` is what kernels do with OpenGL's data: read, write or read-write."""
        self._ready("share a buffer")
        return self._share(buffer_resource(self._raw, buffer, _memory_flags(access)), access)

    def share_texture(self, texture: moderngl.Texture, access: str = "read-write", as_buffer: bool = False) -> Shared:
        """Share a 2D texture as an image or, with `as_buffer`, as a buffer of its rows without padding."""
        self._ready("share a texture")
        resource = texture_resource(self._raw, texture, _memory_flags(access), as_buffer)
        if resource.image_format and not self.device.image_support:
            raise MachineError(f"{self.device.name.strip()} has no images. Share the texture with as_buffer=True.")
        return self._share(resource, access)

    def acquire(self, *objects: Shared, unchanged: Iterable[Shared] = ()) -> AbstractContextManager[None]:
        """A block in which kernels may use these objects, and OpenGL may not.

        Those in `unchanged` are acquired too, on the promise that OpenGL hasn't changed them since their last block
        and that kernels won't in this one. Nothing is copied for them.
        """
        if isinstance(unchanged, Shared):
            unchanged = (unchanged,)
        return self._block(objects, tuple(unchanged))

    def switch(self, interop: str = "auto", sync: str = "auto") -> None:
        """Change to another working mode, keeping the context, the queue, and each shared object and its contents."""
        transport = self._ready("switch")
        mode = best(interop, sync, self._verdicts)
        if mode[0] != self.interop:
            self._publish_in_full()
            transport = self._replace(transport, mode[0])
        transport.settle()
        transport.fenced = mode[1] == "fence"
        self._mode = mode

    def close(self) -> None:
        """Wait for both APIs and release everything shared. The OpenGL objects stay. Closing twice does nothing."""
        if self._transport is None:
            return
        transport = self._ready("close the link")
        self._transport = None
        self.handover_events = []
        self._stop_watching()
        atexit.unregister(self._close_at_exit)
        with ExitStack() as rest:  # each part goes, even if a kernel's fault has lost the device
            while self._transports:
                rest.callback(self._transports.popitem()[1].close)
            for shared in self._objects:
                rest.callback(self._forget, shared, "its link was closed")
            transport.settle()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<link to {self.device.name.strip()} by {self.interop} with {self.sync}>"

    @contextmanager
    def _block(self, objects: tuple[Shared, ...], unchanged: tuple[Shared, ...]) -> Iterator[None]:
        started = perf_counter_ns()
        transport = self._ready("acquire")
        held = self._check_objects(objects + unchanged)
        changing = [shared for shared in held if shared not in unchanged]
        handles = [shared._handle for shared in held]
        inbound = [(shared._handle, shared._resource.size) for shared in held if not shared._loaded]
        inbound += _moves(shared for shared in changing if shared._loaded and shared._access != "write")
        transport.events = []
        if handles:
            transport.to_opencl(handles, inbound)
        for shared in held:
            shared._acquired = shared._loaded = True
        self._in_block = True
        spent = perf_counter_ns() - started
        try:
            yield
        finally:
            started = perf_counter_ns()
            self._in_block = False
            for shared in held:
                shared._acquired = False
            self._ready("end the acquire block")
            if handles:
                transport.to_opengl(handles, _moves(shared for shared in changing if shared._access != "read"))
            self.handover_events = transport.events
            self.handover_host_ns = spent + perf_counter_ns() - started

    def _open(self) -> Transport[Any]:
        if self._transport is None:
            raise MisuseError("The link is closed. Make a new one with connect().")
        return self._transport

    def _ready(self, action: str) -> Transport[Any]:
        transport = self._open()
        if not self._raw.is_current():
            raise MisuseError(f"Can't {action}: the link's OpenGL context isn't current on this thread.")
        if self._in_block:
            raise MisuseError(f"Can't {action} inside an acquire block. Name all objects in one, and end it first.")
        return transport

    def _check_objects(self, objects: tuple[Shared, ...]) -> list[Shared]:
        """The objects, each once."""
        for shared in objects:
            if not isinstance(shared, Shared):
                kind = type(shared).__name__
                raise MisuseError(f"acquire takes what share_buffer and share_texture return, not {kind}.")
            if shared not in self._objects:
                shared._check_alive()
                raise MisuseError(f"{shared} belongs to another link.")
        return list(dict.fromkeys(objects))

    def _share(self, resource: Resource, access: str) -> Shared:
        if is_watched(resource.gl, "release"):
            raise MisuseError("This OpenGL object is shared already. Use that Shared object, or release it first.")
        shared = Shared(_attach(self._open(), resource), access, self._detach)
        self._objects.add(shared)
        return shared

    def _detach(self, shared: Shared, reason: str) -> None:
        self._ready(f"release or reallocate {shared}").settle()
        self._forget(shared, reason)

    def _forget(self, shared: Shared, reason: str) -> None:
        self._objects.remove(shared)
        handle = shared._handle
        shared._end(reason)
        handle.release()

    def _publish_in_full(self) -> None:
        """Give OpenGL what kernels wrote beyond `used` too, since the next transport starts from OpenGL's contents."""
        written = [shared for shared in self._objects if shared._loaded and shared._access == "write"]
        if written:
            transport, handles = self._open(), [shared._handle for shared in written]
            transport.events = []
            transport.to_opencl(handles, [])
            transport.to_opengl(handles, [(handle, handle.resource.size) for handle in handles])

    def _replace(self, old: Transport[Any], interop: str) -> Transport[Any]:
        """Move every object to a new transport. If that fails, they all stay with the old one."""
        old.settle()
        if interop not in self._transports:
            self._transports[interop] = _TRANSPORTS[interop](self._raw, old.queue)
        new, handles = self._transports[interop], {}
        with ExitStack() as undo:
            for shared in self._objects:
                handles[shared] = _attach(new, shared._resource)
                undo.callback(handles[shared].release)
            undo.pop_all()
        for shared, handle in handles.items():
            shared._handle.release()
            shared._handle, shared._loaded = handle, False
        self._transport = new
        return new

    def _close_at_exit(self) -> None:
        if self._raw.is_current() and not self._in_block:
            self.close()


def _memory_flags(access: str) -> int:
    if access not in ACCESSES:
        raise MisuseError(f"'{access}' isn't a choice for access. {suggest(str(access), ACCESSES)}")
    # Kernels may read back what they wrote, so "write" isn't WRITE_ONLY.
    return cl.mem_flags.READ_ONLY if access == "read" else cl.mem_flags.READ_WRITE


def _moves(objects: Iterable[Shared]) -> list[tuple[OpenCLHandle, int]]:
    return [(shared._handle, shared._used) for shared in objects if shared._used]


def _attach(transport: Transport[Any], resource: Resource) -> OpenCLHandle:
    try:
        handle: OpenCLHandle = transport.attach(resource)
    except (cl.Error, MachineError) as cause:
        kind = type(resource.gl).__name__.lower()
        remedy = (
            "Try a smaller one, another format, or as_buffer=True." if resource.image_format else "Try a smaller one."
        )
        error = ExhaustedError if isinstance(cause, ExhaustedError | cl.MemoryError) else MachineError
        raise error(f"A {kind} of {resource.size:,} bytes couldn't be shared: {cause}. {remedy}") from cause
    return handle
