"""What the hand-over and the host cost."""

import csv
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from particles.app.logs import Logs
from particles.bench.case import Figure
from particles.bench.harness import Bench, TimedScene
from particles.errors import MachineError
from particles.formats.scene_file import bundled_scenes
from particles.interop.modes import Mode
from particles.interop.stamps import count_stale_frames

_ROUNDS = 4


def transports(bench: Bench) -> Iterator[Figure]:
    """Every transport and sync mode that works here, with both renderers."""
    for renderer, count in (
        ("splat", bench.count(16_000_000, cpu=200_000)),
        ("sprites", bench.count(1_000_000, cpu=20_000)),
    ):
        with bench.timed(bench.scene("nebula", count, f"render.renderer={renderer}")) as timed:
            times = _interleaved(bench, timed)
        for (interop, sync), milliseconds in times.items():
            yield Figure(f"{renderer}, {count:,}, {interop}/{sync}", milliseconds, "ms")
        fenced = [interop for interop, sync in times if sync == "fence" and (interop, "finish") in times]
        for interop in fenced:
            ratio = times[interop, "fence"] / times[interop, "finish"]
            yield Figure(f"{renderer}, {interop}: fence against finish", ratio, "×", at_most=1)
        if not fenced:
            yield Figure(f"{renderer}: fence against finish", None, "×", at_most=1, note="no fence works here")


def stale(bench: Bench) -> Iterator[Figure]:
    """Stale frames among 1,000 stamped ones, in every mode."""
    for interop, sync in bench.link.modes:
        bench.link.switch(interop, sync)
        yield Figure(f"{interop}/{sync}", count_stale_frames(bench.gl, bench.link), "stale", at_most=0, judged_on="any")


def headless(bench: Bench) -> Iterator[Figure]:
    """Frames by external-memory with no display, against gl-sharing in a window."""
    if bench.surface_kind != "window" or not {"gl-sharing", "external-memory"} <= {
        mode[0] for mode in bench.link.modes
    }:
        yield Figure("headless against window", None, "×", at_most=1.25, note="needs a display and both transports")
        return
    times = {}
    for interop in ("gl-sharing", "external-memory"):
        flags = ["--sweep", "nebula", "--count", "16M", "--interop", interop, "--sync", "auto", "--frames", "300"]
        (run,) = _child_bench(bench, flags, headless=interop == "external-memory")["runs"]
        times[interop] = 1000 / run["average_fps"]
        yield Figure(f"{'window' if interop == 'gl-sharing' else 'headless'}: {run['name']}", times[interop], "ms")
    yield Figure("headless against window", times["external-memory"] / times["gl-sharing"], "×", at_most=1.25)
    for figure in _child_bench(bench, ["stale"], headless=True)["cases"][0]["figures"]:
        yield Figure(f"headless, {figure['name']}", figure["value"], "stale", at_most=0)


def host(bench: Bench) -> Iterator[Figure]:
    """The host's own time in a frame of nebula, and what logging adds."""
    logs = Logs()
    scene = bench.scene("nebula", bench.count(16_000_000, cpu=100_000))
    with tempfile.TemporaryDirectory() as folder, bench.timed(scene, sink=logs.add) as timed:
        path = Path(folder, "frames.csv")
        logs.start_log(path, timed.player.setup())
        began = time.perf_counter()
        timed.run(1000, 1.5)
        seconds = time.perf_counter() - began
        logs.stop_log()
        rows = list(csv.DictReader(path.read_text("utf-8").splitlines()[2:]))
        # Short turns with and without, so that the scene's own changes cancel out. Only numbers are kept: a growing
        # heap of records would set off the garbage collector, as the app never does.
        logs.start_log(path, timed.player.setup())
        log = logs.log
        frame_ms: dict[bool, list[float]] = {False: [], True: []}
        own_ms: dict[bool, list[float]] = {False: [], True: []}
        for logging in (False, True, True, False) * 16:
            logs.log = log if logging else None
            for record in timed.run(40, 0.1):
                frame_ms[logging].append(record.frametime_ms)
                own_ms[logging].append(record.cpu_ms or 0)
        logs.log = log
        logs.stop_log()
    yield Figure(
        "the host's own time",
        statistics.median(own_ms[False]),
        "ms",
        at_most=1,
        note="Python, and the drivers' calls outside the hand-over",
    )
    before, after = statistics.fmean(frame_ms[False]), statistics.fmean(frame_ms[True])
    yield Figure(
        "logging adds", after - before, "ms", at_most=round(max(0.05, 0.02 * before), 3), note=f"to {before:.3f} ms"
    )
    error = sum(float(row["frametime"]) for row in rows) / 1e3 / seconds - 1
    yield Figure("frame times against the clock", 100 * abs(error), "% off", at_most=1)


def gallery_host(bench: Bench) -> Iterator[Figure]:
    """The host's own time in a frame of each bundled scene, at its own count."""
    for name in bundled_scenes():
        timing = bench.frames(bench.scene(name), skip=bench.count(60, cpu=0), frames=60, seconds=0.5)
        launches = statistics.median(sum(track == "opencl" for track, *_ in each.spans) for each in timing.records)
        note = f"{launches:.0f} commands; a frame of {timing.alive:,} takes {timing.frame_ms:.2f} ms"
        yield Figure(name, timing.median("cpu_ms"), "ms", at_most=1.5, note=note)


def _interleaved(bench: Bench, timed: TimedScene) -> dict[Mode, float]:
    """Each mode's mean frame time: the median of several rounds."""
    means = defaultdict(list)
    for number in range(_ROUNDS):
        for mode in bench.link.modes[:: -1 if number % 2 else 1]:
            bench.link.switch(*mode)
            means[mode].append(statistics.fmean(record.frametime_ms for record in timed.run(100, 0.15)))
    return {mode: statistics.median(times) for mode, times in means.items()}


def _child_bench(bench: Bench, flags: list[str], headless: bool) -> Any:
    """A process has one kind of OpenGL context, so the other kind needs a child."""
    command = [sys.executable, "-m", "particles", "bench", "--json", "--device", bench.link.device.name.strip(), *flags]
    environment = {name: value for name, value in os.environ.items() if not (headless and name == "DISPLAY")}
    result = subprocess.run(
        command + ["--headless"] * headless, capture_output=True, encoding="utf-8", errors="replace", env=environment
    )
    if result.returncode:
        raise MachineError(f"`particles bench` ended with status {result.returncode}. {result.stderr.strip()}")
    return json.loads(result.stdout)


CASES = {"transports": transports, "stale": stale, "headless": headless, "host": host, "gallery-host": gallery_host}
