"""Sprites' pictures as the layers of one texture array, so that one sorted draw can mix them."""

import math
from dataclasses import dataclass
from pathlib import Path

import moderngl
import numpy as np
from numpy.typing import NDArray

from particles.formats.readers.picture import read_picture
from particles.render.graphics import Graphics, Owner

FlipbookFile = tuple[Path, tuple[int, int]]  # a file, and its columns and rows of frames

_LARGEST_SIDE = 1024
_MOST_TEXELS = 2**24  # in all layers together


@dataclass(frozen=True)
class AtlasEntry:
    first_layer: int
    frames: int  # followed by a copy of the first, for the last to fade into
    proportions: tuple[float, float]  # a frame's width and height, over the larger


class SpriteAtlas(Owner):
    """Layer 0 is white, for sprites without a picture. Each frame has a layer, so mip levels never mix frames."""

    def __init__(self, graphics: Graphics, sources: list[FlipbookFile]) -> None:
        super().__init__()
        gl = graphics.gl
        most_frames = (gl.info["GL_MAX_ARRAY_TEXTURE_LAYERS"] - 2) // len(sources) - 1
        books = {source: _frames(read_picture(source[0]), *source[1], most_frames) for source in sources}
        layer_count = 2 + sum(len(frames) + 1 for frames in books.values())
        wanted = max(max(frames[0].shape[:2]) for frames in books.values())
        allowed = min(_LARGEST_SIDE, math.isqrt(_MOST_TEXELS // layer_count))
        self.side = min(1 << (wanted - 1).bit_length(), 1 << allowed.bit_length() - 1)
        layers = np.ones((layer_count, self.side, self.side, 4), np.float16)
        self.entries: dict[FlipbookFile, AtlasEntry] = {}
        first = 1
        for source, frames in books.items():
            height, width = frames[0].shape[:2]
            longer = max(width, height)
            self.entries[source] = AtlasEntry(first, len(frames), (width / longer, height / longer))
            layers[first : first + len(frames)] = [_squared(frame, self.side) for frame in frames]
            layers[first + len(frames)] = layers[first]
            first += len(frames) + 1
        self.texture = self.own(gl.texture_array((self.side, self.side, layer_count), 4, layers, dtype="f2"))
        self.texture.repeat_x = self.texture.repeat_y = False
        self.texture.build_mipmaps()
        between_levels = moderngl.LINEAR_MIPMAP_NEAREST if graphics.software else moderngl.LINEAR_MIPMAP_LINEAR
        self.texture.filter = between_levels, moderngl.LINEAR


def _frames(picture: NDArray[np.float32], columns: int, rows: int, most: int) -> list[NDArray[np.float32]]:
    """Cut a flipbook into its frames, in reading order. If there are more than `most`, pick them evenly."""
    height, width = picture.shape[:2]
    count = columns * rows

    def span(index: int, parts: int, length: int) -> slice:
        start = index * length // parts
        return slice(start, max((index + 1) * length // parts, start + 1))

    chosen = (index * count // min(count, most) for index in range(min(count, most)))
    return [picture[span(index // columns, rows, height), span(index % columns, columns, width)] for index in chosen]


def _squared(frame: NDArray[np.float32], side: int) -> NDArray[np.float32]:
    """Resize a frame to `side` by `side`, premultiplied, with the bottom row first."""
    from PIL import Image

    alpha = frame[..., 3]
    channels = (frame[..., 0] * alpha, frame[..., 1] * alpha, frame[..., 2] * alpha, alpha.copy())
    resized = [Image.fromarray(channel).resize((side, side), Image.Resampling.BILINEAR) for channel in channels]
    return np.dstack([np.asarray(channel) for channel in resized])[::-1]
