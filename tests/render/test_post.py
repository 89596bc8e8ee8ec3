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


def linear(steps):
    encoded = steps / 255
    return np.where(encoded <= 0.04045, encoded / 12.92, (np.abs(encoded + 0.055) / 1.055) ** 2.4)


def decoded(picture):
    """The linear light behind a dim grey picture."""
    shown = linear(picture[..., 1])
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


def test_a_blinding_glow_is_round_and_centred(post_process):
    light = np.zeros((270, 480, 3))
    light[130, 233] = 60_000
    picture = post_process(light)[..., 1]
    rows, columns = np.indices(picture.shape)
    distance = np.hypot(columns - 233, rows - 130).round()
    for radius in (35, 60, 90, 125):
        ring = picture[distance == radius]
        assert 5 < ring.min() <= ring.max() < 250
        assert np.ptp(ring) <= 3 + 0.08 * ring.mean(), radius


@pytest.mark.parametrize("column", [100, 101, 102, 103])
def test_a_glow_moves_with_its_pixel(post_process, column):
    light = np.zeros((200, 200, 3))
    light[100, column] = 10
    glow = decoded(post_process(light, bloom=1))[:, column - 20 : column + 21].sum(axis=0)
    assert glow @ np.arange(-20, 21) / glow.sum() == pytest.approx(0, abs=0.1)


def test_without_a_tone_map_every_colour_is_exact(post_process):
    steps = np.stack([np.arange(256), np.arange(256)[::-1], np.arange(256) * 7 % 256], axis=1)[None].repeat(8, axis=0)
    assert (post_process(linear(steps).astype(np.float16), tone_map="none")[..., :3] == steps).all()


def test_a_transparent_picture_keeps_its_colour_at_every_alpha(post_process):
    alpha = np.geomspace(0.002, 1, 500)[None, :, None]
    picture = post_process(alpha * (*[linear(96)] * 3, 1), transparent=True, bloom=0)
    assert np.abs(picture[..., :3] - 96).max() <= 1
    assert np.abs(picture[..., 3:] - 255 * alpha).max() <= 0.51


@pytest.mark.parametrize("background", [(0, 0, 0), (80, 96, 120), (255, 255, 255)])
def test_a_transparent_picture_over_a_background_is_the_picture_on_it(post_process, background):
    light = np.zeros((64, 256, 4))
    light[20:30, 20:30], light[40:50, 20:30] = (2, 0.4, 0.02, 0), (0.01, 0.02, 0.03, 1)
    light[10:30, 50:60], light[40:50, 50:60] = (0.2, 0.2, 0.2, 0.4), (0.9, 0.3, 0.1, 0.3)
    clear = post_process(light, transparent=True, background="#ff00ff")
    opaque = post_process(light, background="#" + bytes(background).hex())
    alpha = clear[..., 3:] / 255
    laid_over = linear(clear[..., :3]) * alpha + linear(np.array(background)) * (1 - alpha)
    assert (laid_over >= linear(opaque[..., :3] - 2)).all()
    assert (laid_over <= linear(opaque[..., :3] + 2)).all()
    assert (clear[:, 200:] == 0).all()
    assert (clear[40:50, 20:30, 3] == 255).all()
