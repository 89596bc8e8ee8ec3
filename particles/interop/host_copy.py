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
from particles.interop.transport import Moves, Transport, Twin

# A buffer crosses in pieces, so that OpenCL fills one while OpenGL takes the other, and little memory is pinned.
_PIECE_BYTES = 8 * 2**20


@dataclass(eq=False)
class CopiedTwin(Twin):
    pinned: list[Bytes]
    """The areas that pieces take turns in. None are needed if the host can map `memory` where it lies."""

    def release(self) -> None:
        while self.pinned:
            _unmap(self.pinned.pop()).wait()
        del self.memory  # not released by force, so that a reference that a program kept stays harmless


class HostCopy(Transport[CopiedTwin]):
    def attach(self, resource: Resource) -> CopiedTwin:
        if is_integrated(self.queue.device) and not resource.image_format:
            sizes = []
        elif isinstance(resource.gl, moderngl.Texture) or resource.size <= _PIECE_BYTES:
            sizes = [resource.size]
        else:
            sizes = [_PIECE_BYTES, _PIECE_BYTES]
        return CopiedTwin(resource, resource.new_memory(self.context), [self._pin(size) for size in sizes])

    def to_opencl(self, twins: Sequence[CopiedTwin], moves: Moves[CopiedTwin]) -> None:
        for twin, size in moves:
            if twin.pinned:
                self._upload(twin, size)
            else:
                mapped = self._map(twin, cl.map_flags.WRITE_INVALIDATE_REGION, size)
                twin.resource.read(mapped)
                self.events.append(("unmap", _unmap(mapped)))

    def to_opengl(self, twins: Sequence[CopiedTwin], moves: Moves[CopiedTwin]) -> None:
        for twin, size in moves:
            if twin.pinned:
                self._download(twin, size)
            else:
                mapped = self._map(twin, cl.map_flags.READ, size)
                twin.resource.write(mapped)
                self.events.append(("unmap", _unmap(mapped)))
        self.queue.finish()

    def _upload(self, twin: CopiedTwin, size: int) -> None:
        copies: list[cl.Event] = []
        for offset, area in _pieces(twin, size):
            if len(copies) >= len(twin.pinned):
                copies[-len(twin.pinned)].wait()
            twin.resource.read(area, offset)
            copies.append(self._enqueue("upload", twin.memory, area, _place(twin, dst_offset=offset)))

    def _download(self, twin: CopiedTwin, size: int) -> None:
        def start(offset: int, area: Bytes) -> cl.Event:
            return self._enqueue("download", area, twin.memory, _place(twin, src_offset=offset))

        pieces = _pieces(twin, size)
        copy = start(*pieces[0])
        for index, (offset, area) in enumerate(pieces):
            copy.wait()
            if index + 1 < len(pieces):
                copy = start(*pieces[index + 1])
            twin.resource.write(area, offset)

    def _enqueue(self, name: str, target: Any, source: Any, place: dict[str, Any]) -> cl.Event:
        event: cl.Event = cl.enqueue_copy(self.queue, target, source, is_blocking=False, **place)
        self.queue.flush()
        self.events.append((name, event))
        return event

    def _map(self, twin: CopiedTwin, flags: int, size: int) -> Bytes:
        mapped, event = _map(self.queue, twin.memory, flags, size)
        self.events.append(("map", event))
        return mapped

    def _pin(self, size: int) -> Bytes:
        """Host memory that the device reaches directly: drivers pin what they allocate for mapping."""
        backing = cl.Buffer(self.context, cl.mem_flags.READ_WRITE | cl.mem_flags.ALLOC_HOST_PTR, size)
        return _map(self.queue, backing, cl.map_flags.READ | cl.map_flags.WRITE, size)[0]


def _pieces(twin: CopiedTwin, size: int) -> list[tuple[int, Bytes]]:
    offsets = range(0, size, twin.pinned[0].nbytes)
    return [(offset, twin.pinned[index % len(twin.pinned)][: size - offset]) for index, offset in enumerate(offsets)]


def _place(twin: CopiedTwin, **in_buffer: int) -> dict[str, Any]:
    return {"origin": (0, 0), "region": twin.resource.shape} if twin.resource.image_format else in_buffer


def _map(queue: cl.CommandQueue, buffer: Any, flags: Any, size: int) -> tuple[Bytes, cl.Event]:
    mapped, event = cl.enqueue_map_buffer(queue, buffer, flags, 0, (size,), np.dtype(np.uint8))
    return mapped, event


def _unmap(mapped: Any) -> cl.Event:
    event: cl.Event = mapped.base.release()
    return event
