"""What the CPU driver that pip installs needs: the system's linker, and a processor whose name it knows."""

import shutil
import sys
from contextlib import suppress
from pathlib import Path

import pyopencl as cl

from particles.errors import MachineError

_PIP_DRIVER = "PoCL 3.0-rc2"  # a distribution's PoCL depends on these tools, and conda's brings its own
_LIBRARIES = {
    "libgcc.a": ("usr/lib*/gcc*/*/*", "opt/rh/*/root/usr/lib/gcc/*/*"),
    "libc.so": ("usr/lib*", "usr/lib/*-linux-*", "lib*"),
}
_CPU_NAME_OFFSET = 640  # of the pointer `llvm_cpu`, in that build's struct _cl_device_id
_UNKNOWN_CPU = b"generic\0"


def name_unknown_cpu(device: cl.Device) -> None:
    """Have the driver compile for an older processor, where this one is newer than its compiler, as AMD's Zen 5 is.

    Otherwise every build fails with "unknown target CPU 'generic'". The driver has no setting for the name, so it is
    overwritten in memory. That goes through /proc, where a wrong address gives an error and not a crash.
    """
    if _PIP_DRIVER not in getattr(device.platform, "version", ""):
        return
    with suppress(OSError, ValueError), Path("/proc/self/mem").open("r+b", buffering=0) as memory:
        memory.seek(device.int_ptr + _CPU_NAME_OFFSET)
        address = memory.seek(int.from_bytes(memory.read(8), sys.byteorder))
        if memory.read(len(_UNKNOWN_CPU)) == _UNKNOWN_CPU:
            memory.seek(address)
            memory.write(b"haswell\0" if b" avx2" in Path("/proc/cpuinfo").read_bytes() else b"x86-64\0")


def require_linker(device: cl.Device, root: Path = Path("/")) -> None:
    """Refuse a device whose first launch would abort the process."""
    if _PIP_DRIVER not in device.platform.version:
        return
    missing = [] if shutil.which("ld") else ["ld"]
    for library, folders in _LIBRARIES.items():
        if not any(any(root.glob(f"{folder}/{library}")) for folder in folders):
            missing.append(library)
    if missing:
        raise MachineError(
            f"The CPU driver PoCL links its kernels with the system's C tools, and can't find {', '.join(missing)}. "
            "Install gcc and the C library's development files. On Debian and Ubuntu: apt install gcc libc6-dev"
        )
