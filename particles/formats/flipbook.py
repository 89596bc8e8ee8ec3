"""The JSON file beside a sprite sheet, which says how to play it."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from particles.errors import InputError
from particles.files import read_text
from particles.scene.params import Vector

Alpha = Literal["straight", "premultiplied", "none"]

_FORMAT = "particles flipbook 1"
_MOST_BYTES = 2**16


@dataclass(frozen=True)
class Cell:
    """The rectangle of the world that the first cell shows."""

    pixels: tuple[int, int]
    metres: tuple[float, float]
    centre: Vector
    right: Vector
    up: Vector


@dataclass(frozen=True)
class Flipbook:
    columns: int
    rows: int
    frames: int
    fps: float
    loop: bool
    alpha: Alpha
    cell: Cell | None
    textures: dict[str, str]  # the names of the files, which lie beside it
    motion_scale: float | None  # the cells that a stored 1 stands for

    @property
    def seconds(self) -> float:
        return self.frames / self.fps

    def as_json(self) -> str:
        values = {"format": _FORMAT, "seconds": self.seconds} | asdict(self)
        if self.cell:
            values["cell"] = {key: [_short(part) for part in parts] for key, parts in asdict(self.cell).items()}
        lines = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in values.items() if value is not None)
        return "{\n" + ",\n".join(lines) + "\n}\n"


def description_path(sheet: Path) -> Path:
    return sheet.with_suffix(".json")


def read_flipbook(path: Path) -> Flipbook:
    try:
        values = json.loads(read_text(path, _MOST_BYTES))
        if values["format"] == _FORMAT:
            return TypeAdapter(Flipbook).validate_python({"cell": None, "motion_scale": None} | values)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, RecursionError, ValidationError):
        pass
    raise InputError(f"{path}: isn't the description of a flipbook.")


def is_description(path: Path) -> bool:
    try:
        read_flipbook(path)
    except InputError:
        return False
    return True


def _short(number: float) -> float:
    return number if isinstance(number, int) else float(f"{number:.6g}") + 0.0  # which turns -0 into 0
