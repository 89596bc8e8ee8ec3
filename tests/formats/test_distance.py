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


def lathe(profile, sides=24):
    """An OBJ of the (radius, height) pairs, turned about y."""
    angles = np.arange(sides) * 2 * np.pi / sides
    vertices = [[r * np.cos(angle), y, r * np.sin(angle)] for r, y in profile for angle in angles]
    corners = ((0, 0), (0, 1), (1, 1), (1, 0))
    quads = [[(i + a) * sides + (j + b) % sides for a, b in corners] for i, j in np.ndindex(len(profile) - 1, sides)]
    return obj(vertices, quads)


def ball(first, last):
    """Between two angles from its lowest point, in degrees."""
    return [(np.sin(angle), -np.cos(angle)) for angle in np.radians(np.linspace(first, last, 16))]


def volume(field):
    return (field.values < 0).sum() * field.cell**3


@pytest.mark.parametrize("profile", [ball(15, 180), ball(0, 160), ball(20, 165)], ids=["below", "above", "both"])
def test_a_ball_with_a_hole_has_an_inside(write, profile):
    assert volume(bake_distance(write("a.obj", lathe(profile)), 24)) == pytest.approx(4 / 3 * np.pi, rel=0.05)


def test_a_box_that_lacks_a_triangle_has_an_inside(write):
    assert value_at(bake_distance(write("a.obj", obj(faces=TRIANGLES[1:])), 16), [[0, 0, 0]]) < -0.9


VESSELS = {
    "test tube": [(0, -1), (0.2, -1), (0.2, 2)],
    "bowl": [(2 * r, 2 * y + 1) for r, y in ball(0, 90)],
    "fishbowl": ball(0, 135),
    "bottle": [(0, -1), (0.6, -1), (0.6, 0.5), (0.15, 1), (0.15, 1.5)],
    "hourglass": [(1, -2), (0.3, 0), (1, 2)],
    "tank with a drain": [(0.2, -1), (1, -1), (1, 1)],
}


@pytest.mark.parametrize("name", VESSELS)
def test_a_vessel_stays_hollow(write, name):
    assert (value_at(bake_distance(write("a.obj", lathe(VESSELS[name])), 24), [[0, 0, 0], [0, 0.9, 0]]) > 0).all()


def test_a_group_fills_a_vessel_but_a_sheet_keeps_its_shape(write):
    assert value_at(bake_distance(write("a.obj", obj(faces=QUADS[1:])), 16, close_mouths=True), [[0, 0, 0]]) < -0.9
    washer = bake_distance(write("b.obj", lathe([(0.25, 0), (1, 0)])), 16, close_mouths=True)
    assert value_at(washer, [[0, 0, 0]]) > 0 > value_at(washer, [[0.6, 0, 0]])
