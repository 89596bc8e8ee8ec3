"""The grid that a sprite sheet states about itself, in the PNG text chunk "flipbook"."""

import json
from dataclasses import dataclass
from pathlib import Path

from particles.errors import SceneError
from particles.files import read_bytes
from particles.formats.readers.cache import cached
from particles.formats.readers.common import blaming
from particles.formats.readers.picture import PICTURE_BYTES, open_picture


@dataclass(frozen=True)
class SheetLayout:
    columns: int
    rows: int
    frames: int  # the cells that are filled, in reading order
    premultiplied: bool = False


_WHOLE_PICTURE = SheetLayout(1, 1, 1)


@cached
def read_sheet_layout(path: Path) -> SheetLayout:
    """Return a picture's own grid. If it states none, or one that can't be true of it, it is a single frame."""
    with blaming(path, "a PNG or JPEG picture"):
        picture = open_picture(read_bytes(path, PICTURE_BYTES, SceneError))
    try:
        stated = json.loads(picture.info["flipbook"])
        columns, rows, frames = stated["columns"], stated["rows"], stated["frames"]
    except (KeyError, TypeError, ValueError, RecursionError):
        return _WHOLE_PICTURE
    if not all(type(number) is int and number > 0 for number in (columns, rows, frames)):
        return _WHOLE_PICTURE
    fits = columns <= picture.width and rows <= picture.height and frames <= columns * rows
    return SheetLayout(columns, rows, frames, stated.get("premultiplied") is True) if fits else _WHOLE_PICTURE
