"""Bakes an animated mesh into a grid of signed distances for each frame, and one of the surface's velocity."""

import math
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from particles.errors import SceneError
from particles.formats.distance import PADDING, DistanceField, bake_pose, extent_of
from particles.formats.readers.cache import cached
from particles.formats.readers.common import MIB, Floats
from particles.formats.readers.gltf_animation import Clip, read_clip
from particles.formats.surface import animated_surface

FIELD_BYTES = 256 * MIB
FRAME_RATES = (24, 12, 6)  # it is baked at the first of these at which it fits
MOST_FRAMES = 400
COARSENESS = 2  # cells of the distances to one of the velocities

_TRACERS = 4000  # points on the surface whose velocity is followed


@dataclass(frozen=True, eq=False)
class AnimatedField:
    """Evenly spaced frames, from the clip's start to its end. Each frame's grids are centred on the mesh."""

    distances: Floats  # [frame][z][y][x], negative inside
    velocities: Floats  # [frame][z][y][x][3], of the nearest surface, for each second of the clip
    minima: Floats  # (frames, 3): where sample [0][0][0] of both lies
    cell: float
    duration: float
    top_speeds: Floats  # (frames,)


@cached
def bake_animation(path: Path, name: str, resolution: int) -> AnimatedField:
    clip = read_clip(path, name)
    assert clip
    size = extent_of(path, clip.frames, clip.mesh.faces)
    samples = math.prod(np.ceil(size / size.max() * resolution) + 2 * PADDING + 2)
    most = min(FIELD_BYTES / (4 * samples * (1 + 3 / COARSENESS**3)), MOST_FRAMES)
    count = next((count for rate in FRAME_RATES if (count := math.ceil(clip.duration * rate) + 1) <= most), None)
    if count is None:
        raise SceneError(
            f"{path}: its animation of {clip.duration:.4g} s is too long to collide with at a resolution of "
            f"{resolution}, where the limit is {(most - 1) / FRAME_RATES[-1]:.3g} s. "
            "Shorten it, or lower the resolution."
        )
    surface, rng = animated_surface(path, name), np.random.default_rng(0)
    assert surface.faces is not None
    corners = surface.faces[np.searchsorted(surface.cumulative, np.linspace(0, 2**32 - 1, _TRACERS).astype(np.uint32))]
    weights = rng.dirichlet((1, 1, 1), _TRACERS).astype(np.float32)[..., None]

    def bake(share: float) -> tuple[DistanceField, Floats]:
        vertices = clip.pose(share)
        field = bake_pose(path, vertices, clip.mesh.faces, size, resolution)
        places, velocities = (
            (values[corners] * weights).sum(axis=1) for values in (vertices, _velocities(clip, share))
        )
        return field, _spread(field, places, velocities)

    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8), "baking") as pool:
        fields, velocities = zip(*pool.map(bake, np.linspace(0, 1, count)), strict=True)
    return AnimatedField(
        np.stack([field.values for field in fields]),
        np.stack(velocities),
        np.stack([field.minimum for field in fields]),
        fields[0].cell,
        clip.duration,
        np.array([np.linalg.norm(each, axis=-1).max() for each in velocities], np.float32),
    )


def _velocities(clip: Clip, share: float) -> Floats:
    """Return each vertex's, over the clip's own frames on either side."""
    reach = 1 / (len(clip.frames) - 1)
    before, after = max(share - reach, 0), min(share + reach, 1)
    velocities: Floats = (clip.pose(after) - clip.pose(before)) / np.float32((after - before) * clip.duration)
    return velocities


def _spread(field: DistanceField, places: Floats, velocities: Floats) -> Floats:
    """Return a coarse grid in which each sample has the mean velocity of the nearest tracers."""
    from scipy import ndimage

    shape = tuple(side // COARSENESS + 1 for side in field.values.shape)
    cells = np.rint((places - field.minimum) / (field.cell * COARSENESS)).astype(np.int64)[:, ::-1]
    numbers = np.ravel_multi_index(tuple(cells.T), shape, mode="clip")
    counts = np.bincount(numbers, minlength=math.prod(shape))
    sums = np.stack([np.bincount(numbers, axis, len(counts)) for axis in velocities.T], axis=1)
    means = (sums / np.maximum(counts, 1)[:, None]).reshape(*shape, 3).astype(np.float32)
    nearest = ndimage.distance_transform_edt(counts.reshape(shape) == 0, return_distances=False, return_indices=True)
    spread: Floats = means[tuple(nearest)]
    return spread
