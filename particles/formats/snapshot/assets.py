"""The meshes, pictures, fields and code files that travel inside a snapshot."""

import base64
import hashlib
import json
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from particles import caches
from particles.errors import MachineError, SceneError
from particles.files import atomic_write, read_bytes
from particles.formats.inputs import needed_files
from particles.formats.readers.arrays import ARRAY_BYTES
from particles.formats.readers.common import blaming
from particles.formats.snapshot.tree import damaged
from particles.scene.model import Scene
from particles.scene.paths import replaced

MOST_FILES = 512

Files = dict[str, NDArray[np.uint8]]  # by name: the number keeps namesakes apart, and the suffix says the format

_NAME = re.compile(r"\d{1,3}-[A-Za-z0-9_.-]{0,79}[A-Za-z0-9_-]", re.ASCII)


def pack(scene: Scene) -> tuple[Scene, Files]:
    """Return the scene with bare names in place of its paths, and the files' contents by those names."""
    names: dict[Path, str] = {}
    for steps, path in needed_files(scene).items():
        plain = re.sub(r"^\d+-", "", re.sub(r"[^A-Za-z0-9_.-]|\.$", "_", path.name))[-80:] or "file"
        scene = replaced(scene, steps, Path(names.setdefault(path, f"{len(names)}-{plain}")))
    return scene, {name: np.frombuffer(_content(path), np.uint8) for path, name in names.items()}


def unpack(files: object, size: int) -> Path:
    """Write a snapshot's embedded assets into the cache, replacing damaged copies, and return their folder.

    It is named by their hash, so snapshots can share it. `size` is the snapshot's, which together they can't exceed.
    """
    if not isinstance(files, dict) or len(files) > MOST_FILES or not all(map(_is_file, files, files.values())):
        raise damaged("a file in it has no plain name, or no content")
    if sum(content.nbytes for content in files.values()) > size:
        raise damaged("the files in it overlap")
    digest = hashlib.sha256()
    for name, content in files.items():
        digest.update(f"{name}/{content.nbytes}/".encode())
        digest.update(content)
    folder = Path("snapshots", digest.hexdigest()[:32])
    try:
        return _place(caches.user_cache() / folder, files)
    except MachineError:
        return _place(caches.temporary_cache() / folder, files)


def _is_file(name: str, content: object) -> bool:
    return bool(_NAME.fullmatch(name)) and isinstance(content, np.ndarray) and content.dtype == np.uint8


def _place(folder: Path, files: Files) -> Path:
    for name, content in files.items():
        path = folder / name
        with suppress(OSError):
            if path.is_file() and path.read_bytes() == content.tobytes():
                continue
        with atomic_write(path, disposable=True) as part:
            part.write_bytes(content.tobytes())
    return folder


def _content(path: Path) -> bytes:
    """Return a file's bytes. A .gltf file comes with its external buffers embedded."""
    content = read_bytes(path, ARRAY_BYTES, SceneError)
    if path.suffix.lower() != ".gltf" or content.startswith(b"glTF"):
        return content
    with blaming(path, "glTF"):
        header = json.loads(content)
        for buffer in header.get("buffers", []):
            if not buffer.get("uri", "data:").startswith("data:"):
                data = read_bytes(path.parent / unquote(buffer["uri"]), ARRAY_BYTES, SceneError)
                buffer["uri"] = f"data:application/octet-stream;base64,{base64.b64encode(data).decode()}"
        return json.dumps(header).encode()
