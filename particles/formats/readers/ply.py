"""Stanford PLY, as text or binary, with every property kept by name: meshes and bodies both come in it.

The parser is ours because trimesh 5.2 refuses binary files that mix triangles and quads, and
headers whose lines end in CR, as Rhino writes them. It also reads a text file that is cut short as a smaller mesh.
"""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from particles.formats.readers.common import ContentError, Integers
from particles.formats.readers.geometry import TriangleMesh, checked_mesh, linear_colors
from particles.formats.readers.numbers import count_within, parse_numbers
from particles.formats.readers.polygons import triangulate
from particles.text import printable

HEADER_BYTES = 2**20
_HARMONIC_0 = 0.5 / np.pi**0.5  # the constant spherical harmonic
_ORDERS: dict[str, Any] = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
_CLASSIC_TYPES = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4", "float": "f4"}

Columns = dict[str, NDArray[Any]]


@dataclass
class _Property:
    name: str
    value: np.dtype[Any]
    length: np.dtype[Any] | None  # the type of a list's length


@dataclass
class _Element:
    name: str
    count: int
    properties: list[_Property] = field(default_factory=list)


def parse_ply(data: bytes) -> TriangleMesh:
    elements = parse_elements(data)
    vertex, face = elements.get("vertex", {}), elements.get("face", {})
    vertices = _stacked(vertex, "x", "y", "z")
    if vertices is None:
        raise ContentError("has no vertices with x, y and z. Export it again with the mesh selected.")
    name = next((name for name in ("vertex_indices", "vertex_index") if name in face), None)
    if name is None and face:
        raise ContentError("its faces have no vertex_indices. Export it again.")
    none = np.empty(0, np.int64)
    indices, sides = (face[name], face[f"{name} lengths"]) if name else (none, none)
    triangles, polygon_of = triangulate(vertices, indices, sides)
    mesh = checked_mesh(vertices, indices[triangles], _stacked(vertex, "nx", "ny", "nz"), _colors(vertex))
    face_colors = _colors(face)
    if face_colors is None or mesh.colors is not None:
        return mesh
    corners = mesh.faces.ravel()
    normals = None if mesh.normals is None else mesh.normals[corners]
    colors = np.repeat(face_colors[polygon_of], 3, axis=0)
    return checked_mesh(mesh.vertices[corners], np.arange(len(corners)).reshape(-1, 3), normals, colors)


def parse_elements(data: bytes) -> dict[str, Columns]:
    """Each element's properties. A list's items lie end to end, and "NAME lengths" says how long each list is."""
    # Where lines end in CR alone, an LF after the header is the first byte of the data.
    end = re.search(
        rb"(?i)\r[ \t]*end_header[ \t]*(\r|\n|\Z)|\n[ \t]*end_header[ \t]*(\r*\n|\r|\Z)", data[:HEADER_BYTES]
    )
    if not data.lstrip(b"\xef\xbb\xbf \r\n").lower().startswith(b"ply") or not end:
        raise ContentError("has no complete PLY header. Is it cut short, or another kind of file?")
    layout, elements = _parse_header(data[: end.start()].decode("latin-1").lower())
    body = _Body(data[end.end() :], layout == "ascii")
    return {element.name: body.read(element) for element in elements if element.count}


def _parse_header(header: str) -> tuple[str, list[_Element]]:
    layout = "ascii"
    elements: list[_Element] = []

    def dtype(name: str) -> np.dtype[Any]:
        return np.dtype(_CLASSIC_TYPES.get(name, name)).newbyteorder(_ORDERS[layout])

    for line in re.split(r"[\r\n]", header):
        match line.split():
            case ["format", name, *_] if name in _ORDERS and not elements:
                layout = name
            case ["element", name, count] if count.isdigit():
                elements.append(_Element(name, int(count)))
            case ["property", "list", length, value, name] if elements and _are_types(length, value):
                elements[-1].properties.append(_Property(name, dtype(value), dtype(length)))
            case ["property", value, name] if elements and _are_types(value):
                elements[-1].properties.append(_Property(name, dtype(value), None))
            # Other lines are remarks. Skipping a garbled declaration would shift or drop columns in silence.
            case [word, *_] if word == "format" or "element" in word or "property" in word:
                raise ContentError(f"its header line '{printable(line.strip())}' isn't PLY. Export it again.")
    return layout, [element for element in elements if element.properties]


def _are_types(*names: str) -> bool:
    sized = r"double|u?int(8|16|32|64)|float(16|32|64)"
    return all(name in _CLASSIC_TYPES or re.fullmatch(sized, name) for name in names)


