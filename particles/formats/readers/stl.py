"""STL, as text or binary. Its stored normals are often zero or wrong, so the winding decides.

The parser is ours because trimesh 5.2 takes 8 s for a million triangles of text, where the target is 5 s and this
takes 2 s. It also reads a binary file with padding at its end, or any file that is cut short, as an empty mesh.
"""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from particles.formats.readers.common import ContentError
from particles.formats.readers.geometry import TriangleMesh, checked_mesh
from particles.formats.readers.numbers import parse_numbers, pieces

_HEADER_BYTES = 84
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])


def parse_stl(data: bytes) -> TriangleMesh:
    # Binary files often begin with "solid" too, but the top byte of their count of triangles is zero.
    is_text = b"solid" in data[:_HEADER_BYTES].lower() and b"\0" not in data[:_HEADER_BYTES]
    vertices = _text_corners(data) if is_text else _binary_corners(data)
    return checked_mesh(vertices, np.arange(len(vertices)).reshape(-1, 3), None, None)


def _binary_corners(data: bytes) -> NDArray[Any]:
    count = int.from_bytes(data[_HEADER_BYTES - 4 : _HEADER_BYTES], "little")
    if len(data) < _HEADER_BYTES + count * _FACET.itemsize:
        raise ContentError(f"is cut short or isn't STL: its header promises {count:,} triangles. Export it again.")
    return np.frombuffer(data, _FACET, count, _HEADER_BYTES)["corners"].reshape(-1, 3)


def _text_corners(text: bytes) -> NDArray[Any]:
    corners = np.concatenate([_corners_in(piece.lower().replace(b"\r", b"\n")) for piece in pieces(text)])
    if len(corners) % 3 or b"endsolid" not in text[-1024:].lower():
        raise ContentError("is cut short, or a facet lacks 3 corners. Export it again.")
    return corners


def _corners_in(text: bytes) -> NDArray[Any]:
    """Neighbouring facets repeat their corners, so each distinct one is parsed only once."""
    distinct: dict[bytes, int] = {}
    order = [distinct.setdefault(corner, len(distinct)) for corner in re.findall(rb"vertex[ \t]+([-+.\dni].*)", text)]
    numbers = parse_numbers(b" ".join(distinct))
    if len(numbers) != 3 * len(distinct):
        raise ContentError("is cut short, or a corner lacks 3 numbers. Export it again.")
    return numbers.reshape(-1, 3).take(order, axis=0)
