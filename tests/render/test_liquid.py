"""The liquid's outline, ripples and foam."""

import numpy as np
import pytest

from particles.render.camera import View
from particles.scene.model import Scene
from tests.render.measures import ORIGIN
from tests.render.studio import FACING, SIZE

SHEET = np.mgrid[-0.7:0.7:0.04, -0.5:0.5:0.04, -0.12:0:0.04].reshape(3, -1).T
INNER = np.s_[30:90, 40:120]


def sheet(studio, velocity=ORIGIN, color="#2080c0"):
    return studio.drawable(SHEET, velocity, shape="liquid", size=0.04, color=color)


def test_a_row_of_coarse_particles_has_a_straight_edge(studio):
    places = np.mgrid[-1:1.1:0.2, -0.8:0.1:0.2, 0:1].reshape(3, -1).T
    heights = studio.light(studio.drawable(places, shape="liquid", size=0.2))[:, 20:140, 3].sum(axis=0)
    assert heights.min() > 60
    assert np.ptp(heights) < 2.5  # the balls' own outline rises and falls by 4 pixels


@pytest.mark.parametrize("size", [0.2, 0.05])
def test_a_lone_particle_is_a_small_drop_even_beside_larger_ones(studio, size):
    large = studio.drawable((0.5, 0, 0), shape="liquid", size=0.2)
    area = studio.light(studio.drawable((-0.3, 0, 0), shape="liquid", size=size), large)[:, :80, 3].sum()
    assert 0.1 < area / (np.pi * (50 * size) ** 2) < 1.3


def test_only_moving_liquid_ripples(studio):
    calm, moving = (studio.light(sheet(studio, (speed, 0, 0)))[INNER][..., 2] for speed in (0, 1))
    assert np.abs(np.diff(moving)).mean() > 3 * np.abs(np.diff(calm)).mean()


def test_thin_foam_is_lace_and_white_liquid_is_whole(studio):
    lace, milk = (studio.light(sheet(studio, color=color))[INNER][..., 0] for color in ("#90d0e0", "#ffffff"))
    assert np.percentile(lace, 95) > 2 * np.percentile(lace, 20)
    assert milk.min() > 0.8 * milk.max()


def test_foam_is_carried_along_by_the_flow(studio):
    drawable, pictures = sheet(studio, (0.5, 0, 0), "#90d0e0"), []
    scene = Scene(emitter=[{"look": drawable.look}], camera=FACING)
    for time in (0.0, 0.06):
        studio.renderer.begin(scene, View.of(scene.camera, 0.0, SIZE), drawable.slots, 0.0, 0.0, time)
        studio.renderer.gather([drawable])
        pictures.append(np.frombuffer(studio.renderer.light().read(), np.float32)[::4].reshape(SIZE[::-1]))
    errors = {shift: np.abs(np.roll(pictures[0], shift, axis=1) - pictures[1])[INNER].mean() for shift in range(-5, 6)}
    assert min(errors, key=errors.get) == 3
