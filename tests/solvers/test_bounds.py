"""Groups that start outside the bounds."""

import numpy as np
import pytest

from particles import SceneError


@pytest.mark.parametrize("solver", ["fluid", "granular", "nbody", "flock"])
def test_a_group_outside_the_bounds_is_refused_by_name(start, solver):
    inside, astray = {"shape": "point", "position": (0, 1, 0)}, {"name": "astray", "radius": 0.2, "position": (1, 1, 0)}
    with pytest.raises(SceneError, match=r"group\.1 \('astray'\): .* start outside the bounds"):
        start(solver=solver, bounds={}, group=[inside, astray])


def test_no_row_of_a_users_own_is_left_out_but_a_shapes_fringe_is_and_that_is_said(start):
    rows = {"shape": "points", "data": {"position": [[0, height, 0] for height in np.linspace(0, 2.01, 50)]}}
    with pytest.raises(SceneError, match="1 of its 50 particles"):
        start(solver="nbody", bounds={}, group=[rows])
    engine = start(solver="nbody", bounds={}, group=[{"position": (0, 0.4, 0)}])
    state = engine.read()
    assert state.position[:, 1].min() >= 0
    assert engine.notices() == [
        f"group.0 overhangs the bounds, so {1000 - len(state)} of its 1,000 particles are left out."
    ]
