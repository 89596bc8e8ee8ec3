"""A gas as other code sees it: on the device, for forces and for drawing, and on the host."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from particles.compute.array import Array
from particles.compute.runtime import Runtime
from particles.compute.structs import Packed, Struct
from particles.errors import InputError, suggest
from particles.scene.gas import HOTTEST, GasGrid
from particles.scene.params import Vector
from particles.solvers.state import Arrays

# kernels/gas/cells.h uses it. `pitch` and `plane` are the faces in a row, and those of one axis.
GAS_BOX = Struct("GasBox", low="float3", size="int3", cell="float", open_walls="uint", pitch="int", plane="uint")

OPEN_WALLS = {"open": 0b111111, "floor": 0b111011, "closed": 0}  # −x, +x, −y, +y, −z and +z, from the lowest bit
FASTEST = 1e4  # m/s, as in kernels/gas/fields.h

SMOKE, HEAT, EXPANSION, FUEL = range(4)  # the lanes of the scalars

_WRITABLE = {"density": (0, 6e4), "temperature": (-200, HOTTEST), "fuel": (0, 6e4), "velocity": (-FASTEST, FASTEST)}
_ALIGNED_FROM = 128  # cells in a row, from which a few spare faces cost little, and whole lines of memory gain much


@dataclass(frozen=True)
class Volume:
    """A gas, at its cells' centres. Cell [k][j][i] has its centre at `min` + `cell` × (i + ½, j + ½, k + ½)."""

    density: NDArray[np.float32]  # [z][y][x], of the smoke
    temperature: NDArray[np.float32]  # kelvins above the air's
    fuel: NDArray[np.float32]
    velocity: NDArray[np.float32]  # [z][y][x][3], in m/s
    color: NDArray[np.float32] | None  # [z][y][x][3]: the smoke's linear tint, where an emitter gives it one
    min: Vector  # the corners of the box, not the outermost centres
    max: Vector
    cell: float  # a cell's edge


@dataclass(frozen=True)
class DeviceVolume:
    """It is valid until the next step. Each array has a quad for each cell, as kernels/gas/fields.h says."""

    grid: GasGrid
    box: Packed
    scalars: Array
    flow: Array
    tint: Array | None

    def read(self, runtime: Runtime) -> Volume:
        scalars, flow = (read_quads(runtime, array, self.grid) for array in (self.scalars, self.flow))
        smoke, heat, fuel = (scalars[..., lane].astype(np.float32) for lane in (SMOKE, HEAT, FUEL))
        color = 1 - lacking_color(read_quads(runtime, self.tint, self.grid), smoke) if self.tint else None
        grid, velocity = self.grid, flow[..., :3].astype(np.float32)
        return Volume(smoke, heat, np.maximum(fuel, 0), velocity, color, grid.low, grid.high, grid.cell)


def read_quads(runtime: Runtime, array: Array, grid: GasGrid) -> NDArray[np.float16]:
    """[z][y][x][4]. It waits for the device."""
    return runtime.download(array, grid.cells).view(np.float16).reshape(*grid.size[::-1], 4)


def lacking_color(tint: NDArray[np.float16], smoke: NDArray[np.float32]) -> NDArray[np.float32]:
    """[z][y][x][3]: what the smoke's colour lacks of white."""
    return np.clip(tint[..., :3] / np.maximum(smoke, 1e-6)[..., None], 0, 1).astype(np.float32, copy=False)


def face_shape(grid: GasGrid) -> tuple[int, int, int]:
    """Of one axis's plane of faces: [z][y][x]."""
    across, up, deep = grid.size
    return deep + 1, up + 1, across + 1 + (-(across + 1) % 8 if across >= _ALIGNED_FROM else 0)


@lru_cache(maxsize=16)
def pack_box(grid: GasGrid, walls: str) -> Packed:
    layers, rows, pitch = face_shape(grid)
    return GAS_BOX.pack(**vars(grid), open_walls=OPEN_WALLS[walls], pitch=pitch, plane=layers * rows * pitch)


def checked_fields(arrays: Mapping[str, ArrayLike], grid: GasGrid) -> Arrays:
    """Each with a value for every cell."""
    checked: dict[str, NDArray[Any]] = {}
    for name, given in arrays.items():
        if name not in _WRITABLE:
            raise InputError(f"A gas has no field '{name}' that can be written. {suggest(name, _WRITABLE)}")
        lanes = (3,) * (name == "velocity")
        shape, (least, most) = (*grid.size[::-1], *lanes), _WRITABLE[name]
        try:
            values = np.asarray(given, np.float32)
        except (TypeError, ValueError):
            raise InputError(f"{name} must be an array of numbers.") from None
        if values.shape not in (shape, lanes, ()):
            raise InputError(f"{name} must have the shape {shape}, which is [z][y][x], not {values.shape}.")
        if not np.all((least <= values) & (values <= most)):
            raise InputError(f"{name} must hold finite numbers from {least:g} to {most:g}.")
        checked[name] = np.broadcast_to(values, shape)
    return checked
