"""What a mesh, picture, sound, field or particle list becomes when it is dropped on the window."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from particles.errors import InputError
from particles.formats.readers.bodies import BODY_SUFFIXES, read_bodies
from particles.formats.readers.field import FIELD_SUFFIXES, read_field
from particles.formats.readers.fonts import FONT_SUFFIXES
from particles.formats.readers.mesh import MESH_SUFFIXES, read_mesh
from particles.formats.readers.picture import PICTURE_SUFFIXES
from particles.formats.readers.svg import SVG_SUFFIXES
from particles.formats.scene_file import SNAPSHOT_SUFFIX
from particles.formats.sound import SOUND_SUFFIXES, read_sound
from particles.formats.surface import picture_surface, svg_surface
from particles.scene.model import Scene
from particles.scene.solvers import SOLVERS
from particles.text import encodable

SCENE_SUFFIXES = (".toml", SNAPSHOT_SUFFIX)
IMPORTED_KINDS = ("mesh", "picture", "svg", "field", "file")

_SUFFIXES = {
    "mesh": MESH_SUFFIXES,
    "picture": PICTURE_SUFFIXES,
    "svg": SVG_SUFFIXES,
    "curve": SVG_SUFFIXES,
    "follow": SVG_SUFFIXES,
    "texture": PICTURE_SUFFIXES,
    "field": FIELD_SUFFIXES,
    "file": BODY_SUFFIXES,
    "sound": SOUND_SUFFIXES,
    "font": FONT_SUFFIXES,
    "code": (".cl", ".c", ".h", ".txt"),
}
_SHARE_OF_VIEW = 0.6  # of the picture's height that a new mesh or picture fills


@dataclass(frozen=True)
class Import:
    """An item to add."""

    table: str
    kind: str
    keys: dict[str, Any]


def suffixes_for(kind: str) -> tuple[str, ...]:
    """Of the files that an item of this kind or shape reads; none if it reads no file."""
    return _SUFFIXES.get(kind, ())


def choose_use(path: Path, scene: Scene, page: str) -> tuple[str, str]:
    """The table and the kind. Where a file has two uses, the open page decides."""
    suffix, source = (
        path.suffix.lower(),
        "group" if page == "group" or (SOLVERS[scene.solver].interacting and page != "emitter") else "emitter",
    )
    if suffix in SOUND_SUFFIXES:
        return "timeline", "sound"
    if suffix in MESH_SUFFIXES:
        return "collider" if page == "collider" else source, "mesh"
    if suffix in (*PICTURE_SUFFIXES, *SVG_SUFFIXES):
        return source, "svg" if suffix in SVG_SUFFIXES else "picture"
    if suffix in FIELD_SUFFIXES and (page != "group" or suffix not in BODY_SUFFIXES):
        return "force", "field"
    if suffix in BODY_SUFFIXES:
        return "group", "file"
    known = ", ".join(
        (
            *SCENE_SUFFIXES,
            *MESH_SUFFIXES,
            *PICTURE_SUFFIXES,
            *SVG_SUFFIXES,
            *SOUND_SUFFIXES,
            *FIELD_SUFFIXES,
            ".csv",
            ".npz",
        )
    )
    raise InputError(f"{path.name}: isn't a kind of file that can be opened here. These are: {known}.")


def read_import(path: Path, table: str, kind: str, scene: Scene) -> Import:
    """Reads the file, which may take seconds, and sizes and places the item to suit the scene's camera."""
    path, camera = path.resolve(), scene.camera
    height = _SHARE_OF_VIEW * 2 * camera.distance * float(np.tan(np.radians(camera.fov) / 2))
    keys: dict[str, Any] = {"file": path, "name": encodable(path.stem)}
    if kind == "mesh":
        vertices = read_mesh(path).vertices
        low, high = vertices.min(axis=0).astype(float), vertices.max(axis=0).astype(float)
        scale = _tidy(min(max(height / (float(np.max(high - low)) or height), 1e-6), 1e6))
        position = np.clip(np.subtract(camera.target, (low + high) / 2 * scale), -1e6, 1e6)
        keys |= {"scale": scale, "position": tuple(np.round(position, 3).tolist())}
    elif kind in ("picture", "svg"):
        (svg_surface if kind == "svg" else picture_surface)(path, "auto")
        keys |= {"scale": _tidy(height), "position": camera.target}
    elif kind == "sound":
        keys = {"sound": read_sound(path)}
    elif kind == "field":
        read_field(path)
    else:
        read_bodies(path)
    return Import(table, kind, keys)


def _tidy(number: float) -> float:
    return float(f"{number:.3g}")
