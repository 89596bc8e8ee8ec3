"""Writing the camera of an export or a render, so that a 3-D program or a compositor sees what the picture shows."""

import base64
import json
import math
import struct
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from particles.capture.geometry.axes import Up
from particles.errors import InputError
from particles.extras import require_usd
from particles.files import atomic_write, check_writable
from particles.formats.cameras.file import USD_SUFFIXES
from particles.formats.cameras.samples import continuous
from particles.render.camera import View
from particles.scene.playback import ANIMATED_SUFFIXES

_FLOAT = 5126  # glTF's number for float32
_POINTER = "KHR_animation_pointer"


def check_camera_path(path: Path, inputs: Collection[Path]) -> None:
    suffixes = (*USD_SUFFIXES, *ANIMATED_SUFFIXES)
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: --write-camera writes USD or glTF. Use one of {', '.join(suffixes)}.")
    if path.suffix.lower() in USD_SUFFIXES:
        require_usd()
    check_writable(path, inputs)


def write_camera(path: Path, views: Mapping[float, View], rate: float, up: Up = "y") -> None:
    """`views` are by frame, at `rate` frames a second. In glTF, y is always up."""
    suffix = path.suffix.lower()
    with atomic_write(path) as part:
        if suffix in USD_SUFFIXES:
            from particles.capture.geometry.usd.camera import write_usd_camera

            write_usd_camera(part, views, rate, up)
        else:
            part.write_bytes(_container(*_gltf(views, rate), binary=suffix == ".glb"))


def _gltf(views: Mapping[float, View], rate: float) -> tuple[dict[str, Any], bytes]:
    from scipy.spatial.transform import Rotation

    first = next(iter(views.values()))
    kind = "orthographic" if first.orthographic else "perspective"
    axes = np.array([(view.right, view.up, np.negative(view.forward)) for view in views.values()]).mT
    node = {
        "translation": np.array([view.eye for view in views.values()]),
        "rotation": continuous(Rotation.from_matrix(axes).as_quat()),
    }
    channels: list[tuple[object, Any]] = [({"node": 0, "path": key}, values) for key, values in node.items()]
    lenses = [_lens(view) for view in views.values()]
    for key in lenses[0]:
        if np.ptp(values := np.array([[lens[key]] for lens in lenses])):
            target = {"path": "pointer", "extensions": {_POINTER: {"pointer": f"/cameras/0/{kind}/{key}"}}}
            channels.append((target, values))
    times = np.array(list(views), np.float64)[:, None] / rate
    arrays = [array.astype("<f4") for array in (times, *(values for _, values in channels))]
    starts = np.cumsum([0, *(array.nbytes for array in arrays)]).tolist()
    clipping = {"znear": min(view.near for view in views.values()), "zfar": max(view.far for view in views.values())}
    header = {
        "asset": {"version": "2.0", "generator": "particles"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "Camera", "camera": 0} | {key: values[0].tolist() for key, values in node.items()}],
        "cameras": [{"name": "Camera", "type": kind, kind: lenses[0] | clipping}],
        "animations": [
            {
                "name": "Camera",
                "samplers": [{"input": 0, "output": index + 1} for index in range(len(channels))],
                "channels": [{"sampler": index, "target": target} for index, (target, _) in enumerate(channels)],
            }
        ],
        "accessors": [
            {"bufferView": 0, "byteOffset": start, "componentType": _FLOAT, "count": len(array)}
            | {"type": f"VEC{array.shape[1]}" if array.shape[1] > 1 else "SCALAR"}
            | {"min": array.min(axis=0).tolist(), "max": array.max(axis=0).tolist()}
            for array, start in zip(arrays, starts, strict=False)
        ],
        "bufferViews": [{"buffer": 0, "byteLength": starts[-1]}],
        "buffers": [{"byteLength": starts[-1]}],
    }
    zooms = {"extensionsUsed": [_POINTER]} if len(channels) > len(node) else {}
    return header | zooms, b"".join(array.tobytes() for array in arrays)


def _lens(view: View) -> dict[str, float]:
    width, height = (side / 2 / view.focal for side in view.size)
    if view.orthographic:
        return {"xmag": width * view.distance, "ymag": height * view.distance}
    return {"yfov": 2 * math.atan(height), "aspectRatio": view.size[0] / view.size[1]}


def _container(header: dict[str, Any], buffer: bytes, *, binary: bool) -> bytes:
    if not binary:
        header["buffers"][0]["uri"] = f"data:application/octet-stream;base64,{base64.b64encode(buffer).decode()}"
        return json.dumps(header, indent=1).encode()
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(buffer), b"BIN\0") + buffer
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
