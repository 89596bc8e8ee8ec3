"""Looks with `lit = true`."""

import numpy as np
import pytest

from particles.render.light_grid import bell_weights
from tests.render.measures import MIDDLE, ORIGIN, WALL, area, total

SMOKE = {"blend": "alpha", "lit": True}
WHITE_WALL = WALL | {"color": "#ffffff", "position": (0, 0, -0.5)}
LEFT, RIGHT = (MIDDLE[0], MIDDLE[1] - 40), (MIDDLE[0], MIDDLE[1] + 40)


def slab(studio, x, depth, count=20_000):
    """Across the x axis, behind the picture's middle, with this optical depth."""
    places = np.random.default_rng(0).uniform(-0.3, 0.3, (count, 3)) * (0.1, 1, 1) + (x, 0, 0)
    return studio.drawable(places, size=np.sqrt(depth * 0.36 / count / area(1)), shape="disc", **SMOKE)


def probe(studio, place, **look):
    return studio.drawable(place, size=0.06, shape="disc", **SMOKE | look)


@pytest.mark.parametrize("count", [10_000, 200_000])
def test_a_shadow_on_a_collider_follows_the_optical_depth_at_any_count(studio, count):
    places = np.random.default_rng(0).uniform(-0.3, 0.3, (count, 3)) * (1, 1, 0.1) + (1.5, 0, 1)
    cloud = studio.drawable(places, size=np.sqrt(0.36 / count / area(1)), shape="disc", **SMOKE)
    bare, unlit, shaded = (
        studio.light(*drawables, collider=[WHITE_WALL], light=lamp)[50:70, 70:90, 1].mean()
        for drawables, lamp in (([], (1, 0, 1)), ([], (0, 0, -1)), ([cloud], (1, 0, 1)))
    )
    slant = np.sqrt(2)
    assert (shaded - unlit) / (bare - unlit) == pytest.approx(np.exp(-slant), abs=0.04)


def test_smoke_shades_other_smoke_from_the_lamp(studio):
    drawables = slab(studio, 0, 8), probe(studio, [(-0.4, 0, 0), (0.4, 0, 0)])
    from_right, from_left = (studio.light(*drawables, light=(side, 0, 0)) for side in (1, -1))
    assert from_right[RIGHT][1] > 3 * from_right[LEFT][1] > 0
    assert from_left[LEFT][1] == pytest.approx(from_right[RIGHT][1], rel=0.1)


def test_a_look_that_is_not_lit_takes_no_shadow(studio):
    light = studio.light(slab(studio, 0, 8), probe(studio, (-0.4, 0, 0), lit=False), light=(1, 0, 0))
    assert light[LEFT][1] == pytest.approx(1, abs=1e-3)


def test_a_collider_shades_smoke_but_a_floor_or_a_room_does_not(studio):
    probes, keys = probe(studio, [(-0.4, 0, 0), (0.4, 0, 0)]), {"light": (0, 1, 0)}
    roof = {"kind": "box", "position": (-0.4, 1, 0), "size": (0.4, 0.1, 0.4)}
    room = {"kind": "box", "size": (4, 4, 4), "container": True, "color": "#000000"}
    light = studio.light(probes, collider=[roof, room], **keys)
    assert light[RIGHT][1] == pytest.approx(studio.light(probes, **keys)[RIGHT][1], rel=0.01)
    assert light[LEFT][1] < 0.35 * light[RIGHT][1]


def test_fire_lights_smoke_by_the_inverse_square(studio):
    probes = probe(studio, [(-0.4, 0, 0), (0.4, 0, 0)])
    fire = studio.drawable((1.2, 0, 0), size=0.1, shape="disc", color="#ff0000", brightness=1000)
    gained = studio.light(probes, fire) - studio.light(probes)
    assert gained[RIGHT][0] == pytest.approx(1000 * area(0.1) / 0.8**2 / (2 * np.pi), rel=0.2)
    assert gained[RIGHT][0] / gained[LEFT][0] == pytest.approx(4, rel=0.3)
    assert gained[RIGHT][1] == 0


def test_fire_lights_the_side_of_a_collider_that_faces_it(studio):
    fire = studio.drawable((1.5, 0, 0), size=0.1, shape="disc", color="#ff0000", brightness=1000)
    keys = {"collider": [{"kind": "sphere", "radius": 0.1, "color": "#ffffff"}]}
    far = probe(studio, (0, 9, 0))
    gained = (studio.light(far, fire, **keys) - studio.light(far, **keys))[MIDDLE[0], :, 0]
    assert gained[MIDDLE[1] + 7] > 5 * gained[MIDDLE[1] - 7] > 0


def test_splatted_points_get_the_light_that_sprites_do(studio):
    cloud = studio.drawable(np.random.default_rng(1).normal(0, 0.15, (100_000, 3)), size=0.008, lit=True)
    sprites, points = (studio.light(cloud, renderer=way, light=(1, 0, 0)) for way in ("sprites", "splat"))
    assert total(points[:, MIDDLE[1] :]) > 1.4 * total(points[:, : MIDDLE[1]])
    for half in (np.s_[:, : MIDDLE[1]], np.s_[:, MIDDLE[1] :]):
        assert total(points[half]) == pytest.approx(total(sprites[half]), rel=0.05)


def test_a_multisampled_outline_is_shaded_too(studio, monkeypatch):
    monkeypatch.setattr("particles.render.graphics.is_software", lambda name: False)
    studio.start()
    ball = {"kind": "sphere", "radius": 0.15, "color": "#ffffff"}
    bare, shaded = (studio.light(*each, collider=[ball], light=(1, 0, 0)) for each in ([], [slab(studio, 1.1, 8)]))
    assert shaded[..., 1].max() < 0.45 * bare[..., 1].max()


def test_strays_leave_the_light_finite(studio):
    strays = studio.drawable([ORIGIN, (np.nan, 0, 0), (np.inf, 0, 0), (1e30, 1e30, 0), (0, 1e5, 0)], size=0.3, **SMOKE)
    sun = studio.drawable(np.full((5000, 3), 3), size=100, brightness=1e6)
    assert np.isfinite(studio.light(strays, sun, collider=[WHITE_WALL])).all()


def test_the_bells_add_up_to_the_inverse_square():
    weights, warp = bell_weights(24).reshape(24, 24, -1), (np.arange(24) + 0.5) / 12 - 1
    places = warp / np.sqrt(1 - warp**2)
    falloff = (weights[12, 14:21] * weights[12, 12] ** 2).sum(axis=1)
    assert falloff * (places[14:21] - places[12]) ** 2 == pytest.approx(1, rel=0.15)
