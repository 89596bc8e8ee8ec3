import json
import re
from types import SimpleNamespace
from unittest.mock import MagicMock

import numpy as np
import pytest

from particles.bench.baselines.classic import ClassicRecipe
from particles.bench.case import Figure
from particles.bench.cases.soak import soak
from particles.bench.catalogue import about, all_cases
from particles.bench.harness import Bench
from particles.bench.search import search
from particles.compute.runtime import Runtime
from particles.render.post import Post
from particles.scene.model import Scene
from particles.solvers.engine import Engine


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


@pytest.mark.slow
def test_a_case_prints_json_alone(cli):
    (case,) = json.loads(cli("bench", "update", "--json", "--headless").stdout)["cases"]
    assert (case["name"], case["error"]) == ("update", None)
    assert [figure["unit"] for figure in case["figures"]] == ["GB/s", "GB/s", "%"]


@pytest.fixture
def small(monkeypatch):
    """A bench whose cases run 2,000 particles in small frames."""
    monkeypatch.setattr(Bench, "count", lambda *_, cpu: 2000)
    with Bench(headless=True, size=(96, 54)) as bench:
        yield bench


@pytest.fixture
def planted(monkeypatch):
    """Replaces the benchmark's clock with one that advances only by the seconds planted in a method."""
    now = [0.0]

    def plant(owner, name, seconds):
        original = getattr(owner, name)

        def slow(*arguments, **keywords):
            now[0] += seconds
            return original(*arguments, **keywords)

        monkeypatch.setattr(owner, name, slow)

    for module in ("harness", "baselines.classic"):
        monkeypatch.setattr(f"particles.bench.{module}.time", SimpleNamespace(perf_counter=lambda: now[0]))
    return plant


def test_the_update_case_finds_planted_costs(small, planted):
    planted(Engine, "step", 0.004)
    planted(Runtime, "copy", 0.001)
    update, copy, share = (figure.value for figure in all_cases()["update"](small))
    moved = 2 * 2000 * 28  # each particle's position, age and velocity, read and written
    assert update == pytest.approx(moved / 0.004 / 1e9, rel=0.15)  # a few slots are spare
    assert (copy, share) == pytest.approx((4 * update, 25))


def test_the_classic_case_times_its_baseline_on_as_many_particles(small, planted):
    planted(Post, "draw", 0.05)
    planted(Runtime, "copy", 0.001)
    frame, alive, in_view, share, baseline, speed_up, *_ = all_cases()["classic"](small)
    counts = [int(re.sub(r"\D", "", figure.name)) for figure in (frame, baseline)]
    assert counts == pytest.approx([2000, 2000], rel=0.05)
    assert (baseline.value, baseline.note.split("/")[1]) == (pytest.approx(50), "finish")
    assert speed_up.value == pytest.approx(50 / frame.value)
    assert (alive.value, in_view.value) == pytest.approx((100, 100), abs=10)
    assert share.value == pytest.approx(100 * (56 * counts[0] / frame.value) / (8 * 2000 / 1.0))


@pytest.mark.slow
def test_the_baselines_draw_the_picture_that_we_do(monkeypatch):
    monkeypatch.setattr(Bench, "count", lambda *_, cpu: min(cpu, 50_000))
    with Bench(headless=True, size=(192, 108)) as bench:
        differences = [each.value for each in all_cases()["baselines"](bench) if each.unit == "levels"]
    assert differences
    assert max(differences) < 1.5


def test_the_classic_baseline_moves_and_draws_every_particle(small):
    camera = {"target": (0, 0, 0), "distance": 10, "yaw": 0, "pitch": 0, "fov": 90}  # a metre is 2.7 pixels
    scene = Scene(step=0.1, camera=camera, render={"background": "#000000", "bloom": 0, "exposure": 6})
    state = MagicMock(position=np.zeros((2, 3), np.float32), velocity=np.float32([[5, 1, 0], [-2, -3, 0]]))
    state.__len__.return_value = 2
    with ClassicRecipe(small, scene, state) as recipe:
        recipe.frames_ms(10)
        positions = np.frombuffer(recipe.positions.read(), np.float32).reshape(2, 4)[:, :3]
        picture = np.frombuffer(recipe.picture.framebuffer.read(), np.uint8).reshape(54, 96, 3)
    np.testing.assert_allclose(positions, state.velocity, rtol=0.01)  # after one second
    assert np.argwhere(picture[..., 2] > 50).tolist() == [[18, 42], [29, 61]]


@pytest.mark.slow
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
    assert names[-1] in (tmp_path / "sweep.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_nothing_grows_in_a_short_soak():
    with Bench(headless=True) as bench:
        figures = list(soak(bench, frames=120, laps=4, scenes=("nebula", "fountain")))
    counted = [figure for figure in figures if not any(word in figure.name for word in ("resident", "driver"))]
    assert [figure for figure in counted if figure.verdict("any") != "met"] == []
    assert len(counted) == 6
