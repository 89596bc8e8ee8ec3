"""An emitter's shape as a gas takes it: with a volume, and no thinner than a cell."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from particles.formats.surface import SpawnSurface
from particles.scene.emitters import Emitter
from particles.scene.gas import GasGrid
from particles.scene.params import Vector

THINNEST = 1 / 64  # of the box's longest side: the thickness of what has none, so that no resolution changes it

_SMALLEST_BALL = 0.87  # the radius, in cells, of a ball that reaches a cell's centre wherever it is


@dataclass(frozen=True)
class SourceShape:
    emitter: Emitter  # with the sizes that kernels use
    volume: float  # as it is written, in m³
    widened: float  # and as kernels use it
    area: float  # of its surface
    reach: Vector  # from its centre, along its own axes; a sampled shape leaves this at 0


@lru_cache(maxsize=256)
def source_shape(emitter: Emitter, surface: SpawnSurface | None, grid: GasGrid) -> SourceShape:
    """Whatever is widened feeds less at each point, so that its total is the same at any resolution."""
    thin, cell = THINNEST * grid.longest, grid.cell
    hollow = emitter.hollow and emitter.shape in ("sphere", "box", "cone")
    flat = hollow or emitter.shape in ("cone", "mesh")  # these have no key for a thickness
    written = {
        "radius": thin if emitter.shape == "point" else emitter.radius or (0.0 if emitter.shape == "ring" else thin),
        "length": emitter.length or thin,
        "thickness": thin if flat else emitter.thickness or thin,
        "size": tuple(side or thin for side in emitter.size),
    }
    exact = emitter.model_copy(update=written | {"hollow": hollow})
    round_ = emitter.shape in ("ring", "line", "curve")
    least = {"radius": _SMALLEST_BALL * cell, "length": cell, "thickness": (1.5 if round_ else 1.0) * cell}
    sizes = {key: max(getattr(exact, key), size) for key, size in least.items()}
    wide = exact.model_copy(update=sizes | {"size": tuple(max(side, cell) for side in exact.size)})
    volume, area = _measure(exact, surface)
    return SourceShape(wide, max(volume, 1e-30), _measure(wide, surface)[0] + _rim(wide, cell), area, _reach(wide))


def _measure(shape: Emitter, surface: SpawnSurface | None) -> tuple[float, float]:
    """Its volume, and the area of its surface."""
    radius, length, thickness, (x, y, z) = shape.radius, shape.length, shape.thickness, shape.size
    if surface:
        return _measure_sampled(shape, surface)
    if shape.shape in ("ring", "line"):
        return _tube(length if shape.shape == "line" else math.tau * max(radius, thickness / 4), thickness)
    volume, area = {
        "box": (x * y * z, 2 * (x * y + y * z + z * x)),
        "disc": (math.pi * radius**2 * thickness, math.tau * radius * (radius + thickness)),
        "cone": (math.pi * radius**2 * length / 3, math.pi * radius * math.hypot(radius, length)),
    }.get(shape.shape, (4 / 3 * math.pi * radius**3, 4 * math.pi * radius**2))
    return area * thickness if shape.hollow else volume, area


def _rim(shape: Emitter, cell: float) -> float:
    """What a round shape gains from having its edge blurred over a cell."""
    curved = {
        "point": 4 * shape.radius,
        "sphere": 0.0 if shape.hollow else 4 * shape.radius,
        "line": shape.length,
        "ring": math.tau * shape.radius,
    }
    return curved.get(shape.shape, 0.0) * math.pi * cell**2 / 12


def _tube(length: float, thickness: float) -> tuple[float, float]:
    return length * math.pi * thickness**2 / 4, length * math.pi * thickness


def _measure_sampled(shape: Emitter, surface: SpawnSurface) -> tuple[float, float]:
    area, length = _extents(surface)
    if shape.shape == "curve":
        return _tube(length * shape.scale, shape.thickness)
    if not area:  # a point cloud
        return len(surface.cumulative) * shape.thickness**3, 6 * len(surface.cumulative) * shape.thickness**2
    return area * shape.scale**2 * shape.thickness, area * shape.scale**2 * (2 if surface.parallelograms else 1)


@lru_cache(maxsize=64)
def _extents(surface: SpawnSurface) -> tuple[float, float]:
    """The area of its patches, in which a faint pixel counts for less, and the length of their first edges."""
    origin, first, second = surface.corners.astype(np.float64).transpose(1, 0, 2)
    areas = np.linalg.norm(np.cross(first - origin, second - origin), axis=1)
    weights = np.diff(surface.cumulative, prepend=np.uint32(0))
    area = (areas * weights / weights.max()).sum() if surface.parallelograms else areas.sum() / 2
    return float(area), float(np.linalg.norm(first - origin, axis=1).sum())


def _reach(shape: Emitter) -> Vector:
    radius, skin = shape.radius + shape.thickness / 2, shape.thickness / 2
    x, y, z = (side / 2 + skin for side in shape.size)
    return {
        "box": (x, y, z),
        "disc": (radius, skin, radius),
        "ring": (radius, skin, radius),
        "line": (shape.length / 2, skin, skin),
        "cone": (radius, shape.length + skin, radius),
    }.get(shape.shape, (radius, radius, radius))
