"""What reaches the picture, in linear light. The studio's camera shows 100 pixels for each metre at z = 0."""

import math
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from particles.errors import MachineError, SceneError
from particles.render.renderer import prepare_drawing
from particles.scene.model import Scene
from particles.solvers.cloud import HISTORY_SAMPLES
from tests.render.gallery import GALLERY, with_history, write_torus
from tests.render.studio import FACING, SIZE

both_renderers = pytest.mark.parametrize("renderer", ["sprites", "splat"])

ORIGIN = (0, 0, 0)
MIDDLE = SIZE[1] // 2, SIZE[0] // 2
WALL = {"kind": "plane", "normal": (0, 0, 1), "color": "#000000"}
RED, GREEN, BLUE, WHITE = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255), (255, 255, 255, 255)


def total(light):
    return light[..., 1].sum()


def area(diameter):
    return math.pi / 4 * diameter**2


def centre(light):
    """In metres from the picture's middle."""
    rows, columns = np.indices(light.shape[:2]) + 0.5
    weights = light[..., 1] / total(light)
    return ((columns * weights).sum() - MIDDLE[1]) / 100, (MIDDLE[0] - (rows * weights).sum()) / 100


def picture_file(folder, rows, scale=8):
    path = folder / "sheet.png"
    Image.fromarray(np.array(rows, np.uint8).repeat(scale, 0).repeat(scale, 1)).save(path)
    return path


class TestLightModel:
    @pytest.mark.parametrize(("shape", "coverage"), [("glow", 0.25), ("disc", 1)])
    @pytest.mark.parametrize("pixels", [0.05, 1, 1.2, 1.7, 2.3, 2.5, 3, 4.5, 30])
    def test_a_sprite_has_its_light_wherever_it_lies(self, studio, shape, coverage, pixels):
        for shift in np.random.default_rng(0).random((6, 3)) * (0.01, 0.01, 0):
            light = studio.light(studio.cloud(shift, size=pixels / 100, shape=shape, color="#ffffff80", brightness=3))
            assert total(light) == pytest.approx(3 * 128 / 255 * coverage * area(pixels), rel=0.05)

    @both_renderers
    @pytest.mark.parametrize("count", [100, 40_000])
    @pytest.mark.parametrize("size", [(80, 60), (320, 240)])
    def test_brightness_holds_with_count_and_resolution(self, studio, renderer, count, size):
        studio.start(size)
        cloud = studio.cloud(np.random.default_rng(0).uniform(-0.4, 0.4, (count, 3)) * (1, 1, 0), size=0.1)
        light = studio.light(replace(cloud, size_scale=math.sqrt(100 / count)), renderer=renderer)
        assert light[..., 1].mean() == pytest.approx(100 * area(0.1) / 4 / (1.6 * 1.2), rel=0.02)

    @both_renderers
    def test_a_particle_is_drawn_ahead_by_its_velocity(self, studio, renderer):
        light = studio.light(studio.cloud((0.105, 0.205, 0), (2, -1, 0), size=0.01), lead=0.1, renderer=renderer)
        assert centre(light) == pytest.approx((0.305, 0.105), abs=0.002)

    def test_a_stretched_sprite_trails_behind_with_the_same_light(self, studio):
        light = studio.light(studio.cloud(ORIGIN, (4, 3, 0), size=0.01, stretch=0.1))
        assert total(light) == pytest.approx(area(1) / 4, rel=0.02)
        assert centre(light) == pytest.approx((-0.2, -0.15), abs=0.002)

    def test_dim_sprites_go_on_adding_up(self, studio):
        light = studio.light(studio.cloud(np.zeros((20_000, 3)), size=0.0001))
        assert total(light) == pytest.approx(20_000 * area(0.01) / 4, rel=0.02)

    @pytest.mark.parametrize(("renderer", "count"), [("sprites", 50_000), ("splat", 1_000_000)])
    def test_a_crowd_in_one_pixel_is_white(self, studio, renderer, count):
        cloud = studio.cloud(np.full((count, 3), (0.005, -0.005, 0)), size=0.01, color="#0020ff", brightness=1e6)
        for _ in range(2):
            picture = studio.picture(cloud, renderer=renderer, trails=1)
        assert tuple(picture[MIDDLE]) == WHITE
        assert picture[MIDDLE[0] - 8 : MIDDLE[0] + 8, MIDDLE[1] - 8 : MIDDLE[1] + 8, 2].min() > 200

    @pytest.mark.parametrize("shape", ["glow", "sphere", "liquid"])
    def test_strays_draw_nothing(self, studio, shape):
        strays = [(0, 0, 7), (0, 0, 6), (np.nan, 0, 0), (np.inf, 0, 0), (0, 0, -np.inf), (1e30, 1e30, 0)]
        assert not studio.light(studio.cloud(strays, size=0.5, shape=shape)).any()

    @both_renderers
    def test_nothing_at_all_can_be_drawn(self, studio, renderer):
        studio.light(studio.cloud(ORIGIN), renderer=renderer)
        assert not studio.light(renderer=renderer).any()
        assert not studio.light(studio.cloud(np.zeros((0, 3))), renderer=renderer).any()


