import numpy as np
import pytest

from particles import SceneError, Simulation, load_scene, make_scene
from particles.formats.scene_file import dump_scene, scene_from_text


def of_points(**data):
    return make_scene({"solver": "nbody", "group": [{"shape": "points", "data": data}]})


def test_arrays_are_copied_whole_at_the_size_of_the_solar_system():
    position = np.array([[0, 0, 0], [1.495978707e11, 0.1, 0]])
    scene = of_points(position=position, mass=[1.98847e30, 5.9722e24])
    position[:] = 7
    assert np.asarray(scene.group[0].data["position"]).tolist() == [[0, 0, 0], [1.495978707e11, 0.1, 0]]
    assert scene_from_text(dump_scene(scene)) == scene


def test_a_file_may_give_data_inline():
    text = 'format = 1\nsolver = "nbody"\n[[group]]\nshape = "points"\ndata = {position = [[0, 1, 2]], mass = [3]}\n'
    assert scene_from_text(text).group[0].data == of_points(position=[[0, 1, 2]], mass=[3]).group[0].data


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ({"position": np.zeros((3, 5))}, r"\(3, 5\); it must be \(n, 3\)"),
        ({"position": np.zeros((0, 3))}, "at least 1"),
        ({"position": [[0, 0, 0], [0, np.nan, 0]]}, "row 1 of 'position'"),
        ({"position": np.ma.masked_equal([[0, 0, 0], [0, 9, 0]], 9)}, "row 1 of 'position'"),
        ({"position": [[0, 0, 0], [0, 0]]}, "different lengths"),
        ({"position": [["a", "b", "c"]]}, "real numbers"),
        ({"position": [[0, 0, 0]], "mass": [-1]}, "row 0 of 'mass'"),
        ({"position": [[0, 0, 0]], "velocity": np.zeros((2, 3))}, r"must be \(1, 3\)"),
        ({"positions": [[0, 0, 0]]}, "Did you mean 'position'"),
        ({"mass": [1]}, "needs an array 'position'"),
    ],
)
def test_a_wrong_array_is_named_with_its_path(data, words):
    with pytest.raises(SceneError, match=rf"^group\.0\.data: .*{words}"):
        of_points(**data)


def test_numpy_values_serve_for_any_key():
    scene = make_scene({"seed": np.int64(3), "emitter": [{"position": np.arange(3.0)}]})
    assert (scene.seed, scene.emitter[0].position) == (3, (0, 1, 2))
    with pytest.raises(SceneError, match=r"emitter\.0\.rte: .*'rate'"):
        make_scene({"emitter": [{"rte": 1}]})


@pytest.mark.parametrize("count", [3, 500])
def test_points_start_as_given_and_carry_on_from_a_snapshot(count, tmp_path):
    position, velocity = np.random.default_rng(0).normal(size=(2, count, 3))
    with Simulation(of_points(position=position, velocity=velocity, mass=np.full(count, 1e-3))) as sim:
        np.testing.assert_allclose(sim.read().position, position, atol=1e-6)
        sim.step(2)
        sim.save(tmp_path / "a.snapshot")
        sim.step(2)
        with Simulation(load_scene(tmp_path / "a.snapshot")) as resumed:
            resumed.step(2)
            assert np.array_equal(resumed.read().position, sim.read().position)
