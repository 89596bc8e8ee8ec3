import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms

from particles.errors import SceneError
from particles.formats.readers.lettering import draw_text
from particles.formats.readers.picture import read_picture
from tests.scene.makers import picture, refusal

GREY = 0.2159  # 128 in sRGB


def test_colour_is_linear_and_alpha_straight_with_the_top_row_first(write):
    pixels = read_picture(write("a.png", picture([[[255, 128, 0, 51]], [[0, 0, 255, 255]]])))
    assert pixels.dtype == np.float32
    np.testing.assert_allclose(pixels, [[[1, GREY, 0, 0.2]], [[0, 0, 1, 1]]], atol=1e-4)


@pytest.mark.parametrize(
    "content",
    [
        picture(np.full((8, 8), 128)),
        picture(np.full((8, 8), 128), mode="P"),
        picture(np.full((8, 8), 128 * 257), dtype=np.uint16),
        picture(np.full((8, 8, 3), 128), "JPEG", "CMYK"),
    ],
    ids=["grey", "palette", "16-bit", "CMYK"],
)
def test_every_kind_of_pixel_gives_the_same_grey(write, content):
    np.testing.assert_allclose(read_picture(write("a.png", content))[3, 3], [GREY, GREY, GREY, 1], atol=0.005)


def test_a_photograph_is_turned_the_way_its_camera_says(write):
    exif = Image.Exif()
    exif[0x0112] = 6  # a quarter turn clockwise
    pixels = read_picture(write("a.jpg", picture([[255] * 8 + [0] * 8] * 8, "JPEG", exif=exif)))
    assert pixels.shape == (16, 8, 4)
    assert pixels[2, 4, 0] > 0.9 > 0.1 > pixels[13, 4, 0]


def test_reducing_keeps_clear_pixels_from_tinting_the_rest(write):
    path = write("a.png", picture([[[255, 0, 0, 255], [0, 255, 0, 0]]] * 2))
    np.testing.assert_allclose(read_picture(path, 1), [[[1, 0, 0, 0.5]]], atol=0.02)


@pytest.mark.parametrize("side", [9000, 12_000, 100_000])
def test_a_small_file_that_claims_a_huge_picture_is_refused(write, side):
    content = picture([[0]])
    header = b"IHDR" + struct.pack(">II", side, side) + content[24:29]
    bomb = content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]
    assert "Scale it down" in refusal(read_picture, write("a.png", bomb))


def test_damaged_and_foreign_pictures_are_refused(write):
    noise = np.random.default_rng(0).integers(0, 255, (32, 32))
    assert "truncated" in refusal(read_picture, write("a.png", picture(noise)[:500]))
    assert "isn't a PNG or JPEG" in refusal(read_picture, write("b.png", picture(noise, "BMP")))


def test_text_is_white_cropped_and_has_lines():
    one, two = draw_text("H"), draw_text("H\nH")
    assert (one[..., :3] == 1).all()
    assert all(edge.any() for edge in (one[0, :, 3], one[-1, :, 3], one[:, 0, 3], one[:, -1, 3]))
    assert 150 < len(one) < 256
    assert two.shape[1] == one.shape[1]
    assert two[..., 3].sum() == pytest.approx(2 * one[..., 3].sum(), rel=0.01)


def test_long_text_is_drawn_smaller():
    assert draw_text("particles " * 40)[..., 3].size <= 4_100_000


def test_blank_text_and_bad_fonts_are_refused(write):
    with pytest.raises(SceneError, match="nothing to draw"):
        draw_text(" \n")
    assert "TrueType" in refusal(lambda font: draw_text("a", font), write("a.ttf", "not a font"))


def png(width, depth, color_type, row, **chunks):
    """A picture of one row, written by hand, since Pillow can't write most of these."""
    header = struct.pack(">IIBBBBB", width, 1, depth, color_type, 0, 0, 0)
    parts = {"IHDR": header, **chunks, "IDAT": zlib.compress(b"\0" + row), "IEND": b""}
    named = [name.encode() + data for name, data in parts.items()]
    body = (struct.pack(">I", len(part) - 4) + part + struct.pack(">I", zlib.crc32(part)) for part in named)
    return b"\x89PNG\r\n\x1a\n" + b"".join(body)


def words(*values):
    return struct.pack(f">{len(values)}H", *values)


@pytest.mark.parametrize(
    "content",
    [
        png(2, 1, 0, b"\x80", tRNS=words(1)),
        png(2, 2, 0, b"\x60", tRNS=words(1)),
        png(2, 4, 0, b"\xf1", tRNS=words(15)),
        png(2, 8, 0, b"\x07\x08", tRNS=words(7)),
        png(2, 16, 0, words(1000, 1001), tRNS=words(1000)),
        png(2, 8, 2, bytes([1, 2, 3, 1, 2, 4]), tRNS=words(1, 2, 3)),
        png(2, 16, 2, words(1000, 2000, 3000, 1000, 2000, 3001), tRNS=words(1000, 2000, 3000)),
        png(2, 4, 3, b"\x01", PLTE=bytes(6), tRNS=b"\0"),
    ],
    ids=range(8),
)
def test_a_transparency_key_clears_exactly_its_pixels(write, content):
    assert read_picture(write("a.png", content))[0, :, 3].tolist() == [0, 1]


@pytest.mark.parametrize(
    ("color_type", "levels"), [(0, [100]), (4, [100, 300]), (2, [100] * 3), (6, [100] * 3 + [300])]
)
def test_sixteen_bits_are_kept(write, color_type, levels):
    expected = [100 / 65535 / 12.92] * 3 + [300 / 65535 if color_type & 4 else 1]
    np.testing.assert_allclose(
        read_picture(write("a.png", png(1, 16, color_type, words(*levels))))[0, 0], expected, 1e-5
    )


def test_sixteen_bits_are_turned_like_eight(write):
    levels, exif = np.arange(6).reshape(2, 3) * 50, Image.Exif()
    for exif[0x0112] in range(1, 9):
        deep = write(f"a{exif[0x0112]}.png", picture(levels * 257, dtype=np.uint16, exif=exif))
        shallow = write(f"b{exif[0x0112]}.png", picture(levels, exif=exif))
        np.testing.assert_allclose(read_picture(deep), read_picture(shallow), atol=1e-6)


def test_profiles_and_gamma_are_honoured(write):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"?XYZ").replace(b"gXYZ", b"rXYZ").replace(b"?XYZ", b"gXYZ")  # red is green
    for name, profile, color in [("a", srgb, [1, GREY, 0]), ("b", swapped, [GREY, 1, 0]), ("c", b"bad", [1, GREY, 0])]:
        pixels = read_picture(write(f"{name}.png", picture([[[255, 128, 0, 51]]], icc_profile=profile)))
        np.testing.assert_allclose(pixels[0, 0], [*color, 0.2], atol=0.005)
    for gamma, grey in (100_000, 128 / 255), (45_455, GREY):
        pixels = read_picture(write(f"{gamma}.png", png(1, 8, 0, b"\x80", gAMA=struct.pack(">I", gamma))))
        assert pixels[0, 0, 0] == pytest.approx(grey, abs=1e-4)


def test_reducing_averages_light(write):
    np.testing.assert_allclose(read_picture(write("a.png", picture([[0, 255]] * 2)), 1), [[[0.5, 0.5, 0.5, 1]]])