class TestBlending:
    @pytest.mark.parametrize("order", [1, -1])
    def test_clouds_interleave_by_depth(self, studio, order):
        disc = {"size": 0.3, "shape": "disc"}
        smoke = studio.cloud([(0, 0, 0.002), (0, 0, -1)], color="#0000ff80", blend="alpha", **disc)
        fire = studio.cloud([(0, 0, 0.001), (0, 0, -2)], color="#ff0000", **disc)
        left = 127 / 255
        expected = left + left**2, 0, 1 - left**2, 1 - left**2
        assert studio.light(*[smoke, fire][::order])[MIDDLE] == pytest.approx(expected, abs=1e-4)

    def test_the_nearest_of_many_is_on_top(self, studio):
        depths = np.random.default_rng(0).permutation(np.linspace(-20, 2, 1001))
        cloud = studio.cloud(
            np.outer(depths, (0, 0, 1)),
            values=depths == 2,
            color=["#ff0000", "#00ff00"],
            shape="disc",
            blend="alpha",
            size=0.05,
        )
        assert studio.light(cloud)[MIDDLE] == pytest.approx((0, 1, 0, 1))

    def test_half_floats_overflow_into_white(self, studio, monkeypatch):
        cloud = studio.cloud(np.zeros((100, 3)), size=0.1, color="#0020ff", brightness=1e6)
        studio.picture(cloud, trails=1)
        monkeypatch.setattr("particles.render.renderer.wants_precision", lambda *_: False)
        for _ in range(3):
            assert tuple(studio.picture(cloud, trails=1)[MIDDLE]) == WHITE

    def test_auto_splats_plain_clouds_beside_others(self, studio, tmp_path):
        count = 2_100_000
        dust = studio.cloud(np.full((count, 3), (0.3, 0, 0)), size=0.001, color="#00ff00")
        badge = studio.cloud(ORIGIN, size=0.2, texture=picture_file(tmp_path, [[RED]]))
        light = studio.light(dust, badge, renderer="auto")
        assert studio.renderer.name == "splat"
        assert light.sum(axis=(0, 1))[:2] == pytest.approx((400, count * area(0.1) / 4), rel=0.02)


