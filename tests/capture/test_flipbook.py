"""Sprite sheets and their maps, read as a game engine would."""

import json
import logging
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from particles.bench.cases.flipbook import blending_errors
from particles.capture.encoder_queue import Picture
from particles.capture.fit import without_strays
from particles.capture.flipbook.bleed import bled
from particles.capture.layers import mixed
from particles.capture.loops import overlap_for
from particles.capture.request import RenderRequest
from particles.errors import InputError, MachineError
from particles.formats.load import load_scene
from particles.render.flipbooks import FlipbookKey, frames_of
from particles.resources import ASSETS
from tests.capture.helper import ball, disk_with_room_for, stage
from tests.render.test_post import linear

SMOKE = {"shape": "sphere", "radius": 0.6, "rate": 0, "burst": 150, "lifetime": 1}
SMOKE |= {"look": {"size": 0.6, "blend": "alpha", "color": "#301008"}}
STREAM = {"rate": 12, "lifetime": 0.8, "position": (0, -1.5, 0), "velocity": (0, 3.5, 0), "spread": 25}
STREAM |= {"look": {"shape": "disc", "blend": "alpha", "size": 0.4}}


def described(sheet):
    return json.loads(sheet.with_suffix(".json").read_text())


def cells(sheet, texture="color"):
    about = described(sheet)
    pixels, (width, height) = (
        np.asarray(Image.open(sheet.with_name(about["textures"][texture]))),
        about["cell"]["pixels"],
    )
    grid = pixels.reshape(about["rows"], height, about["columns"], width, -1).swapaxes(1, 2)
    return grid.reshape(-1, *grid.shape[2:])[: about["frames"]].astype(int)


def displacements(sheet):
    return (cells(sheet, "motion")[..., :2] / 255 * 2 - 1) * described(sheet)["motion_scale"]


def centre(alpha):
    """In cells, from the left and from the bottom."""
    rows, columns = np.indices(alpha.shape) + 0.5
    return np.array([np.average(columns, weights=alpha), len(alpha) - np.average(rows, weights=alpha)]) / len(alpha)


@pytest.mark.parametrize(
    ("flags", "frames", "fps", "start"),
    [
        ({}, 64, 32, 0.5),
        ({"frames": 16}, 16, 8, 0.5),
        ({"frames": 16, "seconds": 1.0}, 16, 16, 0),
        ({"frames": 5, "start": 1.25}, 5, 4, 1.25),
        ({"frames": 3, "seconds": 1.0, "start": 0.1}, 3, 3, 0.1),
        ({"fps": "10"}, 20, 10, 0.5),
        ({"seconds": 1.0}, 32, 32, 0),
    ],
)
def test_a_sheet_spans_a_one_shot_effect(flags, frames, fps, start):
    shot = RenderRequest(Path("a.sheet.png"), **flags).shot_of(stage(ball(lifetime=2) | {"start": 0.5}))
    assert (len(shot.frames), shot.fps, shot.time_of(shot.frames[0])) == (frames, fps, Fraction(str(start)))


def test_an_endless_effect_keeps_the_usual_rate_and_a_cut_one_is_told(caplog):
    assert RenderRequest(Path("a.sheet.png"), frames=16).shot_of(stage(STREAM, timeline={"end": 9})).fps == 32
    with caplog.at_level(logging.WARNING):
        RenderRequest(Path("a.sheet.png"), frames=16, fps="32").shot_of(stage(ball(lifetime=2)))
    assert "0.5 s of the effect's 2 s" in caplog.text
    with pytest.raises(InputError, match="Any two"):
        RenderRequest(Path("a.sheet.png"), frames=16, fps="32", seconds=1.0).shot()


@pytest.mark.slow
def test_an_opaque_sheet_is_black_behind_unless_it_keeps_the_background(render):
    assert cells(render(stage(ball()), "a.sheet.png", frames=1))[0, [0, 32], 32].tolist() == [[0, 0, 0], [255, 128, 32]]
    assert cells(render(stage(ball()), "a.sheet.png", frames=1, background=True))[0, 0, 0].tolist() == [32, 56, 96]


