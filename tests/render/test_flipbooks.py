"""Built-in sprites, and sheets that state their own grid."""

import json

import numpy as np
import pytest
from PIL import Image

from particles.capture.png import encode_png
from particles.errors import SceneError
from particles.render.flipbooks import flipbook_key, frames_of
from particles.render.generated_sprites import generated_frames
from particles.scene.look import GENERATED_SHAPES, Look


def frames(most=1000, **look):
    return frames_of(flipbook_key(Look(**look)), most)


def write_png(path, pixels, layout):
    path.write_bytes(encode_png(pixels, {"flipbook": layout}))


def alphas(shape):
    return np.array(frames(shape=shape))[..., 3]


def numbers(cells):
    return [round(255 * float(cell[..., 3].mean())) for cell in cells]


@pytest.fixture
def sheet(tmp_path):
    """Seven frames of 6×4 pixels in a grid of 3×3. Each frame's alpha is its number, from 1."""
    path = tmp_path / "smoke.sheet.png"
    cells = np.array([1, 2, 3, 4, 5, 6, 7, 0, 0], np.uint8).reshape(3, 3, 1)
    write_png(path, np.kron(cells, np.ones((4, 6, 4), np.uint8)), json.dumps({"columns": 3, "rows": 3, "frames": 7}))
    return path


@pytest.mark.parametrize("shape", GENERATED_SHAPES)
def test_a_generated_sprite_is_neutral_and_clear_at_the_border(shape):
    pixels = np.array(frames(shape=shape))
    color, alpha = pixels[..., :3], pixels[..., 3]
    assert pixels.dtype == np.float32
    assert 0 <= pixels.min() <= pixels.max() <= 1
    assert (color == color[..., :1]).all()
    assert np.average(color[..., 0], weights=alpha) > 0.7
    assert alpha.max() > 0.8
    assert not alpha[:, [0, -1]].any()
    assert not alpha[:, :, [0, -1]].any()
    assert max(alpha[:, [1, -2]].max(), alpha[:, :, [1, -2]].max()) < 0.02, "it is cut off, not faded out"


@pytest.mark.parametrize("shape", GENERATED_SHAPES)
def test_a_generated_sprite_is_made_once_and_always_alike(shape):
    first = frames(shape=shape)
    assert frames(shape=shape)[0] is first[0]
    assert not first[0].flags.writeable
    assert np.array_equal(generated_frames.__wrapped__(shape), first)


@pytest.mark.parametrize("shape", ["puff", "flame"])
def test_frames_evolve_in_small_steps(shape):
    alpha = alphas(shape)
    steps = np.abs(np.diff(alpha, axis=0)).mean(axis=(1, 2))
    assert 0 < steps.min() <= steps.max() < 0.6 * np.abs(alpha - alpha[0]).mean(axis=(1, 2)).max()


def test_a_flame_points_up_and_loops():
    alpha = alphas("flame")
    top, bottom = np.split(alpha, 2, axis=1)
    assert bottom.sum() > 1.5 * top.sum()
    assert np.abs(alpha[-1] - alpha[0]).mean() < 1.2 * np.abs(np.diff(alpha, axis=0)).mean(axis=(1, 2)).max()


def test_a_puff_thins_out_and_turns_about_its_middle():
    alpha = alphas("puff")
    assert alpha[-1].mean() < 0.7 * alpha[0].mean()
    places = np.linspace(-1, 1, alpha.shape[1])
    for profile in (alpha.sum(axis=1), alpha.sum(axis=2)):
        assert np.abs(profile @ places / profile.sum(axis=1)).max() < 0.08


def test_keys_tell_pictures_apart_without_reading_them(tmp_path):
    missing = tmp_path / "missing.png"
    assert [flipbook_key(Look(shape=shape)) for shape in ("glow", "disc", "sphere", "liquid")] == [None] * 4
    assert flipbook_key(Look(shape="puff", texture=missing)) == flipbook_key(Look(texture=missing))
    assert flipbook_key(Look(shape="puff", size=3, flipbook=(2, 2))) == flipbook_key(Look(shape="puff"))
    looks = [Look(texture=missing), Look(texture=missing, flipbook=(2, 1)), Look(shape="puff"), Look(shape="ring")]
    assert len({flipbook_key(look) for look in looks}) == 4


def test_our_own_sheet_gives_its_filled_cells(sheet):
    cells = frames(texture=sheet)
    assert numbers(cells) == [1, 2, 3, 4, 5, 6, 7]
    assert {cell.shape for cell in cells} == {(4, 6, 4)}


def test_the_grid_of_a_look_wins_over_that_of_the_file(sheet):
    assert numbers(frames(texture=sheet, flipbook=(3, 3))) == [1, 2, 3, 4, 5, 6, 7, 0, 0]


def test_too_many_frames_are_picked_evenly(sheet):
    assert numbers(frames(3, texture=sheet)) == [1, 3, 5]
    assert numbers(frames(0, texture=sheet)) == [1]
    assert np.array_equal(frames(4, shape="puff"), frames(shape="puff")[::4])


def test_a_sheet_that_is_written_again_is_read_again(sheet):
    assert len(frames(texture=sheet)) == 7
    write_png(sheet, np.zeros((4, 4, 4), np.uint8), json.dumps({"columns": 2, "rows": 1, "frames": 2}))
    assert len(frames(texture=sheet)) == 2


def test_a_grid_finer_than_the_pixels_has_no_empty_frame(sheet):
    assert {cell.shape for cell in frames(texture=sheet, flipbook=(64, 64))} == {(1, 1, 4)}


@pytest.mark.parametrize(
    "chunk",
    [
        *("", "{", "null", "[2, 2, 4]", '"2x2"', '{"columns": 2, "rows": 2}'),
        pytest.param("[" * 100_000, id="deep"),
        pytest.param("9" * 5000, id="long"),
        *(
            json.dumps({"columns": 2, "rows": 2, "frames": 4, key: value})
            for key in ("columns", "rows", "frames")
            for value in (0, -2, 9, 10**30, 2.5, "2", True, None, float("nan"))
        ),
    ],
)
def test_a_damaged_or_absurd_chunk_is_ignored(tmp_path, chunk):
    write_png(tmp_path / "odd.png", np.zeros((8, 8, 4), np.uint8), chunk)
    assert [cell.shape for cell in frames(texture=tmp_path / "odd.png")] == [(8, 8, 4)]


def test_a_chunk_with_a_wrong_checksum_is_refused_by_name(sheet):
    sheet.write_bytes(sheet.read_bytes().replace(b"columns", b"colXmns"))
    with pytest.raises(SceneError, match=r"smoke\.sheet\.png.*damaged"):
        frames(texture=sheet)


def test_a_jpeg_is_one_frame(tmp_path):
    Image.new("RGB", (6, 4)).save(tmp_path / "photo.jpg")
    assert [cell.shape for cell in frames(texture=tmp_path / "photo.jpg")] == [(4, 6, 4)]
