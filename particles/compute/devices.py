"""Finding OpenCL devices and choosing one."""

import os
import re
import sys

import pyopencl as cl

from particles.compute.kernel_cache import bypass_unusable_caches, heal_pocl_cache
from particles.compute.pip_driver import name_unknown_cpu, require_linker
from particles.errors import MachineError
from particles.stopping import reclaim_signals

_OLDEST_VERSION = (1, 2)
_LARGEST_GROUP = 256
_VARIABLE = "PARTICLES_DEVICE"
# Mesa's llvmpipe silently ends a loop after 65,535 turns. Windows' basic renderer is a CPU that may claim to be a GPU.
_LAST_RESORTS = ("llvmpipe", "Microsoft Basic Render")
_TRANSLATION_LAYER = "OpenCLOn12"  # Windows lists each GPU a second time on this platform, which goes through Direct3D

INSTALL_A_DRIVER = {
    "win32": "Install the current driver from your GPU's maker (NVIDIA, AMD or Intel), which includes OpenCL. "
    "Without a GPU, install the Intel CPU Runtime for OpenCL Applications, which also runs on AMD processors.",
    "darwin": "OpenCL is part of macOS, but a virtual machine may have no device. Run on the Mac itself.",
}.get(
    sys.platform,
    "Install your GPU's OpenCL driver. On Debian and Ubuntu: nvidia-opencl-icd or the libnvidia-compute package of "
    "your driver's version (NVIDIA), intel-opencl-icd (Intel), mesa-opencl-icd with RUSTICL_ENABLE=radeonsi (AMD), "
    "or pocl-opencl-icd to run on the CPU.",
)


def list_devices() -> list[cl.Device]:
    """Every device, the best first: discrete GPUs, integrated ones, CPUs, then anything else."""
    bypass_unusable_caches()
    devices: list[cl.Device] = []
    try:
        platforms = cl.get_platforms()
    except cl.Error:
        return devices
    for platform in platforms:
        try:
            devices += platform.get_devices()
        except cl.Error:  # a driver that is installed without its hardware
            continue
    reclaim_signals()
    for device in devices:
        name_unknown_cpu(device)
    return sorted(devices, key=_rank)


def _rank(device: cl.Device) -> tuple[bool, ...]:
    return (
        any(name in device.name for name in _LAST_RESORTS),
        kind_of(device) == "accelerator",  # such as the FPGA emulator that Intel's oneAPI lists first
        is_cpu(device),
        _TRANSLATION_LAYER in device.platform.name,
        is_integrated(device),
    )


def default_wanted() -> str:
    """What the environment asks for where no device is named. Empty if it asks for nothing."""
    return os.environ.get(_VARIABLE, "").strip()


def choose_device(wanted: str | None = None) -> cl.Device:
    """The best usable device whose description contains `wanted`, or else PARTICLES_DEVICE, in any letter case."""
    devices = list_devices()
    if not devices:
        raise MachineError(f"No OpenCL device was found. {INSTALL_A_DRIVER}")
    text = wanted or default_wanted()
    matching = [device for device in devices if text.lower() in describe(device).lower()]
    if not matching:
        listing = "".join(f"\n  {describe(device)}" for device in devices)
        origin = "" if wanted else f", which {_VARIABLE} asks for"
        raise MachineError(f"No OpenCL device matches '{text}'{origin}. The devices are:{listing}")
    for device in matching:
        if opencl_version(device) >= _OLDEST_VERSION:
            require_linker(device)
            if "PoCL" in device.platform.version:
                heal_pocl_cache()
            return device
    raise MachineError(
        f"{describe(matching[0])} has {matching[0].version.strip()}, and OpenCL 1.2 or newer is needed. "
        "Update its driver, or choose another device with --device."
    )


def describe(device: cl.Device) -> str:
    return f"{device.name.strip()} ({kind_of(device)}, {device.platform.name.strip()})"


def opencl_version(device: cl.Device) -> tuple[int, int]:
    found = re.search(r"(\d+)\.(\d+)", device.version)
    return (int(found[1]), int(found[2])) if found else (0, 0)


def is_cpu(device: cl.Device) -> bool:
    return bool(device.type & cl.device_type.CPU)


def is_gpu(device: cl.Device) -> bool:
    return kind_of(device) == "GPU"


def kind_of(device: cl.Device) -> str:
    """CPU, GPU or accelerator."""
    if is_cpu(device):
        return "CPU"
    return "GPU" if device.type & cl.device_type.GPU else "accelerator"


def is_integrated(device: cl.Device) -> bool:
    """Whether the device works in the host's memory."""
    return bool(device.host_unified_memory)


def largest_group(device: cl.Device) -> int:
    """The work-group size to use on a device: a power of two."""
    return 1 << int(min(device.max_work_group_size, device.max_work_item_sizes[0], _LARGEST_GROUP)).bit_length() - 1
