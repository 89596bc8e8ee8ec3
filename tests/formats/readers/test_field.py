import numpy as np
import pytest

from particles.formats.readers.field import read_field
from tests.scene.makers import FGA, npy, refusal


class Bomb:
    def __reduce__(self):
        return pytest.fail, ("the file was unpickled",)


@pytest.mark.parametrize("convert", [np.float64, np.int16, np.asfortranarray, lambda array: array.astype(">f4")])
def test_an_array_keeps_its_axes(write, convert):
    array = np.arange(72).reshape(2, 3, 4, 3)
    field = read_field(write("a.npy", npy(convert(array))))
    assert (field.vectors.dtype, field.vectors.flags.c_contiguous, field.bounds) == (np.float32, True, None)
    np.testing.assert_array_equal(field.vectors, array)


def test_a_flat_field_is_one_layer_without_z(write):
    assert read_field(write("a.npy", npy([[[1, 2], [3, 4]]]))).vectors.tolist() == [[[[1, 2, 0], [3, 4, 0]]]]


@pytest.mark.parametrize(
    "content", [FGA, FGA.replace("\n", ""), FGA.replace(",", ", ").replace("\n", "\r\n").encode("utf-16")]
)
def test_fga_runs_along_x_first_and_has_bounds(write, content):
    field = read_field(write("a.FGA", content))
    assert field.bounds == ((-1, -2, -3), (1, 2, 3))
    assert field.vectors[..., 0].tolist() == [[[0, 1]], [[2, 3]], [[4, 5]]]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.npy", npy(np.zeros((4, 4, 3))), "shape is (4, 4, 3)"),
        ("a.npy", npy(np.zeros((0, 4, 2))), "shape is (0, 4, 2)"),
        ("a.npy", npy(1.0), "shape is ()"),
        ("a.npy", npy([[[0, 0], [0, np.nan]]]), "sample [0][1] holds NaN"),
        ("a.npy", npy(np.zeros((2, 2, 2), complex)), "not real numbers"),
        ("a.npy", npy(np.zeros((2, 2, 2)))[:-1], "cut short"),
        ("a.npy", npy(np.array([Bomb()])), "pickled"),
        ("a.npy", "1,2,3", "isn't a NumPy array"),
        ("a.fga", FGA[:-9], "need 18 numbers"),
        ("a.fga", "2,2", "cut short"),
        ("a.fga", FGA.replace("2,1,3", "2.5,1,3"), "must be whole"),
        ("a.fga", FGA.replace("2,1,3", "9999,9999,9999"), "limit"),
        ("a.fga", FGA.replace("-1,-2", "5,-2"), "first corner"),
        ("a.fga", FGA.replace("0.5", "half"), "'half' where a number"),
    ],
    ids=range(14),
)
def test_bad_fields_are_refused_with_the_cause(write, name, content, cause):
    assert cause in refusal(read_field, write(name, content))
