"""Checked launches."""

import numbers
import re
import struct
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import pyopencl as cl

from particles.compute.array import Array
from particles.compute.structs import TYPES, Packed, format_of
from particles.errors import ParticlesError

if TYPE_CHECKING:
    from particles.compute.runtime import Runtime

_LARGEST_GROUP = 256
_ELEMENTS = {
    "float": np.float32, "half": np.float16, "int": np.int32, "uint": np.uint32, "long": np.int64, "ulong": np.uint64,
    "short": np.int16, "ushort": np.uint16, "char": np.int8, "uchar": np.uint8,
}  # fmt: skip

Converter = Callable[[Any], Any]


class KernelError(ParticlesError):
    """A kernel was asked for, or called, wrongly."""


class Kernel:
    """`kernel(count, *arguments)` runs at least `count` work-items, so the kernel must ignore those beyond.

    An argument is an `Array`, a raw OpenCL memory object or None for a pointer; a number or a sequence for a scalar or
    vector; or a packed `Struct`. The first call checks them against the kernel's signature.
    """

    def __init__(self, runtime: "Runtime", handle: Any) -> None:
        self.name: str = handle.function_name
        self._runtime, self._handle = runtime, handle
        device = runtime.device
        required = handle.get_work_group_info(cl.kernel_work_group_info.COMPILE_WORK_GROUP_SIZE, device)[0]
        allowed = handle.get_work_group_info(cl.kernel_work_group_info.WORK_GROUP_SIZE, device)
        self.group_size: int = required or 1 << min(allowed, runtime.group_size).bit_length() - 1
        self._converters: list[Converter] | None = None

    def __call__(self, count: int, *arguments: object, group_size: int | None = None) -> cl.Event | None:
        if self._converters is None:
            self._converters = self._check(arguments)
        if count == 0:
            return None
        handle, group = self._handle, group_size or self.group_size
        for index, (convert, argument) in enumerate(zip(self._converters, arguments, strict=True)):
            handle.set_arg(index, convert(argument))
        event = cl.enqueue_nd_range_kernel(self._runtime.queue, handle, (-(-count // group) * group,), (group,))
        self._runtime.record(self.name, event)
        return event

    def _check(self, arguments: tuple[object, ...]) -> list[Converter]:
        signature = signature_of(self._handle)
        if len(arguments) != len(signature):
            listing = ", ".join(f"{kind} {name}" for kind, name in signature)
            raise KernelError(f"{self.name}({listing}) takes {len(signature)} arguments, not {len(arguments)}.")
        for (kind, name), argument in zip(signature, arguments, strict=True):
            if not _fits(kind, argument):
                raise KernelError(f"{self.name}: '{name}' is {kind}, but it was given {_describe(argument)}.")
        return [_converter(kind) for kind, _ in signature]


def signature_of(handle: Any) -> list[tuple[str, str]]:
    """The type and the name of each of a kernel's parameters."""
    info = cl.kernel_arg_info
    parameters = [
        (handle.get_arg_info(index, info.TYPE_NAME), handle.get_arg_info(index, info.NAME))
        for index in range(handle.num_args)
    ]
    return [(kind.replace("unsigned ", "u").replace(" ", ""), name) for kind, name in parameters]


def largest_group(device: cl.Device) -> int:
    """The work-group size to use on a device: a power of two."""
    return 1 << int(min(device.max_work_group_size, device.max_work_item_sizes[0], _LARGEST_GROUP)).bit_length() - 1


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
    return len(parts) == lanes and all(
        isinstance(part, numbers.Real if code == "f" else numbers.Integral) for part in parts
    )


def _converter(kind: str) -> Converter:
    if kind not in TYPES:
        return lambda argument: argument.buffer if type(argument) is Array else argument
    pack = struct.Struct("<" + format_of(kind)[0]).pack
    return pack if TYPES[kind][1] == 1 else lambda vector: pack(*vector)


def _describe(argument: object) -> str:
    if isinstance(argument, Array):
        return f"an array of {argument.dtype}"
    return f"a {argument.type_name}" if isinstance(argument, Packed) else f"{type(argument).__name__} {argument!r:.40}"
