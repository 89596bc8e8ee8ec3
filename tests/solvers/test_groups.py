import math

import numpy as np
import pytest
from PIL import Image
from scipy.spatial import KDTree

from particles.errors import SceneError
from particles.scene.model import Scene
from particles.solvers.counts import counted_systems
from particles.solvers.groups import groups_key, lay_out, planned_count, spacing_for, written_counts

CUBE = """v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0 0 1\nv 1 0 1\nv 1 1 1\nv 0 1 1
f 1 4 3 2\nf 5 6 7 8\nf 1 2 6 5\nf 3 4 8 7\nf 2 3 7 6\nf 1 5 8 4\n"""

# Each shape's keys, its volume, its centroid's height, and its mean square distance from the y axis.
SOLIDS = [
    ({"shape": "sphere", "radius": 0.5}, math.pi / 6, 0, 0.1),
    ({"shape": "box", "size": (1, 0.5, 0.6)}, 0.3, 0, 1.36 / 12),
    ({"shape": "disc", "radius": 0.5, "thickness": 0.2}, math.pi / 20, 0, 0.125),
    ({"shape": "ring", "radius": 0.4, "thickness": 0.4}, 0.032 * math.pi**2, 0, 0.19),
    ({"shape": "cone", "radius": 0.5, "length": 1}, math.pi / 12, 0.75, 0.075),
    ({"shape": "line", "length": 1, "thickness": 0.4}, 0.04 * math.pi, 0, 1 / 12 + 0.01),
]


def system_of(*groups, **keys):
    return counted_systems(Scene(solver="flock", group=groups, **keys))["flock"]


@pytest.mark.parametrize("spacing", [None, 0.02])
@pytest.mark.parametrize(("keys", "volume", "height", "square"), SOLIDS, ids=[keys["shape"] for keys, *_ in SOLIDS])
def test_a_solid_is_filled_evenly(keys, volume, height, square, spacing):
    system = system_of(keys | {"count": 40_000})
    x, y, z = lay_out(system, spacing).position.T
    assert len(x) == pytest.approx(volume / spacing**3 if spacing else 40_000, rel=0.02)
    assert planned_count(system, spacing) == pytest.approx(len(x), rel=0.02)
    assert (x.mean(), y.mean(), z.mean()) == pytest.approx((0, height, 0), abs=0.006)
    assert (x * x + z * z).mean() == pytest.approx(square, rel=0.02)


def test_a_box_is_filled_from_half_a_spacing_inside_its_faces():
    box = {"shape": "box", "position": (0.125, 0.25, 0.0625), "size": (0.25, 0.5, 0.125)}
    position = lay_out(system_of(box), 0.0125).position
    assert len(position) == written_counts(system_of(box), 0.0125)[0] == 8000
    for axis, sites in enumerate((20, 40, 10)):
        assert np.unique(position[:, axis]) == pytest.approx((np.arange(sites) + 0.5) * 0.0125, abs=1e-7)


@pytest.mark.parametrize(("spacing", "depth"), [(None, 1e-6), (0.05, 0.05)])
@pytest.mark.parametrize(("shape", "norm"), [("sphere", 2), ("box", np.inf)])
def test_a_hollow_shape_has_only_its_surface(shape, norm, spacing, depth):
    position = lay_out(system_of({"shape": shape, "hollow": True}), spacing).position
    assert len(position) >= 1000
    assert np.linalg.norm(position, norm, axis=1) == pytest.approx(0.5, abs=depth)


@pytest.mark.parametrize(("shape", "count"), [("point", 1), ("line", 10), ("disc", 80)])
def test_a_thin_shape_gets_one_layer(shape, count):
    position = lay_out(system_of({"shape": shape}), 0.1).position
    assert len(position) == count
    assert not position[:, 1].any()


def test_a_mesh_is_covered_by_count_and_filled_by_spacing(tmp_path):
    (tmp_path / "cube.obj").write_text(CUBE)
    system = system_of({"shape": "mesh", "file": tmp_path / "cube.obj", "scale": 2})
    assert abs(lay_out(system).position - 1).max(axis=1) == pytest.approx(1, abs=1e-5)
    filled = lay_out(system, 0.2).position
    assert len(filled) == 1000
    assert (filled.min(), filled.max()) == pytest.approx((0.1, 1.9), abs=1e-5)


@pytest.mark.parametrize("spacing", [None, 0.1])
def test_a_picture_has_particles_where_it_is_bright(tmp_path, spacing):
    Image.fromarray(np.array([[255, 0], [0, 255]], np.uint8)).save(tmp_path / "corners.png")
    x, y, _ = lay_out(system_of({"shape": "picture", "file": tmp_path / "corners.png"}), spacing).position.T
    assert len(x) == (50 if spacing else 1000)
    assert (x * y <= 0).all()