def test_straight_alpha_has_colour_everywhere_and_premultiplied_fire_adds(render):
    scene = stage(ball((-1, 0, 0), color="#ff802080"), ball((1, 0, 0), blend="additive", color="#c06000"))
    straight = cells(render(scene, "a.sheet.png", frames=1, transparent=True))[0]
    assert straight[32, [16, 9]] == pytest.approx(np.array([[255, 128, 32, 128], [255, 128, 32, 0]]), abs=3)
    assert straight[..., 0].min() > 200
    sheet = render(scene, "a.sheet.png", frames=1, premultiplied=True)
    smoke, fire, nothing = cells(sheet)[0, 32, [16, 48, 32]]
    assert (smoke[3], *fire, *nothing, described(sheet)["alpha"]) == (128, 192, 96, 0, 0, 0, 0, 0, 0, "premultiplied")
    assert linear(smoke[:3]) == pytest.approx(linear(np.array([255, 128, 32])) / 2, abs=0.006)
    (loaded,) = frames_of(FlipbookKey(sheet), 1)  # as a look's texture
    assert loaded[32, [16, 48], :3] * loaded[32, [16, 48], 3:] == pytest.approx(
        linear(np.array([smoke, fire])[:, :3]), abs=1e-3
    )


def test_bleeding_takes_any_size_and_no_colour():
    values, weight = np.full((5, 13, 2), 7, np.float32), np.zeros((5, 13, 1), np.float32)
    assert not bled(values, weight).any()
    values[4, 12], weight[4, 12] = (1, 2), 1
    assert bled(values, weight) == pytest.approx(np.broadcast_to((1, 2), values.shape))


@pytest.mark.parametrize(
    ("position", "size", "projection"),
    [
        ((2.5, 1, 0), 1.0, "perspective"),
        pytest.param((-0.5, 0.2, 0), 0.06, "perspective", marks=pytest.mark.slow),
        pytest.param((3, -2, 1), 1.0, "orthographic", marks=pytest.mark.slow),
    ],
)
def test_fit_frames_all_of_an_effect_wherever_it_is_and_leaves_the_borders_clear(render, position, size, projection):
    scene = stage(
        ball(position, (2 * size, 0, 0), size=size, brightness=8),
        camera={"distance": 4, "pitch": 0, "fov": 53, "projection": projection},
        render={"bloom": 0.3, "tone_map": "film"},
        collider=[{"kind": "plane", "position": (0, -3, 0), "visible": True}],
    )
    found = cells(render(scene, "a.sheet.png", frames=4, fit=True, premultiplied=True))
    assert (found[:, [0, -1]].max(), found[:, :, [0, -1]].max()) == (0, 0)
    rows, columns = np.nonzero((found[..., 3] > 127).any(axis=0))
    assert 3 <= columns.min() <= 6
    assert 57 <= columns.max() <= 60
    assert (rows.min() + rows.max()) / 2 == pytest.approx(31.5, abs=1)


def test_fit_leaves_out_only_specks_that_are_far_out_and_a_tiny_part_of_their_frame():
    spark, wisp, fireball = np.zeros((3, 128, 128), np.float32)
    spark[5:7, 100:110], wisp[110:115, 3:9], fireball[30:100, 30:100] = 1, 0.02, 1
    np.testing.assert_array_equal(without_strays(fireball + wisp + spark), fireball + wisp > 0)
    np.testing.assert_array_equal(without_strays(spark), spark > 0)
    assert without_strays(fireball / 10 + spark)[5:7, 100:109].all(), "it is 4% of this frame"
    assert not without_strays(0 * spark).any()


