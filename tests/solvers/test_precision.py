"""Scenes that single precision can't hold."""

import pytest


@pytest.mark.parametrize("solver", ["effects", "flock", "nbody"])
@pytest.mark.parametrize("distance", [1e3, 9e5])
def test_a_scene_too_far_away_says_so_and_names_the_origin(start, solver, distance):
    engine = start(solver=solver, emitter=[{"shape": "sphere", "position": (distance, 0, 0)}])
    assert ["900,000 m from the origin" in notice for notice in engine.notices()] == [True] * (distance > 1e3)
