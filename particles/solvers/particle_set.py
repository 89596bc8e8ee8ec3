"""Particles on the device: a column for each of their declared attributes."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from particles.compute.array import Array
from particles.compute.program import Program
from particles.compute.runtime import Runtime
from particles.compute.structs import Packed
from particles.errors import MachineError
from particles.solvers.attributes import HEADER, Attribute, Attributes
from particles.solvers.drawable import RING
from particles.solvers.saved import Saved, is_tame, require, within

MOST_SLOTS = 2**32 - 2**16
ID_SHIFT = 56  # an id's top byte is its set's number

Columns = Mapping[str, Array]


@dataclass(frozen=True)
class DeviceParticles:
    """One particle set's own device memory, for a user's kernel. It is valid until the next step or edit."""

    solver: str
    slots: int  # launch this many work-items, and skip the slots that aren't alive
    buffers: dict[str, Any]  # pyopencl buffers, by the name of their main attribute
    header: str  # OpenCL C: PARTICLE_PARAMETERS, PARTICLES, is_alive, and get_NAME and set_NAME for each attribute
    arguments: tuple[Any, ...]  # to pass to a pyopencl kernel for PARTICLE_PARAMETERS


@dataclass(frozen=True)
class DeviceCopy:
    """A set's columns as they were at some moment, still on the device."""

    columns: Columns
    count: int
    capacity: int


