"""A look gives the same picture whichever way it is drawn."""

from dataclasses import replace

import numpy as np
import pytest

from particles.render import splat
from particles.solvers.drawable import HISTORY_SAMPLES
from tests.render.gallery import with_history
from tests.render.measures import GREEN, MIDDLE, RED, WALL, picture_file, total
from tests.render.studio import FACING

RANDOM = np.random.default_rng(9)
PLACES, VELOCITIES = RANDOM.uniform(-0.9, 0.9, (2, 300, 3))
GLOWING = [{"size": 0.03}, {"size": 0.6}, {"size": 0.3, "shape": "disc"}, {"size": 0.01, "stretch": 0.8}]
GLOWING += [{"size": 0.2, "stretch": 0.5, "softness": 0.4}]


def differ(one, other):
    return np.abs(one - other).max() / one.max()


@pytest.mark.parametrize("look", GLOWING, ids=str)
def test_large_and_stretched_splats_have_no_grain(studio, look):
    drawable = studio.drawable(PLACES, VELOCITIES, **look)
    tiles, splatted = (studio.light(drawable, renderer=way, collider=[WALL])[..., :3] for way in ("sprites", "splat"))
    assert differ(tiles, splatted) < 0.005


def test_splats_that_are_too_many_to_draw_whole_keep_their_light_and_its_spread(studio, monkeypatch):
    drawable = studio.drawable(RANDOM.normal(0, 0.05, (3000, 3)), size=0.5)
    whole = studio.light(drawable, renderer="sprites")
    monkeypatch.setattr(splat, "_MOST_OVERDRAW", {True: 2, False: 2})
    sampled = studio.light(drawable, renderer="splat")
    assert total(sampled) == pytest.approx(total(whole), rel=0.01)
    assert differ(whole, sampled) > 0.005
    assert differ(whole.sum(axis=0), sampled.sum(axis=0)) < 0.03


def mixed(studio):
    paths = PLACES[:8, None] + VELOCITIES[:8, None] * np.linspace(-1, -0.02, HISTORY_SAMPLES)[:, None]
    ribbons = studio.drawable(PLACES[:8], size=0.1, ribbon=3, blend="alpha", color="#20c060")
    return (
        studio.drawable(PLACES, values=VELOCITIES[:, 0], size=0.4, shape="puff", blend="alpha", softness=0.3, lit=True),
        studio.drawable(VELOCITIES, PLACES, size=0.05, stretch=0.2, color="#ff8020"),
        with_history(studio, ribbons, paths + 0.1 * np.sin(9 * paths[..., ::-1])),
    )


def test_tiles_blend_as_opengl_does(studio):
    keys = {"collider": [WALL], "camera": FACING | {"aperture": 0.1}}
    tiles, opengl = (studio.light(*mixed(studio), renderer=way, **keys) for way in ("sprites", "opengl"))
    assert np.percentile(np.abs(tiles - opengl), 99.5) < (0.01 if studio.runtime.is_cpu else 0.04)  # by the mip filter


def test_the_kernels_for_gpus_draw_what_those_for_cpus_do(studio, monkeypatch):
    crowd = RANDOM.normal(0, 0.2, (20_000, 3))  # more than a work-group bins at once, and opaque in the middle
    drawables = (
        studio.drawable(crowd, values=crowd[:, 2] + 0.5, size=0.06, blend="alpha", color=["#ff0000", "#0000ff"]),
        studio.drawable(PLACES, VELOCITIES, size=0.2, stretch=0.3),
    )
    lights = []
    for is_cpu in (True, False):
        monkeypatch.setattr(studio.runtime, "is_cpu", is_cpu)
        studio.start((157, 120))
        lights.append([studio.light(*drawables, renderer=way) for way in ("sprites", "splat")])
    for on_cpu, on_gpu in zip(*lights, strict=True):
        assert differ(on_cpu, on_gpu) < 0.002


@pytest.mark.usefixtures("each_rasteriser")
class TestRibbons:
    def ribbon(self, studio, depth=0.0, bend=0.0, **look):
        way = (np.arange(-HISTORY_SAMPLES, 0) + 0.5) * 0.02
        path = np.stack([way, bend * way**2, depth + 0 * way], axis=1)
        return with_history(studio, studio.drawable((0, 0, depth), size=0.1, ribbon=3, shape="disc", **look), path)

    @pytest.mark.parametrize(("depth", "shows"), [(0.5, True), (-0.5, False)])
    def test_they_are_sorted_with_the_sprites(self, studio, depth, shows):
        card = studio.drawable((-0.2, 0, 0), size=0.2, shape="disc", blend="alpha", color="#ff0000")
        assert (studio.light(card, self.ribbon(studio, depth))[MIDDLE[0], MIDDLE[1] - 20, 1] > 0.1) == shows

    def test_their_segments_meet_without_gaps_or_overlaps(self, studio):
        crest = studio.light(self.ribbon(studio, bend=1.5))[..., 1].max(axis=0)[MIDDLE[1] - 40 : MIDDLE[1] - 7]
        assert 0 < np.diff(crest).min() <= np.diff(crest).max() < 0.05

    def test_they_are_as_bright_below_the_nominal_count(self, studio):
        few, nominal = replace(self.ribbon(studio), size_scale=2), self.ribbon(studio)
        tails = [total(studio.light(each)[:, : MIDDLE[1] - 12]) for each in (few, nominal)]
        assert tails[0] == pytest.approx(4 * tails[1], rel=0.03)

    def test_a_picture_runs_along_them(self, studio, tmp_path):
        light = studio.light(self.ribbon(studio, ribbon_texture=picture_file(tmp_path, [[RED, GREEN]])))[MIDDLE[0]]
        assert (light[MIDDLE[1] - 45, :2] > 0).tolist() == [True, False]
        assert (light[MIDDLE[1] - 15, :2] > 0).tolist() == [False, True]


def test_puffs_are_turned_at_random(studio):
    light = studio.light(studio.drawable([(-0.4, 0, 0), (0.4, 0, 0)], size=0.7, shape="puff"))
    left, right = light[:, :80], light[:, 80:]
    assert total(left) == pytest.approx(total(right), rel=0.02)
    assert differ(left, right) > 0.2