class TestPictures:
    def test_a_texture_stands_upright_and_turns_anticlockwise(self, studio, tmp_path):
        look = {"size": 0.8, "texture": picture_file(tmp_path, [[RED, GREEN], [BLUE, WHITE]])}
        for turn, expected in ({}, (1, 0, 0)), ({"angle": 90}, (0, 1, 0)), ({"spin": -90}, (0, 0, 1)):
            light = studio.light(studio.cloud(ORIGIN, **look, **turn), lead=1.0)
            assert light[MIDDLE[0] - 20, MIDDLE[1] - 20, :3] == pytest.approx(expected, abs=0.01)

    @pytest.mark.parametrize(("life", "expected"), [(0, (1, 0, 0)), (0.375, (0, 0.5, 0.5)), (1, (1, 1, 1))])
    def test_a_flipbook_plays_in_reading_order(self, studio, tmp_path, life, expected):
        sheet = picture_file(tmp_path, [[RED, GREEN], [BLUE, WHITE]])
        cloud = studio.cloud(ORIGIN, values=life, size=0.2, texture=sheet, flipbook=(2, 2))
        assert studio.light(cloud)[MIDDLE][:3] == pytest.approx(expected, abs=0.01)

    @pytest.mark.parametrize("pixels", [0.3, 1.9, 40])
    def test_a_picture_keeps_its_proportions_and_its_light(self, studio, tmp_path, pixels):
        sheet = picture_file(tmp_path, [[WHITE, (255, 255, 255, 0)]])
        light = studio.light(studio.cloud(ORIGIN, size=pixels / 100, texture=sheet))
        assert total(light) == pytest.approx(pixels**2 / 4, rel=0.03)

    def test_more_frames_than_pixels_or_layers(self, studio, tmp_path):
        cloud = studio.cloud(ORIGIN, values=0.7, size=0.2, texture=picture_file(tmp_path, [[GREEN]]), flipbook=(64, 64))
        assert studio.light(cloud)[MIDDLE][:3] == pytest.approx((0, 1, 0))

    def test_preparing_refuses_a_damaged_picture(self, studio, tmp_path):
        (tmp_path / "bad.png").write_text("not a picture")
        with pytest.raises(SceneError, match=r"bad\.png"):
            prepare_drawing(studio.runtime, Scene(emitter=[{"look": {"texture": tmp_path / "bad.png"}}]))

    def test_reload_shows_a_changed_file(self, studio, tmp_path):
        cloud = studio.cloud(ORIGIN, size=0.2, texture=picture_file(tmp_path, [[RED]]))
        studio.light(cloud)
        picture_file(tmp_path, [[GREEN]], scale=32)
        studio.renderer.reload()
        assert studio.light(cloud)[MIDDLE][:3] == pytest.approx((0, 1, 0))


