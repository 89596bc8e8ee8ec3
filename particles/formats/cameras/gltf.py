"""A glTF file's camera, moved by its own animations and by those of the nodes that carry it."""

from pathlib import Path

import numpy as np

from particles.errors import SceneError
from particles.files import read_bytes
from particles.formats.cameras.samples import checked_track, chosen, sample_times
from particles.formats.readers import gltf
from particles.formats.readers.common import Doubles
from particles.formats.readers.geometry import MESH_BYTES
from particles.formats.readers.gltf_animation import key_times, sampled
from particles.formats.readers.gltf_buffers import GltfFile, Json
from particles.scene.camera_track import CameraTrack

_CUT = 1e-4  # seconds. A stepped key acts this early, since its time is a float32, and takes as long


def read_gltf_camera(path: Path, name: str) -> CameraTrack:
    # Not `open_gltf`: a camera needs no meshes, so it doesn't matter how those are compressed.
    file = GltfFile(read_bytes(path, MESH_BYTES, SceneError), path.parent)
    parents = dict(gltf.walk_nodes(file))
    chain = [chosen(_cameras(file, parents), name)]
    while (parent := parents[chain[-1]]) is not None:
        chain.append(parent)
    number = file.item("nodes", chain[0])["camera"]
    kind = file.item("cameras", number)["type"]
    lens = f"/cameras/{number}/{kind}"
    samplers = _samplers(file, {lens, *(f"/nodes/{index}" for index in chain)})
    keys = [key_times(file, sampler) for sampler in samplers.values()]
    cuts = [times for times, sampler in zip(keys, samplers.values(), strict=True) if _is_stepped(sampler)]
    times = sample_times(np.concatenate([[], *keys, *(cut - early for cut in cuts for early in (_CUT, 2 * _CUT))]))

    def animated(pointer: str, written: Json) -> Json:
        return written | {
            key: sampled(file, sampler, times + _CUT * _is_stepped(sampler), key == "rotation")
            for (owner, key), sampler in samplers.items()
            if owner == pointer
        }

    matrices = np.eye(4)[None]
    for index in chain:
        matrices = gltf.local_matrices(animated(f"/nodes/{index}", file.item("nodes", index))) @ matrices
    lenses = _lenses(animated(lens, file.item("cameras", number)[kind]), len(times))
    return checked_track(times, matrices, lenses, orthographic=kind == "orthographic")


def _cameras(file: GltfFile, parents: dict[int, int | None]) -> dict[str, int]:
    """Each node that has a camera, by its name. Blender 2 and 3 put the camera in a child, NAME_Orientation."""
    found: dict[str, int] = {}
    for index in parents:
        if "camera" in (node := file.item("nodes", index)):
            name = str(node.get("name") or file.item("cameras", node["camera"]).get("name") or index)
            name = name.removesuffix("_Orientation")
            found[f"{name} {index}" if name in found else name] = index
    return found


def _samplers(file: GltfFile, owners: set[str]) -> dict[tuple[str, str], Json]:
    """By what they move: a JSON pointer and a key. Each object may have its own animation, so all of them play."""
    found: dict[tuple[str, str], Json] = {}
    for animation in file.header.get("animations", ()):
        for channel in animation.get("channels", ()):
            target = channel["target"]
            pointer = target.get("extensions", {}).get("KHR_animation_pointer", {}).get("pointer")
            owner, _, key = (pointer or f"/nodes/{target.get('node')}/{target['path']}").rpartition("/")
            if owner in owners and key != "weights":
                found.setdefault((owner, key), animation["samplers"][channel["sampler"]])
    return found


def _is_stepped(sampler: Json) -> bool:
    return sampler.get("interpolation") == "STEP"


def _lenses(lens: Json, count: int) -> Doubles:
    lenses = np.zeros((count, 4))
    if "yfov" in lens:
        lenses[:, 0], lenses[:, 1] = np.tan(np.ravel(lens["yfov"]) / 2), np.ravel(lens.get("aspectRatio", 0))
    else:
        lenses[:, 0], lenses[:, 1] = np.ravel(lens["ymag"]), np.ravel(lens["xmag"]) / np.ravel(lens["ymag"])
    return lenses
