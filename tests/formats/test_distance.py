import numpy as np
import pytest
from scipy.ndimage import map_coordinates
from scipy.spatial.transform import Rotation

from particles.formats.distance import PADDING, SHELL, bake_distance
from tests.scene.makers import CORNERS, QUADS, TRIANGLES, obj, refusal


def positions(field):
    return field.minimum + field.cell * np.moveaxis(np.indices(field.values.shape)[::-1], 0, -1)


def value_at(field, points):
    return map_coordinates(field.values, ((np.array(points) - field.minimum) / field.cell).T[::-1], order=1)


def box_distance(points, half):
    beyond = np.abs(points) - half
    return np.linalg.norm(np.maximum(beyond, 0), axis=-1) + np.minimum(beyond.max(axis=-1), 0)


@pytest.mark.parametrize("angles", [(0, 0, 0), (20, 35, 50)])
@pytest.mark.parametrize("miswound", [False, True])
def test_a_box_matches_its_formula_however_it_is_wound(write, angles, miswound):
    half, turn = np.array([1, 0.5, 0.75]), Rotation.from_euler("xyz", angles, degrees=True).as_matrix()
    faces = [face[::-1] if miswound and index % 3 else face for index, face in enumerate(TRIANGLES)]
    field = bake_distance(write("a.obj", obj((CORNERS * half) @ turn.T + 5, faces)), 32)
    exact = box_distance((positions(field) - 5) @ turn, half)
    error = np.abs(field.values - exact) / field.cell
    assert max(field.values.shape) == 32 + 2 * PADDING + 1
    assert error[np.abs(exact) < 2 * field.cell].max() < 0.01
    assert error.max() < 1  # far samples borrow a neighbour's nearest point


def test_a_torus_of_tiny_triangles_keeps_its_hole(write):
    u, v = np.indices((150, 60)).reshape(2, -1)
    around, ring = u * 2 * np.pi / 150, 1 + 0.4 * np.cos(v * 2 * np.pi / 60)
    vertices = np.stack([ring * np.cos(around), 0.4 * np.sin(v * 2 * np.pi / 60), ring * np.sin(around)], axis=1)
    quads = np.stack([(u + du) % 150 * 60 + (v + dv) % 60 for du, dv in ((0, 0), (1, 0), (1, 1), (0, 1))], axis=1)
    field = bake_distance(write("a.obj", obj(vertices, quads)), 32)
    x, y, z = np.moveaxis(positions(field), -1, 0)
    exact = np.hypot(np.hypot(x, z) - 1, y) - 0.4
    assert np.abs(field.values - exact)[np.abs(exact) < field.cell].max() < 0.1 * field.cell
    assert value_at(field, [[0, 0, 0]]) == pytest.approx(0.6, abs=0.5 * field.cell)


def test_where_two_parts_overlap_is_inside(write):
    both = obj([*CORNERS, *(CORNERS + 0.7)], [*TRIANGLES, *(TRIANGLES + 8)])
    assert (value_at(bake_distance(write("a.obj", both), 32), [[0.35] * 3, [-0.6] * 3, [1.4] * 3]) < -0.2).all()


@pytest.mark.parametrize("quads", [QUADS[1:], QUADS[2:3]], ids=["cup", "sheet"])
def test_an_open_mesh_is_a_shell_without_gaps(write, quads):
    field = bake_distance(write("a.obj", obj(faces=quads)), 32)
    floor = np.random.default_rng(0).uniform(-1, 1, (500, 3)) * (1, 0, 1) - (0, 1, 0)
    assert (value_at(field, floor) < 0).all()
    assert value_at(field, [[0, -1 + 2 * field.cell, 0]]) == pytest.approx((2 - SHELL) * field.cell, rel=0.05)


def test_points_alone_are_refused(write):
    assert "no faces" in refusal(bake_distance, write("a.obj", obj(faces=[])))
    assert "one point" in refusal(bake_distance, write("b.obj", obj(faces=[[0, 0, 0]])))
