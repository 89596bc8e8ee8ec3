"""The sink for a sprite sheet: frames run left to right and then down, with the same grid in every texture."""

import json
import math
import threading
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from particles.capture.encoder_queue import Picture, in_parallel
from particles.capture.flipbook import maps
from particles.capture.png import encode_png, read_png_text
from particles.capture.shot import Shot
from particles.errors import InputError
from particles.files import atomic_write, check_writable
from particles.formats.flipbook import Alpha, Cell, Flipbook, description_path, is_description
from particles.render.framing import cell_of

_TEXTURES = {"motion": ("motion",), "normal": ("normal",), "six-way": ("six-way-positive", "six-way-negative")}
_LEAST_SCALE = 1e-3  # of motion, in cells


@dataclass(frozen=True)
class SpriteSheet:
    """Cells that are left over are clear, or black. It writes all of its frames and files, or none."""

    path: Path
    shot: Shot
    columns: int
    alpha: Alpha

    @property
    def rows(self) -> int:
        return -(-len(self.shot.part) // self.columns)

    @property
    def textures(self) -> dict[str, Path]:
        names = [name for chosen in self.shot.maps for name in _TEXTURES[chosen]]
        return {"color": self.path} | {name: self.path.with_suffix(f".{name}.png") for name in names}

    @property
    def files(self) -> list[Path]:
        return [*self.textures.values(), description_path(self.path)]

    @property
    def summary(self) -> str:
        """It follows the sheet's name and its number of frames."""
        others = ", ".join(path.name for path in self.files[1:])
        return f" in {self.columns} columns and {self.rows} rows, at {float(self.shot.fps):.4g} a second; with {others}"

    def check(self, inputs: Collection[Path]) -> None:
        """The user named only the sheet, so the files beside it replace nothing but an earlier sheet's."""
        for path in self.files:
            check_writable(path, inputs)
            if path != self.path and path.exists() and not (read_png_text(path, "flipbook") or is_description(path)):
                raise InputError(f"{path}: is there already, and isn't part of a flipbook. Name the sheet otherwise.")

    def __call__(self, pictures: Iterator[Picture]) -> None:
        grid = _Grid(self)
        in_parallel(grid.add, pictures)
        if grid.filled < len(self.shot.part):  # it was stopped, and part of a flipbook mustn't replace a whole one
            return
        motion_scale = grid.quantise_motion()
        layout = {"columns": self.columns, "rows": self.rows, "frames": grid.filled, "fps": float(self.shot.fps)}
        texts = {"flipbook": json.dumps(layout | ({"premultiplied": True} if self.alpha == "premultiplied" else {}))}
        names = {name: path.name for name, path in self.textures.items()}
        described = Flipbook(
            self.columns,
            self.rows,
            grid.filled,
            float(self.shot.fps),
            bool(self.shot.fade),
            self.alpha,
            grid.cell,
            names,
            motion_scale,
        )
        with ThreadPoolExecutor(len(names), "png") as pool:
            encoded = list(pool.map(lambda name: encode_png(grid.sheets[name], texts, srgb=name == "color"), names))
        with ExitStack() as stack:
            for path, data in zip(self.files, [*encoded, described.as_json().encode()], strict=True):
                stack.enter_context(atomic_write(path)).write_bytes(data)


@dataclass
class _Grid:
    """The textures, as their cells come in. Any thread may `add` one."""

    sheet: SpriteSheet
    sheets: dict[str, NDArray[Any]] = field(default_factory=dict)
    filled: int = 0
    cell: Cell | None = None
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def add(self, picture: Picture) -> None:
        sheet, (height, width) = self.sheet, picture.pixels.shape[:2]
        row, column = divmod(picture.number - sheet.shot.part.start, sheet.columns)
        cells = self._cells(picture)
        with self._lock:
            for name, cell in cells.items():
                if name not in self.sheets:
                    self.sheets[name] = np.zeros(
                        (sheet.rows * height, sheet.columns * width, cell.shape[2]), cell.dtype
                    )
                self.sheets[name][row * height : (row + 1) * height, column * width : (column + 1) * width] = cell
            self.filled += 1
            if picture.view and not (row or column):
                self.cell = replace(cell_of(picture.view), pixels=(width, height))

    def quantise_motion(self) -> float | None:
        """Store the displacements as shares of the longest, and return that."""
        if (moved := self.sheets.get("motion")) is None:
            return None
        longest = max(max(float(np.abs(row).max()) for row in moved), _LEAST_SCALE)
        scale = math.ceil(longest / _LEAST_SCALE) / round(1 / _LEAST_SCALE)
        stored = self.sheets["motion"] = np.zeros((*moved.shape[:2], 3), self.sheets["color"].dtype)
        for row, stored_row in zip(moved, stored, strict=True):  # a row at a time, as the whole may be gigabytes
            stored_row[:, :2] = _quantised(row.astype(np.float32) / (2 * scale) + 0.5, stored.dtype)
        return scale

    def _cells(self, picture: Picture) -> dict[str, NDArray[Any]]:
        shot, alpha, layers, dtype = self.sheet.shot, self.sheet.alpha, picture.layers, picture.pixels.dtype
        color = picture.pixels / np.float32(np.iinfo(dtype).max)
        cells = {"color": maps.straight_color(color) if alpha == "straight" else color[..., : 3 + (alpha != "none")]}
        if "normal" in shot.maps:
            cells["normal"] = maps.normal_map(layers["normal"], layers["weight"])
        if "six-way" in shot.maps:
            both = maps.six_way_maps(layers["lightmaps"], layers["emission"], color, shot.premultiplied)
            cells |= zip(_TEXTURES["six-way"], both, strict=True)
        stored = {name: _quantised(cell, dtype) for name, cell in cells.items()}
        if "motion" in shot.maps:
            stored["motion"] = maps.displacement(layers["flow"], shot.border and shot.border[1]).astype(np.float16)
        return stored


def _quantised(values: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    return np.asarray(np.clip(values, 0, 1) * np.iinfo(dtype).max + 0.5).astype(dtype)
