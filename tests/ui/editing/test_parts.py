"""Stops, placement, compiler faults and folders."""

import numpy as np
import pytest

from particles.scene.colliders import Box, Plane
from particles.scene.emitters import Emitter
from particles.scene.forces import Gravity
from particles.scene.geometry import basis, unit
from particles.scene.params import MOST_STOPS
from particles.ui.dialogs.files import typed_path
from particles.ui.editing import placement, stops
from particles.ui.editing.faults import faults_in


def test_stops_stay_in_order_and_in_number():
    curve = ((0.0, 1.0), (0.5, 2.0), (0.8, 0.0))
    assert stops.moved(curve, 1, 0.9, 3.0)[1] == (0.8, 3.0)
    assert stops.inserted(curve, 7.0, 4.0) == ((*curve, (1.0, 4.0)), 3)
    assert stops.removed(curve[:1], 0) == curve[:1]
    full = tuple((index / 100, 1.0) for index in range(MOST_STOPS))
    assert stops.inserted(full, 0.101, 5.0) == (full, 10)


def test_a_new_stop_has_the_colour_that_was_there():
    assert stops.color_at(((0.0, "#000000"), (1.0, "#c8640000")), 0.5) == "#64320080"
    assert stops.hex_color([1, 0, 1, 1]) == "#ff00ff"


@pytest.mark.parametrize("rotation", [(0, 0, 0), (10, -50, 170), (-120, 80, 5), (30, 90, 20), (30, -90, 20)])
def test_a_rotation_survives_the_gizmos_matrix(rotation):
    box = Box(rotation=rotation)
    assert np.allclose(
        basis(placement.value_from(box, "rotation", placement.matrix_of(box))), basis(rotation), atol=1e-6
    )


@pytest.mark.parametrize("normal", [(0, 1, 0), (0, -1, 0), (1, 2, -3)])
def test_so_does_a_normal(normal):
    plane = Plane(normal=normal)
    assert placement.value_from(plane, "normal", placement.matrix_of(plane)) == pytest.approx(unit(normal), abs=1e-3)


def test_tools_and_outlines_suit_the_shape():
    assert [placement.key_for(Emitter(shape=shape), "size") for shape in ("point", "ring", "line")] == [
        None,
        "radius",
        "length",
    ]
    assert [placement.is_placed(Gravity(falloff=falloff)) for falloff in ("none", "linear")] == [False, True]
    corners = np.concatenate(placement.outline(Box(size=(2, 4, 6), rotation=(0, 0, 90), position=(1, 0, 0))))
    assert np.allclose([corners.min(axis=0), corners.max(axis=0)], [(-1, -1, -3), (3, 1, 3)])


def test_faults_are_the_users_own_errors():
    log = (
        "The OpenCL compiler refused update.cl:\n"
        "my (force):2:7: warning: unused\n"
        "my (force):3:1: error: expected ';'\n"
        "not my (force):1:1: error: other\n"
        "world/code.h:4:1: error: elsewhere\n"
        "my (force):9:1: error: expected '}'"
    )
    assert faults_in(log, "my (force)", "a\nb\nc\nd\n") == {3: "expected ';'", 4: "expected '}'"}


def test_a_typed_path_may_be_quoted_relative_or_from_home(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    assert (
        typed_path(tmp_path / "a", ' "../b c.toml" ')
        == typed_path(tmp_path / "a", "~/b c.toml")
        == tmp_path / "b c.toml"
    )
