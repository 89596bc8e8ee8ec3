from pathlib import Path

import numpy as np
import pytest

import particles
from particles.bench.validation import gas as validation
from tests.solvers.gas.boxes import PUFF, PUFF_VOLUME, STILL, after, middle, places, total


@pytest.mark.slow
def test_a_taylor_green_vortex_decays_as_the_closed_form_says(runtime):
    check = validation.taylor_green(runtime, 32)
    assert check.passed, check.measured


@pytest.mark.slow
def test_the_other_experiments(runtime):
    checks = *validation.closed_room(runtime, 32, 3), validation.cavity(runtime, 32), validation.plume(runtime, 32)
    assert [(check.title, check.measured) for check in checks if not check.passed] == []


@pytest.mark.parametrize("walls", ["open", "floor", "closed"])
@pytest.mark.parametrize("size", [(24, 24, 24), (23, 37, 5), (2, 2, 4)], ids=str)
def test_the_projection_removes_the_divergence_on_any_grid(start, walls, size):
    """By the stored fields, and not only by the solver's own figure."""
    engine = start(gas={"min": (0, 0, 0), "max": size, "resolution": max(size), "walls": walls}, solver="gas")
    engine.write_volume(velocity=np.random.default_rng(1).normal(size=(*size[::-1], 3)))
    before = _outflow(engine.solver.fields.host_copy())
    engine.step()
    saved = engine.solver.fields.host_copy()
    pressure = np.pad(saved["pressure"].astype(float), 1)
    for axis, name in enumerate("zyx"):  # take back the push that the faces have had in advance
        push = np.diff(pressure[tuple(slice(None) if each == axis else slice(1, -1) for each in range(3))], axis=axis)
        saved[f"across_{name}"] += (saved[f"across_{name}"] != 0) * push * (0.6 / 1.6 / 1.2 / 60)
    assert np.linalg.norm(_outflow(saved)) < 0.01 * np.linalg.norm(before)
    assert engine.health(wait=True)["divergence"] < 0.01


def _outflow(saved):
    return sum(np.diff(saved[f"across_{name}"], axis=axis) for axis, name in enumerate("zyx"))


@pytest.mark.slow
def test_a_draught_carries_smoke_at_its_own_speed_and_keeps_it_sharp(start):
    engine = start(gas=STILL | {"resolution": 48}, emitter=[PUFF | {"smoke": 0}])
    ball = np.linalg.norm(places(engine.read_volume()) - (-0.1, 0, 0), axis=-1) < 0.2
    engine.write_volume(density=ball, velocity=(1, 0, 0))
    first, drift = engine.read_volume(), 0.0
    for _ in range(20):
        gas = after(engine, 1)
        drift += np.average(gas.velocity[..., 0], weights=gas.density) / 60
    assert drift > 0.2
    assert middle(gas) - middle(first) == pytest.approx((drift, 0, 0), abs=0.015)
    assert gas.density.min() == 0
    assert gas.density.max() == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(
    ("gas", "emitter", "way"),
    [({}, {"heat": 200}, 1), ({}, {"heat": -100}, -1), ({"weight": 4}, {}, -1), ({"buoyancy": 0}, {"heat": 200}, 0)],
)
def test_heat_lifts_smoke_and_weight_sinks_it(start, gas, emitter, way):
    height = middle(after(start(gas=STILL | gas, emitter=[PUFF | emitter]), 30))[1]
    assert np.sign(np.round(height / 0.05)) == way


def test_smoke_and_heat_fade_at_their_rates(start):
    engine = start(gas=STILL | {"dissipation": 0.01, "cooling": 1, "radiation": 0, "buoyancy": 0}, solver="gas")
    engine.write_volume(density=1, temperature=500)
    gas = after(engine, 60)
    assert 1 - gas.density == pytest.approx(0.01, rel=0.1)  # each step takes less than a half float's last digit
    assert gas.temperature == pytest.approx(500 / np.e, rel=0.01)


@pytest.mark.slow
def test_fuel_burns_into_heat_smoke_and_expansion_once_it_is_lit(start):
    def burnt(heat, expansion):
        engine = start(gas=STILL | {"buoyancy": 0, "radiation": 0, "expansion": expansion, "soot": 0.5}, solver="gas")
        ball = np.linalg.norm(places(engine.read_volume()), axis=-1) < 0.35
        engine.write_volume(fuel=ball, temperature=heat)
        return ball, after(engine, 60)

    ball, cold = burnt(100, 0)
    assert np.array_equal(cold.fuel, ball)
    assert not cold.density.any()
    _, hot = burnt(600, 0)
    assert hot.fuel[ball] == pytest.approx(np.exp(-4), rel=0.05)
    assert hot.density[ball] == pytest.approx(0.5 * (1 - np.exp(-4)), rel=0.01)
    assert 1900 < hot.temperature.max() <= 2000
    _, swollen = burnt(600, 1)
    assert (swollen.density > swollen.density.max() / 2).sum() > 1.5 * ball.sum()
    assert total(swollen) == pytest.approx(total(hot), rel=0.15)


@pytest.mark.parametrize(("heat", "share"), [(399, 0), (500, 0.5), (600, 1), (900, 1)])
def test_fuel_burns_from_the_ignition_on_and_fully_at_half_as_much_again(start, heat, share):
    engine = start(gas=STILL | {"ignition": 400, "burn_rate": 6}, solver="gas")
    engine.write_volume(fuel=1, temperature=heat)
    assert 1 - after(engine, 1).fuel[12, 12, 12] == pytest.approx(share * (1 - np.exp(-0.1)), abs=0.001)


@pytest.mark.slow
def test_vorticity_and_turbulence_stir_a_plume(start):
    def stirring(**keys):
        return np.abs(after(start(gas=STILL | keys, emitter=[PUFF | {"heat": 200}]), 40).velocity[..., ::2]).mean()

    calm = stirring()
    assert stirring(vorticity=10) > 1.1 * calm
    assert stirring(turbulence=10) > 1.1 * calm


@pytest.mark.slow
def test_the_room_does_what_its_comments_say():
    with particles.Simulation(particles.load_scene(Path(__file__).with_name("room.toml"))) as sim:
        for second in range(4):
            sim.step(60)
            gas = sim.read_volume()
            assert total(gas) == pytest.approx(2 * PUFF_VOLUME, rel=0.1)
            assert not gas.density[np.linalg.norm(places(gas) - (0, 1.8, 0), axis=-1) < 0.35].any()
            assert second or gas.temperature.max() == pytest.approx(300, abs=1)
        assert gas.density.shape == (32, 64, 32)
        assert middle(gas)[1] > 1.8
        assert np.median(sim.read().position[:, 1]) > 1.8
