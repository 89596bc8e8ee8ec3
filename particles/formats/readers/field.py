"""Sampled vector fields: NumPy arrays, and the .fga files of Unreal, Houdini and Maya."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from particles.errors import SceneError
from particles.files import read_text
from particles.formats.readers.arrays import read_npy
from particles.formats.readers.cache import cached
from particles.formats.readers.common import MIB, ContentError, Floats, blaming, checked_floats, suffix_among
from particles.formats.readers.numbers import parse_numbers

FIELD_SUFFIXES = (".npy", ".fga")
FGA_BYTES = 256 * MIB
MOST_SAMPLES = 2**25

Point = tuple[float, float, float]


@dataclass(frozen=True, eq=False)
class SampledField:
    vectors: Floats  # [z][y][x][3]
    bounds: tuple[Point, Point] | None = None  # the least and the greatest corner, if the file says


@cached
def read_field(path: Path) -> SampledField:
    suffix = suffix_among(path, FIELD_SUFFIXES, "vector field")
    with blaming(path, "a vector field"):
        return _read_fga(path) if suffix == ".fga" else _read_array(path)


def _read_array(path: Path) -> SampledField:
    array = read_npy(path)
    if (array.ndim, *array.shape[-1:]) not in ((4, 3), (3, 2)) or array.size == 0:
        raise ContentError(f"its shape is {array.shape}; a field is [z][y][x][3], or [y][x][2] for a flat one.")
    _check_samples(math.prod(array.shape[:-1]))
    vectors = checked_floats(array, "sample")
    return SampledField(vectors if array.ndim == 4 else np.pad(vectors[None], ((0, 0), (0, 0), (0, 0), (0, 1))))


def _read_fga(path: Path) -> SampledField:
    """Numbers between commas: three counts, the two corners, then the vectors, x running fastest."""
    text = re.sub(r"#.*", "", read_text(path, FGA_BYTES, SceneError))
    numbers = parse_numbers(text.replace(",", " ").encode())
    if len(numbers) < 9:
        raise ContentError("is cut short: it should begin with 3 counts of samples and 2 corners. Export it again.")
    if not all(count >= 1 and count.is_integer() for count in numbers[:3]):
        raise ContentError("its first 3 numbers count the samples along x, y and z: they must be whole, and 1 or more.")
    across, up, deep = (int(count) for count in numbers[:3])
    _check_samples(across * up * deep)
    if len(numbers) - 9 != 3 * across * up * deep:
        raise ContentError(
            f"{across}×{up}×{deep} samples need {3 * across * up * deep:,} numbers after the corners, "
            f"but it has {len(numbers) - 9:,}. Is it cut short, or written with decimal commas?"
        )
    low, high = checked_floats(numbers[3:9].reshape(2, 3), "corner")
    if (low > high).any() or (low == high)[numbers[:3] > 1].any():
        raise ContentError("its first corner must lie below its second along x, y and z.")
    vectors = checked_floats(numbers[9:].reshape(deep, up, across, 3), "sample")
    return SampledField(vectors, (tuple(numbers[3:6].tolist()), tuple(numbers[6:9].tolist())))


def _check_samples(count: int) -> None:
    if count > MOST_SAMPLES:
        raise ContentError(f"has more than the limit of {MOST_SAMPLES:,} samples. Resample it on a coarser grid.")
