import csv
import json
import signal
import subprocess
import sys
import time

import pytest
from PIL import Image

import particles
from tests.systems import CTRL_C, INTERRUPTIBLE, needs_console, not_on_windows, only_on_linux

SMALL = ("--count", "2k", "--size", "96x54")


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8").splitlines()[2:]))


def test_a_headless_run_writes_its_log_trace_and_last_frame(cli, tmp_path):
    files = ("--log", "log.csv", "--trace", "trace.json", "--screenshot", "last.png")
    result = cli(
        "nebula",
        "--headless",
        "--frames",
        12,
        *SMALL,
        *files,
        "--set",
        "force.0.strength=2",
        cwd=tmp_path,
        env={"DISPLAY": None},
    )
    assert result.returncode == 0, result.stderr
    rows = rows_of(tmp_path / "log.csv")
    assert [(int(row["frame"]), row["steps"]) for row in rows] == [(frame, "1") for frame in range(12)]
    assert all(int(row["particles"]) == pytest.approx(2000, rel=0.03) for row in rows)
    assert all(float(row[column]) > 0 for row in rows for column in ("cpu_ms", "sim_ms", "draw_ms"))
    assert sum(float(row["frametime"]) for row in rows) == pytest.approx(int(rows[-1]["elapsed"]) / 1e6, rel=1e-3)
    setup = (tmp_path / "log.json").read_text()
    assert all(word in setup for word in ("nebula", "96x54", "vsync", "opencl", "pyopencl"))
    trace = json.loads((tmp_path / "trace.json").read_text())
    events = trace["traceEvents"] if isinstance(trace, dict) else trace
    starts = {
        name: min(event["ts"] for event in events if event.get("name") == name and "dur" in event)
        for name in ("simulate", "update", "show")
    }
    assert starts["simulate"] < starts["update"] < starts["show"] < starts["simulate"] + 60e6  # one clock
    with Image.open(tmp_path / "last.png") as picture:
        assert picture.size == (96, 54)
        assert picture.convert("L").getextrema()[1] > 60
    assert json.loads(cli("report", tmp_path / "log.csv", "--json").stdout)["runs"][0]["frames"] == 12


@pytest.mark.slow
def test_python_runs_a_scene_in_a_window(display, tmp_path, monkeypatch):
    script = "from particles import *; run(load_scene('nebula'), size=(320, 200), frames=2, screenshot='window.png')"
    monkeypatch.setenv("DISPLAY", display)
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, timeout=300)
    with Image.open(tmp_path / "window.png") as picture:
        assert picture.size == (320, 200)
    assert set(particles.__all__) <= set(dir(particles))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("number", "window"),
    [
        pytest.param(CTRL_C, True, marks=needs_console),
        pytest.param(signal.SIGTERM, False, marks=not_on_windows),
        ("kill", False),
    ],
)
def test_a_signal_leaves_a_readable_log(display, tmp_path, monkeypatch, number, window):
    monkeypatch.setenv("DISPLAY", display)
    log = tmp_path / "log.csv"
    command = [sys.executable, "-m", "particles", *SMALL, "--log", log, "--no-gui" if window else "--headless"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8", **INTERRUPTIBLE) as process:
        while process.poll() is None and not (log.exists() and len(rows_of(log)) > 3):
            time.sleep(0.1)
        process.kill() if number == "kill" else process.send_signal(number)
        errors = process.communicate(timeout=120)[1]
    assert (process.returncode != 0) == (number == "kill"), errors
    assert "Traceback" not in errors
    assert [int(row["frame"]) for row in rows_of(log)] == list(range(len(rows_of(log))))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["nebla"], 2, "nebula"),
        (["reprot", "log.csv"], 2, "Did you mean 'report'"),
        (["--log", "a.csv", "--trace", "a.json"], 2, "another name"),
        (["--count", "lots"], 2, "lots"),
        (["--cont", "5"], 2, "--count"),
        (["--size", "0x5"], 2, "0x5"),
        (["--render-scale", "2"], 2, "from 0.25 to 1"),
        (["--render-scale", "nan"], 2, "render scale"),
        (["--set", "force.0.strenght=2"], 2, "strength"),
        (["--set", "render.bloom=2"], 2, "from 0 to 1"),
        (["--interop", "magic"], 2, "gl-sharing"),
        (["--frames", "0"], 2, "--frames must be more than 0"),
        (["--log", "long" * 70 + "/log.csv"], 2, "log.csv"),
        (["--headless", "--count", "4000M", "--set", "emitter.0.look.ribbon=1"], 2, "largest count that would"),
        (["--headless", "--device", "abacus"], 1, "abacus"),
        pytest.param([], 1, "--headless", marks=only_on_linux),
    ],
)
def test_a_mistake_is_named_without_a_traceback(cli, tmp_path, arguments, status, words):
    result = cli(*arguments, cwd=tmp_path, env={"DISPLAY": None, "WAYLAND_DISPLAY": None})
    assert (result.returncode, result.stdout) == (status, "")
    assert words in result.stderr
    assert "Traceback" not in result.stderr
    assert not list(tmp_path.iterdir())