@pytest.mark.slow
def test_a_stray_spark_leaves_the_effect_its_whole_cell(render):
    scene = stage(ball(size=2), ball((4, 0, 0), size=0.05, blend="additive"))
    (alpha,) = cells(render(scene, "a.sheet.png", frames=1, fit=True, transparent=True))[..., 3]
    assert np.count_nonzero(alpha[32] > 127) == pytest.approx(56, abs=2)


def test_a_cross_fade_has_no_depth_where_only_a_run_without_a_share_shows():
    def layers(*depths):
        depth = np.array(depths, np.float32).reshape(1, -1, 1)
        return dict.fromkeys(("motion", "normal", "weight"), np.isfinite(depth).astype(np.float32)) | {"depth": depth}

    own, later = layers(2, 2, np.inf, np.inf), layers(4, np.inf, 4, np.inf)
    assert mixed(own, later, 0.5)["depth"].ravel().tolist() == [3, 2, 4, np.inf]
    assert mixed(own, later, 1.0)["depth"].ravel().tolist() == [4, np.inf, 4, np.inf]


@pytest.mark.slow
def test_what_can_not_be_fitted_is_told(render, caplog):
    render(stage(ball((0, 0, 3.5), size=9)), "a.sheet.png", frames=1, fit=True)
    assert "can't be fitted" in caplog.text


def test_motion_vectors_lead_to_the_next_frame_and_reach_past_the_edge(render):
    scene = stage(ball((-1.5, -1, 0), (8, 4, 0)), force=[{"kind": "drag", "strength": 3}], time_scale=0.5)
    sheet = render(scene, "a.sheet.png", frames=8, transparent=True, maps="motion")
    alphas, moved = cells(sheet)[..., 3], displacements(sheet)
    for frame in range(3):
        here, there = centre(alphas[frame]), centre(alphas[frame + 1])
        row, column = int(64 - 64 * here[1]), int(64 * here[0])
        assert alphas[frame, row - 7, column] == 0
        assert moved[frame, [row, row - 7], column] == pytest.approx(np.array([there - here] * 2), rel=0.06)
    assert "srgb" not in Image.open(sheet.with_suffix(".motion.png")).info
    assert described(sheet)["cell"]["metres"] == pytest.approx([4, 4])


def test_maps_leave_the_colour_as_it_is_and_face_the_right_way(render):
    scene = stage(SMOKE, ball((1.5, 1.5, 0), blend="additive", color="#ffffff"))
    plain = cells(render(scene, "a.sheet.png", frames=2, transparent=True))
    sheet = render(scene, "a.sheet.png", frames=2, transparent=True, maps="all")
    np.testing.assert_array_equal(cells(sheet), plain)
    normal, positive, negative = (cells(sheet, name)[1] for name in ("normal", "six-way-positive", "six-way-negative"))
    sides = {"right": np.s_[28:36, 39:43], "top": np.s_[21:25, 28:36], "left": np.s_[28:36, 21:25]}
    sides["bottom"] = np.s_[39:43, 28:36]

    def brightest(channel):
        return max(sides, key=lambda side: channel[sides[side]].mean())

    assert [brightest(normal[..., 0]), brightest(normal[..., 1]), *normal[0, 0]] == ["right", "top", 128, 128, 255]
    assert [brightest(light[..., index]) for light in (positive, negative) for index in (0, 1)] == list(sides)
    assert negative[32, 32, 2] > 100 > 3 * positive[32, 32, 2], "lit from the front, however dark its own colour"
    np.testing.assert_array_equal(positive[..., 3], plain[1, ..., 3])
    assert (negative[32, 32, 3], negative[8, 56, 3] > 170, positive[8, 56, :3].max()) == (0, True, 0)


