import json
import os
import re
import shutil
import subprocess
from html import unescape

import numpy as np
import pytest

from particles.resources import ASSETS
from particles.telemetry.page import write_page
from particles.telemetry.plots import keep_extremes
from particles.telemetry.report import build_report
from particles.telemetry.run import Run
from tests.telemetry.helper import records, run_of

NAME = "</script><img src=x onerror=alert(1)>%{y}$a"
ZOOMS_IN = """<script>
setTimeout(async () => {
  const plot = (id) => document.getElementById(id);
  const texts = (selector) => [...document.querySelectorAll(selector)].map((node) => node.textContent);
  const frames = () => plot("timeline").data.find((trace) => trace.uid === "frames1");
  const seen = { plots: texts(".js-plotly-plot").length, peak: Math.max(...frames().y), images: texts("img").length };
  seen.labels = texts("#timeline .legendtext, #timeline .annotation-text, h1");
  await Plotly.relayout("timeline", { "xaxis.range[0]": 1, "xaxis.range[1]": 2 });
  seen.zoomed = { frames: frames().customdata, stages: plot("stages").layout.xaxis.range };
  await Plotly.relayout("stages", { "xaxis.autorange": true });
  seen.end = plot("timeline").layout.xaxis.range[1];
  document.documentElement.textContent = JSON.stringify(seen);
}, 1000);
</script>"""


@pytest.mark.parametrize("count", [1, 100, 101, 10_007])
def test_thinning_keeps_the_spikes_and_the_ends(count):
    values = np.random.default_rng(0).random(count)
    spikes = np.arange(count // 3, count, 500)
    values[spikes] += 5
    kept = keep_extremes(values, 100)
    assert len(kept) <= 100
    assert {0, count - 1, values.argmin(), *spikes} <= set(kept)


def test_our_markup_names_no_host():
    assert not any(re.search(r"https?:|//\w+\.\w", part.read_text("utf-8")) for part in (ASSETS / "report").iterdir())


def test_the_page_of_a_million_frames_is_under_ten_megabytes(tmp_path):
    times = np.random.default_rng(0).lognormal(2, 0.2, 10**6)
    stages = dict.fromkeys(("cpu", "sim", "sync", "draw", "wait"), times / 4)
    write_page(build_report([Run("a", np.arange(10**6), times.cumsum() / 1000, times, stages)]), tmp_path / "a.html")
    assert (tmp_path / "a.html").stat().st_size < 10**7


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_browser_draws_and_zooms_it_and_names_stay_text(tmp_path):
    frames = records([10] * 15_000)
    frames[7001].frametime_ms, frames[50].event = 90, "<b>bold</b>"
    page = tmp_path / "a.html"
    write_page(build_report([Run.from_records(NAME, frames, {NAME: NAME})], [run_of([9] * 50)]), page)
    assert "<img src=x" not in page.read_text("utf-8")
    with page.open("a") as file:
        file.write(ZOOMS_IN)
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync"
    flags += " --disable-component-update --virtual-time-budget=5000 --dump-dom"
    flags += " --no-sandbox" if hasattr(os, "geteuid") and os.geteuid() == 0 else ""
    command = ["chromium", *flags.split(), f"--user-data-dir={tmp_path / 'profile'}", page.as_uri()]
    output = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    seen = json.loads(unescape(re.search(r'{"plots":.*}', output)[0]))
    assert (seen["plots"], seen["peak"], seen["images"]) == (4, 90, 0)
    assert sorted(seen["labels"]) == sorted([NAME, NAME, "run (baseline)", "<b>bold</b>"])
    assert set(range(100, 200)) <= set(seen["zoomed"]["frames"])
    assert seen["zoomed"]["stages"] == [1, 2]
    assert seen["end"] == pytest.approx(150.08)
