"""Drivers as kernels/driver.h reads them."""

from collections.abc import Sequence
from functools import lru_cache
from typing import get_args

import numpy as np

from particles.compute.array import Array
from particles.compute.runtime import Runtime
from particles.compute.structs import Struct
from particles.scene.drivers import Driver, DriverInput
from particles.scene.geometry import unit
from particles.scene.params import MOST_STOPS, Curve

DRIVER = Struct(
    "Driver",
    position="float3",
    axis="float3",
    by="uint",
    at_birth="uint",
    low="float",
    width="float",  # of the range
    noise="float",
    frequency="float",
    drift="float",  # of the noise, in its cells
    stops="uint",  # 0 where there is no driver
)
DRIVER_FLOATS = DRIVER.size // 4 + 2 * MOST_STOPS
NOISE_PERIOD = 1024  # cells after which the noise repeats, so that its drift can wrap
DRIVER_DEFINES = {"DRIVER_FLOATS": DRIVER_FLOATS, "NOISE_PERIOD": NOISE_PERIOD}

_INPUTS = get_args(DriverInput)  # the kernels' enum is in the same order


def pack_drivers(drivers: Sequence[Driver | None], time: float) -> bytes:
    return b"".join(_pack(driver, time) if driver else bytes(4 * DRIVER_FLOATS) for driver in drivers)


class DriverRow:
    """Some drivers on the device."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._array: Array | None = None
        self._written = b""

    def at(self, drivers: Sequence[Driver | None], time: float) -> Array:
        """Return them as they are at `time`. There must always be as many."""
        self._array = self._array or self._runtime.empty(len(drivers) * DRIVER_FLOATS, np.float32)
        if (packed := pack_drivers(drivers, time)) != self._written:
            self._runtime.write(self._array, packed)
            self._written = packed
        return self._array


def _pack(driver: Driver, time: float) -> bytes:
    low, high = driver.range
    block = DRIVER.pack(
        position=driver.position,
        axis=unit(driver.axis),
        by=_INPUTS.index(driver.by),
        at_birth=driver.at_birth,
        low=low + driver.sweep * time,
        width=high - low,
        noise=driver.noise,
        frequency=1 / driver.noise_scale,
        drift=driver.noise_speed * time % NOISE_PERIOD,
        stops=len(driver.curve),
    )
    return block + _stops(driver.curve)


@lru_cache(maxsize=256)
def _stops(curve: Curve) -> bytes:
    return np.array(curve, np.float32).tobytes().ljust(8 * MOST_STOPS, b"\0")
