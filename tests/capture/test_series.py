"""`particles export --series` and `--health`."""

import csv

import numpy as np
import pytest

from particles import make_scene
from particles.capture.export import run_export
from particles.capture.export_request import ExportRequest
from particles.capture.progress import JobProgress
from particles.errors import InputError
from particles.runner.runner import Runner
from tests.capture.helper import bundled

FALLING = {"emitter": [{"rate": 0, "burst": 2, "lifetime": 99, "prewarm": 0.1}], "force": [{"kind": "gravity"}]}


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("suffix", [".csv", ".npz"])
def test_a_series_is_one_table_from_time_0(runtime, tmp_path, suffix):
    path = tmp_path / f"fall{suffix}"
    assert run_export(
        ExportRequest(path, 10, 4, series=True), Runner(runtime, make_scene(FALLING)), JobProgress()
    ).files == [path]
    if suffix == ".csv":
        time, speed, ids = (np.array([float(row[key]) for row in rows_of(path)]) for key in ("time", "vy", "id"))
    else:
        with np.load(path) as arrays:
            time, speed, ids = arrays["time"], arrays["velocity"][:, 1], arrays["id"]
    assert time.tolist() == [steps * (1 / 60) for steps in (0, 0, 4, 4, 8, 8, 10, 10)]
    assert ids.tolist() == [0, 1] * 4
    np.testing.assert_allclose(speed - speed[0], -9.81 * time, atol=1e-3)
    assert list(tmp_path.iterdir()) == [path]


def test_health_has_units_and_the_solvers_own_figures(runtime, start, tmp_path):
    scene, health = bundled("nbody"), tmp_path / "health.csv"
    written = run_export(
        ExportRequest(tmp_path / "end.npz", 3, health=health), Runner(runtime, scene), JobProgress()
    ).files
    rows, engine = rows_of(health), start(scene)
    assert written == [tmp_path / "end.npz"]
    assert [(row["step"], row["particles"]) for row in rows] == [(str(step), "300") for step in range(4)]
    assert float(rows[0]["time [s]"]) == 0
    engine.health(wait=True)
    engine.step(3)
    name, value = next(iter(engine.health(wait=True).items()))
    assert float(rows[-1][f"{name} [{engine.health_unit(name)}]"]) == pytest.approx(value)


def test_a_stopped_export_keeps_its_rows(runtime, tmp_path):
    runner, progress = Runner(runtime, make_scene(FALLING)), JobProgress()
    runner.check_now_and_then = lambda: setattr(progress, "stopped", runner.engine.steps == 2)
    run_export(ExportRequest(tmp_path / "a.csv", 50, series=True, health=tmp_path / "h.csv"), runner, progress)
    assert (len(rows_of(tmp_path / "a.csv")), len(rows_of(tmp_path / "h.csv"))) == (6, 3)


def test_the_command_writes_health_alone(cli, sparks, tmp_path):
    result = cli("export", sparks, "--steps", 6, "--every", 3, "--health", tmp_path / "h.csv")
    assert (result.returncode, result.stdout) == (0, f"{tmp_path / 'h.csv'}\n")
    assert [row["particles"] for row in rows_of(tmp_path / "h.csv")] == ["0", "20", "40"]


@pytest.mark.parametrize(
    ("name", "flags", "message"),
    [
        (None, {}, "Name a file"),
        ("a.ply", {"series": True}, r"\.csv or \.npz"),
        ("a-##.csv", {"series": True}, "Leave out --series"),
        ("a.csv", {"health": "a.csv"}, "a file of their own"),
        ("a.csv", {"health": "a-0002.csv", "every": 1}, "numbered files"),
        (None, {"health": "h.txt"}, r"suffix \.csv"),
        (None, {"health": "mine.csv"}, "reads"),
    ],
)
def test_mistakes_show_before_any_work(runtime, write, tmp_path, name, flags, message):
    mine, runner = write("mine.csv", "x,y,z"), Runner(runtime, make_scene(FALLING))
    flags = flags | {"health": flags.get("health") and tmp_path / flags["health"]}
    with pytest.raises(InputError, match=message):
        run_export(ExportRequest(name and tmp_path / name, 2, inputs=[mine], **flags), runner, JobProgress())
    assert (runner.engine.steps, list(tmp_path.iterdir())) == (0, [mine])