class TestSolidParticles:
    def test_spheres_cut_into_each_other_and_hide_glows(self, studio):
        places = [(-0.15, 0, 0), (0.15, 0, 0)]
        spheres = studio.cloud(places, values=(0, 1), color=["#ff0000", "#0000ff"], size=0.6, shape="sphere")
        light = studio.light(spheres, studio.cloud((0.15, 0, -1), color="#00ff00", size=0.1))
        left, right = light[MIDDLE[0], MIDDLE[1] - 3], light[MIDDLE[0], MIDDLE[1] + 3]
        assert (left > 0).tolist() == [True, False, False, True]
        assert (right > 0).tolist() == [False, False, True, True]
        assert total(light) == 0

    @pytest.mark.parametrize("pixels", [0.4, 3, 60])
    def test_a_sphere_covers_its_area_with_about_its_light(self, studio, pixels):
        light = studio.light(studio.cloud(ORIGIN, size=pixels / 100, shape="sphere"))
        assert light[..., 3].sum() == pytest.approx(area(pixels), rel=0.05)
        assert total(light) == pytest.approx(area(pixels), rel=0.35)

    def test_spheres_as_points_look_as_quads_do(self, studio, monkeypatch):
        monkeypatch.setattr("particles.render.batches._MOST_RIMS", {True: 0, False: 0})
        places = np.random.default_rng(0).uniform(-0.5, 0.5, (3000, 3))
        clouds = studio.cloud(places[:30], size=0.1, shape="sphere"), studio.cloud(places, size=0.005, shape="sphere")
        lights = []
        for limit in (12, 0):
            monkeypatch.setattr("particles.render.batches._LARGEST_POINT", limit)
            studio.start()
            lights.append(studio.light(*clouds))
        assert 0 < np.abs(lights[0] - lights[1]).sum() < 0.03 * lights[1].sum()

    def test_spheres_are_lit_by_the_lamp_and_shade_each_other(self, studio):
        ball = studio.cloud(ORIGIN, size=0.1, shape="sphere")
        lit = studio.light(ball, light=(1, 0, 0))
        assert centre(lit)[0] > 0.005
        shield = studio.cloud(np.mgrid[9:14, -3:4, -3:4].reshape(3, -1).T / 10, size=0.1, shape="sphere")
        assert total(studio.light(ball, shield, light=(1, 0, 0))) < 0.85 * total(lit)

    def test_a_packed_block_shows_no_gaps_where_buried_spheres_are_left_out(self, studio):
        places = np.mgrid[-0.5:0.5:0.04, -0.5:0.5:0.04, -0.5:0.5:0.04].reshape(3, -1).T
        places += np.random.default_rng(0).normal(0, 0.005, places.shape)
        camera = {"distance": 2, "yaw": 30, "pitch": 25}
        assert (
            studio.light(studio.cloud(places, size=0.044, shape="sphere"), camera=camera)[35:85, 55:105, 3].min() > 0.99
        )

    def test_liquid_is_one_smooth_surface(self, studio):
        places = np.mgrid[-0.5:0.5:0.05, -0.5:0.5:0.05, -0.2:0:0.05].reshape(3, -1).T
        sheets = [studio.light(studio.cloud(places, size=0.05, shape=shape)) for shape in ("liquid", "sphere")]
        liquid, spheres = (light[40:80, 60:100] for light in sheets)
        assert liquid[..., 3].min() == 1
        assert liquid[..., 1].std() < 0.1 * spheres[..., 1].std()

    def test_liquid_bends_what_is_behind_it(self, studio):
        places = np.mgrid[-0.4:0.4:0.02, -0.4:0.4:0.02, -0.4:0.4:0.02].reshape(3, -1).T
        lens = studio.cloud(places[np.linalg.norm(places, axis=1) < 0.4], size=0.02, shape="liquid", color="#100000")
        post = {"kind": "box", "position": (0.2, 0, -1), "size": (0.1, 3, 0.1), "color": "#ff0000"}
        plain, bent = (studio.light(*clouds, collider=[post])[MIDDLE[0]] for clouds in ([], [lens]))
        assert np.argmax(bent[:, 0] - bent[:, 1]) > np.flatnonzero(plain[:, 0] > 0.1).max()


def test_a_ribbon_follows_the_history_and_fades(studio):
    path = np.outer(np.arange(-HISTORY_SAMPLES, 0) + 0.5, (0.02, 0, 0))
    light = studio.light(with_history(studio, studio.cloud(ORIGIN, size=0.04, ribbon=3), path))[..., 1]
    along = light.sum(axis=0)[: MIDDLE[1] - 3]
    assert (np.diff(along) >= 0).all()
    assert np.flatnonzero(along)[0] == pytest.approx(MIDDLE[1] - 62, abs=1)
    assert np.flatnonzero(light.sum(axis=1)).tolist() == [58, 59, 60, 61]


