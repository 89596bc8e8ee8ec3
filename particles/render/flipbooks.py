"""The frames that a look's sprites show, whether they come from a file or are built in."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from particles.formats.readers.picture import read_picture
from particles.formats.readers.sheet_layout import SheetLayout, read_sheet_layout
from particles.render.generated_sprites import generated_frames
from particles.scene.look import GENERATED_SHAPES, Look

_NO_GRID = (1, 1)


@dataclass(frozen=True)
class FlipbookKey:
    """Looks with equal keys show the same frames."""

    source: Path | str  # a file, or the name of a generated shape
    grid: tuple[int, int] = _NO_GRID  # the columns and rows that the look asks for


def flipbook_key(look: Look) -> FlipbookKey | None:
    """Name a look's picture without reading it. Return None if it has none."""
    if look.texture:
        return FlipbookKey(look.texture, look.flipbook)
    return FlipbookKey(look.shape) if look.shape in GENERATED_SHAPES else None


def ribbon_key(look: Look) -> FlipbookKey | None:
    return FlipbookKey(look.ribbon_texture) if look.ribbon and look.ribbon_texture else None


def frames_of(key: FlipbookKey, most: int) -> list[NDArray[np.float32]]:
    """Return read-only frames in playing order: linear RGBA with straight alpha, top row first.

    If there are more than `most`, they are picked evenly. There is always at least one.
    """
    if isinstance(key.source, str):
        frames = generated_frames(key.source)
        return [frames[index] for index in _picked(len(frames), most)]
    picture = read_picture(key.source)
    columns, rows = key.grid
    stated = read_sheet_layout(key.source)
    layout = stated if key.grid == _NO_GRID else SheetLayout(columns, rows, columns * rows)
    if stated.premultiplied:  # its fire has no alpha, and gets the least that can carry it
        alpha = picture.max(axis=2, keepdims=True)
        picture = np.dstack([picture[..., :3] / np.maximum(alpha, np.float32(1e-9)), alpha])
    return [_cell(picture, layout, index) for index in _picked(layout.frames, most)]


def _picked(count: int, most: int) -> list[int]:
    kept = min(count, max(most, 1))
    return [index * count // kept for index in range(kept)]


def _cell(picture: NDArray[np.float32], layout: SheetLayout, index: int) -> NDArray[np.float32]:
    height, width = picture.shape[:2]
    row, column = divmod(index, layout.columns)
    return picture[_span(row, layout.rows, height), _span(column, layout.columns, width)]


def _span(index: int, parts: int, length: int) -> slice:
    """Return one of the equal parts of a length. It has at least one pixel, however many parts there are."""
    start = index * length // parts
    return slice(start, max((index + 1) * length // parts, start + 1))
