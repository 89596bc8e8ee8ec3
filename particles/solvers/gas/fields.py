"""A gas's fields on the device, and saving them. kernels/gas/fields.h says what each holds."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from particles.compute.array import Array
from particles.compute.runtime import Runtime
from particles.scene.gas import GasGrid
from particles.solvers.copies import DeviceState
from particles.solvers.saved import Saved, part, require
from particles.solvers.state import Arrays
from particles.solvers.volume import EXPANSION, FASTEST, FUEL, HEAT, SMOKE, face_shape, lacking_color, read_quads

TOTALS = 3  # rows, as the enum in kernels/gas/fields.h has them

_SAVED_SCALARS = {"smoke": SMOKE, "heat": HEAT, "expansion": EXPANSION, "fuel": FUEL}
_WRITTEN_SCALARS = {"density": SMOKE, "temperature": HEAT, "fuel": FUEL}
_SOLID_CELL, _IN_SOLID = 64, (0, 0, 0, -1)  # its openings and its scalars, as kernels/gas has them
_COLDEST = -250  # kelvins from the air's temperature: below what any emitter gives, and well above absolute zero


@dataclass(frozen=True)
class FieldsCopy:
    """The fields as they were at some moment, still on the device."""

    arrays: dict[str, Array]


class GasFields(DeviceState):
    """A step reads `faces` and `scalars`, and writes the spare ones. Between uses, spare memory is anyone's scratch."""

    def __init__(self, runtime: Runtime, grid: GasGrid) -> None:
        self._runtime, self.grid = runtime, grid
        self.faces, self.spare_faces = (runtime.zeros(face_floats(grid), np.float32) for _ in range(2))
        self.flow, self.scalars, self.spare = (self._new_quads() for _ in range(3))
        self.tint: Array | None = None
        self.totals = runtime.zeros(TOTALS, np.float32, 4)
        self.openings = runtime.empty(grid.cells, np.uint8)

    @staticmethod
    def sizes(grid: GasGrid, *, tinted: bool) -> list[int]:
        """The bytes of each buffer."""
        return [*[4 * face_floats(grid)] * 2, *[8 * _quads(grid)] * (3 + tinted), grid.cells]

    @property
    def state(self) -> dict[str, Array]:
        """What the next step depends on."""
        arrays = {"faces": self.faces, "flow": self.flow, "scalars": self.scalars, "totals": self.totals}
        return arrays | ({"tint": self.tint} if self.tint else {})

    def add_tint(self) -> None:
        """The smoke so far is white. Once there, the tint stays, since coloured smoke outlasts its emitter."""
        self.tint = self.tint or self._new_quads()

    def write(self, arrays: Arrays) -> None:
        """Overwrite fields by the names that `Volume` has. Solid cells stay empty, and smoke keeps its colour."""
        openings = self._runtime.download(self.openings).reshape(self.grid.size[::-1])
        if arrays.keys() & _WRITTEN_SCALARS:
            scalars = read_quads(self._runtime, self.scalars, self.grid)
            smoke_before = scalars[..., SMOKE].astype(np.float32)
            for name in arrays.keys() & _WRITTEN_SCALARS:
                scalars[..., _WRITTEN_SCALARS[name]] = arrays[name]
            scalars[openings == _SOLID_CELL] = _IN_SOLID
            self._upload(self.scalars, scalars)
            if self.tint and "density" in arrays:
                tint = read_quads(self._runtime, self.tint, self.grid)
                tint[..., :3] = lacking_color(tint, smoke_before) * scalars[..., SMOKE, None]
                self._upload(self.tint, tint)
        if "velocity" in arrays:
            self._write_velocity(arrays["velocity"], openings)

    def approach(self, goal: "GasFields", motion: float, matter: float) -> None:
        """Go those shares of the way to the goal's velocity, and to what it carries. The flow stays incompressible."""
        program = self._runtime.program("gas/approach.cl")
        program["approach_floats"](self.faces.length, self.faces.length, motion, goal.faces, self.faces)
        for name, share in (("flow", motion), ("scalars", matter), ("tint", matter)):
            if share and (own := self.state.get(name)) and (other := goal.state.get(name)):
                program["approach_quads"](own.length, own.length, share, other.buffer, own.buffer)

    def device_copy(self) -> FieldsCopy:
        copies = {name: self._runtime.empty(each.length, each.dtype, each.width) for name, each in self.state.items()}
        for name, array in self.state.items():
            self._runtime.copy(copies[name], array)
        return FieldsCopy(copies)

    def host_copy(self) -> Saved:
        """Each field by name, as [z][y][x]. A negative fuel marks a solid cell."""
        runtime, grid = self._runtime, self.grid
        scalars, flow = (read_quads(runtime, array, grid) for array in (self.scalars, self.flow))
        planes = runtime.download(self.faces)[: 3 * math.prod(face_shape(grid))].reshape(3, *face_shape(grid))
        saved = {name: scalars[..., lane] for name, lane in _SAVED_SCALARS.items()}
        saved |= {"velocity": flow[..., :3], "pressure": flow[..., 3], "totals": runtime.download(self.totals)}
        saved |= {f"across_{name}": planes[axis][self._faces_of(axis)] for axis, name in enumerate("xyz")}
        saved |= {"tint": read_quads(runtime, self.tint, grid)} if self.tint else {}
        return {name: np.ascontiguousarray(values) for name, values in saved.items()}

    def restore(self, saved: Any) -> None:
        if isinstance(saved, FieldsCopy):
            self._keep_tint("tint" in saved.arrays)
            for name, array in self.state.items():
                self._runtime.copy(array, saved.arrays[name])
            return
        cells = self.grid.size[::-1]
        scalars = {name: _checked(saved, name, cells, np.float16) for name in _SAVED_SCALARS}
        require(scalars["smoke"].min() >= 0, "smoke")
        require(scalars["heat"].min() >= _COLDEST, "heat")
        flow = _checked(saved, "velocity", (*cells, 3), np.float16), _checked(saved, "pressure", cells, np.float16)
        planes = np.zeros((3, *face_shape(self.grid)), np.float32)
        for axis, name in enumerate("xyz"):
            faces = planes[axis][self._faces_of(axis)]
            faces[...] = _checked(saved, f"across_{name}", faces.shape, np.float32, FASTEST)
        self._keep_tint("tint" in saved)
        if self.tint:
            self._upload(self.tint, _checked(saved, "tint", (*cells, 4), np.float16))
        self._upload(self.totals, _checked(saved, "totals", (TOTALS, 4), np.float32, 1e30))
        self._upload(self.scalars, np.stack(list(scalars.values()), axis=-1))
        self._upload(self.flow, np.concatenate([flow[0], flow[1][..., None]], axis=-1))
        self._upload(self.faces, planes)

    def _write_velocity(self, velocity: NDArray[np.float32], openings: NDArray[np.uint8]) -> None:
        """A face takes the mean of the cells on its two sides."""
        flow = np.zeros((*velocity.shape[:3], 4), np.float16)
        flow[..., :3] = velocity
        flow[openings == _SOLID_CELL] = 0
        planes = np.zeros((3, *face_shape(self.grid)), np.float32)
        for axis in range(3):
            along, opening = (
                np.moveaxis(velocity[..., axis], 2 - axis, 0),
                np.moveaxis(openings, 2 - axis, 0) >> 2 * axis,
            )
            faces = np.concatenate([along[:1], (along[:-1] + along[1:]) / 2, along[-1:]])
            faces *= np.concatenate([opening & 1, opening[-1:] >> 1 & 1])
            planes[axis][self._faces_of(axis)] = np.moveaxis(faces, 0, 2 - axis)
        self._upload(self.flow, flow)
        self._upload(self.faces, planes)

    def _faces_of(self, axis: int) -> tuple[slice, ...]:
        """The part of a plane that is in use."""
        return tuple(slice(cells + (along == axis)) for along, cells in enumerate(self.grid.size))[::-1]

    def _keep_tint(self, wanted: bool) -> None:
        self.tint = (self.tint or self._new_quads()) if wanted else None

    def _new_quads(self) -> Array:
        return self._runtime.zeros(_quads(self.grid), np.uint32, 2)

    def _upload(self, array: Array, values: NDArray[Any]) -> None:
        self._runtime.write(array, values)
        self._runtime.finish()  # which lets go of the host's copy


def face_floats(grid: GasGrid) -> int:
    return 3 * math.prod(face_shape(grid))


def _quads(grid: GasGrid) -> int:
    """With rows of an even length, so that a spare one holds the finest level of the pressure solve."""
    across, up, deep = grid.size
    return (across + across % 2) * up * deep


def _checked(saved: Any, name: str, shape: tuple[int, ...], dtype: type, most: float = 65504) -> NDArray[Any]:
    values: NDArray[Any] = part(saved, name, np.broadcast_to(dtype(0), shape))
    require(-most <= float(values.min()) and float(values.max()) <= most, name)
    return values
