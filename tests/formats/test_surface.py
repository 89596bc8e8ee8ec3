import numpy as np
import pytest

from particles.formats.surface import WHOLE, mesh_surface, picture_surface, text_surface
from tests.scene.makers import CORNERS, obj, picture, refusal


def shares(surface):
    assert (surface.cumulative.dtype, surface.cumulative[-1]) == (np.uint32, WHOLE)
    return np.diff(surface.cumulative, prepend=0) / WHOLE


def test_triangles_are_sampled_evenly_by_area(write):
    vertices = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [3, 0, 1], [0, 1, 1]]
    surface = mesh_surface(write("a.obj", obj(vertices, [[0, 1, 2], [0, 0, 1], [3, 5, 4]])))
    assert shares(surface) == pytest.approx([0.25, 0.75])
    assert surface.normals[..., 2].tolist() == [[1, 1, 1], [-1, -1, -1]]
    assert (surface.colors == 1).all()
    points = surface.sample(40_000, np.random.default_rng(1))
    upper = points[points[:, 2] == 1]
    assert len(upper) == pytest.approx(30_000, rel=0.02)
    assert upper.mean(axis=0) == pytest.approx([1, 1 / 3, 1], rel=0.02)
    assert (upper[:, 0] / 3 + upper[:, 1]).max() <= 1 + 1e-6


def test_a_normal_without_a_direction_gives_way_to_the_face(write):
    surface = mesh_surface(write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nvn nan 0 0\nvn 1 0 0\nf 1//1 2//2 3//2"))
    assert surface.normals.tolist() == [[[0, 0, 1], [1, 0, 0], [1, 0, 0]]]


def test_a_cloud_gives_its_own_points_equally(write):
    surface = mesh_surface(write("a.obj", obj(faces=[])))
    assert shares(surface) == pytest.approx([1 / 8] * 8)
    np.testing.assert_array_equal(np.unique(surface.sample(500, np.random.default_rng(1)), axis=0), CORNERS)


def test_a_picture_is_centred_one_wide_and_the_right_way_up(write):
    pixels = np.zeros((2, 4, 4))
    pixels[0, 3] = (255, 0, 0, 100)
    surface = picture_surface(write("a.png", picture(pixels)), "auto")
    assert surface.parallelograms
    assert surface.corners.tolist() == [[[0.25, 0, 0], [0.5, 0, 0], [0.25, 0.25, 0]]]
    assert (surface.colors[0, 0].tolist(), surface.normals[0, 0].tolist()) == ([1, 0, 0, 1], [0, 0, 1])
    assert surface.sample(9000, np.random.default_rng(1)).mean(axis=0) == pytest.approx([0.375, 0.125, 0], abs=0.003)


@pytest.mark.parametrize(("weight", "first"), [("auto", 0.8225), ("brightness", 0.8225), ("alpha", 0.5)])
def test_an_opaque_picture_goes_by_brightness_unless_told(write, weight, first):
    assert shares(picture_surface(write("a.png", picture([[255, 128]])), weight))[0] == pytest.approx(first, abs=1e-3)


def test_a_big_picture_is_reduced(write):
    assert len(picture_surface(write("a.png", picture(np.full((1200, 1200), 9)))).cumulative) == 1024**2


def test_text_is_one_wide():
    across = text_surface("Hi", None).corners[..., 0]
    assert (across.min(), across.max()) == (-0.5, 0.5)


def test_surfaces_without_weight_are_refused(write):
    assert "every pixel is black" in refusal(picture_surface, write("a.png", picture([[0]])))
    assert "no area" in refusal(mesh_surface, write("a.obj", obj(faces=[[0, 0, 1]])))
