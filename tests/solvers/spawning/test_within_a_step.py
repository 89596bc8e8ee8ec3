"""Births are right whatever happens between the ends of a step."""

import math

import numpy as np
import pytest

from particles.scene.model import Scene
from particles.solvers.counts import footprint
from tests.solvers.effects.helpers import of_emitter

JUMP = {"target": "emitter.0.position", "times": (0, 0.505), "values": ((0, 0, 0), (10, 0, 0))}


def after(start, steps, **keys):
    engine = start(**keys)
    engine.step(steps)
    return engine.read()


@pytest.mark.parametrize("moment", [0.5, 0.505])
def test_a_step_key_is_a_jump_not_a_flight(moment, start):
    emitter = {"rate": 6000, "distance_rate": 100, "lifetime": 5, "inherit_velocity": 1}
    state = after(start, 45, emitter=[emitter], keyframe=[JUMP | {"times": (0, moment), "ease": "step"}])
    assert np.unique(state.position[:, 0], return_counts=True)[1].tolist() == [
        6000 * moment,
        round(6000 * (0.75 - moment)),
    ]
    assert not state.velocity.any()


def test_a_loops_wrap_hands_on_no_speed(start):
    state = after(start, 70, emitter=[{"rate": 6000, "inherit_velocity": 1}], keyframe=[JUMP | {"loop": True}])
    assert state.velocity[:, 0] == pytest.approx(10 / 0.505, rel=1e-3)


@pytest.mark.parametrize(("ease", "values", "births"), [("step", (0, 1e4, 0), 50), ("smooth", (0, 0, 1e4, 0), 50)])
def test_births_are_the_integral_of_the_rate_however_short_a_pulse(ease, values, births, start):
    times = (0, 0.503, 0.508) if ease == "step" else (0, 0.501, 0.506, 0.511)
    keys = {"target": "emitter.0.rate", "times": times, "values": values, "ease": ease}
    assert len(after(start, 45, emitter=[{"lifetime": 5}], keyframe=[keys])) == births


@pytest.mark.parametrize("turns", [1, 45])
def test_a_turning_emitter_keeps_its_shape_and_hands_on_its_spin(turns, start):
    keys = {"target": "emitter.0.rotation", "times": (0, 10), "values": ((0, 0, 0), (0, 3600 * turns, 0))}
    state = after(start, 30, emitter=[{"shape": "ring", "radius": 1, "inherit_velocity": 1}], keyframe=[keys])
    birth_places = state.position - state.velocity * state.age[:, None]
    assert np.linalg.norm(birth_places, axis=1) == pytest.approx(1, abs=2e-3)
    assert np.cross(birth_places, state.velocity)[:, 1] == pytest.approx(math.tau * turns, rel=2e-3)


@pytest.mark.parametrize(("lifetime", "births", "reach"), [(1, 1600, 4), (0.01, 400, 1)])
def test_a_trail_runs_to_its_parents_last_moment(lifetime, births, reach, start):
    tracer = {"name": "tracer", "rate": 20, "duration": 1, "lifetime": lifetime, "velocity": (100, 0, 0)}
    trail = {"parent": "tracer", "trigger": "trail", "rate": 2000, "lifetime": 10}
    wall = {"position": (4, 0, 0), "normal": (-1, 0, 0), "response": "kill"}
    state = after(start, 90, emitter=[tracer, trail], collider=[wall])
    assert len(state) == pytest.approx(births, abs=2)
    assert state.position[:, 0].max() == pytest.approx(reach, abs=0.05)


@pytest.mark.parametrize(("speed", "delay", "births"), [(3, 0, 300), (300, 0, 30_000), (3, 0.2, 180)])
def test_a_trail_can_go_by_distance_and_start_late(speed, delay, births, start):
    parent = {"name": "parent", "rate": 0, "burst": 2, "lifetime": 0.5, "velocity": (speed, 0, 0)}
    trail = {"parent": "parent", "trigger": "trail", "rate": 0, "distance_rate": 100, "lifetime": 5, "delay": delay}
    x = after(start, 90, emitter=[parent, trail]).position[:, 0]
    assert len(x) == pytest.approx(births, abs=2)
    assert (x.min(), x.max()) == pytest.approx((speed * delay, speed / 2), abs=0.011)


def test_children_can_wait_after_their_trigger(start):
    parent = {"name": "parent", "rate": 0, "burst": 2, "lifetime": 0.11, "velocity": (10, 0, 0)}
    engine = start(emitter=[parent, {"parent": "parent", "burst": 5, "delay": 0.3, "velocity": (0, 1, 0)}])
    engine.step(24)
    assert len(engine.read()) == engine.alive(wait=True) == 0
    engine.step(6)
    assert engine.read().position == pytest.approx(np.tile([1.1, 0.09, 0], (10, 1)), abs=1e-4)
    assert engine.alive(wait=True) == 10


@pytest.mark.parametrize("links", [3, 5])
def test_a_count_holds_for_a_chain_of_children(links, start):
    children = [{"name": f"e{link + 1}", "parent": f"e{link}", "burst": 100} for link in range(links)]
    engine = start(count=1000, emitter=[{"name": "e0"}, *children])
    assert footprint(engine.scene).total < 200_000
    for _ in range(3):
        assert engine.alive(wait=True) == pytest.approx(1000, rel=0.15)
        engine.step(100)


def test_a_lone_flash_and_an_emitter_that_opts_out_never_multiply(start):
    sparks, flash, embers = {"rate": 100, "lifetime": 1}, {"rate": 0, "burst": 1}, {"rate": 50, "follow_count": False}
    engine = start(count=5000, emitter=[sparks, flash, embers])
    engine.step(30)
    state = engine.read()
    assert [of_emitter(state, number).sum() for number in range(3)] == pytest.approx([4899, 1, 100], abs=2)
    assert [drawable.size_scale for drawable in engine.drawables()][1:] == [1, 1]


@pytest.mark.parametrize("keyed", [True, False])
def test_a_trail_gives_the_integral_of_a_pulse_shorter_than_a_step(start, keyed):
    pulse = {"target": "emitter.1.rate", "times": (0, 0.503, 0.508), "values": (0, 10_000, 0), "ease": "step"}
    trail = {"parent": "two", "trigger": "trail"} | (
        {} if keyed else {"rate": 10_000, "start": 0.503, "duration": 0.005}
    )
    engine = start(Scene(emitter=[{"name": "two", "rate": 0, "burst": 2}, trail], keyframe=[pulse] * keyed))
    engine.step(40)
    assert len(engine.read()) == pytest.approx(2 + 100, abs=2)


def test_a_child_answers_just_the_deaths_within_its_duration(start):
    parents = {"name": "parents", "rate": 10_000, "lifetime": 0.1, "duration": 0.5}
    child = {"parent": "parents", "burst": 1, "start": 0.503, "duration": 0.005}
    engine = start(Scene(emitter=[parents, child]))
    engine.step(40)
    assert len(engine.read()) == pytest.approx(50, abs=1)
