"""Building programs, so that a mistake is never silent."""

import re
from typing import TYPE_CHECKING, Any

import pyopencl as cl

from particles.compute.kernel import Kernel, KernelError
from particles.errors import MachineError, suggest

if TYPE_CHECKING:
    from particles.compute.runtime import Runtime

_OPTIONS = b"-cl-std=CL1.2 -cl-kernel-arg-info"


class BuildError(MachineError):
    """The compiler refused a program. `log` has its words, with the file and line of each."""

    def __init__(self, file: str, log: str) -> None:
        self.log = log
        super().__init__(f"The OpenCL compiler refused {file}:\n{log}")


class Program:
    """A built program; `Runtime.program` makes one. `program["name"]` is a kernel."""

    def __init__(self, runtime: "Runtime", file: str, text: str) -> None:
        self.file = file
        # pyopencl's own Program caches binaries, and a program made from a binary forgets its kernels' signatures.
        built: Any = cl._cl._Program(runtime.context, text)
        try:
            built._build(_OPTIONS, [runtime.device])
        except cl.Error as error:
            log = built.get_build_info(runtime.device, cl.program_build_info.LOG) or str(error)
            raise BuildError(file, _tidy(log)) from None
        self._kernels = {handle.function_name: Kernel(runtime, handle) for handle in built.all_kernels()}

    def __getitem__(self, name: str) -> Kernel:
        try:
            return self._kernels[name]
        except KeyError:
            known = sorted(self._kernels)
            hint = suggest(name, known)
            listing = "" if "choices" in hint else f" It has: {', '.join(known)}."
            raise KernelError(f"{self.file} has no kernel '{name}'. {hint}{listing}") from None


def _tidy(log: str) -> str:
    """PoCL puts the severity before the place; everyone else, after."""
    return re.sub(r"^(error|warning): (\S.*?:\d+:\d+)( <[^>]*>)?:", r"\2: \1:", log.strip(), flags=re.MULTILINE)
