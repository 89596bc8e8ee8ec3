"""Laptops with two GPUs, where OpenGL starts on the integrated one unless the user says otherwise."""

import re
import sys

import pyopencl as cl

from particles.compute.devices import is_gpu, is_integrated, list_devices


def draws_on_slower_gpu(renderer: str, device: cl.Device) -> bool:
    """Whether OpenCL's `device` is a discrete GPU, while OpenGL's `renderer` is an integrated one."""
    if not is_gpu(device) or is_integrated(device):
        return False
    if any(is_gpu(other) and is_integrated(other) and other.name.strip() in renderer for other in list_devices()):
        return True
    # The integrated GPU may have no OpenCL driver, or another name there. It is always Intel's or AMD's.
    maker = _maker(renderer)
    return maker in ("Intel", "AMD") and maker != _maker(device.vendor)


def how_to_draw_on(device: str) -> str:
    """Tell the user how to move OpenGL to the discrete GPU with this description."""
    if sys.platform == "win32":
        # A virtual environment's python.exe only starts this one, which is the program that Windows goes by.
        python = getattr(sys, "_base_executable", sys.executable)
        remedy = f"add {python} under Settings > System > Display > Graphics, and choose High performance"
    elif sys.platform == "darwin":
        remedy = "turn off automatic graphics switching under System Settings > Battery > Options"
    elif _maker(device) == "NVIDIA":
        remedy = "start with __NV_PRIME_RENDER_OFFLOAD=1 __GLX_VENDOR_LIBRARY_NAME=nvidia"
    else:
        remedy = "start with DRI_PRIME=1"
    return f"{device} simulates, but the integrated GPU draws, which is slower. To draw on the fast GPU too, {remedy}."


def _maker(name: str) -> str | None:
    patterns = {"NVIDIA": "NVIDIA", "Intel": "Intel", "AMD": "AMD|Advanced Micro|Radeon"}
    return next((maker for maker, pattern in patterns.items() if re.search(pattern, name)), None)
