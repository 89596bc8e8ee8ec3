"""Every file that a scene refers to, whether or not it is in use just now."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from particles.files import read_bytes
from particles.formats.readers.arrays import ARRAY_BYTES
from particles.scene.model import Scene
from particles.scene.params import Model
from particles.scene.paths import Step


def file_references(scene: Scene) -> dict[tuple[Step, ...], Path]:
    """Return each file by the path of the key that names it. Unlike `named_files`, this includes muted items."""
    return dict(_references(scene, ()))


def input_files(scene: Scene) -> list[Path]:
    """Return the files that `scene` names, and the buffers and pictures that its .gltf files name in turn."""
    files = list(file_references(scene).values())
    for path in [path for path in files if path.suffix.lower() == ".gltf"]:
        with suppress(Exception):  # the mesh's reader says what is wrong with it
            header = json.loads(read_bytes(path, ARRAY_BYTES))
            uris = (part.get("uri", "data:") for part in header.get("buffers", []) + header.get("images", []))
            files += [path.parent / unquote(uri) for uri in uris if not uri.startswith("data:")]
    return files


def _references(node: object, steps: tuple[Step, ...]) -> Iterator[tuple[tuple[Step, ...], Path]]:
    if isinstance(node, Path):
        yield steps, node
    elif isinstance(node, Model):
        for key, value in node:
            yield from _references(value, (*steps, key))
    elif isinstance(node, tuple):
        for index, value in enumerate(node):
            yield from _references(value, (*steps, index))
