"""Shapes filled on a cubic lattice. Whatever is thinner than the spacing gets one layer."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from particles.errors import SceneError
from particles.formats.readers.common import Floats, stamp_of
from particles.formats.readers.numbers import count_within
from particles.formats.surface import surface_of
from particles.scene.shapes import Shaped

MOST_SITES = 4_000_000_000  # in a shape's bounding box
_BATCH = 1_000_000
_PROBES = 30_000

# Whether each of the places x, y, z, which broadcast together, is in the shape.
Test = Callable[[Floats, Floats, Floats], Any]


@dataclass(frozen=True)
class _Solid:
    size: tuple[float, ...]  # of its bounding box
    holds: Test | None = None  # None for the whole box
    centre: tuple[float, ...] = (0.0, 0.0, 0.0)

    def sites(self, spacing: float) -> list[int]:
        """Along each axis. The allowance is for sizes that are a whole number of spacings but for rounding."""
        return [max(math.floor(side / spacing + 1e-4), 1) for side in self.size]

    def places(self, spacing: float, indices: list[Any]) -> list[Floats]:
        return [
            np.asarray(centre + (index - (sites - 1) / 2) * spacing, np.float32)
            for centre, sites, index in zip(self.centre, self.sites(spacing), indices, strict=True)
        ]


def fills(group: Shaped) -> bool:
    return group.shape in _SOLIDS


def is_thin(group: Shaped, spacing: float) -> bool:
    """Whether it is filled with a single layer."""
    if not fills(group):
        return False
    hollow = group.hollow and group.shape in ("sphere", "box", "cone")
    return hollow or min(_SOLIDS[group.shape](group, spacing).sites(spacing)) == 1


def count(group: Shaped, spacing: float) -> int:
    """Exact for a box and for a small lattice; otherwise estimated from a sample of its sites."""
    return _count(group, spacing, group.file and stamp_of(group.file))


def fill(group: Shaped, spacing: float) -> Floats:
    """(n, 3), with x running fastest, then z, then y."""
    solid = _SOLIDS[group.shape](group, spacing)
    across, up, deep = solid.sites(spacing)
    if across * up * deep > MOST_SITES:
        raise SceneError(
            f"A {group.shape} group is too large to fill at a spacing of {spacing:g} m. "
            "Make it smaller; or, if a count sets the spacing, make it thicker or lower the count."
        )
    parts = []
    rows_at_once = max(_BATCH // across, 1)
    for first in range(0, up * deep, rows_at_once):
        rows = np.arange(first, min(first + rows_at_once, up * deep))[:, None]
        axes = solid.places(spacing, [np.arange(across), rows // deep, rows % deep])
        spread = np.broadcast_arrays(*axes)
        if solid.holds:
            kept = np.broadcast_to(solid.holds(*axes), spread[0].shape)
            parts.append(np.stack([axis[kept] for axis in spread], axis=1))
        else:
            parts.append(np.stack(spread, axis=2).reshape(-1, 3))
    return np.concatenate(parts)


@lru_cache(maxsize=1024)
def _count(group: Shaped, spacing: float, stamp: object) -> int:
    """`stamp` keeps the cache from outliving a change to the group's file."""
    solid = _SOLIDS[group.shape](group, spacing)
    sites = solid.sites(spacing)
    total = math.prod(sites)
    if solid.holds is None:
        return total
    if total <= _PROBES:
        return len(fill(group, spacing))
    indices = [np.floor(shares * along) for shares, along in zip(_probes(), sites, strict=True)]
    return round(total * float(np.mean(solid.holds(*solid.places(spacing, indices)))))


@lru_cache(maxsize=1)
def _probes() -> NDArray[np.float64]:
    """Points that cover the unit cube more evenly than random ones: multiples of an irrational step."""
    shares: NDArray[np.float64] = np.outer(1.2207440846057596 ** -np.arange(1.0, 4.0), np.arange(_PROBES) + 0.5) % 1
    return shares


def _closed(
    size: tuple[float, ...], depth: Test, hollow: bool, spacing: float, centre: tuple[float, ...] = (0.0, 0.0, 0.0)
) -> _Solid:
    """A shape from the depth of a place below its surface."""

    def holds(x: Floats, y: Floats, z: Floats) -> Any:
        below = depth(x, y, z)
        return (below >= 0) & (below < spacing) if hollow else below >= 0

    return _Solid(size, holds, centre)


def _sphere(group: Shaped, spacing: float) -> _Solid:
    radius = group.radius
    return _closed((2 * radius,) * 3, lambda x, y, z: radius - np.sqrt(x * x + (y * y + z * z)), group.hollow, spacing)


