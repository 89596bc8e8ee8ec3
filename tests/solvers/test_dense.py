"""What the solvers of birds and grains both promise."""

import gc

import numpy as np
import pytest

from particles.scene.model import Scene
from particles.solvers.counts import footprint
from particles.solvers.engine import Engine
from tests.oclgrind import run_under_oclgrind

pytestmark = pytest.mark.parametrize("solver", ["flock", "granular"])


def scene_of(solver, **keys):
    usual = {
        "group": [{"radius": 0.15, "count": 257, "position": (0, 0.2, 0), "scatter": 1}],
        "force": [{"kind": "gravity"}],
        "bounds": {"min": (-0.2, 0, -0.2), "max": (0.2, 1, 0.2)},
        "flock": {"predators": 2},
    }
    return Scene(solver=solver, **usual | keys)


def state_of(engine):
    state = engine.read()
    return np.hstack([state.position, state.velocity])


def test_runs_repeat_and_continue_to_the_bit(solver, runtime, start):
    rising_floor = [{"target": "bounds.min", "times": (0, 1), "values": ((-0.2, 0, -0.2), (-0.2, 0.3, -0.2))}]
    scene = scene_of(solver, keyframe=rising_floor)
    whole, interrupted = start(scene), start(scene)
    whole.step(20)
    interrupted.step(14)
    resumed = Engine(runtime, Engine.prepare(runtime, scene), interrupted.save())
    resumed.step(6)
    assert np.array_equal(state_of(whole), state_of(resumed))


def test_no_particles_at_all(solver, start):
    engine = start(scene_of(solver, group=[]))
    engine.step(2)
    assert state_of(engine).shape == (0, 6)
    assert np.isfinite(list(engine.health(wait=True).values())).all()
    assert not any(drawable.slots for drawable in engine.drawables() if drawable.number is not None)


def test_the_footprint_is_a_close_upper_bound(solver, runtime, start):
    scene = scene_of(solver, count=30_000)
    gc.collect()
    before = runtime.allocated
    engine = start(scene)
    least = 0.8 if solver == "granular" else 0.9  # which reckons with the larger grid of a GPU
    assert least < (runtime.allocated - before) / footprint(engine.scene).total <= 1.02


def test_numbers_are_live(solver, start):
    engine = start(scene_of(solver))
    engine.step()
    assert engine.tune(scene_of(solver, flock={"radius": 0.1, "predators": 8}, granular={"friction": 1, "bounce": 1}))
    assert engine.steps == 1


def test_extreme_settings_stay_finite_and_inside(solver, start):
    flock = dict.fromkeys(("separation", "alignment", "cohesion", "gathering", "wander", "fear", "avoidance"), 1e6)
    force = [{"kind": "gravity", "acceleration": (1e6, -1e6, 1e6)}]
    engine = start(scene_of(solver, step=10, force=force, flock=flock | {"speed": 1e4, "predators": 8}))
    engine.step(2)
    state = state_of(engine)
    assert np.isfinite(state).all()
    assert (abs(state[:, :3] - (0, 0.5, 0)) <= (0.2001, 0.5001, 0.2001)).all()


@pytest.mark.slow
def test_kernels_can_be_precompiled(solver, runtime):
    prepared = Engine.prepare(runtime, scene_of(solver))
    engine = Engine(runtime, prepared)
    before = state_of(engine)
    Engine.precompile(prepared)
    assert np.array_equal(state_of(engine), before)


@pytest.mark.slow
def test_oclgrind_finds_nothing(solver):
    source = f"""
from particles import Simulation
from particles.scene.model import Scene
group = [{{"shape": "box", "size": (0.1, 0.1, 0.1), "count": 9, "mass": mass}} for mass in (1, 2, 3)]
bounds = {{"min": (-0.05, -0.05, -0.05), "max": (1, 1, 1)}}
scene = Scene(solver="{solver}", step=1e-4, group=group, bounds=bounds, flock={{"predators": 2}})
with Simulation(scene) as simulation:
    simulation.step(2)
    assert simulation.health()
"""
    assert run_under_oclgrind(source) == ""


def test_bounds_that_keyframes_turn_inside_out_leave_the_particles_finite(start, solver):
    closing = {"target": "bounds.max", "times": (0, 0.05), "values": ((1, 2, 1), (-3, -3, 1))}
    ball = {"radius": 0.1, "count": 50, "position": (0, 0.5, 0)}
    engine = start(solver=solver, bounds={}, group=[ball], force=[{"kind": "gravity"}], keyframe=[closing])
    engine.step(5)
    state = engine.read()
    assert len(state) > 0
    assert np.isfinite([state.position, state.velocity]).all()
