"""Building programs, and reporting the compiler's errors by file and line."""

import re
import struct
from typing import Any

import pyopencl as cl

from particles.compute.kernel import Kernel, KernelError, signature_of
from particles.compute.queue import DeviceQueue
from particles.compute.source import place_messages
from particles.compute.structs import TYPES, Struct, format_of
from particles.errors import MachineError, suggest

# Without the last, a user's 0.5 is a double on some devices and a float on others, and only some take position * 0.5.
_OPTIONS = b"-cl-std=CL1.2 -cl-kernel-arg-info -cl-denorms-are-zero -cl-single-precision-constant"
_LARGE_GRID = 2**16


class BuildError(MachineError):
    """A program failed to compile. `log` has the messages, with the file and line of each."""

    def __init__(self, file: str, log: str) -> None:
        self.log = log
        super().__init__(f"The OpenCL compiler refused {file}:\n{log}")


class Program:
    """A built program; `Runtime.program` makes one. `program["name"]` is a kernel."""

    def __init__(self, queue: DeviceQueue, file: str, text: str, structs: tuple[Struct, ...]) -> None:
        self.file = file
        self._queue, self._structs, self._precompiled = queue, structs, False
        # pyopencl's own Program caches binaries, and a program made from a binary forgets its kernels' signatures.
        built: Any = cl._cl._Program(queue.context, text)
        try:
            # On PoCL a pragma silences warnings: -w would also silence the one that world/code.h makes an error.
            built._build(_OPTIONS if queue.is_pocl else b"-w " + _OPTIONS, [queue.device])
        except cl.Error as error:
            log = built.get_build_info(queue.device, cl.program_build_info.LOG) or str(error)
            raise BuildError(file, _tidy(place_messages(log, text))) from None
        self._built = built
        self._kernels = {handle.function_name: Kernel(queue, handle) for handle in built.all_kernels()}

    def precompile(self) -> None:
        """Launch each kernel with nothing but zeros and null pointers, with which it must do nothing.

        PoCL compiles a kernel at its first launch, once for small grids and once for large. This makes it do so now,
        on a queue of its own, so that no frame has to wait.
        """
        if self._precompiled or not self._queue.is_pocl:
            return
        self._precompiled = True
        queue = cl.CommandQueue(self._queue.context, self._queue.device)
        sizes = {kind: struct.calcsize("<" + format_of(kind)[0]) for kind in TYPES}
        sizes |= {declared.name: declared.size for declared in self._structs}
        for handle in self._built.all_kernels():
            for index, (kind, _) in enumerate(signature_of(handle)):
                handle.set_arg(index, None if kind.endswith("*") else bytes(sizes[kind]))
            group = self[handle.function_name].group_size
            for count in (group, _LARGE_GRID):
                cl.enqueue_nd_range_kernel(queue, handle, (count,), (group,)).wait()

    def own_kernel(self, name: str) -> Kernel:
        """One whose arguments no other caller changes, for `Kernel.again`."""
        return Kernel(self._queue, cl._cl.Kernel(self._built, self[name].name))

    def __getitem__(self, name: str) -> Kernel:
        try:
            return self._kernels[name]
        except KeyError:
            known = sorted(self._kernels)
            hint = suggest(name, known)
            listing = "" if "choices" in hint else f" It has: {', '.join(known)}."
            raise KernelError(f"{self.file} has no kernel '{name}'. {hint}{listing}") from None


def _tidy(log: str) -> str:
    """Rewrite PoCL's messages in the usual form: the place before the severity, and built-ins by their names."""
    log = re.sub(r"(call to ')inline_", r"\1", log)
    log = re.sub(r"AVX vector \w+ of type '(?:__private )?(\w+)'.*", r"this driver can't pass a \1 to a function", log)
    return re.sub(r"^(error|warning): (\S.*?:\d+:\d+)( <[^>]*>)?:", r"\2: \1:", log.strip(), flags=re.MULTILINE)
