import numpy as np
import pytest

from particles.render.camera import Navigation, View
from particles.scene.view import Camera

SIZE = 1600, 900
CAMERA = Camera(target=(1, 2, 3), distance=5, yaw=40, pitch=25, fov=50)


def on_picture(view, point):
    """From 0 to 1 from the top left, by the matrices."""
    projection, placing = (np.reshape(matrix, (4, 4)).T for matrix in (view.projection_matrix, view.view_matrix))
    x, y, _, w = projection @ placing @ (*point, 1)
    return (1 + x / w) / 2, (1 - y / w) / 2


def test_the_default_camera_stands_on_the_z_side():
    view = View.of(Camera(pitch=0, fov=90), 0, SIZE)
    assert (view.eye, view.right, view.up, view.forward) == ((0, 0, 8), (1, 0, 0), (0, 1, 0), (0, 0, -1))
    assert view.focal == pytest.approx(450)


@pytest.mark.parametrize("pitch", [-90, 25, 90])
@pytest.mark.parametrize("spot", [(0.5, 0.5), (0, 0), (0.9, 0.3)])
def test_rays_and_matrices_agree(pitch, spot):
    view = View.of(CAMERA.model_copy(update={"pitch": pitch}), 0, SIZE)
    origin, direction = view.ray(*spot)
    assert np.linalg.norm(direction) == pytest.approx(1)
    assert on_picture(view, np.add(origin, np.multiply(direction, 3))) == pytest.approx(spot)


def test_an_orbit_is_as_smooth_after_a_year():
    camera, year = Camera(orbit=10), 36 * 876_000
    assert View.of(camera, year + 1 / 60, SIZE).eye == pytest.approx(View.of(camera, 1 / 60, SIZE).eye, abs=1e-7)


def test_the_target_follows_a_pan():
    navigation = Navigation()
    navigation.pan(0.16, -0.2, View.of(CAMERA, 0, SIZE))
    assert on_picture(View.of(navigation.apply(CAMERA), 0, SIZE), CAMERA.target) == pytest.approx((0.59, 0.3))


def test_a_move_past_a_limit_is_forgotten():
    navigation = Navigation()
    navigation.orbit(0, 50)
    navigation.zoom(1e9)
    assert (navigation.apply(CAMERA).pitch, navigation.apply(CAMERA).distance) == pytest.approx((90, 1e-3))
    navigation.orbit(0, -0.01)
    navigation.zoom(-1)
    assert navigation.apply(CAMERA).pitch < 90
    assert navigation.apply(CAMERA).distance > 1.1e-3
    navigation.reset()
    assert navigation.apply(CAMERA) is CAMERA
