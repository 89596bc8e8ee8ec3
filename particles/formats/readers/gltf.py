"""glTF 2 and GLB: every mesh of the default scene, placed by its nodes, as one mesh.

The parser is ours because trimesh 5.2 misreads Khronos's own samples without a word: it leaves quantised positions
32,767 times too large, ignores sparse accessors and instances, and drops triangle fans. DracoPy decompresses Draco.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from particles.formats.readers.common import ContentError, Doubles, Floats, Integers
from particles.formats.readers.geometry import TriangleMesh, check_indices, check_size, checked_mesh
from particles.formats.readers.gltf_buffers import GltfFile, Json

MOST_NODES = 100_000
_POINTS, _TRIANGLES, _STRIP, _FAN = 0, 4, 5, 6  # a primitive's modes; the others are lines
_MESHOPT = {"EXT_meshopt_compression", "KHR_meshopt_compression"}
_AT_REST = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}

Use = TypeVar("Use")


def open_gltf(data: bytes, folder: Path) -> GltfFile:
    file = GltfFile(data, folder)
    if _MESHOPT.intersection(file.header.get("extensionsRequired", ())):
        raise ContentError("is compressed with meshopt, which can't be read. Export it with Draco or uncompressed.")
    if (nodes := len(file.header.get("nodes", ()))) > MOST_NODES:
        raise ContentError(f"has {nodes:,} nodes; the limit is {MOST_NODES:,}. Join its objects.")
    return file


def parse_gltf(data: bytes, folder: Path) -> TriangleMesh:
    file = open_gltf(data, folder)
    uses = [
        (primitive, np.concatenate(matrices))
        for mesh, matrices in _placements(file).items()
        for primitive in file.item("meshes", mesh)["primitives"]
        if "POSITION" in primitive["attributes"]
    ]
    parts, vertices, triangles = [], 0, 0
    for primitive, matrices in solid_uses(uses):
        part = read_primitive(file, primitive)
        vertices, triangles = vertices + len(part.vertices) * len(matrices), triangles + len(part.faces) * len(matrices)
        check_size(vertices, triangles)
        parts.append(placed(part, matrices))
    return joined(parts)


def solid_uses(uses: list[tuple[Json, Use]]) -> list[tuple[Json, Use]]:
    """Keep the primitives that are triangles or, if there are none, those that are points."""
    surfaces = [use for use in uses if use[0].get("mode", _TRIANGLES) in (_TRIANGLES, _STRIP, _FAN)]
    return surfaces or [use for use in uses if use[0].get("mode") == _POINTS]


def _placements(file: GltfFile) -> dict[int, list[Doubles]]:
    """Return each mesh's matrices to the world: an array of them for each node that uses the mesh."""
    placements: dict[int, list[Doubles]] = {}
    worlds: dict[int | None, Doubles] = {None: np.eye(4)}
    count = 0
    for index, parent in walk_nodes(file):
        node = file.item("nodes", index)
        worlds[index] = worlds[parent] @ local_matrices(node)[0]
        if "mesh" in node:
            local = instances_of(file, node, count)
            count += len(local)
            placements.setdefault(node["mesh"], []).append(worlds[index] @ local)
    return placements


def instances_of(file: GltfFile, node: Json, others: int) -> Doubles:
    """Return the matrix of each copy of a node's mesh, within the node. `others` counts the file's copies so far."""
    instancing = node.get("extensions", {}).get("EXT_mesh_gpu_instancing", {}).get("attributes", {})
    keys = instancing.keys() & {"TRANSLATION", "ROTATION", "SCALE"}
    check_size(others + max((file.item("accessors", instancing[key])["count"] for key in keys), default=0), 0)
    return local_matrices({key.lower(): file.array(instancing[key]) for key in keys})


def walk_nodes(file: GltfFile, every: bool = False) -> Iterator[tuple[int, int | None]]:
    """Yield the number of each node of the default scene, or of `every` node, and of its parent, which comes first."""
    nodes = file.header.get("nodes", ())
    if file.header.get("scenes") and not every:
        roots = file.item("scenes", file.header.get("scene", 0)).get("nodes", ())
    else:
        roots = sorted(set(range(len(nodes))).difference(*(node.get("children", ()) for node in nodes)))
    waiting: list[tuple[int, int | None]] = [(root, None) for root in reversed(roots)]
    seen = set()
    while waiting:
        index, parent = waiting.pop()
        if index in seen:  # a damaged file's nodes may form a loop
            continue
        seen.add(index)
        yield index, parent
        waiting += [(child, index) for child in reversed(file.item("nodes", index).get("children", ()))]


