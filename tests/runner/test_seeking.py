"""A seek gives the very bits that stepping gives."""

from pathlib import Path

import numpy as np
import pytest

from particles import InputError, Simulation, load_scene, make_scene
from particles.runner import checkpoints
from particles.runner.runner import Runner
from particles.scene.edit import with_value
from particles.solvers.base import Pointer
from tests.capture.helper import SOLVERS, bundled, same_state

POUR = Path(__file__).parents[1] / "solvers/pour.toml"
SPRAY = {"emitter": [{"rate": 600, "scatter": 1}], "force": [{"kind": "gravity"}, {"kind": "curl"}]}


def stepped(scene, steps):
    with Simulation(scene) as sim:
        sim.step(steps)
        return sim.read()


@pytest.fixture
def runner(runtime):
    with Runner(runtime, make_scene(SPRAY)) as runner:
        runner.timeline.seek(1)
        yield runner


@pytest.mark.parametrize("solver", [*SOLVERS, "mixed"])
def test_back_and_forth_in_every_solver(solver):
    scene = load_scene(POUR) if solver == "mixed" else bundled(solver)
    with Simulation(scene) as sim:
        states = {}
        for steps in (0, 7, 19, 33):
            sim.step(steps - round(sim.time / scene.step))
            states[steps] = sim.read()
        for steps in (19, 33, 7, 33, 0, 19):
            sim.seek(steps * scene.step)
            assert sim.time == pytest.approx(steps * scene.step)
            assert same_state(sim.read(), states[steps]), steps


def test_a_seek_starts_from_the_nearest_checkpoint(runner, monkeypatch):
    taken, step = [], runner.engine.step
    monkeypatch.setattr(runner.engine, "step", lambda count, splat=None: taken.append(count) or step(count, splat))
    for seconds in (0.6, 0.1, 0.8):
        runner.timeline.seek(seconds)
    assert (runner.timeline.cached, taken) == ([0, 0.25, 0.5, 0.75], [6, 6, 3])


def test_an_edit_drops_checkpoints_only_if_it_changes_the_motion(runner):
    for path, value in (("camera.yaw", 3), ("emitter.0.look.size", 1)):
        runner.edit(with_value(runner.engine.scene, path, value))
    assert (len(runner.timeline.cached), runner.engine.disturbed) == (4, False)
    runner.edit(with_value(runner.engine.scene, "emitter.0.scatter", 3))
    runner.step(30)
    assert runner.timeline.cached == []
    runner.timeline.request(1.5, afresh=True)
    assert not runner.timeline.pursue(0)
    assert runner.timeline.pursue(100)
    assert same_state(runner.engine.read(), stepped(runner.engine.scene, 90))


def test_the_mouse_stays_out_of_checkpoints_and_seeks(runner):
    runner.engine.pointer = Pointer((0, 0, 0), (0, 0, 1), 1)
    runner.step(60)
    runner.timeline.seek(1.9)
    assert same_state(runner.engine.read(), stepped(runner.engine.scene, 114))


def test_going_forward_keeps_what_was_written_and_going_back_forgets_it():
    with Simulation(make_scene({"emitter": [{"rate": 0, "burst": 1, "lifetime": 9}]})) as sim:
        sim.seek(2)
        sim.seek(1)
        sim.write(velocity=(1, 0, 0))
        sim.seek(2)
        assert sim.read().position[0, 0] == pytest.approx(1, abs=1e-5)
        sim.seek(1.5)
        assert not sim.read().position.any()


def test_checkpoints_keep_to_their_budget_and_spread_over_the_run(runner, monkeypatch):
    budget = 8.5 * runner.engine.checkpoint_bytes()
    monkeypatch.setattr(checkpoints, "_MOST_BYTES", budget)
    runner.timeline.seek(10)
    assert 0.7 * budget < runner.timeline.checkpoints.nbytes <= budget
    assert np.diff([*runner.timeline.cached, 10]).max() < 3
    monkeypatch.setattr(checkpoints, "_MOST_BYTES", 1)
    runner.timeline.seek(0.3)
    assert same_state(runner.engine.read(), stepped(runner.engine.scene, 18))


def test_a_snapshot_is_sought_from_its_own_moment(tmp_path):
    with Simulation(make_scene(SPRAY)) as sim:
        sim.step(60)
        sim.save(tmp_path / "a.snapshot")
    with Simulation(load_scene(tmp_path / "a.snapshot")) as sim:
        sim.step(30)
        sim.seek(1.1)
        assert same_state(sim.read(), stepped(make_scene(SPRAY), 66))
        for wrong in (0.5, np.nan, np.inf, "1"):
            with pytest.raises(InputError, match="from 1 s on"):
                sim.seek(wrong)
