"""The sampled fields of a scene's forces and colliders, gathered in one array."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from particles.compute.structs import Packed, Struct
from particles.errors import SceneError
from particles.scene.colliders import Mesh
from particles.scene.forces import VectorField

LATTICE = Struct("Lattice", origin="float3", density="float3", last="uint3", start="uint")


@dataclass(frozen=True)
class Table:
    """Samples [z][y][x], the outer ones on the two corners."""

    values: NDArray[np.float32]
    low: Any
    high: Any

    @property
    def radius(self) -> float:
        """The distance from the origin to the farthest corner."""
        return float(np.linalg.norm(np.maximum(np.abs(self.low), np.abs(self.high))))

    @cached_property
    def solid(self) -> tuple[Any, Any]:
        """The lowest and highest corner of where a distance field is negative, to the nearest sample beyond."""
        inside, last = self.values.reshape(self.values.shape[:3]) < 0, np.array(self.values.shape[2::-1]) - 1
        lines = [np.flatnonzero(inside.any(axis=others)) for others in ((0, 1), (0, 2), (1, 2))]
        if not len(lines[0]):
            return self.low, self.high
        cell = np.subtract(self.high, self.low) / last
        return self.low + cell * [line[0] - 1 for line in lines], self.low + cell * [line[-1] + 1 for line in lines]

    def bounds(self, item: VectorField | Mesh) -> tuple[Any, Any]:
        if isinstance(item, Mesh):
            return self.low, self.high
        return item.min or self.low, item.max or self.high

    def lattice(self, item: VectorField | Mesh, start: int) -> Packed:
        low, high = self.bounds(item)
        last = [size - 1 for size in self.values.shape[2::-1]]
        density = [cells / max(top - bottom, 1e-12) for cells, bottom, top in zip(last, low, high, strict=True)]
        return LATTICE.pack(origin=low, density=density, last=last, start=start)


def table_of(item: VectorField | Mesh) -> Table:
    """Read or bake the item's samples. The readers keep what they have read."""
    if item.file is None:
        raise SceneError(f"The {item.kind} '{item.name}' has no file. Name one.")
    if isinstance(item, VectorField):
        from particles.formats.readers.field import read_field

        field = read_field(item.file)
        return Table(field.vectors, *(field.bounds or ((-1.0,) * 3, (1.0,) * 3)))
    from particles.formats.distance import bake_distance

    baked = bake_distance(item.file, item.resolution)
    return Table(baked.values, baked.minimum, baked.minimum + baked.cell * (np.array(baked.values.shape[::-1]) - 1))
