"""OpenEXR files: premultiplied linear light in half floats, with passes under the names that compositors look for."""

import io
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from particles.capture.encoder_queue import Layers, Picture
from particles.capture.stills import STAMP_KEY
from particles.extras import import_writer

NO_DEPTH = 1e30  # where nothing shows. Infinity would turn into NaN as soon as a compositor filters it

_CHANNELS = {
    "depth": ("Z",),
    "motion": ("forward.u", "forward.v"),
    "normal": ("N.X", "N.Y", "N.Z"),
    "emission": ("emission.R", "emission.G", "emission.B"),
}
_REC_709 = 0.64, 0.33, 0.3, 0.6, 0.15, 0.06, 0.3127, 0.329  # the x and y of red, green, blue and white
_LARGEST_HALF = 65504.0


@dataclass(frozen=True)
class ExrWriter:
    fps: Fraction
    passes: tuple[str, ...] = ()
    stamp: str = ""

    def __post_init__(self) -> None:
        import_writer("OpenEXR")  # so that its lack shows before any work

    def __call__(self, picture: Picture) -> bytes:
        """It is encoded in memory, since the library says nothing if the disk fills as it closes a file."""
        exr = import_writer("OpenEXR")
        header = {
            "type": exr.scanlineimage,
            "compression": exr.ZIP_COMPRESSION,
            "chromaticities": _REC_709,
            "framesPerSecond": self.fps,
        } | ({STAMP_KEY: self.stamp} if self.stamp else {})
        planes = dict(zip("RGBA", np.moveaxis(picture.pixels, 2, 0), strict=True))
        for name in self.passes:
            planes |= zip(_CHANNELS[name], np.moveaxis(_pass(name, picture.layers), 2, 0), strict=True)
        data = io.BytesIO()
        exr.File(header, {name: np.ascontiguousarray(plane) for name, plane in planes.items()}).write(data)
        return data.getvalue()


def read_exr_text(path: Path, key: str) -> str:
    """One of an EXR's attributes, or "" if the file isn't an EXR that has it. The pixels aren't read."""
    try:
        with path.open("rb") as file:
            return str(import_writer("OpenEXR").File(file, header_only=True).header().get(key, ""))
    except (OSError, RuntimeError, ValueError):
        return ""


def _pass(name: str, layers: Layers) -> NDArray[Any]:
    """Depth stays in single floats: at 20 m, a half float's steps are 16 mm."""
    shown = np.isfinite(layers["depth"])
    if name == "depth":
        return np.where(shown, layers["depth"], np.float32(NO_DEPTH))
    values = layers[name] * shown if name == "normal" else layers[name]
    return np.asarray(np.clip(values, -_LARGEST_HALF, _LARGEST_HALF), np.float16)
