"""Sinks that write PNG: a still, a numbered sequence and a sprite sheet."""

import json
import math
import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from particles.capture.encoder_queue import Picture
from particles.files import atomic_write

_MOST_WORKERS = 8
_COMPRESSION = 3  # on grainy pictures, zlib's default takes three times as long and saves little


@dataclass(frozen=True)
class Stills:
    """Each picture goes to a file of its own. Several are compressed at once."""

    path_of: Callable[[int], Path]
    transparent: bool

    def __call__(self, pictures: Iterator[Picture]) -> None:
        workers = min(os.cpu_count() or 1, _MOST_WORKERS)
        pending: deque[Future[None]] = deque()
        with ThreadPoolExecutor(workers, "png") as pool:
            for picture in pictures:
                pending.append(pool.submit(write_png, self.path_of(picture.number), picture.pixels, self.transparent))
                if len(pending) > workers:
                    pending.popleft().result()
            for work in pending:
                work.result()


@dataclass(frozen=True)
class SpriteSheet:
    """Frames run left to right, and then down. Cells that are left over are clear, or black."""

    path: Path
    frames: int
    columns: int
    fps: Fraction
    transparent: bool

    @property
    def rows(self) -> int:
        return -(-self.frames // self.columns)

    @staticmethod
    def columns_for(frames: int) -> int:
        """The number of columns that makes the sheet about square, with no empty cell if possible."""
        side = math.isqrt(frames - 1) + 1
        return next((columns for columns in range(side, side * 3 // 2 + 1) if frames % columns == 0), side)

    def __call__(self, pictures: Iterator[Picture]) -> None:
        sheet, filled = None, 0
        for picture in pictures:
            height, width = picture.pixels.shape[:2]
            if sheet is None:
                sheet = np.zeros((self.rows * height, self.columns * width, 4), np.uint8)
            row, column = divmod(filled, self.columns)
            sheet[row * height : (row + 1) * height, column * width : (column + 1) * width] = picture.pixels
            filled += 1
        if sheet is not None:
            layout = {"columns": self.columns, "rows": self.rows, "frames": filled, "fps": float(self.fps)}
            write_png(self.path, sheet, self.transparent, json.dumps(layout))


def write_png(path: Path, pixels: NDArray[np.uint8], transparent: bool, flipbook: str = "") -> None:
    from PIL import Image, PngImagePlugin

    notes = PngImagePlugin.PngInfo()
    notes.add(b"sRGB", b"\0")
    if flipbook:
        notes.add_text("flipbook", flipbook)
    picture = Image.fromarray(pixels)
    with atomic_write(path) as draft:
        (picture if transparent else picture.convert("RGB")).save(
            draft, "PNG", pnginfo=notes, compress_level=_COMPRESSION
        )