class ParticleSet(ABC):
    """Subclasses are the allocators: they decide which slot a newborn takes, and what its id is."""

    def __init__(self, runtime: Runtime, attributes: Attributes, number: int) -> None:
        self.runtime, self.attributes, self.number = runtime, attributes, number
        self.columns: dict[str, Array] = {}
        self.capacity = 0
        self.count = 0  # of the slots that kernels must look at
        self.cursor = runtime.zeros(2, np.uint64, 2)  # two Ring structs; see kernels/spawning/children.cl
        self._storage = self.storage_program(runtime, attributes)

    @staticmethod
    def storage_program(runtime: Runtime, attributes: Attributes) -> Program:
        """A solver's `prepare` calls this, so that making a set compiles nothing."""
        text = "\n".join((attributes.header(), attributes.header("from_"), attributes.copier()))
        return runtime.program("particles/storage.cl", structs=[RING], headers={HEADER: text})

    @property
    def arguments(self) -> tuple[Any, ...]:
        """For PARTICLE_PARAMETERS."""
        return self.count, self.capacity, *map(self.columns.get, self.attributes.columns)

    def arguments_for(self, columns: Columns, count: int, capacity: int) -> tuple[Any, ...]:
        return count, capacity, *map(columns.get, self.attributes.columns)

    @abstractmethod
    def claim(self, births: int) -> Packed:
        """Set slots aside for newborns. Returns the Ring that says where the first goes, and what its id is."""

    @abstractmethod
    def living(self) -> tuple[NDArray[np.uint64], NDArray[np.intp]]:
        """The living particles' ids, rising, and their slots. It waits for the device."""

    def keep(self, optional: Collection[str]) -> None:
        """Add and drop optional columns. In a new one, every particle has the attribute's initial value."""
        wanted = self.attributes.required.union(optional)
        added = self._allocate(wanted - self.columns.keys(), self.capacity)
        if added:
            self._storage["initialise"](
                self.count, *self.arguments, *self.arguments_for(added, self.count, self.capacity)
            )
        self.columns = {name: column for name, column in self.columns.items() if name in wanted} | added

    def stored(self) -> list[Attribute]:
        return [attribute for attribute in self.attributes if attribute.column in self.columns]

    def download(self, name: str) -> NDArray[Any]:
        """An attribute's value in each slot. It waits for the device."""
        attribute = self.attributes.by_name[name]
        return self._view(attribute, self._download_column(attribute))

    def upload(self, name: str, values: NDArray[Any] | float, slots: NDArray[np.intp] | slice = slice(None)) -> None:
        attribute = self.attributes.by_name[name]
        column = self._download_column(attribute)
        self._view(attribute, column)[slots] = values
        if column.size:
            self.runtime.write(self.columns[attribute.column], column)
            self.runtime.finish()  # which lets go of the host's copy

    def read(self) -> dict[str, NDArray[Any]]:
        """The living particles' ids and public attributes, in order of id."""
        ids, slots = self.living()
        return {"id": ids} | {item.name: self.download(item.name)[slots] for item in self.stored() if item.public}

    def share(self, solver: str) -> DeviceParticles:
        buffers = {name: column.buffer for name, column in self.columns.items()}
        header = f"#ifndef ON_CPU\n#define ON_CPU {self.runtime.is_cpu:d}\n#endif\n{self.attributes.header()}\n"
        arguments = np.uint32(self.count), np.uint32(self.capacity), *map(buffers.get, self.attributes.columns)
        return DeviceParticles(solver, self.count, buffers, header, arguments)

    def host_copy(self) -> Saved:
        """Every attribute, by name."""
        return {attribute.name: np.ascontiguousarray(self.download(attribute.name)) for attribute in self.stored()}

    def device_copy(self) -> DeviceCopy:
        columns = self._allocate(self.columns, self.capacity)
        for name, column in columns.items():
            self.runtime.copy(column, self.columns[name])
        return DeviceCopy(columns, self.count, self.capacity)

    def _restore_copy(self, copy: DeviceCopy) -> None:
        if (self.capacity, self.columns.keys()) != (copy.capacity, copy.columns.keys()):
            self.columns = {}
            self.columns = self._allocate(copy.columns, copy.capacity)
        self.count, self.capacity = copy.count, copy.capacity
        for name, column in self.columns.items():
            self.runtime.copy(column, copy.columns[name])

    def _restore_attributes(self, saved: Any, capacity: int | None = None) -> None:
        """An attribute that `saved` lacks gets its initial value, so that new ones don't outdate old snapshots."""
        with within("particles"):
            require(isinstance(saved, dict) and isinstance(saved.get("position"), np.ndarray), "position")
            require(saved["position"].ndim == 2 and "velocity" in saved, "velocity")
            count = len(saved["position"])
            for name, values in saved.items():
                attribute = self.attributes.by_name.get(name)
                require(attribute and isinstance(values, np.ndarray), name)
                assert attribute
                require((values.shape, values.dtype) == ((count, *attribute.shape), attribute.dtype), name)
        self.columns = {}
        self.count, self.capacity = count, capacity or count
        names = self.attributes.required.union(self.attributes.by_name[name].column for name in saved)
        self.columns = self._allocate(names, self.capacity)
        self._storage["initialise"](count, *self.arguments_for({}, 0, 0), *self.arguments)
        for name, values in saved.items():
            self.upload(name, values)

    def _check_restored(self, saved: Saved) -> None:
        slots = self.living()[1]
        for name in ("position", "velocity"):
            require(is_tame(saved[name][slots]), f"particles.{name}")

    def _allocate(self, names: Collection[str], capacity: int) -> dict[str, Array]:
        if capacity > MOST_SLOTS:
            raise MachineError(
                f"An emitter needs room for {capacity:,} particles; the limit is {MOST_SLOTS:,}. "
                "Lower its rate or lifetime."
            )
        return {
            name: self.runtime.empty(capacity, column.main.dtype, column.lanes * column.main.length)
            for name, column in self.attributes.columns.items()
            if name in names
        }

    def _is_interleaved(self, attribute: Attribute) -> bool:
        return attribute.interleaved and not self.runtime.is_cpu

    def _download_column(self, attribute: Attribute) -> NDArray[Any]:
        rows = self.capacity if self._is_interleaved(attribute) else self.count
        return self.runtime.download(self.columns[attribute.column], rows)

    def _view(self, attribute: Attribute, column: NDArray[Any]) -> NDArray[Any]:
        """The attribute's part of a downloaded column, by slot."""
        if attribute.packed_with:
            return column[:, 3]
        if self.attributes.columns[attribute.name].packed:
            return column[:, :3]
        if self._is_interleaved(attribute):
            by_index = column.reshape(attribute.length, self.capacity, *attribute.shape[1:])
            return by_index.swapaxes(0, 1)[: self.count]
        return column.reshape(self.count, *attribute.shape)
