"""One of a glTF file's animations, baked: where each vertex is in each frame, after morph targets, skins and nodes."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from particles.errors import SceneError, suggest
from particles.files import read_bytes
from particles.formats.readers import gltf
from particles.formats.readers.cache import cached
from particles.formats.readers.common import LARGEST_NUMBER, MIB, ContentError, Doubles, Floats, blaming
from particles.formats.readers.geometry import MESH_BYTES, TriangleMesh, check_size
from particles.formats.readers.gltf_buffers import GltfFile, Json
from particles.scene.playback import Playback
from particles.text import printable

CLIP_BYTES = 256 * MIB
FRAME_RATES = (60, 30, 15)  # a clip is baked at the first of these at which it fits

_PATHS = ("translation", "rotation", "scale", "weights")
_MATRIX_BYTES = 128


@dataclass(frozen=True, eq=False)
class Clip:
    """Evenly spaced frames, the first at time 0 and the last at the clip's end."""

    frames: Floats  # (frames, vertices, 3)
    mesh: TriangleMesh  # its faces and colours; the vertices are those of the first frame
    duration: float

    def pose(self, share: float) -> Floats:
        """Return the vertices at that share of the duration."""
        place = min(max(share, 0), 1) * (len(self.frames) - 1)
        frame = min(int(place), len(self.frames) - 2)
        vertices: Floats = self.frames[frame] + (self.frames[frame + 1] - self.frames[frame]) * np.float32(
            place - frame
        )
        return vertices


def clip_of(file: Path | None, playback: Playback) -> Clip | None:
    """Return the animation that plays, if any does."""
    return read_clip(file, playback.clip) if file and playback.plays(file) else None


@cached
def read_clip(path: Path, name: str = "") -> Clip | None:
    """Return the animation with that name or number; by default the first, or None if nothing moves."""
    with blaming(path, "an animated mesh in glTF format"):
        file = gltf.open_gltf(read_bytes(path, MESH_BYTES, SceneError), path.parent)
        animation = _chosen(file, name)
        samplers = {
            (channel["target"]["node"], channel["target"]["path"]): animation["samplers"][channel["sampler"]]
            for channel in animation.get("channels", ())
            if "node" in channel["target"] and channel["target"]["path"] in _PATHS
        }
        if not samplers:
            return None
        duration = max(float(key_times(file, sampler)[-1]) for sampler in samplers.values())
        return _baked(file, samplers, duration if duration > 0 else 1 / FRAME_RATES[0])


def _chosen(file: GltfFile, name: str) -> Json:
    animations: list[Json] = file.header.get("animations", [])
    if not name:
        return animations[0] if animations else {}
    names = {printable(str(item.get("name") or number), 200): item for number, item in enumerate(animations)}
    if found := names.get(name) or dict(zip(map(str, range(len(animations))), animations, strict=True)).get(name):
        return found
    remedy = suggest(name[:99], names) if names else "It has none: export it with its animations."
    raise ContentError(f"has no animation '{printable(name)}'. {remedy}")


def _baked(file: GltfFile, samplers: dict[tuple[int, str], Json], duration: float) -> Clip:
    uses = gltf.solid_uses(
        [
            (primitive, index)
            for index, _ in gltf.walk_nodes(file)
            if "mesh" in (node := file.item("nodes", index))
            for primitive in file.item("meshes", node["mesh"])["primitives"]
            if "POSITION" in primitive["attributes"]
        ]
    )
    parts, vertices, triangles = [], 0, 0
    for primitive, index in uses:
        part, copies = (
            gltf.read_primitive(file, primitive),
            gltf.instances_of(file, file.item("nodes", index), vertices),
        )
        vertices, triangles = vertices + len(part.vertices) * len(copies), triangles + len(part.faces) * len(copies)
        check_size(vertices, triangles)
        parts.append((primitive, index, part, copies))
    times = _frame_times(duration, 12 * vertices + _MATRIX_BYTES * len(file.header["nodes"]))
    nodes = {index: dict(file.item("nodes", index)) for index, _ in gltf.walk_nodes(file, every=True)}
    for (index, path), sampler in samplers.items():
        nodes[index].pop("matrix", None)
        nodes[index][path] = sampled(file, sampler, times, path == "rotation")
    worlds: dict[int | None, Doubles] = {None: np.eye(4)[None]}
    for index, parent in gltf.walk_nodes(file, every=True):
        worlds[index] = worlds[parent] @ gltf.local_matrices(nodes[index])

    frames, meshes, first = np.empty((len(times), vertices, 3), np.float32), [], 0
    for primitive, index, part, copies in parts:
        own = frames[:, first : first + len(part.vertices) * len(copies)]
        _pose(own, file, primitive, part, nodes[index], worlds[index][:, None] @ copies, worlds)
        matrices = np.eye(4)[None] if _is_skinned(primitive, nodes[index]) else worlds[index][0] @ copies
        meshes.append(gltf.placed(replace(part, normals=None), np.broadcast_to(matrices, copies.shape)))
        first += own.shape[1]
    mesh = replace(gltf.joined(meshes), vertices=frames[0])
    if not (frames.min() >= -LARGEST_NUMBER and frames.max() <= LARGEST_NUMBER):
        raise ContentError("its animation moves vertices to places that aren't finite. Export it again.")
    return Clip(frames, mesh, duration)


def _frame_times(duration: float, frame_bytes: int) -> Doubles:
    for rate in FRAME_RATES:
        if (count := max(math.ceil(duration * rate - 1e-3), 1) + 1) * frame_bytes <= CLIP_BYTES:
            return np.linspace(0, duration, count)
    raise ContentError(
        f"its animation of {duration:,.4g} s would take more than the limit of {CLIP_BYTES // MIB} MiB. "
        "Shorten it, decimate the mesh, or set animation.play = false."
    )


