from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from particles.errors import InputError
from particles.scene.model import Scene
from particles.ui.editing.drops import choose_use, read_import
from particles.ui.editing.templates import with_new_item


@pytest.mark.parametrize(
    ("name", "solver", "page", "use"),
    [
        ("a.OBJ", "effects", "force", ("emitter", "mesh")),
        ("a.glb", "effects", "collider", ("collider", "mesh")),
        ("a.ply", "fluid", "view", ("group", "mesh")),
        ("a.jpg", "effects", "collider", ("emitter", "picture")),
        ("a.npy", "effects", "emitter", ("force", "field")),
        ("a.fga", "flock", "group", ("force", "field")),
        ("a.npy", "nbody", "group", ("group", "file")),
        ("a.csv", "nbody", "force", ("group", "file")),
    ],
)
def test_a_file_gets_the_obvious_use(name, solver, page, use):
    assert choose_use(Path(name), Scene(solver=solver), page) == use


def test_a_file_with_no_use_says_why():
    with pytest.raises(InputError, match=r"a\.blend.*\.obj"):
        choose_use(Path("a.blend"), Scene(), "emitter")


def test_a_mesh_of_any_size_lands_in_the_view(tmp_path):
    (tmp_path / "far.obj").write_text("v 1000 0 0\nv 3000 0 0\nv 1000 1000 0\nf 1 2 3\n")
    scene = Scene(camera={"target": (0, 2, 0), "distance": 10, "fov": 90})
    item = read_import(tmp_path / "far.obj", "collider", "mesh", scene)
    mesh = with_new_item(scene, item.table, item.kind, **item.keys).collider[0]
    assert (mesh.name, mesh.scale, mesh.position, mesh.visible) == ("far", 0.006, (-12, -1, 0), True)


def test_a_field_of_the_wrong_shape_is_refused_before_it_joins_the_scene(tmp_path):
    np.save(tmp_path / "wind.npy", np.zeros(5))
    with pytest.raises(InputError, match=r"wind\.npy"):
        read_import(tmp_path / "wind.npy", "force", "field", Scene())


def test_a_black_logo_on_white_paper_is_a_visible_goal(tmp_path):
    Image.fromarray(np.pad(np.zeros((4, 4), np.uint8), 4, constant_values=255)).save(tmp_path / "logo.png")
    item = read_import(tmp_path / "logo.png", *choose_use(tmp_path / "logo.png", Scene(), "force"), Scene())
    goal = with_new_item(Scene(), item.table, item.kind, **item.keys).force[0]
    assert (goal.shape, goal.weight, goal.tints) == ("picture", "darkness", False)
