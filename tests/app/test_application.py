import csv
import threading
import time

import numpy as np
import pyopencl as cl
import pytest

from particles.editing.document import Document
from particles.errors import SceneError
from particles.scene.edit import with_value
from particles.scene.model import Scene
from particles.solvers.engine import Engine
from tests.compute.kernels import build


def edit(app, path, value):
    app.application.document.edit(with_value(app.application.document.scene, path, value), path)


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()[2:]))


def test_a_number_applies_on_the_next_frame_and_is_logged(open_app, tmp_path):
    app = open_app(log=tmp_path / "log.csv")
    app.play(3)
    edit(app, "force.0.strength", 2)
    assert app.settle() == 1
    app.application.switch("copy", "finish")
    app.play()
    app.application.toggle_log()
    assert [row["event"] for row in rows_of(tmp_path / "log.csv")] == [
        "",
        "",
        "",
        "force.0.strength = 2",
        "transport: copy/finish",
    ]
    assert app.application.time == pytest.approx(5 / 60)


def test_frames_go_on_while_a_structural_edit_compiles(open_app, monkeypatch):
    app, proceed, prepare = open_app(), threading.Event(), Engine.prepare
    monkeypatch.setattr(Engine, "prepare", lambda *arguments: proceed.wait(60) and prepare(*arguments))
    edit(app, "force.0.muted", True)
    app.play(10)
    edit(app, "emitter.0.rate", 6000)
    app.play(10)
    assert app.application.compiling
    assert len(app.read()) == 200
    proceed.set()
    app.settle()
    app.play()
    assert app.application.player.engine.scene == app.application.document.scene
    assert app.read().id[-1] >= 300


def test_a_broken_edit_leaves_the_last_good_scene_running(open_app):
    app = open_app()
    edit(app, "force", [{"kind": "code", "code": "acceleration = oops;"}])
    app.settle()
    assert "code:1:" in app.application.problem
    before = app.application.time
    app.play()
    assert app.application.time > before
    app.application.document.undo()
    app.settle()
    assert app.application.problem == ""


def test_a_count_that_cannot_fit_is_refused_and_the_scene_runs_on(open_app):
    app = open_app()
    edit(app, "emitter.0.rate", 1e11)
    app.play(2)
    assert "The largest count that would" in app.application.problem
    assert len(app.read()) == 20


def test_a_device_error_stops_the_scene_and_keeps_the_edits(open_app, monkeypatch):
    app = open_app()
    edit(app, "force.0.strength", 7)
    with monkeypatch.context() as patch:
        patch.setattr(
            app.application.player.engine, "step", lambda *_: cl.Buffer(app.application.player.runtime.context, 1, 0)
        )
        app.play(2)
    assert "failed" in app.application.problem
    assert "Your edits are kept" in app.application.problem
    assert app.application.document.scene.force[0].strength == 7
    app.application.restart()
    app.settle()
    assert app.application.problem == ""
    assert app.application.time == pytest.approx(1 / 60)


def test_pause_single_step_and_another_scene(open_app):
    app = open_app()
    app.application.paused = True
    app.play(2)
    assert (app.application.time, app.application.at_rest) == (0, True)
    app.application.step_once()
    app.play(3)
    assert app.application.time == pytest.approx(1 / 60)
    app.application.document = Document.open("nebula", settings=["count=500"])
    app.settle()
    assert app.application.time == 0
    assert len(app.read()) == pytest.approx(500, rel=0.05)


SPIN = """
kernel void spin(global uint *word, uint turns)
{
    if (get_global_id(0))
        return;
    uint value = *word;
    while (turns--)
        value = value * value + 3;
    *word = value;
}
"""


@pytest.mark.slow
@pytest.mark.parametrize("stage", ["cpu", "sim", "sync", "draw"])
def test_the_log_blames_a_planted_stall_on_its_stage_and_frame(open_app, monkeypatch, tmp_path, stage):
    app = open_app()
    running = app.application.player
    spin, word = build(running.runtime, SPIN)["spin"], running.runtime.zeros(1, np.uint32)
    spin(1, word, 1)
    app.play(3)
    app.application._start_log(tmp_path / "log.csv")
    stall = (lambda: time.sleep(0.3)) if stage in ("cpu", "sync") else (lambda: spin(1, word, 200_000_000))
    places = {"sync": (running.link._transport, "to_opencl"), "draw": (running.renderer, "gather")}
    owner, name = places.get(stage, (running.engine, "step"))
    original = getattr(owner, name)
    began = time.perf_counter()
    for frame in range(3, 12):
        monkeypatch.setattr(
            owner, name, (lambda *arguments: (stall(), original(*arguments))) if frame == 7 else original
        )
        app.play()
    wall_ms = (time.perf_counter() - began) * 1e3
    app.application.toggle_log()
    rows = [row for row in rows_of(tmp_path / "log.csv") if int(row["frame"]) > 3]
    worst = max(
        (float(row[f"{name}_ms"]), name, row["frame"]) for row in rows for name in ("cpu", "sim", "sync", "draw")
    )
    assert worst[1:] == (stage, "7")
    assert 0.5 * worst[0] < sum(float(row["frametime"]) for row in rows) <= wall_ms


def test_untrusted_code_waits_for_consent_or_ends_an_unattended_run(open_app):
    scene = Scene(
        emitter=[{"burst": 1, "rate": 0, "lifetime": 3600}], force=[{"kind": "code", "code": "acceleration.x = 1;"}]
    )
    with pytest.raises(SceneError, match="--trust"):
        open_app(Document(scene), frames=5)
    app = open_app(Document(scene))
    app.settle()
    assert "trust" in app.application.problem
    assert not app.read().velocity.any()
    app.application.document.edit(scene.with_trust(), "trust")
    app.settle()
    assert app.read().velocity[0, 0] > 0


def test_sliders_work_and_the_error_stays_while_code_is_broken(open_app):
    app = open_app(Document(Scene(emitter=[{}], force=[{"kind": "code"}]).with_trust()))
    edit(app, "force.0.code", "oops;")
    app.settle()
    edit(app, "emitter.0.rate", 77)
    assert app.settle() == 1
    assert app.application.player.engine.scene.emitter[0].rate == 77
    assert "oops" in app.application.problem


def test_frames_go_on_during_a_restart_and_it_ends_in_the_same_bits(open_app, monkeypatch):
    monkeypatch.setattr("particles.solvers.engine._WARM_UP_SLICE", 0)
    app = open_app(Document.open("nebula", settings=["count=500", "step=0.1"]))
    app.application.paused = True
    first = app.read()
    app.application.restart()
    assert app.settle() > 10
    assert app.read().position.tobytes() == first.position.tobytes()


def test_a_pause_is_no_slow_frame(open_app, tmp_path):
    app = open_app(log=tmp_path / "log.csv")
    app.play(3)
    time.sleep(1)
    app.application.rest()
    assert app.application.logs.log.frames == 3
    app.play(2)
    app.application.toggle_log()
    rows = rows_of(tmp_path / "log.csv")
    assert rows[3]["event"] == "paused"
    assert float(rows[3]["frametime"]) < 900
    assert sum(float(row["frametime"]) for row in rows) == pytest.approx(int(rows[-1]["elapsed"]) / 1e6, rel=1e-3)
