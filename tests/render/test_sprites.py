import math
from dataclasses import replace

import numpy as np
import pytest

from particles.errors import SceneError
from particles.render.renderer import prepare_drawing
from particles.scene.model import Scene
from particles.solvers.drawable import HISTORY_SAMPLES
from tests.render.gallery import with_history
from tests.render.measures import (
    BLUE,
    GREEN,
    MIDDLE,
    ORIGIN,
    RED,
    WHITE,
    area,
    centre,
    picture_file,
    total,
)


@pytest.mark.usefixtures("each_rasteriser")
class TestLightModel:
    @pytest.mark.parametrize(("shape", "coverage"), [("glow", 0.25), ("disc", 1)])
    @pytest.mark.parametrize("pixels", [0.05, 1, 1.2, 1.7, 2.3, 2.5, 3, 4.5, 30])
    def test_a_sprite_has_its_light_wherever_it_lies(self, studio, shape, coverage, pixels):
        for shift in np.random.default_rng(0).random((6, 3)) * (0.01, 0.01, 0):
            light = studio.light(
                studio.drawable(shift, size=pixels / 100, shape=shape, color="#ffffff80", brightness=3)
            )
            assert total(light) == pytest.approx(3 * 128 / 255 * coverage * area(pixels), rel=0.05)

    @pytest.mark.parametrize("renderer", ["sprites", "splat"])
    @pytest.mark.parametrize("count", [100, 40_000])
    @pytest.mark.parametrize("size", [(80, 60), (320, 240)])
    def test_brightness_holds_with_count_and_resolution(self, studio, renderer, count, size):
        studio.start(size)
        drawable = studio.drawable(np.random.default_rng(0).uniform(-0.4, 0.4, (count, 3)) * (1, 1, 0), size=0.1)
        light = studio.light(replace(drawable, size_scale=math.sqrt(100 / count)), renderer=renderer)
        assert light[..., 1].mean() == pytest.approx(100 * area(0.1) / 4 / (1.6 * 1.2), rel=0.02)

    @pytest.mark.parametrize("renderer", ["sprites", "splat"])
    def test_a_particle_is_drawn_ahead_by_its_velocity(self, studio, renderer):
        light = studio.light(
            studio.drawable((0.105, 0.205, 0), (2, -1, 0), size=0.01), extrapolation=0.1, renderer=renderer
        )
        assert centre(light) == pytest.approx((0.305, 0.105), abs=0.002)

    def test_a_stretched_sprite_trails_behind_with_the_same_light(self, studio):
        light = studio.light(studio.drawable(ORIGIN, (4, 3, 0), size=0.01, stretch=0.1))
        assert total(light) == pytest.approx(area(1) / 4, rel=0.02)
        assert centre(light) == pytest.approx((-0.2, -0.15), abs=0.002)

    def test_dim_sprites_go_on_adding_up(self, studio):
        light = studio.light(studio.drawable(np.zeros((20_000, 3)), size=0.0001))
        assert total(light) == pytest.approx(20_000 * area(0.01) / 4, rel=0.02)

    @pytest.mark.parametrize(("renderer", "count"), [("sprites", 50_000), ("splat", 1_000_000)])
    def test_a_crowd_in_one_pixel_is_white(self, studio, renderer, count):
        drawable = studio.drawable(np.full((count, 3), (0.005, -0.005, 0)), size=0.01, color="#0020ff", brightness=1e6)
        for _ in range(2):
            picture = studio.picture(drawable, renderer=renderer, trails=1)
        assert tuple(picture[MIDDLE]) == WHITE
        assert picture[MIDDLE[0] - 8 : MIDDLE[0] + 8, MIDDLE[1] - 8 : MIDDLE[1] + 8, 2].min() > 200

    @pytest.mark.parametrize("shape", ["glow", "sphere", "liquid"])
    def test_strays_draw_nothing(self, studio, shape):
        strays = [(0, 0, 7), (0, 0, 6), (np.nan, 0, 0), (np.inf, 0, 0), (0, 0, -np.inf), (1e30, 1e30, 0)]
        assert not studio.light(studio.drawable(strays, size=0.5, shape=shape)).any()

    @pytest.mark.parametrize("renderer", ["sprites", "splat"])
    def test_nothing_at_all_can_be_drawn(self, studio, renderer):
        studio.light(studio.drawable(ORIGIN), renderer=renderer)
        assert not studio.light(renderer=renderer).any()
        assert not studio.light(studio.drawable(np.zeros((0, 3))), renderer=renderer).any()


