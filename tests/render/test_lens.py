"""Depth of field, motion blur, the orthographic view and heat distortion."""

import numpy as np
import pytest

from tests.render.measures import MIDDLE, ORIGIN, WALL, area, centre, every_way, total
from tests.render.studio import FACING

WIDE_OPEN = FACING | {"aperture": 0.1, "focus": 3}  # at z = 0 a point spreads over 10 pixels
POST = {"kind": "box", "size": (0.3, 3, 0.01), "color": "#ffffff"}


@every_way
@pytest.mark.parametrize("shape", ["glow", "disc"])
@pytest.mark.parametrize("pixels", [0.2, 3, 12, 50])
def test_out_of_focus_a_particle_keeps_its_light(studio, renderer, shape, pixels):
    drawable = studio.drawable(ORIGIN, size=pixels / 100, shape=shape, brightness=100)
    sharp, blurred = (studio.light(drawable, renderer=renderer, camera=camera) for camera in (FACING, WIDE_OPEN))
    assert total(blurred) == pytest.approx(total(sharp), rel=0.04)
    assert np.count_nonzero(blurred[..., 1]) > np.count_nonzero(sharp[..., 1])


@pytest.mark.usefixtures("each_rasteriser")
@pytest.mark.parametrize("size", [0.1, 0.25, 0.35, 0.9])
def test_so_does_a_picture(studio, size):
    drawable = studio.drawable(ORIGIN, size=size, shape="puff")
    assert total(studio.light(drawable, camera=WIDE_OPEN)) == pytest.approx(total(studio.light(drawable)), rel=0.05)


@every_way
def test_a_point_becomes_an_even_disc_of_the_thin_lenss_size(studio, renderer):
    light = studio.light(studio.drawable(ORIGIN, size=0.002, brightness=1e4), renderer=renderer, camera=WIDE_OPEN)
    assert light[MIDDLE][1] == pytest.approx(total(light) / area(10), rel=0.02)
    assert light[MIDDLE[0], MIDDLE[1] + 3, 1] == pytest.approx(light[MIDDLE][1], rel=0.01)


@every_way
def test_what_is_in_focus_stays_sharp(studio, renderer):
    drawable = studio.drawable(ORIGIN, size=0.1)
    opened = studio.light(drawable, renderer=renderer, camera=FACING | {"aperture": 0.5})
    assert opened == pytest.approx(studio.light(drawable, renderer=renderer), abs=1e-3)


@every_way
def test_a_floor_cuts_no_bokeh_but_hides_what_is_under_it(studio, renderer):
    keys = {"renderer": renderer, "camera": WIDE_OPEN | {"pitch": 15}}
    floor = {"kind": "plane", "color": "#000000"}
    above, below = (studio.drawable((0, y, 0), size=0.002, brightness=1e4) for y in (0.001, -0.2))
    assert total(studio.light(above, collider=[floor], **keys)) == pytest.approx(
        total(studio.light(above, **keys)), rel=1e-3
    )
    assert total(studio.light(below, collider=[floor], **keys)) == 0


def test_a_picture_goes_out_of_focus_without_a_jump(studio):
    ring = studio.drawable(ORIGIN, size=0.8, shape="ring")
    before, after = (studio.light(ring, camera=WIDE_OPEN | {"aperture": size}) for size in (0.398, 0.402))
    assert np.abs(before - after).sum() < 0.15 * before.sum()


def test_a_collider_brings_no_bokeh_out_from_behind_a_sphere(studio):
    ball = studio.drawable((0, 0, 0.6), size=0.9, shape="sphere", color="#000000")
    glow = studio.drawable((0, 0, -0.05), size=0.1)
    assert studio.light(ball, glow, collider=[WALL | {"position": (0, 0, -0.1)}], camera=WIDE_OPEN)[MIDDLE][1] < 1e-3


