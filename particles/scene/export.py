"""What a scene is written out as: the kinds of file, and the settings that a scene remembers."""

import math
from dataclasses import dataclass
from typing import Any, Literal, get_args

from particles.scene.params import FAR, Model, param

PassName = Literal["depth", "motion", "normal", "emission"]
MapName = Literal["motion", "normal", "six-way"]
PASSES: tuple[PassName, ...] = get_args(PassName)
MAPS: tuple[MapName, ...] = get_args(MapName)

LiquidForm = Literal["surface", "points", "both"]
FieldSource = Literal["gas", "forces"]
GridName = Literal["density", "temperature", "velocity", "color", "fuel"]
GRIDS: tuple[GridName, ...] = get_args(GridName)
USUAL_GRIDS = GRIDS[:-1]
USUAL_DETAIL, DETAIL_LIMITS = 2.0, (1, 6)
MOST_SAMPLES = 128  # along a side of a vector field: Unreal's limit

SHEET = ".sheet.png"
SHEET_FRAMES = 64  # unless something else decides


@dataclass(frozen=True)
class PictureFormat:
    """A kind of file that `particles render` writes, with its defaults."""

    options: tuple[str, ...]  # the settings that it takes, of those that not every kind does
    size: tuple[int, int] = (1920, 1080)
    fps: int = 60
    seconds: float = 5.0


PICTURE_FORMATS = {
    ".gif": PictureFormat(("transparent",), (640, 360), 25, 4.0),
    ".mp4": PictureFormat(("crf", "mute")),
    ".webm": PictureFormat(("transparent", "crf", "mute")),
    ".mov": PictureFormat(("transparent", "mute")),
    ".exr": PictureFormat(("background", "passes")),
    SHEET: PictureFormat(("transparent", "premultiplied", "background", "bits", "maps", "columns"), (256, 256), 32, 2),
    ".png": PictureFormat(("transparent", "bits")),
}


def picture_suffix(name: str) -> str | None:
    """The key of PICTURE_FORMATS that a file's name ends in."""
    name = name.lower()
    return next((suffix for suffix in PICTURE_FORMATS if name.endswith(suffix) and name != suffix), None)


def sheet_columns(frames: int) -> int:
    """The number of columns that makes a sheet about square, with no empty cell if possible."""
    side = math.isqrt(frames - 1) + 1
    return next((columns for columns in range(side, side * 3 // 2 + 1) if frames % columns == 0), side)


class ExportSettings(Model):
    """What the scene is written out as.

    The Render dialog keeps its settings here, and the commands read them. Each key is the flag of the same name.
    One that is left out has the default of that kind of file.
    """

    file: str = param("", "The output, from the scene's folder. Its suffix says what to write.")
    size: tuple[int, int] | None = param(None, "Of the picture, or of a sheet's cell.", unit="px", limits=(16, 16384))
    fps: float | None = param(None, "Frames a second.", limits=(0.1, 1000))
    start: float | None = param(None, "Where to begin, in seconds of the film.", unit="s", limits=(0, 1e8))
    seconds: float | None = param(None, "The length.", unit="s", limits=(0, 1e8))
    frames: int | None = param(None, "The length in frames.", limits=(1, 10_000_000))
    supersample: int = param(1, "Samples along each side of a pixel.", limits=(1, 8))
    motion_blur: int = param(1, "Moments that are averaged into a frame.", limits=(1, 256))
    shutter: float = param(0.5, "The share of a frame's time that those moments cover.", limits=(0.01, 1))
    transparent: bool = param(False, "Leave out the background, and write straight alpha.")
    premultiplied: bool = param(False, "Give a sheet premultiplied alpha, in which fire adds and smoke covers.")
    background: bool = param(False, "Keep the scene's background in a sheet or an EXR.")
    holdout: bool = param(False, "Every drawn collider holds out.")
    fit: bool = param(False, "Aim and zoom the camera so that the whole effect fits, with a clear border.")
    loop: bool = param(False, "Make the last frame lead into the first.")
    fade: float | None = param(None, "Loop by a cross-fade of this length.", unit="s", limits=(0, 1e8))
    bits: Literal[8, 16] = param(8, "For each channel of a PNG.")
    passes: tuple[PassName, ...] = param((), "An EXR's passes.", widget="names")
    maps: tuple[MapName, ...] = param((), "A sheet's maps.", widget="names")
    columns: int | None = param(None, "Of a sheet.", limits=(1, 16384))
    crf: int | None = param(None, "The quality of an MP4 or WebM; lower is better.", limits=(1, 63))
    mute: bool = param(False, "Leave the sound out of a video.")
    write_camera: str = param("", "A glTF or USD file to write the camera to, from the scene's folder.")
    up: Literal["y", "z"] | None = param(None, "The up axis of a 3-D file.")
    liquid: LiquidForm | None = param(None, "What a liquid is in USD.")
    detail: float | None = param(None, "A liquid surface's cells between two particles.", limits=DETAIL_LIMITS)
    grids: tuple[GridName, ...] = param((), "The gas's grids in OpenVDB.", widget="names")
    field: FieldSource | None = param(None, "What a vector field holds.")
    emitter: str = param("", "The emitter or group whose forces a vector field holds.")
    resolution: int | None = param(None, "A vector field's samples along its longest side.", limits=(2, MOST_SAMPLES))
    box: tuple[float, float, float, float, float, float] | None = param(
        None, "A vector field's lowest and highest corner.", unit="m", limits=(-FAR, FAR)
    )

    def flags(self) -> dict[str, Any]:
        """The settings that differ from their defaults, apart from the file."""
        fields = type(self).model_fields
        return {key: value for key, value in self if key != "file" and value != fields[key].default}
