"""A count holds among colliders that kill, and a warm-up gives what plain steps would."""

import numpy as np
import pytest

from particles.solvers.effects import warm_up
from particles.solvers.engine import Engine
from tests.capture.helper import same_state
from tests.solvers.effects.helpers import edit, of_emitter

RAIN = {"name": "rain", "rate": 100, "lifetime": 60, "position": (0, 2, 0), "shape": "sphere", "radius": 1}
WORLD = {"force": [{"kind": "gravity"}], "collider": [{"response": "kill"}]}


def slots(engine):
    return sum(found.slots for found in engine.buffers())


def test_a_count_is_met_from_the_start_and_memory_follows_it(start):
    engine = start(count=5000, emitter=[RAIN], **WORLD)
    for _ in range(3):
        assert engine.alive(wait=True) == pytest.approx(5000, rel=0.03)
        engine.step(70)
    assert slots(engine) < 12_000


def test_children_that_are_killed_count_too(start):
    drops = {"parent": "rain", "burst": 20, "lifetime": 30, "position": (0, 0.01, 0), "velocity": (0, 1, 0)}
    engine = start(count=8000, emitter=[RAIN, drops], **WORLD)
    counts = [engine.step(5) or engine.alive(wait=True) for _ in range(40)]
    assert np.mean(counts) == pytest.approx(8000, rel=0.05)
    assert slots(engine) < 60_000


def test_nothing_is_lost_when_the_collider_moves_away_and_the_count_then_returns(start):
    engine = start(count=5000, emitter=[RAIN], **WORLD)
    assert edit(engine, "collider.0.position", (0, -20, 0))
    first = engine.read()
    engine.step(70)
    assert np.isin(first.id, engine.read().id).all()
    engine.step(150)
    assert engine.alive(wait=True) == pytest.approx(5000, rel=0.05)


def test_a_ring_grows_for_particles_that_outlive_the_trial(start):
    sinking = {"target": "collider.0.position", "times": (0, 0.01), "values": ((0, 0, 0), (0, -900, 0)), "ease": "step"}
    engine = start(count=2000, emitter=[RAIN], keyframe=[sinking], **WORLD)
    engine.step(1)
    first = engine.read()
    engine.step(300)
    assert np.isin(first.id, engine.read().id).all()


def test_a_snapshot_in_the_middle_of_a_trial_continues_to_the_bit(start):
    engine = start(count=2000, emitter=[RAIN], **WORLD)
    edit(engine, "collider.0.position", (0, -1, 0))
    engine.step(2)
    resumed = Engine(engine.runtime, engine.prepared, engine.save())
    for each in (engine, resumed):
        each.step(40)
    assert same_state(engine.read(), resumed.read())


@pytest.mark.parametrize("keys", [{}, {"count": 600}])
def test_a_warm_up_keeps_an_orbit(start, keys):
    ring = {"rate": 50, "lifetime": 12, "position": (1, 0, 0), "velocity": (0, 0, 6.312), "prewarm": 12 * (not keys)}
    state = start(emitter=[ring], force=[{"kind": "attractor", "strength": 40, "radius": 0.05}], **keys).read()
    assert len(state) == pytest.approx(600, abs=2)
    assert np.linalg.norm(state.position, axis=1) == pytest.approx(1, abs=0.005)


@pytest.mark.parametrize("collider", [[], [{"bounce": 0.7}]], ids=["in long steps", "in plain steps"])
def test_a_warm_up_gives_what_plain_steps_would(start, collider):
    spray = {"rate": 30, "lifetime": 10, "position": (0, 1, 0), "scatter": 2}
    world = {"force": [{"kind": "gravity"}], "collider": collider}
    warm, plain = start(emitter=[spray | {"prewarm": 8}], **world), start(emitter=[spray], **world)
    plain.step(480)
    assert of_emitter(warm.read(), 0).all()
    np.testing.assert_allclose(warm.read().position, plain.read().position, rtol=1e-4, atol=2e-3)


def test_a_warm_up_past_its_limit_says_so(start, monkeypatch):
    monkeypatch.setattr(warm_up, "MOST_PLAIN_STEPS", 60)
    engine = start(emitter=[{"lifetime": 9, "prewarm": 9}], force=[{"kind": "drag"}])
    assert "older than 1 s are placed roughly" in engine.notices()[0]
