"""Launching kernels, with their arguments checked against their signatures."""

import re
import struct
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import pyopencl as cl

from particles.compute.array import Array
from particles.compute.queue import DeviceQueue
from particles.compute.structs import TYPES, Packed, format_of
from particles.errors import ParticlesError

_ELEMENTS = {
    "float": np.float32, "half": np.float16, "int": np.int32, "uint": np.uint32, "long": np.int64, "ulong": np.uint64,
    "short": np.int16, "ushort": np.uint16, "char": np.int8, "uchar": np.uint8,
}  # fmt: skip

_HEAVY = 10_000  # operations: for one particle's neighbours, or for its forces and colliders

Packer = Callable[[Any], bytes]
Setters = tuple[list[int], list[tuple[int, Packer]], list[int]]  # which arguments are memory, numbers and structs


class KernelError(ParticlesError):
    """A program has no such kernel, or a launch's arguments don't match its signature."""


class Kernel:
    """`kernel(count, *arguments)` runs at least `count` work-items, so the kernel must ignore those beyond.

    An argument is an `Array`, a raw OpenCL memory object or None for a pointer; a number or a sequence for a scalar or
    vector; or a packed `Struct`. The first call checks them against the kernel's signature.
    """

    def __init__(self, queue: DeviceQueue, handle: Any) -> None:
        self.name: str = handle.function_name
        self._queue, self._handle = queue, handle
        device = queue.device
        required = handle.get_work_group_info(cl.kernel_work_group_info.COMPILE_WORK_GROUP_SIZE, device)[0]
        allowed = handle.get_work_group_info(cl.kernel_work_group_info.WORK_GROUP_SIZE, device)
        self.group_size: int = required or 1 << min(allowed, queue.group_size).bit_length() - 1
        self._arity: int = handle.num_args
        self._setters: Setters | None = None
        self._unset = [False] * self._arity  # which arguments the driver holds as null
        self._operations = 0  # of one work-item, if the kernel is splittable

    def splittable(self, operations: int = _HEAVY) -> Self:
        """Let a long launch run as several short ones, so that the desktop's watchdog doesn't reset the GPU.

        `operations` is a generous estimate of one work-item's arithmetic. Each part has its own global offset, so the
        kernel must find its work by `get_global_id` alone: group numbers and the global size are those of the part.
        """
        self._operations = operations
        return self

    def __call__(self, count: int, *arguments: Any, group_size: int | None = None) -> cl.Event | None:
        if self._setters is None or len(arguments) != self._arity:
            self._setters = self._check(arguments)
        if count == 0:
            return None
        (pointers, numbers, structs), unset = self._setters, self._unset
        memory: list[Any] = []
        values: list[Any] = []
        for index in pointers:
            argument = arguments[index]
            if argument is None and unset[index]:  # as most optional attributes are, launch after launch
                continue
            unset[index] = argument is None
            memory += index, argument.buffer if type(argument) is Array else argument
        for index, pack in numbers:
            values += index, pack(arguments[index])
        for index in structs:
            values += index, arguments[index]
        handle, group = self._handle, group_size or self.group_size
        # As pyopencl's own launches do. Its plain set_arg finds out a value's type by throwing C++ exceptions.
        handle._set_arg_multi(tuple(memory))
        handle._set_arg_buf_multi(tuple(values))
        return self.again(count, group)

    def again(self, count: int, group_size: int | None = None) -> cl.Event:
        """Launch it with the last call's arguments, which costs the host far less. Their memory must still live."""
        group, queue = group_size or self.group_size, self._queue
        items = -(-count // group) * group
        if items * self._operations > queue.launch_budget:
            return self._launch_in_parts(items, group)
        event = cl.enqueue_nd_range_kernel(queue.queue, self._handle, (items,), (group,))
        if queue.events is not None:
            queue.events.append((self.name, event))
        return event

    def _launch_in_parts(self, items: int, group: int) -> cl.Event:
        queue = self._queue
        parts = -(-items * self._operations // queue.launch_budget)
        size = -(-items // (parts * group)) * group
        for first in range(0, items, size):
            event = cl.enqueue_nd_range_kernel(
                queue.queue, self._handle, (min(size, items - first),), (group,), (first,)
            )
            queue.record(self.name, event)
            queue.queue.flush()  # or the driver may submit the parts as one batch, which the watchdog times as a whole
        return event

    def _check(self, arguments: tuple[object, ...]) -> Setters:
        signature = signature_of(self._handle)
        if len(arguments) != len(signature):
            listing = ", ".join(f"{kind} {name}" for kind, name in signature)
            raise KernelError(f"{self.name}({listing}) takes {len(signature)} arguments, not {len(arguments)}.")
        pointers: list[int] = []
        structs: list[int] = []
        numbers = []
        for index, ((kind, name), argument) in enumerate(zip(signature, arguments, strict=True)):
            if not _fits(kind, argument):
                raise KernelError(f"{self.name}: '{name}' is {kind}, but it was given {_describe(argument)}.")
            if kind in TYPES:
                numbers.append((index, _packer(kind)))
            else:
                (structs if isinstance(argument, Packed) else pointers).append(index)
        return pointers, numbers, structs


def signature_of(handle: Any) -> list[tuple[str, str]]:
    """The type and the name of each of a kernel's parameters."""
    info = cl.kernel_arg_info
    parameters = [
        (handle.get_arg_info(index, info.TYPE_NAME), handle.get_arg_info(index, info.NAME))
        for index in range(handle.num_args)
    ]
    return [(_standard_name(kind), name) for kind, name in parameters]


def _standard_name(kind: str) -> str:
    """A type as OpenCL C spells it. Drivers may say `unsigned int` for `uint`, and Apple's `__uint2` for `uint2`."""
    kind = re.sub(r"\b(read_only|write_only|const|struct) ", "", re.sub(r"\b__", "", kind))
    return kind.replace("unsigned ", "u").replace(" ", "")


def _fits(kind: str, argument: object) -> bool:
    if kind.startswith("image"):
        return isinstance(argument, cl.Image)
    if kind.endswith("*"):
        element = _ELEMENTS.get(re.sub(r"\d*\*$", "", kind))
        if isinstance(argument, Array):
            return element is None or argument.dtype == element
        return argument is None or isinstance(argument, cl.Buffer | cl.LocalMemory)
    if kind not in TYPES:
        return isinstance(argument, Packed) and argument.type_name == kind
    code, lanes = TYPES[kind]
    parts = list(argument) if lanes > 1 and isinstance(argument, tuple | list | np.ndarray) else [argument]
    return len(parts) == lanes and all(isinstance(part, Real if code == "f" else Integral) for part in parts)


def _packer(kind: str) -> Packer:
    pack = struct.Struct("<" + format_of(kind)[0]).pack
    return pack if TYPES[kind][1] == 1 else lambda vector: pack(*vector)


def _describe(argument: object) -> str:
    if isinstance(argument, Array):
        return f"an array of {argument.dtype}"
    return f"a {argument.type_name}" if isinstance(argument, Packed) else f"{type(argument).__name__} {argument!r:.40}"
