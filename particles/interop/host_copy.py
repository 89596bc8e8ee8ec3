"""The `copy` transport: contents cross through host memory, by calls that every driver has."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import moderngl
import numpy as np
import pyopencl as cl

from particles.compute.devices import is_integrated
from particles.interop.gl import Bytes
from particles.interop.resource import Resource
from particles.interop.transport import Moves, OpenCLHandle, Transport

# A buffer crosses in pieces, so that OpenCL fills one while OpenGL takes the other, and little memory is pinned.
_PIECE_BYTES = 8 * 2**20


@dataclass(eq=False)
class CopiedHandle(OpenCLHandle):
    pinned: list[Bytes]
    """The areas that pieces take turns in. None are needed if the host can map `memory` where it lies."""

    def release(self) -> None:
        while self.pinned:
            _unmap(self.pinned.pop()).wait()
        del self.memory  # not released by force, so that a reference that a program kept stays harmless


class HostCopy(Transport[CopiedHandle]):
    _scratch: moderngl.Buffer | None = None

    def attach(self, resource: Resource) -> CopiedHandle:
        if is_integrated(self.queue.device) and not resource.image_format:
            sizes = []
        elif isinstance(resource.gl, moderngl.Texture) or resource.size <= _PIECE_BYTES:
            sizes = [resource.size]
        else:
            sizes = [_PIECE_BYTES, _PIECE_BYTES]
        return CopiedHandle(resource, resource.new_memory(self.context), [self._pin(size) for size in sizes])

    def to_opencl(self, handles: Sequence[CopiedHandle], moves: Moves[CopiedHandle]) -> None:
        for handle, size in moves:
            if handle.pinned:
                self._upload(handle, size)
            else:
                mapped = self._map(handle, cl.map_flags.WRITE_INVALIDATE_REGION, size)
                handle.resource.read(mapped)
                self.events.append(("unmap", _unmap(mapped)))

    def to_opengl(self, handles: Sequence[CopiedHandle], moves: Moves[CopiedHandle]) -> None:
        for handle, size in moves:
            if handle.pinned:
                self._download(handle, size)
            else:
                mapped = self._map(handle, cl.map_flags.READ, size)
                handle.resource.write(mapped)
                self.events.append(("unmap", _unmap(mapped)))
        self.queue.finish()

    def close(self) -> None:
        super().close()
        if self._scratch:
            self._scratch.release()

    def _upload(self, handle: CopiedHandle, size: int) -> None:
        copies: list[cl.Event] = []
        for offset, area in _pieces(handle, size):
            if len(copies) >= len(handle.pinned):
                copies[-len(handle.pinned)].wait()
            self._read(handle.resource, area, offset)
            copies.append(self._enqueue("upload", handle.memory, area, _place(handle, dst_offset=offset)))

    def _read(self, resource: Resource, area: Bytes, offset: int) -> None:
        """NVIDIA's driver moves a buffer that the host reads into host memory for good. So it reads a copy."""
        if isinstance(resource.gl, moderngl.Texture):
            resource.read(area)
            return
        self._scratch = self._scratch or self.raw_gl.gl.buffer(reserve=_PIECE_BYTES, dynamic=True)
        self.raw_gl.copy_buffer(resource.gl.glo, self._scratch.glo, offset, 0, area.nbytes)
        self.raw_gl.read_buffer(self._scratch.glo, 0, area)

    def _download(self, handle: CopiedHandle, size: int) -> None:
        def start(offset: int, area: Bytes) -> cl.Event:
            return self._enqueue("download", area, handle.memory, _place(handle, src_offset=offset))

        pieces = _pieces(handle, size)
        copy = start(*pieces[0])
        for index, (offset, area) in enumerate(pieces):
            copy.wait()
            if index + 1 < len(pieces):
                copy = start(*pieces[index + 1])
            handle.resource.write(area, offset)

    def _enqueue(self, name: str, target: Any, source: Any, place: dict[str, Any]) -> cl.Event:
        event: cl.Event = cl.enqueue_copy(self.queue, target, source, is_blocking=False, **place)
        self.queue.flush()
        self.events.append((name, event))
        return event

    def _map(self, handle: CopiedHandle, flags: int, size: int) -> Bytes:
        mapped, event = _map(self.queue, handle.memory, flags, size)
        self.events.append(("map", event))
        return mapped

    def _pin(self, size: int) -> Bytes:
        """Host memory that the device reaches directly: drivers pin what they allocate for mapping."""
        backing = cl.Buffer(self.context, cl.mem_flags.READ_WRITE | cl.mem_flags.ALLOC_HOST_PTR, size)
        return _map(self.queue, backing, cl.map_flags.READ | cl.map_flags.WRITE, size)[0]


def _pieces(handle: CopiedHandle, size: int) -> list[tuple[int, Bytes]]:
    offsets = range(0, size, handle.pinned[0].nbytes)
    return [
        (offset, handle.pinned[index % len(handle.pinned)][: size - offset]) for index, offset in enumerate(offsets)
    ]


def _place(handle: CopiedHandle, **in_buffer: int) -> dict[str, Any]:
    return {"origin": (0, 0), "region": handle.resource.shape} if handle.resource.image_format else in_buffer


def _map(queue: cl.CommandQueue, buffer: Any, flags: Any, size: int) -> tuple[Bytes, cl.Event]:
    mapped, event = cl.enqueue_map_buffer(queue, buffer, flags, 0, (size,), np.dtype(np.uint8))
    return mapped, event


def _unmap(mapped: Any) -> cl.Event:
    event: cl.Event = mapped.base.release()
    return event