@pytest.mark.parametrize("solid", ["collider", "sphere"])
def test_solid_things_blur_and_keep_their_light(studio, solid):
    drawables = [studio.drawable(ORIGIN, size=0.4, shape="sphere")] * (solid == "sphere")
    keys = {"collider": [POST] * (solid == "collider")}
    sharp, blurred = (studio.light(*drawables, camera=camera, **keys) for camera in (FACING, WIDE_OPEN))
    assert total(blurred) == pytest.approx(total(sharp), rel=0.04)
    edges = [((light[MIDDLE[0], :, 3] > 0.02) & (light[MIDDLE[0], :, 3] < 0.98)).sum() for light in (sharp, blurred)]
    assert edges[0] <= 4
    assert edges[1] == pytest.approx(18, abs=3)


def test_a_blurred_background_does_not_bleed_over_a_sharp_edge(studio):
    red = POST | {"position": (0.2, 0, -4), "size": (1, 5, 0.01), "color": "#ff0000"}
    keys = {"collider": [POST | {"color": "#00ff00"}, red], "light": (0, 1, 0)}
    sharp, blurred = (studio.light(camera=FACING | {"aperture": size}, **keys)[MIDDLE[0]] for size in (0, 0.25))
    assert blurred[66:94] == pytest.approx(sharp[66:94], abs=0.01)


@every_way
@pytest.mark.parametrize(("velocity", "orbit"), [((4, 0, 0), 0), (ORIGIN, -np.degrees(4))])
def test_the_shutter_blurs_the_particles_motion_and_the_cameras(studio, renderer, velocity, orbit):
    drawable, camera = studio.drawable((0, 0, 1), velocity, size=0.05), FACING | {"orbit": orbit}
    still, blurred = (studio.light(drawable, renderer=renderer, camera=camera, shutter=time) for time in (0, 0.1))
    assert total(blurred) == pytest.approx(total(still), rel=0.02)
    assert centre(blurred) == pytest.approx((-0.24, 0), abs=0.005)


@pytest.mark.parametrize("solid", ["collider", "sphere", "mesh"])
def test_and_that_of_solid_things(studio, solid):
    drawables = [] if solid == "collider" else [studio.drawable(ORIGIN, (1, 0, 0), size=0.4, shape=solid)]
    keys = {"collider": [POST], "later": [POST | {"position": (1, 0, 0)}]} if solid == "collider" else {}
    still, blurred = (studio.light(*drawables, shutter=time, **keys) for time in (0, 0.1))
    assert total(blurred) == pytest.approx(total(still), rel=0.05)
    assert centre(blurred)[0] - centre(still)[0] == pytest.approx(-0.05, abs=0.01)


@every_way
@pytest.mark.parametrize("size", [0.005, 0.2])
def test_an_orthographic_view_draws_every_depth_alike(studio, renderer, size):
    keys = {"renderer": renderer, "camera": FACING | {"projection": "orthographic"}}
    near, far = (studio.light(studio.drawable((0.305, 0.205, z), size=size), **keys) for z in (3, -20))
    assert near == pytest.approx(far, abs=1e-4)
    assert centre(near) == pytest.approx((0.305, 0.205), abs=0.002)


def test_and_its_colliders_too(studio):
    light = studio.light(collider=[POST | {"position": (0.5, 0, -9)}], camera=FACING | {"projection": "orthographic"})
    assert np.flatnonzero(light[MIDDLE[0], :, 3] > 0.5).tolist() == list(range(115, 145))


def test_haze_bends_what_is_behind_it_and_nothing_else(studio):
    keys = {"collider": [POST, WALL | {"position": (0, 0, -1)}]}
    plain = studio.light(studio.drawable(ORIGIN, brightness=0, distortion=1e-9), **keys)
    bent = studio.light(studio.drawable((0.05, 0, 1), size=0.4, brightness=0, distortion=1), **keys)
    hidden = studio.light(studio.drawable((0.05, 0, -2), size=0.4, brightness=0, distortion=1), **keys)
    changed = np.abs(bent - plain).max(axis=2) > 0.05
    assert changed[40:80].sum() > 30
    assert not changed[:30].any()
    assert hidden == pytest.approx(plain, abs=1e-3)
