"""Writing OpenVDB files. The library has no wheel for all three desktops, so this writes its format directly.

A grid is a tree: a root, nodes of 32³ children, nodes of 16³, and leaves of 8³ voxels. A file lists each grid's nodes,
depth first, and then its leaves' values in the same order. Only active voxels are stored, without any codec.
scripts/check_blender.py reads these files back with OpenVDB itself.
"""

import hashlib
import math
import struct
import uuid
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from particles.capture.geometry.axes import Up, turned
from particles.formats.readers.common import Floats
from particles.scene.params import Vector

EMPTY = 1e-6  # a voxel with no more than this in it is inactive, and reads as 0
MOST_VOXELS = 4096  # along a side, so that one upper node holds them all

_MAGIC, _FILE_VERSION, _LIBRARY_VERSION = 0x56444220, 224, (10, 0)
_ACTIVE_VALUES_ONLY = 2  # OpenVDB's COMPRESS_ACTIVE_MASK
_REST_IS_BACKGROUND = b"\0"  # leads a node's values
_LEAF, _LOWER, _UPPER = 8, 16, 32  # along each side of a node
_BLOCK = _LEAF * _LOWER  # voxels along a lower node

Metadata = Mapping[str, str | bool | int | float | tuple[int, int, int]]


def write_vdb(file: BinaryIO, grids: Mapping[str, Floats], low: Vector, high: Vector, up: Up, time: float) -> None:
    """`grids` are [z][y][x] or [z][y][x][3], with cubic cells that fill the box from `low` to `high`."""
    shape = next(iter(grids.values())).shape[2::-1]
    cell = (high[0] - low[0]) / shape[0]
    first_centre = turned(np.array([low, high], np.float64), up).min(axis=0) + cell / 2
    # Programs tell files apart by this. It follows from what is written, so that an export repeats to the bit.
    digest = hashlib.blake2b(repr((low, high, up, time)).encode(), digest_size=16)
    for values in grids.values():
        digest.update(values[::4, ::4].tobytes())
    file.write(struct.pack("<qIII?", _MAGIC, _FILE_VERSION, *_LIBRARY_VERSION, True))
    file.write(str(uuid.UUID(bytes=digest.digest(), version=4)).encode())
    file.write(_metadata({"creator": "particles", "time": time, "up_axis": up}) + struct.pack("<i", len(grids)))
    for name, values in grids.items():
        by_xyz = values.swapaxes(0, 2) if up == "y" else np.moveaxis(values[::-1], 2, 0)
        _write_grid(file, name, turned(by_xyz, up) if name == "velocity" else by_xyz, first_centre, cell)


def _write_grid(file: BinaryIO, name: str, values: Floats, first_centre: NDArray[np.float64], cell: float) -> None:
    is_vector = values.ndim == 4
    active = np.abs(values) > EMPTY
    active = active[..., 0] | active[..., 1] | active[..., 2] if is_vector else active
    file.write(_text(name) + _text(f"Tree_{'vec3s' if is_vector else 'float'}_5_4_3") + _text(""))
    offsets_at = file.tell()
    file.write(bytes(24) + struct.pack("<I", _ACTIVE_VALUES_ONLY) + _metadata(_description(name, active, is_vector)))
    scales = [part for scale in (cell, cell, 1 / cell, 1 / cell**2, 0.5 / cell) for part in (scale,) * 3]
    file.write(_text("UniformScaleTranslateMap") + struct.pack("<18d", *first_centre, *scales))
    blocks = {place: masks for place in _block_places(active.shape) if (masks := _leaves(active, place)).any()}
    _write_topology(file, blocks, background=bytes(12 if is_vector else 4))
    values_at = file.tell()
    for place, masks in blocks.items():
        _write_values(file, masks, _leaves(values, place))
    end = file.tell()
    file.seek(offsets_at)
    file.write(struct.pack("<3q", offsets_at + 24, values_at, end))
    file.seek(end)


