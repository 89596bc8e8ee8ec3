from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from particles.errors import InputError
from particles.formats.surface import surface_of
from particles.render.camera import View
from particles.scene.geometry import basis
from particles.scene.model import Scene
from particles.scene.spans import one_shot_end
from particles.ui.editing.drops import GOAL, choose_use, read_import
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


@pytest.mark.parametrize("use", [GOAL, ("emitter", "picture")])
@pytest.mark.parametrize("paper", ["white", (0, 0, 0, 0)])
def test_a_dark_logo_with_margins_is_light_and_fills_the_view(tmp_path, use, paper):
    picture = Image.new("RGBA", (40, 40), paper)
    picture.paste("black", (4, 4, 9, 14))
    picture.paste("red", (9, 4, 14, 14))
    picture.save(tmp_path / "logo.png")
    scene = Scene(camera={"distance": 10, "fov": 90, "yaw": 40, "pitch": 25})
    item = read_import(tmp_path / "logo.png", *use, scene)
    logo = getattr(with_new_item(scene, item.table, item.kind, **item.keys), item.table)[-1]
    surface, view = surface_of(logo), View.of(scene.camera, 0, (1, 1))
    assert {tuple(color) for color in surface.colors[:, 0, :3].round(3)} == {(1, 1, 1), (1, 0, 0)}
    corners = logo.scale * surface.corners.reshape(-1, 3) @ np.array(basis(logo.rotation)) + logo.position
    seen = corners @ np.transpose([view.right, view.up, view.forward])
    assert np.allclose([seen.min(axis=0), seen.max(axis=0)], [(-6, -6, 0), (6, 6, 0)], atol=0.01)


@pytest.mark.parametrize(("lifetime", "held"), [(1, ("cloud",)), (10, ())])
def test_a_goal_brings_a_cloud_where_particles_die_before_they_could_gather(lifetime, held):
    scene = with_new_item(Scene(emitter=[{"lifetime": lifetime}]), *GOAL)
    assert ({force.emitters for force in scene.force}, len(scene.emitter)) == ({held}, 1 + len(held))


def test_the_cloud_is_no_one_shot_of_an_hour():
    assert one_shot_end(with_new_item(Scene(), *GOAL)) is None
