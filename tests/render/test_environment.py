"""Environment pictures: reading them, the light that they give, and how they show in a liquid."""

import av
import numpy as np
import pytest
from PIL import Image

from particles.errors import SceneError
from particles.formats.inputs import missing_files, unreadable_files
from particles.formats.readers.environment import read_environment
from particles.render.lighting import lighting_of
from particles.scene.model import Scene
from particles.scene.view import Render


def write(path, pixels, **options):
    encoder = av.CodecContext.create(path.suffix[1:].lower(), "w")
    encoder.height, encoder.width, _ = pixels.shape
    encoder.pix_fmt, encoder.options = "gbrpf32le", options
    frame = av.VideoFrame.from_ndarray(pixels.astype(np.float32), format="gbrpf32le")
    path.write_bytes(b"".join(map(bytes, encoder.encode(frame) + encoder.encode(None))))
    return path


@pytest.mark.parametrize(("name", "options"), [("a.hdr", {}), ("a.exr", {}), ("a.EXR", {"format": "half"})])
def test_light_beyond_white_is_read_the_right_way_up(tmp_path, name, options):
    pixels = np.zeros((10, 21, 3))
    pixels[:5] = 400, 200, 100
    picture = read_environment(write(tmp_path / name, pixels, **options))
    assert picture[0, -1] == pytest.approx((400, 200, 100), rel=0.01)
    assert not picture[-1].any()


def test_a_radiance_file_may_have_the_short_signature_and_no_compression(tmp_path):
    (tmp_path / "a.hdr").write_bytes(b"#?RGBE\nFORMAT=32-bit_rle_rgbe\n\n-Y 4 +X 8\n" + bytes([128, 64, 32, 131]) * 32)
    assert read_environment(tmp_path / "a.hdr")[0, 0] == pytest.approx((4, 2, 1), rel=0.02)


def test_an_ordinary_picture_lights_evenly_in_linear_light(tmp_path):
    Image.new("RGB", (8, 4), (255, 188, 0)).save(tmp_path / "even.png")
    lighting = lighting_of(Render(environment=tmp_path / "even.png"))
    assert [*lighting.sky, *lighting.ground, *lighting.lamp] == pytest.approx([1, 0.5, 0] * 2 + [0] * 3, abs=0.01)


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.hdr", b"a text", "isn't a Radiance"),
        ("a.exr", b"v/1\x01 cut short", "is damaged"),
        ("a.hdr", b"#?RADIANCE\n\n+Y 1 +X 1\n\x80\x80\x80\x81", "top left"),
        ("a.tif", b"II", ".hdr, .exr"),
        ("a.hdr", b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 9000 +X 18000\n", "8192"),
    ],
)
def test_a_bad_file_is_named(tmp_path, name, data, message):
    scene = Scene(render={"environment": tmp_path / name})
    assert len(missing_files(scene)) == len(unreadable_files(scene)) == 1
    (tmp_path / name).write_bytes(data)
    with pytest.raises(SceneError, match=f"{name}: .*{message}"):
        lighting_of(scene.render)


def test_the_sun_becomes_the_lamp_and_the_last_good_file_stands(tmp_path):
    pixels = np.zeros((64, 128, 3))
    pixels[:32], pixels[32:] = (0.1, 0.2, 0.4), 0.05
    pixels[15:17, 95:97] += 500, 250, 0  # 45° up, and a quarter turn right of the middle
    path = write(tmp_path / "sun.exr", pixels)
    lighting = lighting_of(Render(environment=path, environment_strength=2))
    sun = 500 * (np.pi / 32) ** 2 * 0.5**0.5 / np.pi
    assert lighting.to_lamp == pytest.approx((0.707, 0.707, 0), abs=0.03)
    assert lighting.lamp == pytest.approx((2 * sun, sun, 0), rel=0.03, abs=0.03)
    assert [*lighting.sky, *lighting.ground] == pytest.approx([0.2, 0.4, 0.8, 0.1, 0.1, 0.1], abs=0.02)
    turned = Render(environment=path, environment_rotation=90)
    assert lighting_of(turned).to_lamp == pytest.approx((0, 0.707, -0.707), abs=0.03)
    path.write_bytes(b"half written")
    assert lighting_of(turned).lamp[0] == pytest.approx(sun, rel=0.03)
    write(path, 3 * pixels)
    assert lighting_of(turned).lamp[0] == pytest.approx(3 * sun, rel=0.03)


def test_a_liquid_reflects_what_is_above_and_refracts_what_is_below(studio, tmp_path):
    pixels = np.zeros((16, 32, 3))
    pixels[:8, 12:20, 0] = pixels[8:, 12:20, 2] = 5  # both towards -z
    path = write(tmp_path / "ahead.hdr", pixels)
    pool = studio.drawable(
        np.mgrid[-1:1:0.1, 0:1, -1:1:0.1].reshape(3, -1).T, shape="liquid", size=0.1, color="#000001"
    )
    ahead, aside, followed = (
        studio.light(pool, environment=path, environment_rotation=turn, camera={"distance": 3, "yaw": yaw})[60, 80]
        for turn, yaw in ((0, 0), (90, 0), (90, 90))
    )
    assert ahead[0] > 0.5
    assert ahead[2] > 0.5
    assert aside[:3].max() < 0.1
    assert followed == pytest.approx(ahead, rel=0.2, abs=0.01)