def _description(name: str, active: NDArray[np.bool_], is_vector: bool) -> Metadata:
    """What programs show of a grid before they load it, and how they must transform its vectors."""
    used = [np.flatnonzero(active.any(axis=others)) for others in ((1, 2), (0, 2), (0, 1))]
    (x0, x1), (y0, y1), (z0, z1) = ((int(along[0]), int(along[-1])) if len(along) else (0, -1) for along in used)
    transformed = "contravariant relative" if name == "velocity" else "invariant"
    kind = {"class": "unknown", "vector_type": transformed} if is_vector else {"class": "fog volume"}
    return {
        "name": name,
        **kind,
        "is_local_space": False,
        "file_bbox_min": (x0, y0, z0),
        "file_bbox_max": (x1, y1, z1),
        "file_voxel_count": int(np.count_nonzero(active)),
    }


def _block_places(shape: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    """Of the lower nodes, in the file's order."""
    return product(*(range(math.ceil(side / _BLOCK)) for side in shape))


def _leaves(values: NDArray[Any], place: tuple[int, ...]) -> NDArray[Any]:
    """One lower node's part of a grid, padded to whole leaves, as [leaf x][leaf y][leaf z][voxel]."""
    part = values[tuple(slice(index * _BLOCK, (index + 1) * _BLOCK) for index in place)]
    part = np.pad(part, [(0, -side % _LEAF) for side in part.shape[:3]] + [(0, 0)] * (part.ndim - 3))
    (x, y, z), rest = (side // _LEAF for side in part.shape[:3]), part.shape[3:]
    split = part.reshape(x, _LEAF, y, _LEAF, z, _LEAF, *rest)
    return np.moveaxis(split, (2, 4), (1, 2)).reshape(x, y, z, _LEAF**3, *rest)


def _write_topology(file: BinaryIO, blocks: Mapping[tuple[int, ...], NDArray[Any]], background: bytes) -> None:
    file.write(struct.pack("<i", 1) + background + struct.pack("<II", 0, bool(blocks)))  # buffers, tiles, children
    if not blocks:
        return
    children = np.zeros((_UPPER,) * 3, bool)
    children[tuple(np.transpose(list(blocks)))] = True
    file.write(bytes(12) + _node(children))  # its origin comes first
    for masks in blocks.values():
        used = masks.any(axis=3)
        file.write(_node(np.pad(used, [(0, _LOWER - side) for side in used.shape])) + _bits(masks[used]))


def _write_values(file: BinaryIO, masks: NDArray[Any], leaves: NDArray[Any]) -> None:
    used = masks.any(axis=3)
    masks, leaves = masks[used], leaves[used]
    bits, size = _bits(masks), _LEAF**3 // 8
    stored = memoryview(leaves[masks].astype("<f4", copy=False).tobytes())
    ends = np.cumsum([0, *(masks.sum(axis=1) * 4 * math.prod(leaves.shape[2:]))]).tolist()
    parts = (
        (bits[leaf * size : (leaf + 1) * size], _REST_IS_BACKGROUND, stored[ends[leaf] : ends[leaf + 1]])
        for leaf in range(len(masks))
    )
    file.write(b"".join(part for leaf in parts for part in leaf))


def _node(children: NDArray[np.bool_]) -> bytes:
    """Which children it has. None of its other places is active, so it stores no values."""
    return _bits(children) + bytes(children.size // 8) + _REST_IS_BACKGROUND


def _bits(mask: NDArray[Any]) -> bytes:
    return np.packbits(mask, bitorder="little").tobytes()


def _text(words: str) -> bytes:
    return _sized(words.encode())


def _sized(data: bytes) -> bytes:
    return struct.pack("<I", len(data)) + data


def _metadata(entries: Metadata) -> bytes:
    parts = [struct.pack("<I", len(entries))]
    for name, value in entries.items():
        if isinstance(value, str):
            kind, data = "string", value.encode()
        elif isinstance(value, tuple):
            kind, data = "vec3i", struct.pack("<3i", *value)
        else:
            kind, code = {bool: ("bool", "?"), int: ("int64", "<q")}.get(type(value), ("double", "<d"))
            data = struct.pack(code, value)
        parts += _text(name), _text(kind), _sized(data)
    return b"".join(parts)
