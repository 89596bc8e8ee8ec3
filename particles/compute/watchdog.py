"""How much work one launch may hold.

Windows resets a GPU whose work doesn't yield within two seconds, and macOS and Linux desktops have similar limits.
The estimate depends on the device alone, never on a timing, so that a scene is split the same way on every run.
"""

import pyopencl as cl

from particles.compute.devices import is_cpu

_TARGET_SECONDS = 0.25
_SHARE_OF_PEAK = 0.25  # what a kernel with branches and scattered reads still reaches
_LANES, _INTEL_LANES = 64, 8  # the fewest in a compute unit; Intel calls each small execution unit one
_LOWEST_MHZ = 300  # some drivers report an idle clock, or 0
_UNLIMITED = 2**62


def launch_budget(device: cl.Device) -> int:
    """The arithmetic operations that the device gets through in about a quarter of a second, at worst."""
    if is_cpu(device):
        return _UNLIMITED
    lanes = device.max_compute_units * (_INTEL_LANES if "Intel" in device.vendor else _LANES)
    peak = 2 * lanes * max(device.max_clock_frequency, _LOWEST_MHZ) * 1e6  # a multiply and an add in each cycle
    return int(peak * _SHARE_OF_PEAK * _TARGET_SECONDS)
