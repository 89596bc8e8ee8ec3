"""Writing particles as NumPy, PLY, VTK and CSV files. docs/export.md lists their columns."""

import base64
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from particles.capture.points import Points
from particles.files import atomic_write

Columns = dict[str, NDArray[Any]]

_ROWS = 3 * 2**14  # at a time; a multiple of 3 keeps base64 free of padding
_EMITTER_SHIFT = np.uint64(56)
_CSV_FORMATS = {"float32": "%.9g", "float64": "%r"}  # nine digits hold any float32
_PLY_TYPES = {"float32": "float", "uint32": "uint", "uint8": "uchar"}
_VTK_TYPES = {"float32": "Float32", "float64": "Float64", "uint64": "UInt64", "int64": "Int64", "uint8": "UInt8"}


def write_points(path: Path, points: Points) -> None:
    with atomic_write(path) as draft, draft.open("wb") as file:
        WRITERS[path.suffix.lower()](file, points)


def _write_npz(file: BinaryIO, points: Points) -> None:
    arrays: dict[str, Any] = {**point_arrays(points), "time": np.float64(points.time)}
    np.savez(file, **arrays)


def _write_csv(file: BinaryIO, points: Points) -> None:
    write_csv_rows(file, point_columns(points, points.color), heading=True)


def write_csv_rows(file: BinaryIO, columns: Columns, *, heading: bool) -> None:
    if heading:
        file.write(f"{','.join(columns)}\n".encode())
    line = ",".join(_CSV_FORMATS.get(column.dtype.name, "%d") for column in columns.values()) + "\n"
    for rows in _records(columns):
        file.write("".join([line % row for row in rows.tolist()]).encode())


def _write_ply(file: BinaryIO, points: Points) -> None:
    """PLY has no 64-bit integers, so an id comes in two parts."""
    ids = points.state.id
    columns = point_columns(points, _srgb_bytes(points.color))
    columns |= {"id": ids.astype(np.uint32), "emitter": (ids >> _EMITTER_SHIFT).astype(np.uint8)}
    header = [
        "ply",
        "format binary_little_endian 1.0",
        f"comment time {points.time!r}",
        f"element vertex {len(ids)}",
        *(f"property {_PLY_TYPES[column.dtype.name]} {name}" for name, column in columns.items()),
        "end_header\n",
    ]
    file.write("\n".join(header).encode())
    for rows in _records(columns):
        file.write(rows.tobytes())


def _write_vtp(file: BinaryIO, points: Points) -> None:
    """One poly-vertex cell holds all the points: ParaView draws none that is in no cell."""
    count = len(points.state)
    arrays = point_arrays(points) | {"color": _srgb_bytes(points.color)}
    position = arrays.pop("position")
    cells = {"connectivity": np.arange(count, dtype=np.int64), "offsets": np.array([count] * bool(count), np.int64)}
    file.write(b'<?xml version="1.0"?>\n')
    file.write(b'<VTKFile type="PolyData" version="1.0" byte_order="LittleEndian" header_type="UInt64">\n<PolyData>\n')
    _write_section(file, "FieldData", {"TimeValue": np.array([points.time])})
    file.write(f'<Piece NumberOfPoints="{count}" NumberOfVerts="{bool(count):d}">\n'.encode())
    _write_section(file, "PointData", arrays, ' Vectors="velocity"')
    _write_section(file, "Points", {"position": position})
    _write_section(file, "Verts", cells)
    file.write(b"</Piece>\n</PolyData>\n</VTKFile>\n")


def _write_section(file: BinaryIO, tag: str, arrays: Columns, attributes: str = "") -> None:
    file.write(f"<{tag}{attributes}>\n".encode())
    for name, array in arrays.items():
        kind, components = _VTK_TYPES[array.dtype.name], array.shape[1] if array.ndim > 1 else 1
        shape = f'NumberOfComponents="{components}" NumberOfTuples="{len(array)}"'
        file.write(f'<DataArray Name="{name}" type="{kind}" {shape} format="binary">'.encode())
        data = array.nbytes.to_bytes(8, "little") + array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes()
        for start in range(0, len(data), _ROWS):
            file.write(base64.b64encode(data[start : start + _ROWS]))
        file.write(b"</DataArray>\n")
    file.write(f"</{tag}>\n".encode())


WRITERS: dict[str, Callable[[BinaryIO, Points], None]] = {
    ".npz": _write_npz,
    ".ply": _write_ply,
    ".vtp": _write_vtp,
    ".csv": _write_csv,
}


def point_arrays(points: Points) -> Columns:
    state = points.state
    motion = {"position": state.position, "velocity": state.velocity}
    return {**motion, "id": state.id, "age": state.age, "mass": state.mass, "color": points.color, "size": points.size}


def point_columns(points: Points, color: NDArray[Any]) -> Columns:
    state = points.state
    names = "x", "y", "z", "vx", "vy", "vz", "red", "green", "blue", "alpha"
    vectors = dict(zip(names, (*state.position.T, *state.velocity.T, *color.T), strict=True))
    return {**vectors, "size": points.size, "age": state.age, "mass": state.mass, "id": state.id}


def _records(columns: Columns) -> Iterator[NDArray[np.void]]:
    kind = [(name, column.dtype.newbyteorder("<")) for name, column in columns.items()]
    for start in range(0, len(columns["id"]), _ROWS):
        yield np.rec.fromarrays([column[start : start + _ROWS] for column in columns.values()], dtype=kind)


def _srgb_bytes(color: NDArray[np.float32]) -> NDArray[np.uint8]:
    encoded = np.clip(np.nan_to_num(color), 0, 1)
    light = encoded[:, :3]
    encoded[:, :3] = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return np.asarray(np.rint(255 * encoded), np.uint8)
