"""Finding OpenCL devices and choosing one."""

import os
import re

import pyopencl as cl

from particles.compute.linker import require_linker
from particles.errors import MachineError

_OLDEST_VERSION = (1, 2)
_LARGEST_GROUP = 256
_VARIABLE = "PARTICLES_DEVICE"


def list_devices() -> list[cl.Device]:
    """Every device, the best first: discrete GPUs, integrated ones, then CPUs."""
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
    # Mesa's llvmpipe comes last: it ends a loop after 65,535 turns without a word.
    return sorted(devices, key=lambda device: ("llvmpipe" in device.name, is_cpu(device), is_integrated(device)))


def default_wanted() -> str:
    """What the environment asks for where no device is named. Empty if it asks for nothing."""
    return os.environ.get(_VARIABLE, "").strip()


def choose_device(wanted: str | None = None) -> cl.Device:
    """The best usable device whose description contains `wanted`, or else PARTICLES_DEVICE, in any letter case."""
    devices = list_devices()
    if not devices:
        raise MachineError(
            "No OpenCL device was found. Install your GPU's OpenCL driver, "
            "or run on the CPU after: pip install 'pyopencl[pocl]'"
        )
    text = wanted or default_wanted()
    matching = [device for device in devices if text.lower() in describe(device).lower()]
    if not matching:
        listing = "".join(f"\n  {describe(device)}" for device in devices)
        origin = "" if wanted else f", which {_VARIABLE} asks for"
        raise MachineError(f"No OpenCL device matches '{text}'{origin}. The devices are:{listing}")
    for device in matching:
        if opencl_version(device) >= _OLDEST_VERSION:
            require_linker(device)
            return device
    raise MachineError(
        f"{describe(matching[0])} has {matching[0].version.strip()}, and OpenCL 1.2 or newer is needed. "
        "Update its driver, or choose another device with --device."
    )


def describe(device: cl.Device) -> str:
    return f"{device.name.strip()} ({'CPU' if is_cpu(device) else 'GPU'}, {device.platform.name.strip()})"


def opencl_version(device: cl.Device) -> tuple[int, int]:
    found = re.search(r"(\d+)\.(\d+)", device.version)
    return (int(found[1]), int(found[2])) if found else (0, 0)


def is_cpu(device: cl.Device) -> bool:
    return bool(device.type & cl.device_type.CPU)


def is_integrated(device: cl.Device) -> bool:
    """Whether the device works in the host's memory."""
    return bool(device.host_unified_memory)


def largest_group(device: cl.Device) -> int:
    """The work-group size to use on a device: a power of two."""
    return 1 << int(min(device.max_work_group_size, device.max_work_item_sizes[0], _LARGEST_GROUP)).bit_length() - 1
