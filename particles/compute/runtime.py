"""One device with its queue: memory, transfers and programs."""

import logging
import sys
import threading
import time
import weakref
from collections import OrderedDict, deque
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pyopencl as cl
from numpy.typing import DTypeLike, NDArray

from particles.compute.array import Array
from particles.compute.devices import choose_device, describe
from particles.compute.program import Program
from particles.compute.queue import DeviceQueue, profiling_queue
from particles.compute.source import assemble
from particles.compute.structs import Struct
from particles.errors import MachineError

_KEPT_PROGRAMS = 96
_NOTICE_AFTER = 1.5  # seconds of compiling, after which a terminal shows the reason for the wait
_PENDING_WRITES = 256
_LARGEST_FILL = 2**31  # NVIDIA's own fill loses the device from this many bytes on


class Runtime(DeviceQueue):
    """Allocates device memory, moves data to and from it, and builds programs."""

    def __init__(self, queue: cl.CommandQueue) -> None:
        super().__init__(queue)
        self.allocated = 0  # bytes in live arrays
        self._programs: OrderedDict[object, Program] = OrderedDict()
        self._is_intel_cpu = self.is_cpu and self.device.platform.name.startswith("Intel")
        self._building = 0.0  # seconds so far
        self._programs_lock = threading.Lock()
        self._writes: deque[cl.Event] = deque(maxlen=_PENDING_WRITES)

    @classmethod
    def create(cls, device: str | None = None) -> "Runtime":
        """A runtime with a context of its own, on the best device whose description contains `device`."""
        chosen = choose_device(device)
        context = cl.Context([chosen])  # named, since on Intel's driver a queue alone doesn't keep its context valid
        return cls(profiling_queue(context, chosen))

    def close(self) -> None:
        """Wait for the device and drop the programs, whose kernels refer back to this runtime."""
        try:
            self.finish()
        finally:
            self._programs.clear()

    def program(
        self,
        file: str,
        *,
        structs: Iterable[Struct] = (),
        defines: Mapping[str, object] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Program:
        """Build a file of kernels/, or return the earlier build. Any thread may call this.

        `headers` are generated include files by name. GROUP_SIZE, ON_CPU, ON_NVIDIA and USE_IMAGES are always defined.
        """
        structs = tuple(structs)
        files = ["compute/pocl_builtins.h", file, "compute/pocl_end.h"] if self.is_pocl else [file]
        if self._is_intel_cpu:
            files = ["compute/intel_cpu.h", file]
        device = {"GROUP_SIZE": self.group_size, "ON_CPU": self.is_cpu, "USE_IMAGES": self.uses_images}
        device["ON_NVIDIA"] = "NVIDIA" in self.device.platform.name
        text = assemble(files, structs, {**device, **(defines or {})}, headers or {})
        program = self._programs.get(text) or self._build(file, text, structs)
        with self._programs_lock:
            program = self._programs.setdefault(text, program)
            self._programs.move_to_end(text)
            if len(self._programs) > _KEPT_PROGRAMS:
                self._programs.popitem(last=False)
        return program

    def empty(self, length: int, dtype: DTypeLike, width: int = 1) -> Array:
        kind = np.dtype(dtype)
        size = max(length, 1) * width * kind.itemsize
        refusal = f"has no room for {size / 2**20:,.0f} MiB more. Lower the count."
        # NVIDIA grants any size, and fails only in the first kernel that uses it.
        if self.allocated + size > self.device.global_mem_size:
            raise MachineError(f"{describe(self.device)} {refusal}")
        try:
            buffer = cl.Buffer(self.context, cl.mem_flags.READ_WRITE, size)
        except cl.Error as error:
            raise MachineError(f"{describe(self.device)} {refusal}") from error
        array = Array(buffer, length, width, kind)
        self._account(size)
        weakref.finalize(array, self._account, -size).atexit = False
        return array

    def zeros(self, length: int, dtype: DTypeLike, width: int = 1) -> Array:
        array = self.empty(length, dtype, width)
        self.fill(array, 0)
        return array

    def upload(self, values: NDArray[Any]) -> Array:
        """A new array with these values: one row for each along the first axis."""
        array = self.empty(len(values), values.dtype, int(np.prod(values.shape[1:])))
        if values.size:
            cl.enqueue_copy(self.queue, array.buffer, np.ascontiguousarray(values))
        return array

    def download(self, array: Array, length: int | None = None) -> NDArray[Any]:
        """The first `length` rows. This waits for the device, so frames use `Readback` instead."""
        values = np.empty((array.length if length is None else length, *array.shape[1:]), array.dtype)
        if values.size:
            with self.waits.counting():
                cl.enqueue_copy(self.queue, values, array.buffer)
        return values

    def write(self, array: Array, values: bytes | NDArray[Any], offset: int = 0) -> None:
        """Overwrite an array from `offset` bytes on, without waiting. The caller must leave `values` as they are."""
        source = values if isinstance(values, bytes) else np.ascontiguousarray(values)
        # pyopencl waits for a transfer when its event is dropped, so the latest ones are kept.
        self._writes.append(cl.enqueue_copy(self.queue, array.buffer, source, dst_offset=offset, is_blocking=False))

    def fill(self, array: Array, value: float) -> None:
        pattern = np.array(value, array.dtype)
        if array.nbytes >= _LARGEST_FILL and pattern.itemsize == 4:
            fill_words = self.program("compute/fill.cl")["fill_words"]
            fill_words(2**20, array.buffer, array.nbytes // 4, int(pattern.view(np.uint32)))
        elif array.nbytes:
            self.record("fill", cl.enqueue_fill_buffer(self.queue, array.buffer, pattern, 0, array.nbytes))

    def copy(self, target: Array, source: Array) -> None:
        size = min(target.nbytes, source.nbytes)
        if size:
            self.record("copy", cl.enqueue_copy(self.queue, target.buffer, source.buffer, byte_count=size))

    def finish(self) -> None:
        with self.waits.counting():
            self.queue.finish()
        self._writes.clear()

    def _build(self, file: str, text: str, structs: tuple[Struct, ...]) -> Program:
        began = time.perf_counter()
        program = Program(self, file, text, structs)
        before, self._building = self._building, self._building + time.perf_counter() - began
        if before < _NOTICE_AFTER <= self._building and sys.stderr and sys.stderr.isatty():
            logging.getLogger("particles").warning("Compiling kernels. The driver keeps them for the next time.")
        return program

    def _account(self, size: int) -> None:
        self.allocated += size
