"""Decodes a picture's stored levels: transparency keys, 16 bits a channel, colour profiles and PNG's gamma."""

import io
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms, ImageOps

from particles.formats.readers.common import Floats, linear_from_srgb

_PNG_DEPTH = 24  # where a PNG file states its bits a channel
_ORIENTATION = 0x0112


class Levels(NamedTuple):
    rgba: NDArray[Any]  # (height, width, 4) of uint8 or uint16, upright
    linear: Floats  # the linear light of each colour level


def decode_levels(picture: Image.Image, data: bytes) -> Levels:
    """`picture` was opened from the bytes `data`."""
    depth = data[_PNG_DEPTH] if picture.format == "PNG" else 8
    info, profile = picture.info, _profile_of(picture)
    if depth == 16:
        rgba = _upright(_decode_16_bits(data), picture.getexif().get(_ORIENTATION, 1))
        if profile:  # Pillow converts profiles at 8 bits only
            rgba = _in_srgb(Image.fromarray(((rgba.astype(np.uint32) + 128) // 257).astype(np.uint8)), profile)
    else:
        if picture.mode == "L" and info.get("transparency", 256) < 2**depth:
            info["transparency"] *= 255 // (2**depth - 1)  # Pillow scales 2-bit and 4-bit greys, but not their key
        picture = ImageOps.exif_transpose(picture)
        rgba = _in_srgb(picture, profile) if profile else np.asarray(picture.convert("RGBA"))
    ramp = np.linspace(0, 1, np.iinfo(rgba.dtype).max + 1)
    gamma = None if "icc_profile" in info or "srgb" in info else info.get("gamma")
    is_srgb = not gamma or abs(gamma - 1 / 2.2) < 0.01  # programs write 1/2.2 when they mean sRGB
    return Levels(rgba, (ramp ** (1 / gamma)).astype(np.float32) if gamma and not is_srgb else linear_from_srgb(ramp))


def _decode_16_bits(data: bytes) -> NDArray[Any]:
    """Decode with FFmpeg, since Pillow keeps only the upper 8 bits of a colour PNG."""
    import av

    codec = av.CodecContext.create("png", "r")
    frame: Any = [*codec.decode(av.Packet(data)), *codec.decode(None)][0]
    channels, plane = len(frame.format.components), frame.planes[0]
    shape, strides = (frame.height, frame.width, channels), (plane.line_size, 2 * channels, 2)
    stored: NDArray[Any] = np.ndarray(shape, ">u2", plane, strides=strides)
    rgba = np.full((*shape[:2], 4), 65535, np.uint16)
    rgba[..., :3] = stored[..., : 1 if channels < 3 else 3]
    if channels in (2, 4):
        rgba[..., 3] = stored[..., -1]
    return rgba


def _upright(pixels: NDArray[Any], orientation: int) -> NDArray[Any]:
    """Apply one of EXIF's eight orientations."""
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    return pixels[:: -1 if orientation in (3, 4, 7, 8) else 1, :: -1 if orientation in (2, 3, 6, 7) else 1]


def _profile_of(picture: Image.Image) -> ImageCms.ImageCmsTransform | None:
    """Return the transform from the picture's ICC profile to sRGB, or None if it has no usable one or is sRGB."""
    if not (stored := picture.info.get("icc_profile")):
        return None
    try:
        profile = ImageCms.ImageCmsProfile(io.BytesIO(stored))
        mode = {"GRAY": "L", "CMYK": "CMYK"}.get(profile.profile.xcolor_space.strip(), "RGB")
        intent, flags = ImageCms.Intent.RELATIVE_COLORIMETRIC, ImageCms.Flags.BLACKPOINTCOMPENSATION
        transform = ImageCms.buildTransform(profile, ImageCms.createProfile("sRGB"), mode, "RGB", intent, flags=flags)
    except (OSError, ImageCms.PyCMSError):  # viewers ignore a damaged profile too
        return None
    if (mode == "CMYK") != (picture.mode == "CMYK") or (mode == "L" and Image.getmodebase(picture.mode) != "L"):
        return None
    probe = Image.fromarray((np.indices((6, 6, 6)).reshape(3, 1, -1).T * 51).astype(np.uint8)).convert(mode)
    change = np.asarray(transform.apply(probe), np.int16) - np.asarray(probe.convert("RGB"))
    return transform if np.abs(change).max() > 1 else None


def _in_srgb(picture: Image.Image, transform: ImageCms.ImageCmsTransform) -> NDArray[Any]:
    with_alpha = picture.convert("RGBA")
    source = picture if transform.input_mode == "CMYK" else with_alpha.convert(transform.input_mode)
    return np.dstack([np.asarray(transform.apply(source)), np.asarray(with_alpha.getchannel("A"))])
