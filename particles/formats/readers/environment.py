"""Environment pictures: the light from every direction, as (height, width, 3) linear RGB, top row first."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from particles.errors import SceneError
from particles.files import read_bytes
from particles.formats.readers.cache import cached
from particles.formats.readers.common import MIB, ContentError, Floats, blaming, suffix_among
from particles.formats.readers.picture import PICTURE_SUFFIXES, read_picture

if TYPE_CHECKING:
    import av

ENVIRONMENT_SUFFIXES = (".hdr", ".exr", *PICTURE_SUFFIXES)
ENVIRONMENT_SIZE = 1024, 512

_MOST_BYTES = 512 * MIB
_MOST_PIXELS = 8192 * 8192
_BRIGHTEST = 1e9  # stands in for infinity, which a sun becomes in half floats
_HEADER_BYTES = 2**16
_USUAL_ORDER = re.compile(rb"\n-Y \d+ \+X \d+\n")
_DECODERS = {b"#?": "hdr", b"v/": "exr"}  # by a file's first bytes


@cached
def read_environment(path: Path) -> Floats:
    """An equirectangular picture at ENVIRONMENT_SIZE, whatever its own size and proportions."""
    from PIL import Image

    if suffix_among(path, ENVIRONMENT_SUFFIXES, "environment picture") in PICTURE_SUFFIXES:
        pixels = read_picture(path, 4 * ENVIRONMENT_SIZE[0] * ENVIRONMENT_SIZE[1])
        channels = [pixels[..., channel] * pixels[..., 3] for channel in range(3)]
    else:
        with blaming(path, "a Radiance or OpenEXR picture"):
            channels = _channels(_decode(read_bytes(path, _MOST_BYTES, SceneError)))
    # A box keeps the sum of a sun that is smaller than the new pixels.
    method = Image.Resampling.BOX if channels[0].shape[1] >= ENVIRONMENT_SIZE[0] else Image.Resampling.BILINEAR
    return np.dstack([np.asarray(Image.fromarray(channel).resize(ENVIRONMENT_SIZE, method)) for channel in channels])


def _decode(data: bytes) -> "av.VideoFrame":
    import av

    if data[:2] not in _DECODERS:
        raise ContentError("isn't a Radiance or OpenEXR picture, or its header is damaged. Export it as one.")
    if data.startswith(b"#?RGBE\n"):  # as some programs start a Radiance file; FFmpeg knows only the other way
        data = data.replace(b"RGBE", b"RADIANCE", 1)
    if data.startswith(b"#?") and not _USUAL_ORDER.search(data, 0, _HEADER_BYTES):  # FFmpeg would ignore the order
        raise ContentError("has a damaged header, or its rows don't run from the top left. Export it again.")
    decoder = av.CodecContext.create(_DECODERS[data[:2]], "r")
    assert isinstance(decoder, av.VideoCodecContext)
    decoder.options = {"max_pixels": str(_MOST_PIXELS)}
    try:
        return [*decoder.decode(av.Packet(data)), *decoder.decode(None)][0]
    except (av.FFmpegError, IndexError):
        raise ContentError(
            "is damaged, over 8192×8192 pixels, or stored in a way that can't be read. "
            "Export it again at up to 8K, as plain RGB."
        ) from None


def _channels(frame: "av.VideoFrame") -> list[Floats]:
    """Red, green and blue. FFmpeg's own conversions would clip them to 1."""
    name = frame.format.name
    if not name.endswith(("f16le", "f32le")):
        raise ContentError("holds whole numbers, not light. Export it with half or full floats.")
    dtype = "<f2" if name.endswith("f16le") else "<f4"
    planes = [frame.planes[index] for index in ((2, 0, 1) if name.startswith("gbr") else (0, 0, 0))]
    rows = (np.frombuffer(memoryview(plane), dtype).reshape(frame.height, -1)[:, : frame.width] for plane in planes)
    return [np.clip(np.nan_to_num(channel).astype(np.float32), 0, _BRIGHTEST) for channel in rows]