def test_filled_text_lies_where_scattered_text_does():
    system = system_of({"shape": "text", "text": "Lo", "count": 20_000})
    distances, _ = KDTree(lay_out(system).position).query(lay_out(system, 0.02).position)
    assert len(distances) > 100
    assert distances.max() < 0.01


def test_a_file_keeps_its_rows_and_is_moved_as_its_group_says(tmp_path):
    (tmp_path / "two.csv").write_text("x,y,vx,mass\n1,0,3,5\n0,1,0,7\n")
    keys = {"scale": 2, "rotation": (0, 0, 90), "position": (10, 0, 0), "velocity": (0, 0, 1)}
    start = lay_out(system_of({"shape": "file", "file": tmp_path / "two.csv"} | keys, {}, count=12))
    assert start.position[:2] == pytest.approx(np.array([[10, 2, 0], [8, 0, 0]]), abs=1e-6)
    assert start.velocity[:2] == pytest.approx(np.array([[0, 3, 1], [0, 0, 1]]), abs=1e-6)
    assert start.mass.tolist() == pytest.approx([5, 7] + [0.1] * 10)
    assert start.group.tolist() == [0, 0] + [1] * 10


def test_a_count_is_shared_out_and_keeps_each_groups_mass():
    system = system_of({"count": 3000, "mass": 2}, {"shape": "plummer", "count": 1000}, {"count": 1}, count=400)
    start = lay_out(system)
    assert np.bincount(start.group).tolist() == [300, 100, 1]
    assert np.bincount(start.group, start.mass) == pytest.approx([2, 1, 1])
    assert (sum(written_counts(system).values()), planned_count(system)) == (4001, 401)


@pytest.mark.parametrize("count", [2000, 10**6, 10**9])
def test_a_spacing_is_found_for_a_count(count):
    system = system_of({"shape": "box"}, {"shape": "sphere", "position": (2, 0, 0)}, count=count)
    assert planned_count(system, 0.1) == pytest.approx(count, rel=0.1)


def test_the_seed_decides_and_groups_do_not_disturb_each_other():
    first, other = {"scatter": 2}, {"count": 5}
    alone = lay_out(system_of(first))
    assert np.array_equal(lay_out(system_of(first, other)).position[:1000], alone.position)
    assert not np.array_equal(lay_out(system_of(first, seed=1)).position, alone.position)
    assert 1.9 < np.linalg.norm(alone.velocity, axis=1).max() <= 2


@pytest.mark.parametrize("keys", [{"muted": True}, {"shape": "mesh"}, {"shape": "galaxy", "count": 0}])
def test_a_group_may_be_empty(keys):
    assert lay_out(system_of(keys)).position.shape == (0, 3)


def test_renaming_a_group_is_no_new_start():
    assert groups_key(system_of({})) == groups_key(system_of({"name": "a"})) != groups_key(system_of({"mass": 2}))


def test_a_lattice_too_large_to_search_is_refused():
    with pytest.raises(SceneError, match="too large to fill"):
        lay_out(system_of({"shape": "sphere", "hollow": True, "radius": 1000}), 0.1)


@pytest.mark.parametrize("keys", [{"shape": "disc"}, {"shape": "text"}, {"shape": "box", "size": (1, 0, 1)}])
def test_a_sheet_takes_up_the_count(keys):
    system = system_of(keys, count=20_000)
    start = lay_out(system, spacing_for(system, 0.04))
    assert (len(start.mass), start.notices) == (pytest.approx(20_000, rel=0.05), ())


@pytest.mark.parametrize("solver", ["fluid", "granular"])
@pytest.mark.parametrize("shape", ["point", "line", "ring"])
def test_a_shape_too_thin_for_the_count_says_so(start, solver, shape):
    running = start(solver=solver, group=[{"shape": shape}], count=3000).solver
    assert running.alive() < 2700
    assert f"only {running.alive():,} of the 3,000 particles asked for. Give group.0" in running.notices()[0]


def test_a_curve_is_filled_as_a_tube():
    tube = {"shape": "curve", "points": [[0, 0, 0], [3, 4, 0]], "thickness": 0.4}
    places = lay_out(system_of(tube), 0.04).position
    assert len(places) * 0.04**3 == pytest.approx(np.pi * 0.2**2 * 5 + 4 / 3 * np.pi * 0.2**3, rel=0.04)
