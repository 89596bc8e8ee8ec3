"""The liquid as a solver: counts, edits, snapshots and hostile settings."""

import gc
from pathlib import Path

import numpy as np
import pytest

from particles import load_scene
from particles.scene.edit import with_values
from particles.solvers.base import Pointer
from particles.solvers.counts import footprint
from particles.solvers.engine import Engine
from particles.solvers.fluid.solver import FluidSolver
from tests.solvers.fluid.tanks import SPACING, after, block, paddled, tank


def assert_same_bits(first, second):
    assert first.position.tobytes() == second.position.tobytes()
    assert first.velocity.tobytes() == second.velocity.tobytes()


def test_the_box_is_filled_at_the_spacing(start):
    state = after(start(load_scene(Path(__file__).with_name("dam-break.toml"))), 0)
    assert len(state) == 20 * 40 * 10
    np.testing.assert_allclose(state.position.min(axis=0), 0.00625, rtol=1e-4)
    assert state.mass.sum() == pytest.approx(1000 * 0.25 * 0.5 * 0.125, rel=1e-4)


def test_a_count_refines_the_spacing_and_the_drawn_size(start):
    coarse, fine = start(tank()), start(tank(count=8 * 384))
    assert (coarse.alive(), fine.alive()) == (384, 8 * 384)
    assert [engine.drawables()[0].size_scale for engine in (coarse, fine)] == pytest.approx([1, 0.5])
    assert fine.solver.substep_count > coarse.solver.substep_count


def test_runs_repeat_to_the_bit_whoever_watches(start):
    watched = start(paddled())
    for _ in range(30):
        watched.step()
        watched.health()
    assert_same_bits(after(watched, 0), after(start(paddled()), 30))


@pytest.mark.parametrize("steps", [0, 17])
def test_a_snapshot_carries_on_with_the_same_bits(runtime, start, steps):
    scene = with_values(paddled(), group=[block((-0.02, 0, 0), (0.4, 0.1, 0.12))])
    engine = start(scene)
    engine.step(steps)
    resumed = Engine(runtime, Engine.prepare(runtime, scene), engine.save())
    assert_same_bits(after(resumed, 10), after(engine, 10))


def test_numbers_are_live_and_the_spacing_restarts(start):
    engine = start(tank())
    engine.step(3)
    assert engine.tune(tank(gravity=-3, fluid={"viscosity": 0.001, "vorticity": 1}))
    assert engine.steps == 3
    assert engine.tune(tank(fluid={"spacing": 0.04}))
    assert (engine.steps, engine.alive()) == (0, 48)


def test_a_collider_can_be_added_while_it_runs(runtime, start):
    engine = start(tank())
    engine.step(5)
    box = {"kind": "box", "position": (0, 0, 0), "size": (0.1, 1, 1)}
    engine.adopt(Engine.prepare(runtime, tank(collider=[box])))
    state = after(engine, 20)
    assert (engine.steps, len(state)) == (25, 384)
    assert state.position[:, 0].min() > 0.05


def test_particles_that_start_in_a_solid_are_left_out(start):
    box = {"kind": "box", "position": (0, 0, 0), "size": (0.16, 1, 1)}
    engine = start(tank(water=(0.16, 0.16, 0.12), room=(0.16, 0.5, 0.12), collider=[box]))
    state = after(engine, 10)
    np.testing.assert_array_equal(state.id, np.arange(4 * 8 * 6))
    assert np.abs(state.velocity).max() < 0.3


@pytest.mark.parametrize(("groups", "notices"), [([], 0), ([block((0, 0, 0), (0.1, 0.1, 0.1))], 1)])
def test_no_particles(start, groups, notices):
    engine = start(tank(group=groups, collider=[{"position": (0, 0.2, 0)}]))
    assert len(after(engine, 2)) == 0
    assert engine.health(wait=True) == {"density error": 0, "speed": 0}
    assert len(engine.notices()) == notices


def test_the_mouse_lifts_the_water(start):
    engine = start(tank(water=(0.4, 0.1, 0.12), mouse={"strength": 40, "radius": 0.15}))
    engine.pointer = Pointer((0.2, 0.3, 1), (0, 0, -1), 1)
    assert after(engine, 60).position[:, 1].mean() > 0.15


def test_health_arrives_late_without_waiting(runtime, start):
    engine = start(tank())
    engine.step(5)
    engine.health()
    runtime.finish()
    assert engine.health() == engine.health(wait=True)
    assert list(engine.health()) == list(FluidSolver.HEALTH)


HOSTILE = {
    "crushing gravity": (tank(gravity=-1e6), "sub-steps"),
    "a ten-second step": (tank(step=10), "sub-steps"),
    "tar": (tank(fluid={"viscosity": 1000}), "sub-steps"),
    "one sub-step": (tank(fluid={"most_substeps": 1, "cohesion": 1000, "vorticity": 1, "smoothing": 0}), "sub-steps"),
    "a bullet": (tank(group=[block((0, 0, 0), (0.1, 0.1, 0.1), velocity=(1e6, 1e6, 0))]), "sub-steps"),
    "all in one spot": (
        tank(
            step=0.001,
            group=[{"shape": "plummer", "radius": 1e-9, "mass": 0, "count": 5000, "position": (0.1, 0.1, 0.06)}],
        ),
        "crushed",
    ),
}


@pytest.mark.parametrize("name", HOSTILE)
def test_a_hostile_setting_stays_finite_and_is_reported(start, name):
    scene, word = HOSTILE[name]
    engine = start(scene)
    state = after(engine, 4)
    assert np.isfinite(state.velocity).all()
    assert ((state.position > 0) & (state.position < scene.bounds.max)).all()
    assert np.isfinite(list(engine.health(wait=True).values())).all()
    assert any(word in notice for notice in engine.notices())


def test_water_recovers_from_being_crushed_flat(start):
    engine = start(tank(room=(0.16, 0.5, 0.12)))
    assert engine.tune(tank(room=(0.16, SPACING / 10, 0.12)))
    engine.step(10)
    assert engine.tune(tank(room=(0.16, 0.5, 0.12)))
    position = after(engine, 400).position
    assert 2 * position[:, 1].mean() == pytest.approx(0.16, rel=0.05)
    assert len(np.unique(position, axis=0)) == len(position)
    assert engine.health(wait=True)["speed"] < 0.02
    assert engine.notices() == []


def test_memory_is_as_announced_and_steps_allocate_none(runtime, start):
    scene = tank(count=20_000)
    gc.collect()
    before = runtime.allocated
    engine = start(scene)
    used = runtime.allocated - before
    engine.step()
    assert runtime.allocated - before == used
    assert 0.85 < used / footprint(scene).total <= 1


@pytest.mark.parametrize("name", ["dam-break", "wave-tank"])
def test_a_bundled_scene_flows_within_its_compression(start, name):
    scene = load_scene(name)
    engine = start(with_values(scene, count=scene.budget.cpu))
    for _ in range(8):
        engine.step(10)
        health = engine.health(wait=True)
        assert health["density error"] < 2
    assert health["speed"] > 0.2
    assert engine.alive() == pytest.approx(scene.budget.cpu, rel=0.15)
    assert engine.notices() == []


@pytest.mark.parametrize(("viscosity", "reported"), [(1e-6, False), (1e-4, True), (0.01, False)])
def test_a_viscosity_that_smoothing_hides_is_reported(start, viscosity, reported):
    assert any("smoothing" in notice for notice in start(tank(fluid={"viscosity": viscosity})).notices()) == reported