class _Body:
    """The rows after the header. Text is parsed first, and then read like a binary file of doubles."""

    def __init__(self, data: bytes, is_text: bool) -> None:
        self._data = parse_numbers(data).tobytes() if is_text else data
        self._is_text = is_text
        self._offset = 0

    def read(self, element: _Element) -> Columns:
        least = sum(
            self._stored(each.value if each.length is None else each.length).itemsize for each in element.properties
        )
        self._require(self._offset + least * element.count, element)
        lengths = self._even_lengths(element)
        if lengths is None:
            lengths = self._walk(element, element.count)
        sizes = np.broadcast_to(self._row_sizes(element, lengths), element.count)
        places = self._offset + np.cumsum(sizes) - sizes
        self._offset += int(sizes.sum())
        self._require(self._offset, element)

        columns = {}
        for each, counts in zip(element.properties, lengths.T, strict=True):
            size = self._stored(each.value).itemsize
            items = places
            if each.length is not None:
                places = places + self._stored(each.length).itemsize
                columns[f"{each.name} lengths"] = all_counts = np.broadcast_to(counts, element.count)
                items = np.repeat(places, all_counts) + size * count_within(all_counts)
            values = self._view(each.value)[items]
            columns[each.name] = values if each.value.kind == "f" else _whole(values, each.name)
            places = places + size * counts
        return columns

    def _even_lengths(self, element: _Element) -> Integers | None:
        """Return the first row's list lengths if all rows share them. That is usual, and avoids a loop over rows."""
        lengths = self._walk(element, 1)
        stride, place = int(self._row_sizes(element, lengths)[0]), self._offset
        for each, count in zip(element.properties, lengths[0], strict=True):
            if each.length is not None:
                if (self._view(each.length)[place::stride][: element.count] != count).any():
                    return None
                place += self._stored(each.length).itemsize
            place += self._stored(each.value).itemsize * count
        return lengths

    def _walk(self, element: _Element, rows: int) -> Integers:
        """How many values each property has in each of the next `rows` rows."""
        steps = [
            (self._view(each.length).item, self._stored(each.length).itemsize, self._stored(each.value).itemsize)
            if each.length is not None
            else (None, 0, self._stored(each.value).itemsize)
            for each in element.properties
        ]
        lengths, place, end = [], self._offset, len(self._data)
        for _ in range(rows):
            for length_at, length_size, value_size in steps:
                count = int(length_at(place)) if length_at and place + length_size <= end else 1
                place += length_size + count * value_size
                if count < 0 or place > end:
                    raise _cut_short(element)
                lengths.append(count)
        return np.array(lengths, np.int64).reshape(rows, -1)

    def _row_sizes(self, element: _Element, lengths: Integers) -> Integers:
        fixed = sum(self._stored(each.length).itemsize for each in element.properties if each.length is not None)
        return np.asarray(
            fixed + lengths @ [self._stored(each.value).itemsize for each in element.properties], np.int64
        )

    def _stored(self, declared: np.dtype[Any]) -> np.dtype[Any]:
        return np.dtype(np.float64) if self._is_text else declared

    def _view(self, declared: np.dtype[Any]) -> NDArray[Any]:
        """Return a view of the data whose element i is the value of this type that starts at byte i."""
        stored = self._stored(declared)
        return np.ndarray((max(len(self._data) - stored.itemsize + 1, 0),), stored, self._data, strides=(1,))

    def _require(self, size: int, element: _Element) -> None:
        if size > len(self._data):
            raise _cut_short(element)


def _whole(values: NDArray[Any], name: str) -> Integers:
    whole = values.astype(np.int64)
    if (whole != values).any():
        raise ContentError(f"'{printable(name)}' has a value that isn't the whole number that its header promises.")
    return whole


def _cut_short(element: _Element) -> ContentError:
    promised = f"{element.count:,} '{printable(element.name)}' rows"
    return ContentError(f"is cut short: its header promises {promised}. Copy or export it again.")


def _stacked(columns: Columns, *names: str) -> NDArray[Any] | None:
    if any(name not in columns or f"{name} lengths" in columns for name in names):
        return None
    return np.stack([columns[name] for name in names], axis=1)


def _colors(columns: Columns) -> NDArray[Any] | None:
    for names in ("red green blue alpha", "r g b a", "diffuse_red diffuse_green diffuse_blue diffuse_alpha"):
        for channels in (4, 3):
            if (stored := _stacked(columns, *names.split()[:channels])) is not None:
                return linear_colors(stored)
    return _splat_colors(columns)


def _splat_colors(columns: Columns) -> NDArray[Any] | None:
    """A Gaussian splat stores its sRGB colour as spherical harmonics, and its opacity as a logit."""
    if (harmonics := _stacked(columns, "f_dc_0", "f_dc_1", "f_dc_2")) is None:
        return None
    colors = np.ones((len(harmonics), 4))
    colors[:, :3] = np.clip(0.5 + _HARMONIC_0 * harmonics, 0, 1)
    if "opacity" in columns:
        colors[:, 3] = 1 / (1 + np.exp(-columns["opacity"]))
    return linear_colors(colors)
