import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from particles.errors import SceneError
from particles.formats.readers.picture import draw_text, read_picture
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
