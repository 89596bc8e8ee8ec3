"""Sprites' pictures as the layers of one stack, so that one sorted draw can mix them."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import moderngl
import numpy as np
from numpy.typing import NDArray

from particles.compute.array import Array
from particles.compute.runtime import Runtime
from particles.render.flipbooks import FlipbookKey, frames_of
from particles.render.graphics import Graphics

_LARGEST_SIDE = 1024
_MOST_TEXELS = 2**24  # in all layers together
_MOST_LAYERS = 2048  # what OpenGL 4's drivers all hold


@dataclass(frozen=True)
class AtlasEntry:
    first_layer: int
    frames: int  # followed by a copy of the first, for the last to fade into
    proportions: tuple[float, float]  # a frame's width and height, over the larger
    atlas_side: int


NO_PICTURE = AtlasEntry(0, 0, (1.0, 1.0), 0)


class SpriteAtlas:
    """Layer 0 is white, for sprites without a picture. Each frame has a layer, so mip levels never mix frames."""

    def __init__(self, keys: Collection[FlipbookKey], most_layers: int) -> None:
        most_frames = (min(most_layers, _MOST_LAYERS) - 2) // len(keys) - 1
        books = {key: frames_of(key, most_frames) for key in keys}
        layer_count = 2 + sum(len(frames) + 1 for frames in books.values())
        wanted = max(max(frames[0].shape[:2]) for frames in books.values())
        allowed = min(_LARGEST_SIDE, math.isqrt(_MOST_TEXELS // layer_count))
        self.side = side = min(1 << (wanted - 1).bit_length(), 1 << allowed.bit_length() - 1)
        self._layers = layers = np.ones((layer_count, side, side, 4), np.float16)
        self.entries: dict[FlipbookKey, AtlasEntry] = {}
        first = 1
        for key, frames in books.items():
            height, width = frames[0].shape[:2]
            longer = max(width, height)
            self.entries[key] = AtlasEntry(first, len(frames), (width / longer, height / longer), side)
            layers[first : first + len(frames)] = [_squared(frame, side) for frame in frames]
            layers[first + len(frames)] = layers[first]
            first += len(frames) + 1

    def texture(self, graphics: Graphics) -> moderngl.TextureArray:
        """For OpenGL. The caller releases it."""
        size = self.side, self.side, len(self._layers)
        texture = graphics.gl.texture_array(size, 4, self._layers, dtype="f2")
        texture.repeat_x = texture.repeat_y = False
        texture.build_mipmaps()
        between_levels = moderngl.LINEAR_MIPMAP_NEAREST if graphics.software else moderngl.LINEAR_MIPMAP_LINEAR
        texture.filter = between_levels, moderngl.LINEAR
        return texture

    def array(self, runtime: Runtime) -> Array:
        """For kernels/render/atlas.h."""
        return runtime.upload(self._mip_chains)

    @cached_property
    def _mip_chains(self) -> NDArray[np.uint16]:
        levels: list[NDArray[np.floating]] = [self._layers.astype(np.float32)]
        while levels[-1].shape[1] > 1:
            rows = levels[-1][:, ::2] + levels[-1][:, 1::2]
            levels.append(0.25 * (rows[:, :, ::2] + rows[:, :, 1::2]))
        shares = [(level.clip(0, 1) * 65535 + 0.5).astype(np.uint16).reshape(len(level), -1) for level in levels]
        return np.hstack(shares).reshape(-1, 4)


class AtlasCache:
    """Keeps the latest atlas, which takes long to make, for when the passes are made anew."""

    def __init__(self) -> None:
        self._latest: SpriteAtlas | None = None

    def of(self, keys: Collection[FlipbookKey], most_layers: int) -> SpriteAtlas:
        if not self._latest or self._latest.entries.keys() != set(keys):
            self._latest = SpriteAtlas(keys, most_layers)
        return self._latest


def _squared(frame: NDArray[np.float32], side: int) -> NDArray[np.float32]:
    """Resize a frame to `side` by `side`, premultiplied, with the bottom row first."""
    from PIL import Image

    alpha = frame[..., 3]
    channels = (frame[..., 0] * alpha, frame[..., 1] * alpha, frame[..., 2] * alpha, alpha.copy())
    resized = [Image.fromarray(channel).resize((side, side), Image.Resampling.BILINEAR) for channel in channels]
    return np.dstack([np.asarray(channel) for channel in resized])[::-1]
