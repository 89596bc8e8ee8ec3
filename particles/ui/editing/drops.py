"""What a mesh, picture, sound, field or particle list becomes when it is dropped on the window."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from particles.errors import InputError
from particles.formats.cameras.file import CAMERA_SUFFIXES
from particles.formats.readers.bodies import BODY_SUFFIXES, read_bodies
from particles.formats.readers.environment import ENVIRONMENT_SUFFIXES
from particles.formats.readers.field import FIELD_SUFFIXES, read_field
from particles.formats.readers.fonts import FONT_SUFFIXES
from particles.formats.readers.gltf_animation import clip_of
from particles.formats.readers.mesh import MESH_SUFFIXES, read_mesh
from particles.formats.readers.picture import PICTURE_SUFFIXES, read_picture
from particles.formats.readers.svg import SVG_SUFFIXES, draw_svg
from particles.formats.scene_file import SNAPSHOT_SUFFIX
from particles.formats.sound import SOUND_SUFFIXES, read_sound
from particles.formats.surface import MOST_ENTRIES_FROM_PIXELS, picture_surface, svg_surface
from particles.scene.geometry import basis
from particles.scene.model import Scene
from particles.scene.playback import Playback
from particles.scene.shapes import Weight
from particles.scene.solvers import SOLVERS
from particles.scene.view import Camera
from particles.text import encodable
from particles.ui.editing.framing import facing, half_height, tidy

SCENE_SUFFIXES = (".toml", SNAPSHOT_SUFFIX)
IMPORTED_KINDS = ("mesh", "picture", "svg", "field", "file")
GOAL = ("force", "goal")

_SUFFIXES = {
    "mesh": MESH_SUFFIXES,
    "picture": PICTURE_SUFFIXES,
    "svg": SVG_SUFFIXES,
    "curve": SVG_SUFFIXES,
    "follow": SVG_SUFFIXES,
    "texture": PICTURE_SUFFIXES,
    "environment": ENVIRONMENT_SUFFIXES,
    "field": FIELD_SUFFIXES,
    "file": BODY_SUFFIXES,
    "sound": SOUND_SUFFIXES,
    "camera.file": CAMERA_SUFFIXES,
    "font": FONT_SUFFIXES,
    "code": (".cl", ".c", ".h", ".txt"),
}
_FLAT = dict.fromkeys(PICTURE_SUFFIXES, "picture") | dict.fromkeys(SVG_SUFFIXES, "svg")
_SHARE_OF_VIEW = 0.6  # of the picture's height that a new mesh or picture fills
_WIDEST = 2.0  # a new picture's greatest width, as a multiple of that
_MOST_DARK = 0.1  # share of a logo; with more, its dark colours are lightened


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
    if suffix in _FLAT:
        return GOAL if page == "force" else (source, _FLAT[suffix])
    if suffix in FIELD_SUFFIXES and (page != "group" or suffix not in BODY_SUFFIXES):
        return "force", "field"
    if suffix in BODY_SUFFIXES:
        return "group", "file"
    known = ", ".join((*SCENE_SUFFIXES, *MESH_SUFFIXES, *_FLAT, *SOUND_SUFFIXES, *FIELD_SUFFIXES, ".csv", ".npz"))
    raise InputError(f"{path.name}: isn't a kind of file that can be opened here. These are: {known}.")


def could_be_goal(path: Path, page: str) -> bool:
    """Whether to ask, since the open page doesn't say which of its two uses a picture or an SVG is meant for."""
    return path.suffix.lower() in _FLAT and page not in ("force", "group")


def read_import(path: Path, table: str, kind: str, scene: Scene) -> Import:
    """Reads the file, which may take seconds, and sizes and places the item to suit the scene's camera."""
    path, camera = path.resolve(), scene.camera
    height = _SHARE_OF_VIEW * 2 * half_height(camera)
    keys: dict[str, Any] = {"file": path, "name": encodable(path.stem)}
    if kind == "mesh":
        clip = clip_of(path, Playback()) if table != "group" else None
        vertices = clip.frames[0] if clip else read_mesh(path).vertices
        low, high = vertices.min(axis=0).astype(float), vertices.max(axis=0).astype(float)
        scale = tidy(min(max(height / (float(np.max(high - low)) or height), 1e-6), 1e6))
        keys |= {"scale": scale, "position": _rounded(np.subtract(camera.target, (low + high) / 2 * scale))}
    elif kind in ("picture", "svg", "goal"):
        keys |= _logo_keys(path, camera)
    elif kind == "sound":
        keys = {"sound": read_sound(path)}
    elif kind == "field":
        read_field(path)
    else:
        read_bodies(path)
    return Import(table, kind, keys)


def _logo_keys(path: Path, camera: Camera) -> dict[str, Any]:
    """A logo on white paper is found by its darkness. It is sized and centred by what it shows, without its margins."""
    shape = "svg" if path.suffix.lower() in SVG_SUFFIXES else "picture"
    pixels = draw_svg(path) if shape == "svg" else read_picture(path, MOST_ENTRIES_FROM_PIXELS)
    inner = pixels[1:-1, 1:-1] if min(pixels.shape[:2]) > 2 else pixels
    is_opaque = inner[..., 3].min() > 0.99
    is_on_paper = np.median(np.concatenate([inner[0], inner[-1], inner[:, 0], inner[:, -1]]).min(axis=1)) > 0.9
    weight: Weight = "darkness" if is_on_paper and is_opaque and inner.min() < 0.8 else "auto"
    surface = (svg_surface if shape == "svg" else picture_surface)(path, weight)
    low, high = surface.corners.min(axis=(0, 1)).astype(float), surface.corners.max(axis=(0, 1)).astype(float)
    width, height, _ = high - low
    scale = tidy(_SHARE_OF_VIEW * 2 * half_height(camera) / max(height, width / _WIDEST))
    place = facing(camera)
    position = place["position"] - scale * (low + high) / 2 @ np.array(basis(place["rotation"]))
    is_dark = (weight == "darkness" or not is_opaque) and surface.dark_share > _MOST_DARK
    keys = {"shape": shape, "weight": weight, "lighten": is_dark, "scale": scale}
    return keys | place | {"position": _rounded(position)}


def _rounded(position: NDArray[np.float64]) -> tuple[float, ...]:
    return tuple((np.round(np.clip(position, -1e6, 1e6), 3) + 0.0).tolist())
