"""PNG files with 8 or 16 bits a channel."""

import io
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from particles.capture.encoder_queue import Picture
from particles.capture.stills import STAMP_KEY
from particles.extras import import_writer

_COMPRESSION = 3  # on grainy pictures, zlib's default takes three times as long and saves little
_HEADER_BYTES = 33  # the signature and the IHDR chunk, which other chunks follow


@dataclass(frozen=True)
class PngWriter:
    transparent: bool
    stamp: str = ""

    def __call__(self, picture: Picture) -> bytes:
        pixels = picture.pixels if self.transparent else picture.pixels[..., :3]
        return encode_png(pixels, {STAMP_KEY: self.stamp} if self.stamp else {})


def encode_png(pixels: NDArray[Any], texts: Mapping[str, str], *, srgb: bool = True) -> bytes:
    """Encode RGB or RGBA. Data that isn't `srgb` gets no colour tag, since some engines would convert it by one."""
    from PIL import PngImagePlugin

    data = _encode_8_bits(pixels) if pixels.itemsize == 1 else _encode_16_bits(pixels)
    notes = io.BytesIO()
    if srgb:
        PngImagePlugin.putchunk(notes, b"sRGB", b"\0")
    for key, text in texts.items():
        PngImagePlugin.putchunk(notes, b"tEXt", f"{key}\0{text}".encode("latin-1"))
    return data[:_HEADER_BYTES] + notes.getvalue() + data[_HEADER_BYTES:]


def read_png_text(path: Path, key: str) -> str:
    """One of a PNG's texts, or "" if the file isn't a PNG that has it. The pixels aren't read."""
    from PIL import PngImagePlugin

    try:
        with PngImagePlugin.PngImageFile(path) as picture:
            return str(picture.info.get(key, ""))
    except (OSError, SyntaxError, ValueError):
        return ""


def _encode_8_bits(pixels: NDArray[np.uint8]) -> bytes:
    from PIL import Image

    data = io.BytesIO()
    Image.fromarray(pixels).save(data, "PNG", compress_level=_COMPRESSION)
    return data.getvalue()


def _encode_16_bits(pixels: NDArray[np.uint16]) -> bytes:
    """By FFmpeg, since Pillow has no 16-bit colour."""
    av = import_writer("av")
    frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb48be" if pixels.shape[2] == 3 else "rgba64be")
    encoder = av.CodecContext.create("png", "w")
    encoder.width, encoder.height, encoder.pix_fmt = frame.width, frame.height, frame.format.name
    encoder.thread_count, encoder.options = 1, {"compression_level": str(_COMPRESSION), "pred": "sub"}
    return b"".join(map(bytes, encoder.encode(frame) + encoder.encode()))
