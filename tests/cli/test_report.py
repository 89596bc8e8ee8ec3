import json

import pytest

from particles.bench.report_case import measure_report
from tests.systems import not_on_windows
from tests.telemetry.helper import SAMPLE, records, write_log


def test_json_is_alone_on_standard_output(cli, tmp_path):
    result = cli("report", SAMPLE, SAMPLE, "--json", "--html", tmp_path / "a.html")
    first, second = json.loads(result.stdout)["runs"]
    expected = {"file": str(SAMPLE), "frames": 4, "average_fps": 64, "median_ms": 12.5, "p99_ms": 30.6875}
    expected |= {"low_1_fps": 32, "low_01_fps": 32, "stutters": 1}
    assert {key: first[key] for key in expected} == pytest.approx(expected)
    assert first["name"] != second["name"]
    assert "Frame time" in (tmp_path / "a.html").read_text("utf-8")


def test_the_table_states_its_definitions_and_names_stay_text(cli, tmp_path):
    log = tmp_path / "[red]é.csv"
    log.write_text(SAMPLE.read_text().replace("force.0", "\x1b[2J[/b]"))
    result = cli("report", log, env={"PYTHONIOENCODING": "ascii"})
    assert result.returncode == 0
    assert all(text in result.stdout for text in ("[red]?.csv", "[2J[/b]", "64.00", "rounded up", "is simulation"))
    assert "\x1b" not in result.stdout


@pytest.mark.parametrize(("percent", "status"), [(10, 3), (25, 0)])
def test_fail_slower_exits_3_after_the_whole_report(cli, tmp_path, percent, status):
    before = write_log(tmp_path / "before.csv", records([500] * 2 + [10] * 50), gpu="Old")
    after = write_log(tmp_path / "after.csv", records([500] * 2 + [12] * 50), gpu="New")
    result = cli("report", after, "--baseline", before, "--fail-slower", percent, "--skip", 1, "--json")
    (comparison,) = json.loads(result.stdout)["comparisons"]
    assert (result.returncode, "20.00% slower" in result.stderr) == (status, status == 3)
    assert comparison["differences"]["mean_ms"]["interval_percent"] == pytest.approx([20, 20])
    assert comparison["warnings"] == ["The set-ups differ in gpu: Old in the baseline, New here."]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.csv"], "missing.csv: can't be read"),
        (["--skip", "nan"], "--skip is nan"),
        (["--fail-slower", "5"], "Add --baseline"),
        (["--html", "other.csv"], "named like a log"),
        (["--html", "long" * 70 + "/a.html"], "can't be written"),
    ],
)
def test_bad_input_exits_2(cli, tmp_path, arguments, cause):
    result = cli("report", SAMPLE, *arguments, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr


@not_on_windows
def test_the_benchmark_case_measures_a_real_report():
    figures = measure_report(frames=500)
    assert figures["page_mb"] > 1 > figures["log_mb"] > 0
    assert 10 < figures["peak_mb"] < 10_000
