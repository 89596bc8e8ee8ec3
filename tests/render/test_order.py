"""Every kind of thing that is drawn hides, and shows through, every other in the right order."""

from itertools import permutations

import numpy as np
import pytest

from tests.render.measures import MIDDLE, ORIGIN

SHEET = np.mgrid[-0.5:0.5:0.05, -0.5:0.5:0.05, 0:0.05:0.05].reshape(3, -1).T
LOOKS = {"sphere": {"shape": "sphere"}, "mesh": {"shape": "mesh"}, "card": {"shape": "disc", "blend": "alpha"}}


def water(studio):
    return studio.drawable(SHEET, size=0.05, shape="liquid", color="#404040")


@pytest.mark.parametrize(("front", "back"), list(permutations(LOOKS, 2)))
def test_the_nearer_of_two_covers_the_other(studio, front, back):
    near = studio.drawable((0, 0, 0.5), size=0.4, color="#ff0000", **LOOKS[front])
    far = studio.drawable((0, 0, -0.5), size=0.9, color="#00ff00", **LOOKS[back])
    red, green, *_ = studio.light(far, near)[MIDDLE]
    assert (red > 0.05, green) == (True, 0)


@pytest.mark.parametrize("look", [*LOOKS.values(), {"shape": "disc"}], ids=str)
def test_what_is_behind_a_liquid_shows_through_it_dimmed(studio, look):
    thing = studio.drawable((0, 0, -0.6), size=0.5, color="#ff0000", **look)
    bare, alone, both = (studio.light(*each)[MIDDLE][0] for each in ([water(studio)], [thing], [water(studio), thing]))
    assert 0.3 * alone < both - bare < alone


def test_a_transparent_picture_counts_a_glow_behind_a_liquid_once(studio):
    glow, gains = studio.drawable((0, 0, -0.6), size=0.5, shape="disc", color="#ff0000"), []
    for transparent in (False, True):
        studio.start(transparent=transparent)
        gains.append(studio.light(water(studio), glow)[MIDDLE][0] - studio.light(water(studio))[MIDDLE][0])
    assert gains[1] == pytest.approx(gains[0], rel=0.01)


def test_a_soft_sprite_fades_into_a_solid_particle(studio):
    ball = studio.drawable((0, 0, -0.4), size=0.8, shape="sphere", color="#000000")
    glow = studio.drawable((0, 0, 0.1), size=0.2, shape="disc", softness=0.4)
    assert studio.light(ball, glow)[MIDDLE][1] == pytest.approx(0.25, abs=0.01)


class TestDataTargets:
    def read(self, studio, *drawables, **keys):
        studio.light(*drawables, **keys)
        return studio.renderer.data_targets(list(drawables))

    @pytest.mark.parametrize("look", [*LOOKS.values(), {"shape": "glow"}, {"shape": "puff"}], ids=str)
    def test_a_particle_has_its_depth_and_motion(self, studio, look):
        data = self.read(studio, studio.drawable((0, 0, 1), (1, -2, 0), size=0.2, **look))
        assert data.depth[MIDDLE] == pytest.approx(5, abs=0.101)
        assert data.motion[MIDDLE] == pytest.approx((120, -240), rel=1e-3)
        assert (data.depth[0, 0], *data.motion[0, 0]) == (np.inf, 0, 0)

    @pytest.mark.parametrize("shape", ["sphere", "disc"])
    def test_a_ball_and_a_sprite_face_outwards(self, studio, shape):
        normal = self.read(studio, studio.drawable(ORIGIN, size=1, shape=shape)).normal
        assert normal[MIDDLE[0] - 15, MIDDLE[1] + 30] == pytest.approx((0.61, 0.29, 0.74), abs=0.02)

    def test_a_liquid_and_a_moving_collider_have_theirs(self, studio):
        box = {"kind": "box", "position": (0.7, 0, -1), "size": (0.4, 1, 2)}
        flowing = studio.drawable(SHEET, (0, 0.5, 0), size=0.05, shape="liquid")
        data = self.read(studio, flowing, collider=[box], later=[box | {"position": (0.7, 0.3, -1)}])
        assert (data.depth[MIDDLE], *data.motion[MIDDLE]) == pytest.approx((5.97, 0, 50), abs=1)
        assert (data.depth[60, 150], *data.motion[60, 150]) == pytest.approx((6, 0, 30), abs=0.01)

    def test_emission_is_the_glow_that_shows(self, studio):
        glows = studio.drawable([(-0.4, 0, -1), (0, 0, -1), (0.4, 0, -1)], size=0.2, shape="disc", brightness=2)
        smoke = studio.drawable(ORIGIN, size=0.3, color="#ffffff80", **LOOKS["card"])
        ball = studio.drawable((0.35, 0, 0), size=0.3, shape="sphere")
        emission = self.read(studio, glows, smoke, ball).emission[MIDDLE[0], [46, 80, 114], 1]
        assert emission == pytest.approx((2, 2 * 127 / 255, 0), abs=1e-3)
