"""Emitters of liquid. tests/solvers/test_systems.py has draining, whitewater and sand."""

import math

import numpy as np
import pytest

from particles import load_scene
from particles.scene.edit import with_values
from particles.solvers.counts import nominal_count
from tests.solvers.fluid.tanks import after, block, tank

DRAIN = {"kind": "plane", "response": "kill"}


def tap(x=0.0, **keys):
    return {"shape": "disc", "position": (x, 0.3, 0), "radius": 0.06, "velocity": (0, -1.7, 0)} | keys


def pouring(*emitters, **keys):
    return tank(**{"bounds": None, "group": [], "emitter": emitters, "collider": [DRAIN], "step": 1 / 60} | keys)


@pytest.mark.parametrize("x", [0, 10_000])
def test_a_wide_stream_falls_without_bursting(start, x):
    state = after(start(pouring(tap(x), fluid={"spacing": 0.0125, "compression": 0.02})), 30)
    assert np.hypot(state.position[:, 0] - x, state.position[:, 2]).max() < 0.08
    assert np.linalg.norm(state.velocity, axis=1).max() == pytest.approx(math.sqrt(1.7**2 + 2 * 9.81 * 0.3), rel=0.05)


def test_a_tap_under_water_raises_its_level(start):
    inlet = tap(position=(0.1, 0.04, 0.1), radius=0.04, velocity=(0, 0.4, 0), duration=1)
    engine = start(tank(water=(0.2, 0.16, 0.2), room=(0.2, 2, 0.2), emitter=[inlet]))
    assert max(after(engine, 10).position[:, 1].max() for _ in range(15)) < 0.3
    assert 2 * engine.read().position[:, 1].mean() == pytest.approx(0.16 + math.pi * 0.04**2 * 0.4 / 0.04, rel=0.03)


@pytest.mark.slow
def test_a_warm_up_keeps_the_liquids_steps_beside_a_long_lived_effect(start):
    haze = {"solver": "effects", "rate": 0.1, "lifetime": 1000, "prewarm": 1000}
    alone, beside = (start(pouring(tap(prewarm=0.3), *more)).read("fluid") for more in ([], [haze]))
    np.testing.assert_allclose(beside.position, alone.position, atol=1e-3)


def test_where_it_drains_a_count_plans_for_the_pool_or_the_stream():
    stream, pool = nominal_count(pouring(tap())), [block((0, 0, 0), (1, 0.4, 1))]
    assert nominal_count(pouring(tap(), group=pool)) == 50_000 > stream
    assert nominal_count(pouring(tap(), group=pool, collider=[])) == 50_000 + nominal_count(pouring(tap(), collider=[]))


@pytest.mark.slow
def test_the_bundled_glass_fills_to_its_brim_and_the_rest_drains(start):
    engine = start(with_values(load_scene("pour"), count=1000))
    engine.step(18 * 60)
    water = engine.read("fluid")
    in_glass = (np.hypot(*water.position[:, ::2].T) < 0.55) & (abs(water.position[:, 1] - 0.825) < 0.425)
    assert water.mass[in_glass].sum() == pytest.approx(604, rel=0.15)  # litres that the bowl holds
    assert water.mass.sum() < 0.9 * 1000 * math.pi * 0.095**2 * 1.7 * 18.6
    assert engine.notices(wait=True) == []