def local_matrices(node: Json) -> Doubles:
    """Return (n, 4, 4) matrices that scale, turn by a quaternion, and then move. Each part is one row or n rows."""
    if "matrix" in node or not node.keys() & _AT_REST.keys():
        return np.reshape(node.get("matrix", np.eye(4)), (1, 4, 4)).astype(np.float64).mT
    from scipy.spatial.transform import Rotation

    translation, rotation, scale = (np.array(node.get(*entry), np.float64, ndmin=2) for entry in _AT_REST.items())
    matrices = np.tile(np.eye(4), (max(len(translation), len(rotation), len(scale)), 1, 1))
    matrices[:, :3, :3] = Rotation.from_quat(rotation).as_matrix() * scale[:, None]
    matrices[:, :3, 3] = translation
    return matrices


def read_primitive(file: GltfFile, primitive: Json) -> TriangleMesh:
    decoded, indices = decode_draco(file, primitive)
    positions, normals, stored_colors = (
        file.array(primitive["attributes"][name], decoded.get(name)) if name in primitive["attributes"] else None
        for name in ("POSITION", "NORMAL", "COLOR_0")
    )
    assert positions is not None
    if positions.shape[1] != 3 or (normals is not None and normals.shape != positions.shape):
        raise ContentError("a mesh's positions and normals aren't matching lists of 3D vectors. Export it again.")
    mode = primitive.get("mode", _TRIANGLES)
    if indices is not None:
        mode = _TRIANGLES
    else:
        indices = file.array(primitive["indices"]) if "indices" in primitive else np.arange(len(positions))
    faces = _triangles(indices.ravel().astype(np.int64), mode)
    check_indices(faces, len(positions), "vertex")
    colors = None
    if stored_colors is not None:  # they are linear already
        colors = np.ones((len(positions), 4))
        full = 1 if stored_colors.dtype.kind == "f" else np.iinfo(stored_colors.dtype).max
        colors[:, : stored_colors.shape[1]] = stored_colors / full
    return checked_mesh(positions, faces, normals, colors)


def decode_draco(file: GltfFile, primitive: Json) -> tuple[dict[str, NDArray[Any]], NDArray[Any] | None]:
    """Return a compressed primitive's attributes by name, and its triangles. Any other primitive gives none."""
    if not (draco := primitive.get("extensions", {}).get("KHR_draco_mesh_compression")):
        return {}, None
    import DracoPy

    mesh = DracoPy.decode(bytes(file.view(draco["bufferView"])))
    arrays = {attribute["unique_id"]: attribute["data"] for attribute in mesh.attributes}
    return {name: arrays[number] for name, number in draco["attributes"].items()}, getattr(mesh, "faces", None)


def _triangles(indices: Integers, mode: int) -> Integers:
    if mode in (_POINTS, _TRIANGLES):
        return indices[: 0 if mode == _POINTS else None].reshape(-1, 3)
    at = np.arange(len(indices) - 2)
    odd = at % 2  # every other triangle of a strip is turned over, to keep the winding
    return indices[np.stack([0 * at, at + 1, at + 2] if mode == _FAN else [at, at + 1 + odd, at + 2 - odd], axis=1)]


def placed(part: TriangleMesh, matrices: Doubles) -> TriangleMesh:
    """Return one copy of `part` for each matrix, joined."""
    if not np.isfinite(matrices).all():
        raise ContentError("a node's transform isn't finite. Export it again.")
    linear = matrices[:, :3, :3]
    vertices = part.vertices @ linear.mT + matrices[:, None, :3, 3]
    is_mirrored = np.linalg.det(linear)[:, None, None] < 0  # a mirror turns the winding over
    firsts = len(part.vertices) * np.arange(len(matrices))[:, None, None]
    return checked_mesh(
        vertices.reshape(-1, 3),
        (np.where(is_mirrored, part.faces[:, ::-1], part.faces) + firsts).reshape(-1, 3),
        None if part.normals is None else (part.normals @ np.linalg.pinv(linear)).reshape(-1, 3),
        None if part.colors is None else np.tile(part.colors, (len(matrices), 1)),
    )


def joined(parts: list[TriangleMesh]) -> TriangleMesh:
    if not parts:
        raise ContentError("its scene has no mesh. Export it again with the mesh selected.")
    firsts = np.cumsum([0] + [len(part.vertices) for part in parts], dtype=np.int32)

    def gathered(arrays: list[Floats | None], default: tuple[float, ...]) -> Floats | None:
        if all(array is None for array in arrays):
            return None
        filled = [np.tile(default, (n, 1)) if a is None else a for a, n in zip(arrays, np.diff(firsts), strict=True)]
        return np.concatenate(filled, dtype=np.float32)

    return TriangleMesh(
        np.concatenate([part.vertices for part in parts]),
        np.concatenate([part.faces + first for part, first in zip(parts, firsts, strict=False)]),
        gathered([part.normals for part in parts], (0, 0, 0)),
        gathered([part.colors for part in parts], (1, 1, 1, 1)),
    )
