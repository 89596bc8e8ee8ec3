import numpy as np
import pytest

from particles.render.graphics import RenderTarget
from particles.render.post import Post
from particles.scene.view import Render


@pytest.fixture
def post_process(open_studio):
    """From linear RGB or RGBA, bottom row first, to 8-bit RGBA."""

    def run(light, transparent=False, **settings):
        gl, size = open_studio.gl, light.shape[1::-1]
        pixels = np.zeros((*light.shape[:2], 4), np.float32)
        pixels[..., : light.shape[2]] = light
        with (
            RenderTarget(gl, size, "f4") as source,
            RenderTarget(gl, size, "f1") as shown,
            Post(gl, size, transparent) as post,
        ):
            source.texture.write(pixels)
            post.draw(source.texture, Render(**{"background": "#000000"} | settings), shown.framebuffer)
            result = np.frombuffer(shown.texture.read(), np.uint8).reshape(pixels.shape).astype(int)
            open_studio.idle.use()
        return result

    return run


def decoded(picture):
    """The linear light behind a dim grey picture."""
    encoded = picture[..., 1] / 255
    shown = np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)
    return shown / np.sqrt(1 - shown**2)


def test_the_background_comes_out_as_written(post_process):
    for red in range(86):
        color = red, red + 85, red + 170
        picture = post_process(np.zeros((16, 16, 3)), background="#" + bytes(color).hex(), exposure=3, bloom=0)
        assert (picture == (*color, 255)).all()


def test_the_background_runs_to_the_horizon_without_bands(post_process):
    rows = post_process(np.zeros((400, 256, 3)), background="#181818", horizon="#101010")[..., 0].mean(axis=1)
    assert (rows[0], rows[-1]) == pytest.approx((16, 24), abs=0.05)
    assert np.abs(np.diff(rows)).max() < 0.1


def test_opacity_hides_the_background(post_process):
    assert (post_process(np.full((4, 4, 4), (0, 0, 0, 1)), background="#ffffff")[..., :3] == 0).all()


@pytest.mark.parametrize("color", [(1, 0, 0), (0, 0, 1), (1, 0.3, 0.02)])
def test_brighter_light_rises_steadily_to_white(post_process, color):
    ramp = np.append(np.geomspace(1e-4, 1e38, 2000), np.inf)[None, :, None] * np.maximum(color, 1e-30)
    picture = post_process(ramp, bloom=0)[0, :, :3]
    assert (np.diff(picture, axis=0) >= -1).all()
    assert np.abs(np.diff(picture, axis=0)).max() <= 5
    assert picture[0].max() <= 1
    assert picture[350:].min() == 255


def test_a_stop_doubles_the_light(post_process):
    light = np.full((64, 64, 3), 0.02)
    assert decoded(post_process(light, exposure=1)).mean() == pytest.approx(0.04, rel=0.01)


@pytest.mark.parametrize("size", [(9, 5), (203, 117), (640, 1100)])
def test_bloom_adds_no_light(post_process, size):
    picture = post_process(np.full((*size, 3), 0.05), bloom=1)
    assert decoded(picture).mean() == pytest.approx(0.05, rel=0.02)
    assert np.ptp(picture[..., 1]) <= 1


def test_the_glow_follows_the_pictures_height(post_process):
    profiles = []
    for side in (400, 560, 800):
        light = np.zeros((side, side, 3))
        light[side // 2 - 4 : side // 2 + 4, side // 2 - 4 : side // 2 + 4] = 0.02 * side**2 / 64
        glow = post_process(light, bloom=0.2)[side // 2, side // 2 :, 1]
        profiles.append([glow[round(side * share)] for share in (0.04, 0.07, 0.12)])
    assert np.min(profiles) > 10
    assert (np.ptp(profiles, axis=0) < 0.12 * np.mean(profiles, axis=0)).all()


def test_infinite_light_blooms_white(post_process):
    light = np.zeros((64, 64, 3))
    light[32, 32] = np.inf
    assert (post_process(light)[28:36, 28:36] >= 254).all()


def test_a_transparent_picture_over_black_is_the_opaque_one(post_process):
    light = np.zeros((64, 256, 4))
    light[20:30, 20:30], light[40:50, 20:30] = (0.2, 0.1, 0.02, 0), (0.01, 0.02, 0.03, 1)
    clear, opaque = post_process(light, transparent=True, background="#ff00ff"), post_process(light)
    assert np.abs(clear[..., :3] * clear[..., 3:] / 255 - opaque[..., :3]).max() < 2
    assert (clear[:, 200:] == 0).all()
    assert (clear[40:50, 20:30, 3] == 255).all()
    assert 100 < clear[25, 25, 3] < 150
