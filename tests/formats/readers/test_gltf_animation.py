import numpy as np
import pytest

import particles
from particles.errors import SceneError
from particles.formats.readers.gltf_animation import read_clip
from tests.formats.gltf_rigs import CUBE, Rig, skinned_cube, sliding_cube, turn_about_z


@pytest.mark.parametrize(
    ("interpolation", "values", "x"),
    [
        ("LINEAR", [0, 4], 1),
        ("STEP", [0, 4], 0),
        ("CUBICSPLINE", [9, 0, 0, 6, 4, 9], 4 * 0.25**3),  # x = t³ / 2
    ],
)
def test_each_interpolation_follows_its_formula(write, interpolation, values, x):
    rig = Rig().cube([{"children": [1]}, {"mesh": 0}])
    clip = read_clip(
        write("a.gltf", rig.animate(0, "translation", [0, 2], [(v, 0, 0) for v in values], interpolation).text())
    )
    assert clip.duration == 2
    assert clip.pose(0.25) == pytest.approx(np.add(CUBE, (x, 0, 0)), abs=1e-5)
    assert clip.pose(1) == pytest.approx(np.add(CUBE, (4, 0, 0)))


def test_a_joint_turns_its_vertices_evenly_and_the_short_way(write):
    rig = skinned_cube("rotation", [0, 1], [turn_about_z(0), turn_about_z(120 + 360)])
    x, y, z = np.array(CUBE).T
    turned = np.stack([x * np.cos(np.pi / 6), 0.5 + x * np.sin(np.pi / 6), z], axis=1)
    assert read_clip(write("a.gltf", rig.text())).pose(0.25) == pytest.approx(
        np.where(y[:, None] > 0, turned, CUBE), abs=1e-5
    )


def test_morph_targets_add_up_before_the_node_scales_them(write):
    rig = Rig()
    targets = [{"POSITION": rig.array([way] * 8)} for way in ((1, 0, 0), (0, 1, 0))]
    rig.cube([{"mesh": 0, "scale": [2, 2, 2]}], {"targets": targets}).animate(0, "weights", [0, 1], [0, 1, 1, 1])
    assert read_clip(write("a.gltf", rig.text())).pose(0.5) == pytest.approx(2 * np.add(CUBE, (0.5, 1, 0)))


def test_a_clip_is_chosen_by_name_or_number(write):
    path = write("a.gltf", sliding_cube().animate(0, "scale", [0, 3], [(1, 1, 1), (2, 2, 2)], name="grow").text())
    assert [read_clip(path, name).duration for name in ("", "grow", "1")] == [1, 3, 3]
    with pytest.raises(SceneError, match=r"no animation 'groe'\. Did you mean 'grow'"):
        read_clip(path, "groe")
    assert read_clip(write("b.gltf", Rig().cube([{"mesh": 0}]).text())) is None


@pytest.mark.parametrize(
    ("rig", "cause"),
    [
        (sliding_cube(seconds=1e9), "limit of 256 MiB"),
        (sliding_cube(seconds=-1), "don't rise"),
        (sliding_cube(way=(np.nan, 0, 0)), "n't finite"),
        (Rig().cube([{"mesh": 0}]).animate(0, "scale", [0, 1], [(1, 1, 1)]), "is damaged"),
    ],
)
def test_bad_animations_are_refused(write, rig, cause):
    with pytest.raises(SceneError, match=f"a.gltf: .*{cause}"):
        read_clip(write("a.gltf", rig.text()))


@pytest.mark.parametrize(("version", "plays"), [(1, False), (2, True)])
def test_a_scene_of_format_1_keeps_its_mesh_still(write, version, plays):
    write("a.gltf", sliding_cube().text())
    scene = particles.load_scene(
        write("a.toml", f'format = {version}\nemitter = [{{ shape = "mesh", file = "a.gltf" }}]')
    )
    assert scene.emitter[0].animation.play == plays
