"""Storing a scene's large arrays in files, since scene text is no place for them."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np

from particles.files import atomic_write
from particles.scene.groups import Group
from particles.scene.model import Scene

_MOST_INLINE = 100  # particles in a group


def with_arrays_in_files(scene: Scene, folder: Path) -> Scene:
    """`scene` with each large `data` moved to an .npz `file` in `folder`, or `scene` itself if it has none."""
    if not any(map(_is_large, scene.group)):
        return scene
    groups = tuple(_stored(group, folder) if _is_large(group) else group for group in scene.group)
    return scene.model_copy(update={"group": groups})


def _is_large(group: Group) -> bool:
    return len(group.data.get("position", ())) > _MOST_INLINE


def _stored(group: Group, folder: Path) -> Group:
    if group.shape != "points":  # no other shape uses them
        return group.model_copy(update={"data": {}})
    arrays: dict[str, Any] = {name: array.values for name, array in group.data.items()}
    digest = hashlib.sha256()
    for name, values in arrays.items():
        digest.update(name.encode())
        digest.update(values)
    path = folder.resolve() / f"points-{digest.hexdigest()[:12]}.npz"
    if not path.exists():
        with atomic_write(path) as draft, draft.open("wb") as file:
            np.savez(file, **arrays)
    return group.model_copy(update={"data": {}, "file": path})
