from pathlib import Path

import numpy as np
import pytest

import particles
from particles.bench.validation.nbody import figure_eight, force_errors, plummer_sphere
from particles.scene.model import Scene
from particles.solvers.base import Pointer
from particles.solvers.counts import footprint
from particles.solvers.engine import Engine
from particles.solvers.nbody.tree import Tree

METHODS = ["exact", "tree"]


def cluster(method, count=1500, **keys):
    group = [{"shape": "plummer", "count": count}]
    return Scene(**{"solver": "nbody", "nbody": {"method": method}, "group": group} | keys)


def motion(engine):
    state = engine.read()
    return np.hstack([state.position, state.velocity])


def notices(engine):
    engine.notices()
    engine.runtime.finish()
    return " ".join(engine.notices())


def test_the_figure_eight_file_means_what_it_says():
    with particles.Simulation(particles.load_scene(Path(__file__).with_name("figure-eight.toml"))) as sim:
        first = sim.read()
        assert first.position[:, 0].tolist() == [-1, 1, 0]
        assert first.mass.tolist() == [1, 1, 1]
        assert sim.health()["energy"] == pytest.approx(-1.287142, abs=5e-6)
        for _ in range(10):
            sim.step(100)
            assert sim.health()["energy"] == pytest.approx(-1.287142, abs=1e-4)
        last = sim.read()
    np.testing.assert_allclose([last.position, last.velocity], [first.position, first.velocity], atol=1e-3)


def test_the_figure_eight_closes(runtime):
    check = figure_eight(runtime)
    assert check.passed, check.measured


@pytest.mark.parametrize(("method", "count"), [("exact", 3000), ("tree", 5000)])
@pytest.mark.slow
def test_a_plummer_sphere_holds(runtime, method, count):
    for check in plummer_sphere(runtime, count, method, steps_to_cross=60):
        assert check.passed, f"{check.title}: {check.measured}"


def test_reversing_the_velocities_retraces_the_steps(start):
    engine = start(cluster("exact", 100))
    first = motion(engine)
    engine.step(40)
    engine.write(velocity=-engine.read().velocity)
    engine.step(40)
    np.testing.assert_allclose(motion(engine) * [1, 1, 1, -1, -1, -1], first, atol=1e-4)


@pytest.mark.parametrize(("method", "tolerance"), [("exact", 1e-5), ("tree", 3e-3)])
def test_health_agrees_with_the_state(start, method, tolerance):
    engine = start(cluster(method, 1000, nbody={"method": method, "g": 2, "softening": 0.1}))
    engine.step(3)
    state = engine.read()
    nearness = 1 / np.hypot(np.linalg.norm(state.position[:, None] - state.position, axis=2), 0.1).astype(np.float64)
    np.fill_diagonal(nearness, 0)
    kinetic, potential = state.mass @ (state.velocity**2).sum(axis=1) / 2, -state.mass @ nearness @ state.mass
    health = engine.health(wait=True)
    assert health["energy"] == pytest.approx(kinetic + potential, rel=tolerance)
    assert health["virial ratio"] == pytest.approx(-2 * kinetic / potential, rel=tolerance)
    engine.health()
    engine.runtime.finish()
    assert engine.health() == health


@pytest.mark.parametrize("method", METHODS)
def test_runs_repeat_and_resume_to_the_bit(start, runtime, method):
    whole, halved = start(cluster(method)), start(cluster(method))
    whole.step(10)
    halved.step(5)
    resumed = Engine(runtime, Engine.prepare(runtime, cluster(method)), halved.save())
    resumed.step(5)
    np.testing.assert_array_equal(motion(resumed), motion(whole))
    assert resumed.health(wait=True) == whole.health(wait=True)


@pytest.mark.parametrize("count", [0, 1])
@pytest.mark.parametrize("method", METHODS)
def test_nothing_to_pull(start, method, count):
    engine = start(cluster(method, group=[{"shape": "point", "count": count, "velocity": (6, 0, 0)}]))
    engine.step(10)
    np.testing.assert_allclose(motion(engine), np.tile([1, 0, 0, 6, 0, 0], (count, 1)), atol=1e-6)
    assert engine.health(wait=True)["energy"] == 18 * count


def test_numbers_and_the_method_change_without_a_restart(start, runtime):
    engine = start(cluster("exact"))
    engine.step(2)
    before = motion(engine)
    assert engine.tune(cluster("exact", nbody={"method": "exact", "g": 0}))
    engine.step()
    np.testing.assert_array_equal(motion(engine)[:, 3:], before[:, 3:])
    engine.adopt(Engine.prepare(runtime, cluster("tree")))
    engine.step()
    assert engine.steps == 4
    assert isinstance(engine.solver.gravity, Tree)
    assert np.median(force_errors(engine)) < 0.01


def test_forces_walls_and_the_mouse_act(start):
    keys = {"force": [{"kind": "gravity"}], "bounds": {"min": (-1, 0, -1), "max": (1, 2, 1)}}
    engine = start(solver="nbody", group=[{"shape": "point", "count": 1, "position": (0, 1.5, 0)}], **keys)
    engine.step(30)
    assert motion(engine)[0, 1] == pytest.approx(1.5 - 9.81 / 8, abs=2e-3)
    engine.pointer = Pointer((0.5, 0, 5), (0, 0, -1), 1)
    engine.step(12)
    x, y = motion(engine)[0, :2]
    assert x > 0.01
    assert 0 <= y < 0.01


@pytest.mark.parametrize("method", METHODS)
def test_wild_settings_are_held_and_reported(start, method):
    group = [{"shape": "sphere", "count": 300, "mass": 1e12, "radius": 1e-5}]
    engine = start(solver="nbody", step=10, nbody={"method": method, "g": 1e6, "softening": 0}, group=group)
    engine.step(20)
    assert np.isfinite(motion(engine)).all()
    assert np.isfinite(list(engine.health(wait=True).values())).all()
    assert "held to" in notices(engine)


def test_too_long_a_step_is_reported_until_it_is_shortened(start):
    engine = start(cluster("exact", step=1))
    engine.step()
    assert "Shorten step" in notices(engine)
    engine.tune(cluster("exact", step=0.01))
    engine.step()
    assert not notices(engine)


def test_a_clump_too_small_for_the_tree_is_reported(start):
    groups = [{"count": 20_000, "radius": 1e4}, {"count": 1500, "radius": 1e-3, "position": (1, 2, 3)}]
    assert "clump" in notices(start(solver="nbody", nbody={"method": "tree", "softening": 0}, group=groups))


@pytest.mark.parametrize("method", METHODS)
def test_stays_within_its_footprint(runtime, method):
    own, scene = type(runtime)(runtime.queue), cluster(method, 30_000)
    own.program = runtime.program
    engine = Engine(own, Engine.prepare(runtime, scene))
    assert engine.alive() * 52 <= own.allocated <= footprint(scene).total
