import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

from tests.solvers.effects.helpers import assert_even, burst, read


@pytest.fixture
def born(start):
    return lambda **keys: read(start(emitter=[burst(20000, **keys)]))


def turn_about_y(points):
    return np.arctan2(points[:, 2], points[:, 0])


def norm(points):
    return np.linalg.norm(points, axis=1)


def test_sphere(born):
    points = born(shape="sphere", radius=2, position=(1, 2, 3)).position - (1, 2, 3)
    assert_even(norm(points) ** 3, 0, 8)
    for axis in range(3):
        assert_even(points[:, axis] / norm(points), -1, 1)
    np.testing.assert_allclose(norm(born(shape="sphere", radius=2, hollow=True).position), 2, atol=1e-4)


def test_box_and_its_rotation(born):
    rotation = Rotation.from_euler("xyz", (20, 30, 40), degrees=True)
    points = rotation.inv().apply(born(shape="box", size=(1, 2, 4), rotation=(20, 30, 40)).position.astype(float))
    for axis, size in enumerate((1, 2, 4)):
        assert_even(points[:, axis], -size / 2, size / 2)
    assert np.abs(np.corrcoef(points.T) - np.eye(3)).max() < 0.03


def test_a_hollow_box_is_even_by_area(born):
    state = born(shape="box", size=(1, 2, 4), hollow=True, outward=1)
    on_face = np.isclose(np.abs(state.position), (0.5, 1, 2))
    np.testing.assert_allclose(on_face.mean(axis=0), np.array([8, 4, 2]) / 14, atol=0.015)
    assert (np.abs(state.velocity) <= on_face).all()
    assert ((state.velocity * state.position).sum(axis=1) > 0).all()


def test_disc(born):
    points = born(shape="disc", radius=3, thickness=0.2).position
    assert_even(norm(points[:, ::2]) ** 2, 0, 9)
    assert_even(turn_about_y(points), -np.pi, np.pi)
    assert_even(points[:, 1], -0.1, 0.1)


def test_a_ring_fills_its_torus(born):
    points = born(shape="ring", radius=1, thickness=1).position
    across = norm(points[:, ::2]) - 1
    assert_even(across**2 + points[:, 1] ** 2, 0, 0.25)
    assert_even(turn_about_y(points), -np.pi, np.pi)
    assert across.mean() == pytest.approx(0.5**2 / 4, abs=0.007)  # Pappus: the outer side has more room


def test_cone(born):
    points = born(shape="cone", radius=1, length=2).position
    assert_even(points[:, 1] ** 3, 0, 8)
    assert_even((norm(points[:, ::2]) / points[:, 1]) ** 2, 0, 0.25)
    skin = born(shape="cone", radius=1, length=2, hollow=True).position
    assert_even(skin[:, 1] ** 2, 0, 4)
    np.testing.assert_allclose(norm(skin[:, ::2]), skin[:, 1] / 2, atol=1e-4)


def test_line(born):
    points = born(shape="line", length=4).position
    assert_even(points[:, 0], -2, 2)
    assert not points[:, 1:].any()


def test_a_mesh_emits_evenly_by_area_along_its_normals(born, tmp_path):
    path = tmp_path / "two.obj"
    path.write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 5\nv 0 1 5\nv 3 0 5\nf 1 2 3\nf 4 5 6\n")
    state = born(shape="mesh", file=path, outward=2, scale=2)
    small = state.position[:, 2] < 1
    assert small.mean() == pytest.approx(0.25, abs=0.015)
    assert_even(state.position[small, :2].sum(axis=1) ** 2, 0, 4)
    np.testing.assert_allclose(state.velocity[:, 2], np.where(small, 2, -2), atol=1e-5)


def test_a_picture_gives_places_and_colours(start, runtime, tmp_path):
    picture = Image.new("RGBA", (4, 2))
    picture.putpixel((0, 0), (255, 0, 0, 255))
    picture.putpixel((3, 1), (0, 0, 255, 85))
    picture.save(tmp_path / "two.png")
    engine = start(emitter=[burst(8000, shape="picture", file=tmp_path / "two.png", scale=4)])
    points = read(engine).position
    left = points[:, 0] < 0
    assert left.mean() == pytest.approx(0.75, abs=0.025)
    assert_even(points[left, 0], -2, -1)
    assert_even(points[left, 1], 0, 1)
    tints = runtime.download(engine.drawables()[0].tint)[: len(points)]
    assert np.array_equal(tints, np.where(left, 1023, 1023 << 20))


def test_text_has_its_letters_holes(born):
    points = born(shape="text", text="O", scale=2).position
    assert np.ptp(points[:, 0]) == pytest.approx(2, abs=0.05)
    assert norm(points).min() > 0.3


def test_the_velocity_cone(born):
    velocity = born(velocity=(0, 3, 4), spread=30, speed_variation=0.5).velocity
    assert_even(norm(velocity), 2.5, 5)
    assert_even(velocity @ (0, 0.6, 0.8) / norm(velocity), np.cos(np.radians(30)), 1)
    assert_even(np.arctan2(velocity[:, 0], velocity @ (0, 0.8, -0.6)), -np.pi, np.pi)


def test_orbit_and_scatter(born):
    state = born(shape="ring", radius=2, orbit=3)
    np.testing.assert_allclose(state.velocity, np.cross((0, 1.5, 0), state.position), atol=1e-3)
    assert_even(norm(born(scatter=2).velocity) ** 3, 0, 8)


def test_a_curve_gives_births_evenly_in_its_tube_and_launches_them_along_it(start):
    bend = {"shape": "curve", "points": [[0, 0, 0], [3, 0, 0], [3, 1, 0]], "smooth": False, "scale": 2}
    state = read(start(emitter=[burst(8000, **bend, orbit=2, thickness=0.02)]))
    first = state.velocity[:, 0] > 1
    assert first.mean() == pytest.approx(0.75, abs=0.02)
    assert state.velocity[~first] == pytest.approx(np.tile((0, 2, 0), ((~first).sum(), 1)), abs=1e-5)
    assert_even(state.position[first, 0], 0, 6)
    assert_even(np.hypot(*state.position[first, 1:].T) ** 2, 0, 0.01**2)