@pytest.mark.parametrize("trails", [0, pytest.param(0.05, marks=pytest.mark.slow)])
def test_a_loop_has_no_ghosts_and_its_last_frame_leads_to_its_first(render, trails):
    scene = stage(STREAM, render={"trails": trails})
    sheet = render(scene, "a.sheet.png", frames=16, seconds=0.49, loop=True, premultiplied=True, maps="motion")
    found = cells(sheet)
    changes = np.abs(found - np.roll(found, 1, axis=0)).mean(axis=(1, 2, 3))
    assert changes[1:].min() * 0.9 < changes[0] < changes[1:].max() * 1.1
    if not trails:
        solid = (found[..., 3] == 255).sum(axis=(1, 2)) / (found[..., 3] > 0).sum(axis=(1, 2))
        assert solid.min() > 0.45, "no disc is half there"
        faded = cells(render(scene, "b.sheet.png", frames=16, seconds=0.49, loop=True, fade=0.25, premultiplied=True))
        assert ((faded[..., 3] == 255).sum(axis=(1, 2)) / (faded[..., 3] > 0).sum(axis=(1, 2))).min() < 0.3
        assert found[..., 3].mean() == pytest.approx(faded[..., 3].mean(), rel=0.15)
    assert displacements(sheet)[-1, ..., 1][found[-1, ..., 3] > 0].mean() == pytest.approx(
        3.3 * 0.49 / 16 / 4, rel=0.15
    )


@pytest.mark.parametrize(
    ("emitter", "keys", "runs"),
    [
        (STREAM, {}, 2),
        (STREAM | {"lifetime": 2.5}, {}, 4),
        (STREAM | {"lifetime": 60}, {}, None),
        (STREAM | {"rate": 0.5}, {}, None),
        (STREAM | {"solver": "gas"}, {}, None),
        (STREAM, {"keyframe": [{"times": (0, 2), "values": (0, 90)}]}, None),
        (STREAM, {"keyframe": [{"times": (0, 0.5), "values": (0, 360), "loop": True}]}, 2),
    ],
)
def test_runs_overlap_only_where_nothing_would_jump_or_go_missing(emitter, keys, runs):
    overlap = overlap_for(stage(emitter, **keys), RenderRequest(Path("a.mp4"), seconds=1.0, loop=True).shot())
    assert (overlap and overlap.runs) == runs


@pytest.mark.slow
def test_a_cross_fade_mixes_the_maps_too(render):
    sheet = render(
        stage(STREAM), "a.sheet.png", frames=4, seconds=0.2, loop=True, fade=0.1, transparent=True, maps="all"
    )
    assert displacements(sheet)[0, ..., 1][cells(sheet)[0, ..., 3] > 0].mean() == pytest.approx(3.3 / 80, rel=0.15)


@pytest.mark.parametrize("name", ["stream", pytest.param("explosion", marks=pytest.mark.slow)])
def test_motion_vectors_come_closer_to_the_full_render_than_a_cross_fade(graphics, name):
    if name == "stream":
        errors = blending_errors(*graphics, stage(STREAM), 48, seconds=1.0)
    else:
        errors = blending_errors(*graphics, load_scene(ASSETS / "templates/explosion.toml"), 128)
    assert errors["motion"] < errors["cross-fade"] * (0.8 if name == "stream" else 0.95) < errors["none"]


@pytest.mark.slow
def test_a_sheet_replaces_no_stranger_beside_it_and_all_of_its_files_or_none(render, tmp_path):
    (tmp_path / "a.sheet.json").write_text('{"frames": []}')
    with pytest.raises(InputError, match=r"a\.sheet\.json: is there already"):
        render(stage(SMOKE), "a.sheet.png", frames=4)
    (tmp_path / "a.sheet.json").unlink()
    render(stage(ball()), "a.sheet.png", frames=4, maps="normal")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    request = RenderRequest(tmp_path / "a.sheet.png", "64x64", frames=1, maps=("normal",))
    noise = np.random.default_rng(0).random((64, 64, 3), np.float32)
    picture = Picture(0, np.zeros((64, 64, 4), np.uint8), {"normal": noise, "weight": noise[..., :1]})
    with pytest.raises(MachineError, match=r"normal\.png: can't be written"), disk_with_room_for(3000):
        request.sink(request.shot())(iter([picture]))
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