def _box(group: Shaped, spacing: float) -> _Solid:
    whole = _Solid(group.size)
    if not group.hollow:
        return whole
    wide, high, deep = ((sites / 2 - 1) * spacing for sites in whole.sites(spacing))
    return _Solid(group.size, lambda x, y, z: (abs(x) > wide) | (abs(y) > high) | (abs(z) > deep))


def _disc(group: Shaped, spacing: float) -> _Solid:
    radius = group.radius
    return _Solid((2 * radius, group.thickness, 2 * radius), lambda x, y, z: np.hypot(x, z) <= radius)


def _ring(group: Shaped, spacing: float) -> _Solid:
    tube = max(group.thickness, spacing) / 2
    width = 2 * (group.radius + tube)
    return _Solid((width, group.thickness, width), lambda x, y, z: np.hypot(np.hypot(x, z) - group.radius, y) <= tube)


def _cone(group: Shaped, spacing: float) -> _Solid:
    slope = math.atan2(group.radius, group.length)
    return _closed(
        (2 * group.radius, group.length, 2 * group.radius),
        lambda x, y, z: y * math.sin(slope) - np.hypot(x, z) * math.cos(slope),
        group.hollow,
        spacing,
        (0.0, group.length / 2, 0.0),
    )


def _line(group: Shaped, spacing: float) -> _Solid:
    width = group.thickness
    return _Solid((group.length, width, width), lambda x, y, z: np.hypot(y, z) <= width / 2)


def _mesh(group: Shaped, spacing: float) -> _Solid:
    from scipy.ndimage import map_coordinates

    from particles.formats.distance import PADDING, bake_distance

    assert group.file
    field = bake_distance(group.file, close_mouths=True)
    low, cell = field.minimum.astype(float) * group.scale, field.cell * group.scale
    cells = np.array(field.values.shape[::-1]) - 1

    def holds(*axes: Floats) -> Any:
        samples = np.broadcast_arrays(*((axis - first) / cell for axis, first in zip(axes, low, strict=True)))
        return map_coordinates(field.values, samples[::-1], order=1, mode="nearest") <= 0

    return _Solid(tuple((cells - 2 * PADDING) * cell), holds, tuple(low + cells * cell / 2))


def _pixels(group: Shaped, spacing: float) -> _Solid:
    """The pixels that have at least half of the greatest weight."""
    surface = surface_of(group)
    weights = np.diff(surface.cumulative, prepend=np.uint32(0))
    side = float(surface.corners[0, 1, 0] - surface.corners[0, 0, 0]) * group.scale
    corners = surface.corners[weights >= weights.max() / 2, 0, :2].astype(float) * group.scale
    low = corners.min(axis=0)
    cells = np.rint((corners - low) / side).astype(np.int64)
    marked = np.zeros(cells.max(axis=0) + 1, bool)
    marked[cells[:, 0], cells[:, 1]] = True
    size = np.array(marked.shape) * side

    def holds(x: Floats, y: Floats, z: Floats) -> Any:
        return marked[((x - low[0]) / side).astype(np.int64), ((y - low[1]) / side).astype(np.int64)]

    return _Solid((*size, group.thickness), holds, (*(low + size / 2), 0.0))


def _curve(group: Shaped, spacing: float) -> _Solid:
    """A tube that is wide enough to leave no gaps."""
    from scipy.spatial import KDTree

    start, end = (surface_of(group).corners[:, corner].astype(float) * group.scale for corner in range(2))
    radius = max(group.thickness / 2, 0.7 * spacing)
    pieces = np.ceil(np.linalg.norm(end - start, axis=1) * 4 / radius)
    pieces = np.ceil(pieces * min(_BATCH / pieces.sum(), 1)).astype(np.int64)
    owner = np.repeat(np.arange(len(start)), pieces)
    points = start[owner] + (end - start)[owner] * ((count_within(pieces) + 0.5) / pieces[owner])[:, None]
    tree, low, high = KDTree(points), points.min(axis=0), points.max(axis=0)

    def holds(*axes: Floats) -> Any:
        return tree.query(np.stack(np.broadcast_arrays(*axes), axis=-1), distance_upper_bound=radius)[0] < radius

    return _Solid(tuple(high - low + 2 * radius), holds, tuple((low + high) / 2))


_SOLIDS: dict[str, Callable[[Shaped, float], _Solid]] = {
    "point": lambda group, spacing: _Solid((0.0, 0.0, 0.0)),
    "sphere": _sphere,
    "box": _box,
    "disc": _disc,
    "ring": _ring,
    "cone": _cone,
    "line": _line,
    "mesh": _mesh,
    "picture": _pixels,
    "text": _pixels,
    "svg": _pixels,
    "curve": _curve,
}
