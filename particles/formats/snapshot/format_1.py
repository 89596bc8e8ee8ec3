"""Reads format 1 snapshots: a header, a JSON index, the arrays' bytes, and the SHA-256 of all three."""

import hashlib
import math
import struct
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from particles.formats.snapshot.tree import (
    Tree,
    check_array_type,
    check_format,
    check_index_size,
    damaged,
    parse_index,
    with_arrays,
)

MAGIC = b"PARTICLESNAP"

_HEADER = struct.Struct("<12sIQQ")  # the magic, the format, the index's length and the whole file's
_CHECKSUM_BYTES = 32


def read_format_1(path: Path) -> Tree:
    content = memoryview(path.read_bytes())
    if len(content) < _HEADER.size:
        raise damaged("it is cut short")
    _, version, index_bytes, length = _HEADER.unpack_from(content)
    check_format(version)
    if length != (size := len(content)):
        raise damaged(f"it {'is cut short, and ' * (size < length)}has {size:,} bytes where it says {length:,}")
    check_index_size(index_bytes)
    body, index_end = content[:-_CHECKSUM_BYTES], _HEADER.size + index_bytes
    if hashlib.sha256(body).digest() != content[-_CHECKSUM_BYTES:]:
        raise damaged("its checksum doesn't match")
    index = parse_index(bytes(body[_HEADER.size : index_end]))
    return {**with_arrays(index, partial(_array, body[index_end:])), "format": 1}


def _array(data: memoryview, reference: Any) -> NDArray[Any]:
    kind, shape, start = reference
    dtype = np.dtype(str(kind))
    check_array_type(dtype)
    if not all(type(side) is int and side >= 0 for side in shape):
        raise damaged("an array isn't a table of plain numbers")
    end = start + math.prod(shape) * dtype.itemsize
    if start < 0 or end > len(data):
        raise damaged("an array lies outside the file")
    return np.frombuffer(data[start:end], dtype).reshape(shape)
