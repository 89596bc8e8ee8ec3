import json

import pytest

from particles.bench.case import Figure
from particles.bench.cases.soak import soak
from particles.bench.catalogue import about, all_cases
from particles.bench.harness import Bench
from particles.bench.search import search


@pytest.mark.parametrize(
    ("figure", "machine", "verdict"),
    [
        (Figure("", 16.7, "ms", at_most=16.7), "reference", "met"),
        (Figure("", 16.8, "ms", at_most=16.7), "reference", "missed"),
        (Figure("", float("nan"), "ms", at_least=1), "reference", "missed"),
        (Figure("", 1, "ms", at_most=16.7), "cpu", "not judged"),
        (Figure("", None, "ms", at_most=16.7), "reference", "not measured"),
        (Figure("", 19, "fps", at_least=20, judged_on="cpu"), "cpu", "missed"),
        (Figure("", 1, "ms"), "reference", None),
    ],
)
def test_a_target_is_judged_only_where_it_holds(figure, machine, verdict):
    assert figure.verdict(machine) == verdict


@pytest.mark.parametrize("first", [1000, 10**6, 10**9])
@pytest.mark.parametrize("overhead", [0, 1, 12])
def test_the_search_finds_the_largest_count_within_four_percent(first, overhead):
    exact = (16 - overhead) * 1e6
    assert exact / 1.04 <= search(lambda count: overhead + count / 1e6, 16, first, 10**9) <= exact


def test_the_search_stops_at_what_fits_or_at_nothing():
    assert search(lambda _: 1, 16, 1000, 5000) == 5000
    assert search(lambda _: 99, 16, 1000, 5000) == 0


def test_every_case_says_what_it_is(cli):
    listing = cli("bench", "--list").stdout
    assert all(about(case) and f"{name:18}{about(case)}" in listing for name, case in all_cases().items())
    result = cli("bench", "clasic")
    assert result.returncode == 2
    assert "'classic'" in result.stderr


def test_a_case_prints_json_alone(cli):
    (case,) = json.loads(cli("bench", "update", "--json", "--headless").stdout)["cases"]
    update, copy, share = (figure["value"] for figure in case["figures"])
    assert share == pytest.approx(100 * update / copy)


def test_a_sweep_reports_every_combination(cli, tmp_path):
    flags = [
        "--count",
        "500,1k",
        "--renderer",
        "all",
        "--interop",
        "copy",
        "--repeats",
        2,
        "--frames",
        10,
        "--size",
        "48x27",
    ]
    result = cli("bench", "--sweep", "nebula", *flags, "--json", "--headless", "--html", tmp_path / "sweep.html")
    runs = json.loads(result.stdout)["runs"]
    names = [f"{count} {renderer} copy/finish" for count in ("500", "1,000") for renderer in ("sprites", "splat")]
    assert [(run["name"], run["frames"]) for run in runs] == [(name, 20) for name in names]
    assert names[-1] in (tmp_path / "sweep.html").read_text()


def test_nothing_grows_in_a_short_soak():
    with Bench(headless=True) as bench:
        figures = list(soak(bench, frames=120, laps=4, scenes=("nebula", "fountain")))
    counted = [figure for figure in figures if not any(word in figure.name for word in ("resident", "driver"))]
    assert [figure for figure in counted if figure.verdict("any") != "met"] == []
    assert len(counted) == 6
