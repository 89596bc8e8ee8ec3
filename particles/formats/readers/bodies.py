"""A group's initial particles from a file: CSV, .npy, .npz or PLY."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from particles.errors import SceneError
from particles.files import read_bytes
from particles.formats.readers.arrays import ARRAY_BYTES, read_npy, read_npz
from particles.formats.readers.cache import cached
from particles.formats.readers.common import ContentError, Doubles, blaming, checked_doubles, suffix_among
from particles.formats.readers.ply import parse_elements
from particles.formats.readers.table import choose_columns, read_particle_table, unit_size
from particles.text import printable

BODY_SUFFIXES = (".csv", ".tsv", ".txt", ".npy", ".npz", ".ply")

_POSITION, _VELOCITY = ("x", "y", "z"), ("vx", "vy", "vz")
_COLUMNS_BY_WIDTH = {
    3: _POSITION,
    4: (*_POSITION, "mass"),
    6: _POSITION + _VELOCITY,
    7: (*_POSITION, *_VELOCITY, "mass"),
}


@dataclass(frozen=True, eq=False)
class Bodies:
    """Double precision, so that sizes in SI units and places far from the origin lose nothing."""

    position: Doubles  # (n, 3)
    velocity: Doubles  # (n, 3); 0 unless the file says
    mass: Doubles  # (n,); 1 unless the file says


@cached
def read_bodies(path: Path) -> Bodies:
    suffix = suffix_among(path, BODY_SUFFIXES, "particle list")
    with blaming(path, f"a list of particles in {suffix[1:].upper()} format"):
        if suffix == ".npz":
            return _from_arrays(read_npz(path, ("position", "velocity", "mass")))
        if suffix == ".npy":
            return _from_columns(_columns_of(read_npy(path)))
        if suffix == ".ply":
            return _from_columns(parse_elements(read_bytes(path, ARRAY_BYTES, SceneError)).get("vertex", {}))
        return _from_columns(read_particle_table(path))


def _columns_of(array: NDArray[Any]) -> dict[str, NDArray[Any]]:
    if array.dtype.names and array.ndim == 1:
        return {name: array[name] for name in array.dtype.names}
    if array.ndim != 2 or array.shape[1] not in _COLUMNS_BY_WIDTH:
        layouts = "; ".join(f"(n, {width}) for {' '.join(names)}" for width, names in _COLUMNS_BY_WIDTH.items())
        raise ContentError(f"its shape is {array.shape}. Use {layouts}.")
    return dict(zip(_COLUMNS_BY_WIDTH[array.shape[1]], array.T, strict=True))


def _from_columns(headed: Mapping[str, NDArray[Any]]) -> Bodies:
    texts, columns = list(headed), {}
    for place, heading in choose_columns(texts).items():
        size = unit_size(heading, f"column '{printable(texts[place])}'")
        columns[heading.name] = headed[texts[place]] if size == 1 else headed[texts[place]] * np.float64(size)
    if "x" not in columns or "y" not in columns:
        raise ContentError("has no particles with an x and a y.")
    zeros = np.zeros(len(columns["x"]))
    position, velocity = ([columns.get(name, zeros) for name in names] for names in (_POSITION, _VELOCITY))
    mass = columns.get("mass", zeros + 1)
    return _from_arrays({"position": np.stack(position, axis=1), "velocity": np.stack(velocity, axis=1), "mass": mass})


def _from_arrays(arrays: Mapping[str, NDArray[Any]]) -> Bodies:
    if "position" not in arrays:
        raise ContentError("has no array named 'position'. Write it with numpy.savez(file, position=...).")
    position = arrays["position"]
    if position.ndim != 2 or position.shape[1] != 3 or len(position) == 0:
        raise ContentError(f"the positions' shape is {position.shape}; it must be (n, 3), with n at least 1.")
    velocity = arrays.get("velocity", np.zeros(position.shape))
    mass = arrays.get("mass", np.ones(len(position)))
    for name, values, shape in (("velocity", velocity, position.shape), ("mass", mass, position.shape[:1])):
        if values.shape != shape:
            raise ContentError(f"the shape of '{name}' is {values.shape}; to match the positions it must be {shape}.")
    bodies = Bodies(
        checked_doubles(position, "the position of particle"),
        checked_doubles(velocity, "the velocity of particle"),
        checked_doubles(mass, "the mass of particle"),
    )
    if (bodies.mass < 0).any():
        raise ContentError(f"the mass of particle {np.argmax(bodies.mass < 0) + 1} is negative. Use 0 or more.")
    return bodies
