"""The CPU driver that pip installs links each kernel with the system's tools, and aborts the process without them."""

import shutil
from pathlib import Path

import pyopencl as cl

from particles.errors import MachineError

_PIP_DRIVER = "PoCL 3.0-rc2"  # a distribution's PoCL depends on these tools, and conda's brings its own
_LIBRARIES = {
    "libgcc.a": ("usr/lib*/gcc*/*/*", "opt/rh/*/root/usr/lib/gcc/*/*"),
    "libc.so": ("usr/lib*", "usr/lib/*-linux-*", "lib*"),
}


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
