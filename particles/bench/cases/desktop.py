"""The app as a newcomer starts it, and the report."""

import csv
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from particles.bench.case import Figure
from particles.bench.harness import Bench
from particles.bench.report_case import measure_report
from particles.bench.search import largest_count_within
from particles.errors import MachineError

_HD = (1280, 720)
_IDLE_SECONDS = 5
_RUN = (sys.executable, "-m", "particles", "run", "--render-scale", "1")


def start(bench: Bench) -> Iterator[Figure]:
    """The default start in a real window, overlay and all: time to the first frame, and frame rate."""
    if bench.surface_kind != "window":
        yield Figure("first frame", None, "s", at_most=3, note="needs a display", judged_on="cpu")
        return
    device = ("--device", bench.link.device.name.strip())
    _run(*device, "--frames", "40")  # fills the caches
    yield Figure(
        "start, one frame and exit",
        min(_run(*device, "--frames", "1") for _ in range(3)),
        "s",
        at_most=3,
        judged_on="cpu",
    )
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "frames.csv")
        _run(*device, "--seconds", "8", "--log", str(log))
        rows = list(csv.DictReader(log.read_text("utf-8").splitlines()[2:]))
    rate = 1000 * len(rows) / sum(float(row["frametime"]) for row in rows)
    yield Figure(f"frame rate, {int(rows[-1]['particles']):,} particles", rate, "fps", at_least=20, judged_on="cpu")


def idle(bench: Bench) -> Iterator[Figure]:
    """The share of a core that the window takes while paused."""
    if bench.surface_kind != "window" or not shutil.which("xdotool"):
        yield Figure("paused", None, "% of a core", at_most=5, note="needs X11 and xdotool", judged_on="any")
        return
    with subprocess.Popen([*_RUN, "--device", bench.link.device.name.strip()], stderr=subprocess.DEVNULL) as app:
        try:
            search = ["xdotool", "search", "--sync", "--onlyvisible", "--pid", str(app.pid)]
            window = subprocess.run(search, capture_output=True, text=True, timeout=60).stdout.split()[0]
            time.sleep(6)
            subprocess.run(["xdotool", "windowfocus", "--sync", window, "key", "space"], check=True)
            time.sleep(3)
            before = _processor_seconds(app.pid)
            time.sleep(_IDLE_SECONDS)
            used = _processor_seconds(app.pid) - before
        finally:
            app.terminate()
    yield Figure("paused", 100 * used / _IDLE_SECONDS, "% of a core", at_most=5, judged_on="any")


def twenty_fps(bench: Bench) -> Iterator[Figure]:
    """On a CPU, the most particles of nebula that hold 20 frames a second at 1280x720."""
    found = largest_count_within(bench, bench.scene("nebula"), 50, first=500_000, size=_HD) if bench.on_cpu else None
    note = found.note if found else "no count is fast enough" if bench.on_cpu else "needs a CPU device"
    yield Figure("live particles", found.alive if found else None, "", at_least=250_000, note=note, judged_on="cpu")


def report(_: Bench) -> Iterator[Figure]:
    """`particles report --html` on a log of a million frames."""
    measured = measure_report()
    yield Figure("time", measured["seconds"], "s", at_most=5, judged_on="any")
    yield Figure("peak memory", measured["peak_mb"], "MB", at_most=500, judged_on="any")
    yield Figure("page", measured["page_mb"], "MB", at_most=10, judged_on="any")


def _processor_seconds(process: int) -> float:
    assert sys.platform == "linux"
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def _run(*flags: str) -> float:
    """The seconds that `particles run` takes."""
    began = time.perf_counter()
    result = subprocess.run([*_RUN, *flags], capture_output=True, encoding="utf-8", errors="replace")
    if result.returncode:
        raise MachineError(f"`particles run` ended with status {result.returncode}. {result.stderr.strip()}")
    return time.perf_counter() - began


CASES = {"start": start, "idle": idle, "twenty-fps": twenty_fps, "report": report}