@pytest.mark.usefixtures("each_rasteriser")
class TestBlending:
    @pytest.mark.parametrize("order", [1, -1])
    def test_drawables_interleave_by_depth(self, studio, order):
        disc = {"size": 0.3, "shape": "disc"}
        smoke = studio.drawable([(0, 0, 0.002), (0, 0, -1)], color="#0000ff80", blend="alpha", **disc)
        fire = studio.drawable([(0, 0, 0.001), (0, 0, -2)], color="#ff0000", **disc)
        left = 127 / 255
        expected = left + left**2, 0, 1 - left**2, 1 - left**2
        assert studio.light(*[smoke, fire][::order])[MIDDLE] == pytest.approx(expected, abs=5e-4)  # a half float's

    def test_the_nearest_of_many_is_on_top(self, studio):
        depths = np.random.default_rng(0).permutation(np.linspace(-20, 2, 1001))
        drawable = studio.drawable(
            np.outer(depths, (0, 0, 1)),
            values=depths == 2,
            color=["#ff0000", "#00ff00"],
            shape="disc",
            blend="alpha",
            size=0.05,
        )
        assert studio.light(drawable)[MIDDLE] == pytest.approx((0, 1, 0, 1))

    def test_half_floats_overflow_into_white(self, studio):
        drawable = studio.drawable(np.zeros((100, 3)), size=0.1, color="#0020ff", brightness=1e6)
        studio.picture(drawable, trails=1)
        for _ in range(3):
            assert tuple(studio.picture(drawable, trails=1)[MIDDLE]) == WHITE

    def test_auto_splats_plain_drawables_beside_others(self, studio, tmp_path):
        count = 2_100_000
        dust = studio.drawable(np.full((count, 3), (0.3, 0, 0)), size=0.001, color="#00ff00")
        badge = studio.drawable(ORIGIN, size=0.2, texture=picture_file(tmp_path, [[RED]]))
        light = studio.light(dust, badge, renderer="auto")
        assert studio.renderer.name == "splat"
        assert light.sum(axis=(0, 1))[:2] == pytest.approx((400, count * area(0.1) / 4), rel=0.02)


@pytest.mark.usefixtures("each_rasteriser")
class TestPictures:
    def test_a_texture_stands_upright_and_turns_anticlockwise(self, studio, tmp_path):
        look = {"size": 0.8, "texture": picture_file(tmp_path, [[RED, GREEN], [BLUE, WHITE]])}
        for turn, expected in ({}, (1, 0, 0)), ({"angle": 90}, (0, 1, 0)), ({"spin": -90}, (0, 0, 1)):
            light = studio.light(studio.drawable(ORIGIN, **look, **turn), extrapolation=1.0)
            assert light[MIDDLE[0] - 20, MIDDLE[1] - 20, :3] == pytest.approx(expected, abs=0.01)

    @pytest.mark.parametrize(("life", "expected"), [(0, (1, 0, 0)), (0.375, (0, 0.5, 0.5)), (1, (1, 1, 1))])
    def test_a_flipbook_plays_in_reading_order(self, studio, tmp_path, life, expected):
        sheet = picture_file(tmp_path, [[RED, GREEN], [BLUE, WHITE]])
        drawable = studio.drawable(ORIGIN, values=life, size=0.2, texture=sheet, flipbook=(2, 2))
        assert studio.light(drawable)[MIDDLE][:3] == pytest.approx(expected, abs=0.01)

    @pytest.mark.parametrize("pixels", [0.3, 1.9, 40])
    def test_a_picture_keeps_its_proportions_and_its_light(self, studio, tmp_path, pixels):
        sheet = picture_file(tmp_path, [[WHITE, (255, 255, 255, 0)]])
        light = studio.light(studio.drawable(ORIGIN, size=pixels / 100, texture=sheet))
        assert total(light) == pytest.approx(pixels**2 / 4, rel=0.03)

    def test_more_frames_than_pixels_or_layers(self, studio, tmp_path):
        drawable = studio.drawable(
            ORIGIN, values=0.7, size=0.2, texture=picture_file(tmp_path, [[GREEN]]), flipbook=(64, 64)
        )
        assert studio.light(drawable)[MIDDLE][:3] == pytest.approx((0, 1, 0))

    def test_preparing_refuses_a_damaged_picture(self, studio, tmp_path):
        (tmp_path / "bad.png").write_text("not a picture")
        with pytest.raises(SceneError, match=r"bad\.png"):
            prepare_drawing(studio.runtime, Scene(emitter=[{"look": {"texture": tmp_path / "bad.png"}}]))

    def test_reload_shows_a_changed_file(self, studio, tmp_path):
        drawable = studio.drawable(ORIGIN, size=0.2, texture=picture_file(tmp_path, [[RED]]))
        studio.light(drawable)
        picture_file(tmp_path, [[GREEN]], scale=32)
        studio.renderer.reload()
        assert studio.light(drawable)[MIDDLE][:3] == pytest.approx((0, 1, 0))


