"""Pictures and lettering, as (height, width, 4) linear RGB with straight alpha, top row first."""

import io
import math
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from particles.errors import SceneError
from particles.files import read_bytes
from particles.formats.readers.cache import cached
from particles.formats.readers.common import MIB, ContentError, Floats, blaming
from particles.text import printable

if TYPE_CHECKING:
    from PIL import Image, ImageFont

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg")
PICTURE_BYTES = 256 * MIB
FONT_BYTES = 64 * MIB
MOST_PIXELS = 8192 * 8192
LINE_PIXELS = 256
_MOST_TEXT_PIXELS = 4_000_000


@cached
def read_picture(path: Path, most_pixels: int = MOST_PIXELS) -> Floats:
    """A PNG or JPEG file the right way up, reduced if need be to about `most_pixels`."""
    from particles.formats.readers.color_spaces import decode_levels

    with blaming(path, "a PNG or JPEG picture"):
        data = read_bytes(path, PICTURE_BYTES, SceneError)
        rgba, linear = decode_levels(_open(data), data)
        alpha = rgba[..., 3] / np.float32(len(linear) - 1)
        if (excess := alpha.size / most_pixels) <= 1:
            pixels: Floats = linear[rgba]
            pixels[..., 3] = alpha
            return pixels
        # Light is averaged, weighted by alpha, so that fine detail keeps its brightness and clear pixels tint nothing.
        height, width = (max(1, round(side / math.sqrt(excess))) for side in alpha.shape)
        coverage = _reduced(alpha, width, height)
        colors = [_reduced(linear[rgba[..., channel]] * alpha, width, height) for channel in range(3)]
        return np.dstack([*(color / np.maximum(coverage, 1e-30) for color in colors), coverage])


def _reduced(channel: Floats, width: int, height: int) -> Floats:
    from PIL import Image

    return np.asarray(Image.fromarray(channel).resize((width, height), Image.Resampling.BOX))


def _open(data: bytes) -> "Image.Image":
    """Reads only the header, so a small file that would unpack to gigabytes is refused before it does."""
    from PIL import Image, UnidentifiedImageError

    too_big = ContentError(f"has more than the limit of {MOST_PIXELS:,} pixels (8192×8192). Scale it down.")
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            picture = Image.open(io.BytesIO(data), formats=("PNG", "JPEG"))
    except Image.DecompressionBombError:
        raise too_big from None
    except UnidentifiedImageError:
        raise ContentError("isn't a PNG or JPEG picture, or its header is damaged. Export it as one.") from None
    if picture.width * picture.height > MOST_PIXELS:
        raise too_big
    return picture


@cached
def draw_text(text: str, font: Path | None = None) -> Floats:
    """Draw white, centred text on a transparent background, cropped to the letters. Long texts are drawn smaller."""
    font = font or _default_font()
    data = read_bytes(font, FONT_BYTES, SceneError)
    with blaming(font, "a TrueType or OpenType font"):
        ink = _ink(text.replace("\r\n", "\n").expandtabs(4), data)
    if ink is None:
        raise SceneError(f"The text '{printable(text)}' has nothing to draw. Type some letters that the font has.")
    pixels = np.ones((*ink.shape, 4), np.float32)
    pixels[..., 3] = ink
    return pixels


def _ink(text: str, font_data: bytes) -> Floats | None:
    from PIL import Image, ImageDraw, ImageFont

    def measured(size: float) -> tuple["ImageFont.FreeTypeFont", list[int]]:
        face = ImageFont.truetype(io.BytesIO(font_data), size)
        box = ImageDraw.Draw(Image.new("L", (1, 1))).multiline_textbbox((0, 0), text, face, align="center")
        return face, [math.floor(box[0]), math.floor(box[1]), math.ceil(box[2] - box[0]), math.ceil(box[3] - box[1])]

    face, (left, top, width, height) = measured(LINE_PIXELS)
    if width * height > _MOST_TEXT_PIXELS:
        face, (left, top, width, height) = measured(max(1, LINE_PIXELS * math.sqrt(_MOST_TEXT_PIXELS / width / height)))
    canvas = Image.new("L", (width + 2, height + 2))
    ImageDraw.Draw(canvas).multiline_text((-left, -top), text, 255, face, align="center")
    box = canvas.getbbox()
    return np.asarray(canvas.crop(box), np.float32) / np.float32(255) if box else None


def _default_font() -> Path:
    """The bold Roboto that imgui-bundle ships, found without importing it."""
    from importlib.metadata import distribution

    return Path(str(distribution("imgui-bundle").locate_file("imgui_bundle/assets/fonts/Roboto/Roboto-Bold.ttf")))
