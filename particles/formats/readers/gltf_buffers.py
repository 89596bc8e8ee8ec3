"""The container of a glTF or GLB file: its JSON, its buffers, and the accessors that give arrays from them."""

import base64
import json
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from particles.errors import InputError
from particles.files import read_bytes
from particles.formats.readers.common import ContentError
from particles.formats.readers.geometry import MESH_BYTES, MOST_VERTICES
from particles.text import printable

Json = dict[str, Any]

_COMPONENT_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5124: "<i4", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class GltfFile:
    """`header` is the file's JSON. A buffer is read when an accessor first needs it."""

    def __init__(self, data: bytes, folder: Path) -> None:
        self._folder = folder
        self._buffers: dict[int, memoryview] = {}
        self._binary_chunk = memoryview(b"")
        if data.startswith(b"glTF"):
            if int.from_bytes(data[8:12], "little") > len(data):
                raise ContentError("is cut short. Copy or export it again.")
            if data[4] == 1:
                raise ContentError("is glTF 1, which can't be read. Export it as glTF 2.")
            end = 20 + int.from_bytes(data[12:16], "little")
            data, self._binary_chunk = data[20:end], memoryview(data)[end + 8 :]
        self.header: Json = json.loads(data, parse_float=_number)
        if str(self.header.get("asset", {}).get("version", 2)).startswith("1"):
            raise ContentError("is glTF 1, which can't be read. Export it as glTF 2.")

    def item(self, kind: str, index: int) -> Json:
        """Return one of the file's "nodes", "meshes", "accessors" and so on."""
        items = self.header.get(kind, ())
        if not 0 <= index < len(items):
            raise ContentError(f"refers to number {index} of its {len(items):,} {kind}. Export it again.")
        found: Json = items[index]
        return found

    def array(self, index: int, decoded: NDArray[Any] | None = None) -> NDArray[Any]:
        """Return an accessor's values as (count, width). `decoded` stands in for its buffer view, after Draco."""
        accessor = self.item("accessors", index)
        count, width = accessor["count"], _WIDTHS[accessor["type"]]
        if not 0 <= count <= MOST_VERTICES:
            raise ContentError(f"promises more than the limit of {MOST_VERTICES:,} vertices. Decimate it.")
        dtype = np.dtype(_COMPONENT_TYPES[accessor["componentType"]])
        if decoded is not None:
            values = decoded
        elif "bufferView" in accessor:
            values = self._strided(accessor, dtype, count, width)
        elif "sparse" in accessor:
            values = np.zeros((count, width), dtype)
        else:
            raise ContentError(f"accessor {index} has no data. Export it again, without compression.")
        if sparse := accessor.get("sparse"):
            index_type = np.dtype(_COMPONENT_TYPES[sparse["indices"]["componentType"]])
            rows = self._strided(sparse["indices"], index_type, sparse["count"], 1)[:, 0]
            values = values.copy()
            values[rows] = self._strided(sparse["values"], dtype, sparse["count"], width)
        if accessor.get("normalized") and values.dtype.kind != "f":
            values = np.maximum(values / np.iinfo(dtype).max, -1)
        return values

    def view(self, index: int) -> memoryview:
        view = self.item("bufferViews", index)
        start, length = view.get("byteOffset", 0), view["byteLength"]
        data = self._buffer(view["buffer"])[start : start + length]
        if len(data) != length:
            raise ContentError("its buffer is cut short. Copy or export it again.")
        return data

    def _strided(self, source: Json, dtype: np.dtype[Any], count: int, width: int) -> NDArray[Any]:
        stride = self.item("bufferViews", source["bufferView"]).get("byteStride") or dtype.itemsize * width
        data = self.view(source["bufferView"])
        return np.ndarray((count, width), dtype, data, source.get("byteOffset", 0), (stride, dtype.itemsize))

    def _buffer(self, index: int) -> memoryview:
        if index not in self._buffers:
            uri = self.item("buffers", index).get("uri")
            self._buffers[index] = self._binary_chunk if uri is None else memoryview(self._fetch(uri))
        return self._buffers[index]

    def _fetch(self, uri: str) -> bytes:
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        try:
            return read_bytes(self._folder / unquote(uri), MESH_BYTES)
        except InputError as cause:
            raise ContentError(f"its buffer {printable(str(cause), 400)} Keep the two files together.") from cause


def _number(text: str) -> float:
    """glTF lets a count or an index be written as 2.0."""
    value = float(text)
    return int(value) if value.is_integer() and abs(value) < 2**31 else value