class TestColliders:
    @both_renderers
    @pytest.mark.parametrize("kind", ["plane", "sphere", "box", "mesh"])
    def test_they_hide_what_is_behind_them(self, studio, tmp_path, renderer, kind):
        mesh = {"file": write_torus(tmp_path / "torus.obj"), "position": (1, 0, 0), "rotation": (90, 0, 0)}
        collider = [{"kind": kind} | {"plane": WALL, "mesh": mesh}.get(kind, {})]
        bare = studio.light(collider=collider, renderer=renderer)
        behind, before = (studio.cloud((0, 0, z), size=0.005, brightness=10) for z in (-3, 3))
        assert bare[MIDDLE][3] == pytest.approx(1, abs=0.01)
        assert (studio.light(behind, collider=collider, renderer=renderer) == bare).all()
        added = studio.light(before, collider=collider, renderer=renderer) - bare
        assert total(added) == pytest.approx(10 * area(1) / 4, rel=0.03)

    @pytest.mark.parametrize("shape", ["sphere", "liquid"])
    def test_they_hide_solid_particles_too(self, studio, shape):
        bare = studio.light(collider=[WALL])
        assert (studio.light(studio.cloud((0, 0, -1), size=0.3, shape=shape), collider=[WALL]) == bare).all()

    @both_renderers
    def test_a_soft_particle_fades_into_them(self, studio, renderer):
        bare = studio.light(collider=[WALL], renderer=renderer)
        cloud = studio.cloud((0, 0, 0.01), size=0.01, softness=0.04, brightness=40)
        assert total(studio.light(cloud, collider=[WALL], renderer=renderer) - bare) == pytest.approx(
            area(1) * 2.5, rel=0.03
        )

    @pytest.mark.parametrize("kind", ["sphere", "box", "mesh"])
    def test_a_container_shows_its_far_walls(self, studio, tmp_path, kind):
        mesh = {"file": write_torus(tmp_path / "torus.obj"), "position": (1, 0, 0), "rotation": (90, 0, 0)}
        collider = [{"kind": kind, "container": True} | (mesh if kind == "mesh" else {})]
        bare = studio.light(collider=collider)
        assert bare[MIDDLE][3] == 1
        assert total(studio.light(studio.cloud(ORIGIN, size=0.1), collider=collider) - bare) > 19
        assert total(studio.light(studio.cloud((0, 0, -1), size=0.1), collider=collider) - bare) == 0

    def test_a_floor_fades_to_the_horizon_and_is_unseen_from_below(self, studio):
        camera = {"target": (0, 1, 0), "pitch": 5}
        cover = studio.light(collider=[{"kind": "plane"}], camera=camera)[:, MIDDLE[1], 3]
        assert cover[:50].max() == 0
        assert cover.max() > 0.9
        assert np.abs(np.diff(cover)).max() < 0.15
        assert not studio.light(collider=[{"kind": "plane"}], camera=camera | {"pitch": -40}).any()

    def test_multisampling_smooths_their_outlines(self, studio, monkeypatch):
        monkeypatch.setattr("particles.render.graphics.is_software", lambda name: False)
        studio.start()
        light = studio.light(studio.cloud((0, 0, -1), brightness=1000), collider=[{"kind": "sphere"}])
        assert ((light[..., 3] > 0) & (light[..., 3] < 1)).sum() > 150
        assert light.max() == 1

    def test_those_that_are_not_to_be_seen_draw_nothing(self, studio):
        assert not studio.light(collider=[WALL | {"visible": False}, WALL | {"muted": True}, {"kind": "mesh"}]).any()

    @both_renderers
    def test_they_follow_the_view(self, studio, renderer):
        cloud, ball = studio.cloud((0, 0, -1), color="#00ff00", brightness=1000, size=0.01), [{"kind": "sphere"}]
        peaks = [
            studio.light(cloud, collider=ball, camera=FACING | {"yaw": yaw}, renderer=renderer)[..., 1].max()
            for yaw in (0, 0, 180, 180, 0)
        ]
        assert [peak > 10 for peak in peaks] == [False, False, True, True, False]


