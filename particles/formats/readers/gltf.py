"""glTF 2 and GLB, through trimesh: every mesh of the scene, placed by its nodes, as one."""

import io
import json
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from particles.errors import InputError
from particles.files import read_bytes
from particles.formats.readers.common import ContentError, Floats
from particles.formats.readers.geometry import MESH_BYTES, MOST_VERTICES, Mesh, check_indices, check_size, checked_mesh
from particles.text import printable

MOST_NODES = 100_000
_COMPRESSIONS = {"KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"}


class _Neighbours:
    """Hands trimesh the buffers that a .gltf file names, within our limits and with our messages."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def __getitem__(self, uri: str) -> bytes:
        try:
            return read_bytes(self._folder / unquote(uri), MESH_BYTES)
        except InputError as cause:
            raise ContentError(f"its buffer {printable(str(cause), 400)} Keep the two files together.") from cause


def parse_gltf(data: bytes, folder: Path) -> Mesh:
    from trimesh.exchange import gltf

    is_binary = data.startswith(b"glTF")
    if is_binary and int.from_bytes(data[8:12], "little") > len(data):
        raise ContentError("is cut short. Copy or export it again.")
    text = data[20 : 20 + int.from_bytes(data[12:16], "little")] if is_binary else data
    header = json.loads(text, parse_float=_number)
    _check_header(header)
    load: Any = gltf.load_glb if is_binary else gltf.load_gltf
    stream = io.BytesIO(data if is_binary else json.dumps(header).encode())
    scene = load(stream, resolver=_Neighbours(folder), skip_materials=True)
    placed = [(part, matrix) for part, matrix in _placed_parts(scene) if "entities" not in part]
    if any("faces" in part for part, _ in placed):
        placed = [(part, matrix) for part, matrix in placed if "faces" in part]
    check_size(*(sum(len(part.get(key, ())) for part, _ in placed) for key in ("vertices", "faces")))
    return _joined([_transformed(part, matrix) for part, matrix in placed])


def _number(text: str) -> float:
    """glTF lets a count or an index be written as 2.0."""
    value = float(text)
    return int(value) if value.is_integer() and abs(value) < 2**31 else value


def _check_header(header: dict[str, Any]) -> None:
    if compressed := _COMPRESSIONS.intersection(header.get("extensionsRequired", ())):
        raise ContentError(f"is compressed with {printable(min(compressed))}. Export it without compression.")
    nodes = header.get("nodes", ())
    if len(nodes) > MOST_NODES:
        raise ContentError(f"has {len(nodes):,} nodes; the limit is {MOST_NODES:,}. Join its objects.")
    if sum(abs(accessor["count"]) for accessor in header.get("accessors", ())) > 4 * MOST_VERTICES:
        raise ContentError(f"promises more than the limit of {MOST_VERTICES:,} vertices. Decimate it.")


def _placed_parts(scene: dict[str, Any]) -> list[tuple[dict[str, Any], Any]]:
    """Each use of a primitive, with its matrix to the world."""
    children: dict[str, list[dict[str, Any]]] = {}
    for edge in scene["graph"]:
        children.setdefault(edge["frame_from"], []).append(edge)
    placed, waiting = [], [(scene["base_frame"], np.eye(4))]
    while waiting:
        frame, above = waiting.pop()
        for edge in children.pop(frame, ()):  # popped, so that a loop of nodes ends
            matrix = above @ edge.get("matrix", np.eye(4))
            waiting.append((edge["frame_to"], matrix))
            if "geometry" in edge:
                placed.append((scene["geometry"][edge["geometry"]], matrix))
    return placed


def _transformed(part: dict[str, Any], matrix: Any) -> Mesh:
    linear = matrix[:3, :3]
    faces = np.asarray(part.get("faces", ()), np.int64).reshape(-1, 3)
    check_indices(faces, len(part["vertices"]), "vertex")
    normals = part.get("vertex_normals")
    return checked_mesh(
        part["vertices"] @ linear.T + matrix[:3, 3],
        faces[:, ::-1] if np.linalg.det(linear) < 0 else faces,  # a mirror turns the winding over
        None if normals is None else normals.reshape(part["vertices"].shape) @ np.linalg.pinv(linear),
        _colors(part),
    )


def _colors(part: dict[str, Any]) -> Floats | None:
    """glTF's vertex colours are linear already."""
    stored = part.get("vertex_colors", getattr(part.get("visual"), "vertex_attributes", {}).get("color"))
    if stored is None:
        return None
    colors = np.ones((len(part["vertices"]), 4), np.float32)
    colors[:, : stored.shape[1]] = stored / (1 if stored.dtype.kind == "f" else np.iinfo(stored.dtype).max)
    return colors


def _joined(parts: list[Mesh]) -> Mesh:
    if not parts:
        raise ContentError("its scene has no mesh. Export it again with the mesh selected.")
    firsts = np.cumsum([0] + [len(part.vertices) for part in parts], dtype=np.int32)

    def gathered(arrays: list[Floats | None], default: tuple[float, ...]) -> Floats | None:
        if all(array is None for array in arrays):
            return None
        filled = [np.tile(default, (n, 1)) if a is None else a for a, n in zip(arrays, np.diff(firsts), strict=True)]
        return np.concatenate(filled, dtype=np.float32)

    return Mesh(
        np.concatenate([part.vertices for part in parts]),
        np.concatenate([part.faces + first for part, first in zip(parts, firsts, strict=False)]),
        gathered([part.normals for part in parts], (0, 0, 0)),
        gathered([part.colors for part in parts], (1, 1, 1, 1)),
    )
