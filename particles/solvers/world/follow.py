"""The curve of a `follow` force, as kernels/world/follow.h searches it."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from particles.compute.structs import Struct
from particles.formats.curves import curve_lines
from particles.formats.readers.common import Doubles, Floats
from particles.formats.readers.svg import Polyline
from particles.scene.forces import Follow
from particles.solvers.world.tables import LATTICE

FOLLOW_MEMBERS: dict[str, str | Struct] = {"lattice": LATTICE, "segments": "uint"}

_CELLS = 32  # of the lattice, along the curve's longest side
_MARGIN = 8  # cells around the curve
_SEGMENTS_PER_CELL = 8
_MOST_SEGMENTS = 2**16


@dataclass(frozen=True, eq=False)
class CurveTable:
    """`values` has a lattice with the number of the segment nearest to each sample, and then the segments.

    A segment is its start and the number of its path's first segment, then the way to its end and how many segments
    the path has: negative if it is closed. A path's segments are equally long.
    """

    values: Floats
    origin: Doubles
    cell: float
    samples: tuple[int, ...]  # along x, y and z

    def members(self, start: int) -> dict[str, Any]:
        last = [count - 1 for count in self.samples]
        lattice = LATTICE.pack(origin=self.origin, density=[1 / self.cell] * 3, last=last, start=start)
        return {"lattice": lattice, "segments": start + int(np.prod(self.samples))}


def curve_table(force: Follow) -> CurveTable:
    return _table_of(curve_lines(force.file, force.points, force.smooth, force.closed))


@lru_cache(maxsize=16)
def _table_of(lines: tuple[Polyline, ...]) -> CurveTable:
    from scipy.spatial import KDTree

    every = np.concatenate([line.points for line in lines])
    low, size = every.min(axis=0), np.ptp(every, axis=0)
    cell = float(size.max()) / _CELLS
    ways = [np.concatenate([[0], np.linalg.norm(np.diff(line.points, axis=0), axis=1).cumsum()]) for line in lines]
    spacing = max(cell / _SEGMENTS_PER_CELL, sum(way[-1] for way in ways) / _MOST_SEGMENTS)
    paths, first = [], 0
    for line, way in zip(lines, ways, strict=True):
        count = max(round(way[-1] / spacing), 3)
        points = np.stack([np.interp(np.linspace(0, way[-1], count + 1), way, axis) for axis in line.points.T], axis=1)
        firsts, counts = np.full(count, first), np.full(count, -count if line.closed else count)
        paths.append(np.column_stack([points[:-1], firsts, np.diff(points, axis=0), counts]))
        first += count
    segments, origin = np.concatenate(paths), low - _MARGIN * cell
    samples = tuple(int(np.ceil(side / cell)) + 2 * _MARGIN + 1 for side in size)
    places = origin + cell * np.indices(samples[::-1]).reshape(3, -1).T[:, ::-1]
    nearest = KDTree(segments[:, :3] + segments[:, 4:7] / 2, leafsize=64).query(places)[1]
    return CurveTable(np.concatenate([nearest, segments.ravel()], dtype=np.float32), origin, cell, samples)