class TestTrails:
    @staticmethod
    def jump(studio, renderers, frames, **keys):
        """A particle rests on the left and then jumps right. Gives the light on each side."""
        for renderer, x in zip(renderers, (-0.4, 0.4), strict=True):
            cloud = studio.cloud((x, 0, 0), size=0.01, shape="disc", brightness=1 / area(1))
            for _ in range(frames):
                light = studio.light(cloud, renderer=renderer, trails=0.5, elapsed=0.5 / frames)
        return total(light[:, : MIDDLE[1]]), total(light[:, MIDDLE[1] :]), cloud

    @pytest.mark.parametrize(
        "renderers", [("sprites", "sprites"), ("splat", "splat"), ("sprites", "splat"), ("splat", "sprites")]
    )
    def test_they_hold_some_of_the_light_and_add_none(self, studio, renderers):
        left, right, _ = self.jump(studio, renderers, 5)
        assert 0.15 < left < 0.35
        assert left + right == pytest.approx(1, rel=0.02)

    @both_renderers
    @pytest.mark.parametrize("frames", [4, 16])
    def test_they_fade_to_a_third_in_their_time_at_any_frame_rate(self, studio, renderer, frames):
        keys = {"renderer": renderer, "trails": 0.5}
        for _ in range(2):
            studio.light(studio.cloud(ORIGIN), elapsed=100, **keys)
        totals = [total(studio.light(elapsed=0.5 / frames, **keys)) for _ in range(frames + 1)]
        assert totals[-1] / totals[0] == pytest.approx(1 / math.e, rel=0.01)

    @both_renderers
    def test_a_pause_keeps_them_until_the_view_moves(self, studio, renderer):
        left, _, cloud = self.jump(studio, (renderer, renderer), 3)
        paused = {"renderer": renderer, "trails": 0.5, "elapsed": 0}
        assert total(studio.light(cloud, **paused)[:, : MIDDLE[1]]) == left
        assert total(studio.light(cloud, camera=FACING | {"yaw": 1}, **paused)[:, : MIDDLE[1]]) == 0

    def test_they_can_be_cleared(self, studio):
        self.jump(studio, ("splat", "splat"), 3)
        studio.renderer.clear_trails()
        assert not any(studio.light(renderer="splat", trails=0.5).any() for _ in range(2))


class TestUse:
    def test_a_second_framebuffer_repeats_only_the_tone_map(self, studio):
        passes = []
        studio.renderer.on_pass = passes.append
        first = studio.picture(studio.cloud(ORIGIN), collider=[WALL])
        assert (studio.shown() == first).all()
        assert passes == ["colliders", "sprites", "layers", "bloom", "tone map", "tone map"]

    @pytest.mark.parametrize("size", [(0, 0), (1, 1), (7, 3), (7680, 5), (3, 4320)])
    @both_renderers
    def test_any_size(self, studio, size, renderer):
        studio.picture(studio.cloud(ORIGIN), renderer=renderer, trails=1)
        studio.renderer.resize(size)
        light = studio.light(studio.cloud(ORIGIN, size=1e-3, brightness=1e5), renderer=renderer, trails=1)
        assert light.shape[1::-1] == (max(size[0], 1), max(size[1], 1))
        assert total(light) > 0
        studio.shown()

    def test_a_size_beyond_the_driver_is_refused(self, studio):
        with pytest.raises(MachineError, match=r"at most \d+ along each side"):
            studio.renderer.resize((10**6, 10))
        assert total(studio.light(studio.cloud(ORIGIN))) > 0

    def test_too_many_sprites_are_refused(self, studio):
        with pytest.raises(MachineError, match="--renderer splat"):
            studio.gather(replace(studio.cloud(ORIGIN), slots=10**8))

    def test_memory_follows_the_scene(self, studio):
        few, many = studio.cloud(ORIGIN), studio.cloud(np.full((10_000, 3), 50))
        sizes = []
        for cloud in (few, many, few):
            studio.picture(cloud)
            sizes.append(studio.renderer.device_bytes)
        assert sizes[0] == sizes[2] < sizes[1] - 480_000
        studio.renderer.close()
        assert studio.renderer.device_bytes == 0

    def test_after_preparing_no_slider_builds_a_kernel(self, studio, monkeypatch):
        cloud = studio.cloud(ORIGIN, blend="alpha")
        prepare_drawing(studio.runtime, Scene(emitter=[{"look": cloud.look}]))
        monkeypatch.setattr("particles.compute.runtime.Program", None)
        for renderer in ("sprites", "splat"):
            assert total(studio.light(cloud, trails=1, renderer=renderer)) > 0

    @pytest.mark.parametrize("scene", GALLERY)
    def test_every_transport_gives_the_same_bits(self, studio, tmp_path, scene):
        first, *others = studio.link.modes
        expected = scene(studio, tmp_path)
        for mode in (*others, first):
            studio.link.switch(*mode)
            studio.start()
            assert (scene(studio, tmp_path) == expected).all(), mode
