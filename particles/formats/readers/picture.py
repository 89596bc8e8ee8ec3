"""Pictures, as (height, width, 4) linear RGB with straight alpha, top row first."""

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

if TYPE_CHECKING:
    from PIL import Image

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg")
PICTURE_BYTES = 256 * MIB
MOST_PIXELS = 8192 * 8192


@cached
def read_picture(path: Path, most_pixels: int = MOST_PIXELS) -> Floats:
    """A PNG or JPEG file the right way up, reduced if need be to about `most_pixels`."""
    from particles.formats.readers.color_spaces import decode_levels

    with blaming(path, "a PNG or JPEG picture"):
        data = read_bytes(path, PICTURE_BYTES, SceneError)
        rgba, linear = decode_levels(open_picture(data), data)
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


def open_picture(data: bytes) -> "Image.Image":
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
