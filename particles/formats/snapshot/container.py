"""A snapshot's bytes: a tree of JSON values and arrays, with a version before it and a checksum after."""

import hashlib
import json
import math
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from particles.errors import SceneError
from particles.files import atomic_write, check_readable
from particles.formats.readers.common import MIB, ContentError

FORMAT = 1
MAGIC = b"PARTICLESNAP"
SNAPSHOT_BYTES = 256 * 1024 * MIB
INDEX_BYTES = 32 * MIB
DEEPEST = 16

_PREFIX = struct.Struct("<12sIQQ")  # the magic, the format, the index's length and the whole file's
_CHECKSUM_BYTES = 32
_ALIGNMENT = 16
_TYPES = {np.dtype(f"<{code}").str for code in ("f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8")}

Tree = dict[str, Any]


def damaged(detail: str) -> ContentError:
    return ContentError(f"is damaged: {detail}. Copy it again, or start from its scene.")


def write_tree(path: Path, tree: Tree) -> None:
    arrays: list[NDArray[Any]] = []

    def refer(value: NDArray[Any] | np.generic) -> object:
        if isinstance(value, np.generic):
            return value.item()
        start = sum(_aligned(array.nbytes) for array in arrays)
        arrays.append(np.ascontiguousarray(value, value.dtype.newbyteorder("<")))
        return {"$array": [arrays[-1].dtype.str, value.shape, start]}

    index = json.dumps(tree, default=refer).encode()
    index = index.ljust(_aligned(len(index)))
    length = _PREFIX.size + len(index) + sum(_aligned(array.nbytes) for array in arrays) + _CHECKSUM_BYTES
    checksum = hashlib.sha256()
    with atomic_write(path) as draft, draft.open("wb") as file:
        for piece in (_PREFIX.pack(MAGIC, FORMAT, len(index), length), index, *_padded(arrays)):
            checksum.update(piece)
            file.write(piece)
        file.write(checksum.digest())


def read_tree(path: Path) -> Tree:
    """Raises ContentError for what is wrong inside. The arrays are read-only."""
    check_readable(path, SNAPSHOT_BYTES, SceneError)
    with path.open("rb") as file:
        index_bytes = _check_prefix(file.read(_PREFIX.size), path.stat().st_size)
        file.seek(0)
        content = memoryview(file.read())
    body = content[:-_CHECKSUM_BYTES]
    if hashlib.sha256(body).digest() != content[-_CHECKSUM_BYTES:]:
        raise damaged("its checksum doesn't match")
    index_end = _PREFIX.size + index_bytes
    tree = _with_arrays(json.loads(bytes(body[_PREFIX.size : index_end])), body[index_end:], DEEPEST)
    if not isinstance(tree, dict):
        raise damaged("its index isn't a table")
    return tree


def _check_prefix(prefix: bytes, size: int) -> int:
    """The index's length."""
    if not MAGIC.startswith(prefix[: len(MAGIC)]):
        raise ContentError("isn't a snapshot. Make one with: particles export SCENE -o FILE.snapshot")
    if len(prefix) < _PREFIX.size:
        raise damaged("it is cut short")
    _, version, index_bytes, length = _PREFIX.unpack(prefix)
    if version > FORMAT:
        raise ContentError(
            f"has format {version}, which is newer than this version reads ({FORMAT}). "
            "Upgrade: pip install -U particles-cl"
        )
    if length != size:
        raise damaged(f"it {'is cut short, and ' * (size < length)}has {size:,} bytes where it says {length:,}")
    if index_bytes > INDEX_BYTES:
        raise damaged(f"its index is longer than the limit of {INDEX_BYTES // MIB} MiB")
    if version < 1:
        raise damaged("it has no format number")
    return int(index_bytes)


def _with_arrays(node: object, data: memoryview, depth: int) -> object:
    if depth < 0:
        raise damaged(f"its index nests more than {DEEPEST} deep")
    match node:
        case {"$array": [str(kind), list(shape), int(start)]}:
            return _array(kind, shape, start, data)
        case dict():
            return {key: _with_arrays(value, data, depth - 1) for key, value in node.items()}
        case list():
            return [_with_arrays(value, data, depth - 1) for value in node]
    return node


def _array(kind: str, shape: list[Any], start: int, data: memoryview) -> NDArray[Any]:
    if kind not in _TYPES or not 1 <= len(shape) <= 4 or not all(type(side) is int and side >= 0 for side in shape):
        raise damaged("an array isn't a table of plain numbers")
    end = start + math.prod(shape) * np.dtype(kind).itemsize
    if start < 0 or end > len(data):
        raise damaged("an array lies outside the file")
    return np.frombuffer(data[start:end], kind).reshape(shape)


def _padded(arrays: list[NDArray[Any]]) -> Iterator[bytes | memoryview]:
    for array in arrays:
        yield array.reshape(-1).view(np.uint8).data
        yield bytes(-array.nbytes % _ALIGNMENT)


def _aligned(size: int) -> int:
    return size + -size % _ALIGNMENT