class TestSolidParticles:
    def test_spheres_cut_into_each_other_and_hide_glows(self, studio):
        places = [(-0.15, 0, 0), (0.15, 0, 0)]
        spheres = studio.drawable(places, values=(0, 1), color=["#ff0000", "#0000ff"], size=0.6, shape="sphere")
        light = studio.light(spheres, studio.drawable((0.15, 0, -1), color="#00ff00", size=0.1))
        left, right = light[MIDDLE[0], MIDDLE[1] - 3], light[MIDDLE[0], MIDDLE[1] + 3]
        assert (left > 0).tolist() == [True, False, False, True]
        assert (right > 0).tolist() == [False, False, True, True]
        assert total(light) == 0

    @pytest.mark.parametrize("pixels", [0.4, 3, 60])
    def test_a_sphere_covers_its_area_with_about_its_light(self, studio, pixels):
        light = studio.light(studio.drawable(ORIGIN, size=pixels / 100, shape="sphere"))
        assert light[..., 3].sum() == pytest.approx(area(pixels), rel=0.05)
        assert total(light) == pytest.approx(area(pixels), rel=0.35)

    def test_spheres_as_points_look_as_quads_do(self, studio, monkeypatch):
        monkeypatch.setattr("particles.render.spheres._MOST_RIMS", {True: 0, False: 0})
        places = np.random.default_rng(0).uniform(-0.5, 0.5, (3000, 3))
        drawables = (
            studio.drawable(places[:30], size=0.1, shape="sphere"),
            studio.drawable(places, size=0.005, shape="sphere"),
        )
        lights = []
        for limit in (12, 0):
            monkeypatch.setattr("particles.render.spheres._LARGEST_POINT", limit)
            studio.start()
            lights.append(studio.light(*drawables))
        assert 0 < np.abs(lights[0] - lights[1]).sum() < 0.03 * lights[1].sum()

    def test_spheres_are_lit_by_the_lamp_and_shade_each_other(self, studio):
        ball = studio.drawable(ORIGIN, size=0.1, shape="sphere")
        lit = studio.light(ball, light=(1, 0, 0))
        assert centre(lit)[0] > 0.005
        shield = studio.drawable(np.mgrid[9:14, -3:4, -3:4].reshape(3, -1).T / 10, size=0.1, shape="sphere")
        assert total(studio.light(ball, shield, light=(1, 0, 0))) < 0.85 * total(lit)

    def test_a_packed_block_shows_no_gaps_where_buried_spheres_are_left_out(self, studio):
        places = np.mgrid[-0.5:0.5:0.04, -0.5:0.5:0.04, -0.5:0.5:0.04].reshape(3, -1).T
        places += np.random.default_rng(0).normal(0, 0.005, places.shape)
        camera = {"distance": 2, "yaw": 30, "pitch": 25}
        assert (
            studio.light(studio.drawable(places, size=0.044, shape="sphere"), camera=camera)[35:85, 55:105, 3].min()
            > 0.99
        )

    def test_liquid_is_one_smooth_surface(self, studio):
        places = np.mgrid[-0.5:0.5:0.05, -0.5:0.5:0.05, -0.2:0:0.05].reshape(3, -1).T
        sheets = [studio.light(studio.drawable(places, size=0.05, shape=shape)) for shape in ("liquid", "sphere")]
        liquid, spheres = (light[40:80, 60:100] for light in sheets)
        assert liquid[..., 3].min() == 1
        assert liquid[..., 1].std() < 0.1 * spheres[..., 1].std()

    def test_liquid_bends_what_is_behind_it(self, studio):
        places = np.mgrid[-0.4:0.4:0.02, -0.4:0.4:0.02, -0.4:0.4:0.02].reshape(3, -1).T
        lens = studio.drawable(places[np.linalg.norm(places, axis=1) < 0.4], size=0.02, shape="liquid", color="#100000")
        post = {"kind": "box", "position": (0.2, 0, -1), "size": (0.1, 3, 0.1), "color": "#ff0000"}
        plain, bent = (studio.light(*drawables, collider=[post])[MIDDLE[0]] for drawables in ([], [lens]))
        assert np.argmax(bent[:, 0] - bent[:, 1]) > np.flatnonzero(plain[:, 0] > 0.1).max()


@pytest.mark.usefixtures("each_rasteriser")
def test_a_ribbon_follows_the_history_and_fades(studio):
    path = np.outer(np.arange(-HISTORY_SAMPLES, 0) + 0.5, (0.02, 0, 0))
    light = studio.light(with_history(studio, studio.drawable(ORIGIN, size=0.04, ribbon=3), path))[..., 1]
    along = light.sum(axis=0)[: MIDDLE[1] - 3]
    assert (np.diff(along) >= 0).all()
    assert np.flatnonzero(along)[0] == pytest.approx(MIDDLE[1] - 62, abs=1)
    assert np.flatnonzero(light.sum(axis=1)).tolist() == [58, 59, 60, 61]