def key_times(file: GltfFile, sampler: Json) -> Doubles:
    times = file.array(sampler["input"])[:, 0].astype(np.float64)
    if not (len(times) and np.isfinite(times).all() and (np.diff(times) >= 0).all()):
        raise ContentError("an animation's key times don't rise. Export it again.")
    return times


def sampled(file: GltfFile, sampler: Json, times: Doubles, is_rotation: bool) -> Doubles:
    """Return a row of values for each time, by the formulas in appendix C of the glTF specification."""
    keys, kind = key_times(file, sampler), sampler.get("interpolation", "LINEAR")
    values = file.array(sampler["output"]).astype(np.float64).reshape(len(keys), 3 if kind == "CUBICSPLINE" else 1, -1)
    before = np.maximum(np.searchsorted(keys, times + 1e-6, side="right") - 1, 0)
    after = np.minimum(before + 1, len(keys) - 1)
    span = (keys[after] - keys[before])[:, None]
    share = np.clip((times - keys[before])[:, None] / np.where(span > 0, span, np.inf), 0, 1)
    start, end = (values[key, values.shape[1] // 2] for key in (before, after))
    if kind == "STEP":
        return np.asarray(start)
    if kind == "CUBICSPLINE":
        slopes = (1 - share) * values[before, 2] - share * values[after, 0]
        return np.asarray(start + (end - start) * share**2 * (3 - 2 * share) + span * share * (1 - share) * slopes)
    if not is_rotation:
        return np.asarray(start + (end - start) * share)
    cosine = (start * end).sum(axis=1, keepdims=True)
    angle = np.maximum(np.arccos(np.minimum(np.abs(cosine), 1)), 1e-6)  # the result needs no length of 1
    return np.asarray(start * np.sin((1 - share) * angle) + np.copysign(np.sin(share * angle), cosine) * end)


def _is_skinned(primitive: Json, node: Json) -> bool:
    return "skin" in node and "JOINTS_0" in primitive["attributes"]


def _pose(
    frames: Floats,
    file: GltfFile,
    primitive: Json,
    part: TriangleMesh,
    node: Json,
    placements: Doubles,
    worlds: dict[int | None, Doubles],
) -> None:
    """Fill in a primitive's `frames`. `placements` are its copies' matrices, for each frame or for all."""
    weights = np.array(node.get("weights", file.item("meshes", node["mesh"]).get("weights", ())), np.float32, ndmin=2)
    targets = primitive.get("targets", ())
    moving = [
        number
        for number, target in enumerate(targets[: weights.shape[1]])
        if "POSITION" in target and weights[:, number].any()
    ]
    check_size(len(moving) * len(part.vertices), 0)
    offsets = np.array([file.array(targets[number]["POSITION"]) for number in moving], np.float32).reshape(
        -1, part.vertices.size
    )
    influence = joints = None
    if _is_skinned(primitive, node):
        joints = _joint_matrices(file, file.item("skins", node["skin"]), worlds, len(frames))
        influence = _influence(file, primitive, len(part.vertices), joints.shape[1])
    for number, frame in enumerate(frames):
        places = part.vertices + (weights[number % len(weights), moving] @ offsets).reshape(-1, 3)
        if joints is None or influence is None:
            matrices = placements[number % len(placements)]
            frame[:] = (places @ matrices[:, :3, :3].mT + matrices[:, None, :3, 3]).reshape(-1, 3)
        else:  # a skin's joints place it, and its own node doesn't
            blended = (influence @ joints[number]).reshape(-1, 3, 4)
            skinned = np.einsum("vij,vj->vi", blended[..., :3], places) + blended[..., 3]
            frame[:] = np.tile(skinned, (placements.shape[1], 1))


def _joint_matrices(file: GltfFile, skin: Json, worlds: dict[int | None, Doubles], count: int) -> Floats:
    """Return (frames, joints, 12): the top three rows of what each joint does to a vertex."""
    joints = skin["joints"][: len(worlds)]
    matrices = np.stack([np.broadcast_to(worlds[joint][:, :3], (count, 3, 4)) for joint in joints], axis=1)
    if "inverseBindMatrices" in skin:
        matrices = matrices @ file.array(skin["inverseBindMatrices"]).reshape(-1, 4, 4).mT[: len(joints)]
    return matrices.reshape(count, -1, 12).astype(np.float32)


def _influence(file: GltfFile, primitive: Json, vertices: int, joints: int) -> Any:
    """Return a sparse matrix of each joint's weight on each vertex. A vertex's weights sum to 1."""
    from scipy.sparse import coo_array

    attributes, decoded = primitive["attributes"], gltf.decode_draco(file, primitive)[0]
    sets = [name.removeprefix("JOINTS") for name in attributes if name.startswith("JOINTS_")]
    numbers, weights = (
        np.hstack([file.array(attributes[kind + suffix], decoded.get(kind + suffix)) for suffix in sets])
        for kind in ("JOINTS", "WEIGHTS")
    )
    weights = weights.astype(np.float32)
    weights[~weights.any(axis=1), 0] = 1
    rows, columns = np.nonzero(weights)
    if numbers[rows, columns].max() >= joints:
        raise ContentError(f"a vertex names a joint that isn't among its skin's {joints:,}. Export it again.")
    shares = (weights / weights.sum(axis=1, keepdims=True))[rows, columns]
    return coo_array((shares, (rows, numbers[rows, columns].astype(np.int64))), (vertices, joints)).tocsr()
