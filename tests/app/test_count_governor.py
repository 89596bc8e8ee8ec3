import pytest

from particles import Simulation, load_scene
from particles.app.count_governor import CountGovernor
from particles.app.options import Options
from particles.editing.document import Document
from particles.scene.model import Scene
from particles.telemetry.record import FrameRecord


def play(governor, seconds, step_ms, other_ms=10.0):
    """The last frame's time, for a scene whose step takes `step_ms` at its whole budget."""
    while seconds > 0:
        record = FrameRecord(0, 0.0, 0)
        record.steps, record.sim_ms = 1, step_ms * governor.share
        record.frametime_ms = other_ms + record.sim_ms
        governor.add(record, drawing_counts=True)
        seconds -= record.frametime_ms / 1e3
    return record.frametime_ms


@pytest.mark.parametrize("step_ms", [60, 200, 1500])
def test_a_slow_device_settles_at_about_twenty_frames_a_second(step_ms):
    assert 40 <= play(CountGovernor(), 20, step_ms) <= 50


@pytest.mark.parametrize(("step_ms", "other_ms"), [(40, 10), (15, 200)])
def test_the_count_stays_if_it_is_fast_enough_or_not_to_blame(step_ms, other_ms):
    governor = CountGovernor()
    play(governor, 20, step_ms, other_ms)
    assert governor.share == 1


def test_a_cut_that_gains_nothing_is_taken_back():
    governor, record, shares = CountGovernor(), FrameRecord(0, 0.0, 0), []
    record.steps, record.sim_ms, record.draw_ms, record.frametime_ms = 1, 5, 65, 70
    for _ in range(200):
        if governor.add(record, drawing_counts=True):
            shares.append(governor.share)
    assert shares == [pytest.approx(0.53, abs=0.01), 1]


def test_a_gas_gets_that_share_of_its_cells_unless_it_names_a_resolution():
    governor, gas = CountGovernor(), {"solver": "gas", "emitter": [{}]}
    governor.share = 1 / 8
    assert dict(governor.apply(Scene(**gas)).gas.budget) == {"cpu": 24, "gpu": 96}
    named = Scene(**gas, gas={"resolution": 64})
    assert governor.apply(named) is named


def test_a_scene_that_slows_down_later_is_not_restarted():
    governor = CountGovernor()
    play(governor, 10, 10)
    assert play(governor, 10, 200) == 210


def test_only_a_budget_is_scaled():
    governor, budget = CountGovernor(), {"cpu": 1000, "gpu": 8000}
    governor.share = 0.25
    assert dict(governor.apply(Scene(budget=budget)).budget) == {"cpu": 250, "gpu": 2000}
    for scene in (Scene(), Scene(budget=budget, count=500)):
        assert governor.apply(scene) is scene


@pytest.mark.parametrize(
    "options", [{"headless": True}, {"lockstep": True}, {"render_scale": 1}, {"screenshot": "a"}, {"on_frame": print}]
)
def test_these_runs_keep_their_count(options):
    assert Options().adapts_count
    assert not Options(**options).adapts_count


def test_the_window_runs_fewer_particles_and_the_document_stays_as_it_is(open_app, monkeypatch):
    for name in ("SLOW_MS", "AIM_MS", "SAMPLE_MS", "LEAST_ROOM_MS"):
        monkeypatch.setattr(f"particles.app.count_governor._{name}", 1e-9)
    scene = Scene(emitter=[{"rate": 600, "scatter": 1}], force=[{"kind": "drag"}], budget={"cpu": 640, "gpu": 640})
    app = open_app(Document(scene), lockstep=False)
    app.play(12)
    assert (app.application.count, app.application.document.scene) == (10, scene)
    assert "2% of the scene's particles" in app.application.messages[0]


def test_a_file_gets_the_whole_count_at_the_same_moment(open_app, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scene = Scene(solver="nbody", group=[{"scatter": 1}], budget={"cpu": 400, "gpu": 400})
    app = open_app(Document(scene))
    app.application._count_governor.share = 0.25
    app.settle()
    app.play(6)
    moment = app.application.time
    assert (len(app.read()), moment > 0) == (100, True)
    app.application.save_snapshot()
    app.settle()
    app.play(30)
    app.application.outputs.close()
    with Simulation(load_scene(next(tmp_path.glob("*.snapshot")))) as saved:
        assert (len(saved.read()), saved.time) == (400, pytest.approx(moment, abs=0.02))
