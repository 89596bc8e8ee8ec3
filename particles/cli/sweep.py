"""`particles bench --sweep`."""

import json
import logging
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import Progress

from particles.bench.harness import FULL_HD, Bench, Timing
from particles.bench.search import largest_count_within
from particles.bench.sweep import Sweep, joined_run, run_sweep
from particles.editing.opening import open_source
from particles.errors import InputError, MachineError, suggest
from particles.files import check_writable
from particles.interop.modes import Mode
from particles.scene.edit import with_value
from particles.scene.quantities import parse_count, parse_size
from particles.telemetry.page import write_page
from particles.telemetry.report import build_report
from particles.telemetry.run import Run
from particles.telemetry.terminal import print_report

_log = logging.getLogger(__name__)
_CHOICES = {
    "--renderer": ("sprites", "splat"),
    "--interop": ("gl-sharing", "external-memory", "copy"),
    "--sync": ("fence", "finish"),
}


@dataclass(frozen=True)
class Request:
    """The flags, as they were typed."""

    scene: str
    settings: list[str]
    trust: bool
    count: str | None
    renderer: str
    interop: str
    sync: str
    hold: float | None
    repeats: int
    frames: int
    size: str | None


def run_request(request: Request, device: str | None, headless: bool, as_json: bool, html: Path | None) -> None:
    document, saved = open_source(request.scene, trust=request.trust, settings=request.settings)
    if saved:
        _log.warning("Every trial starts afresh, so a sweep takes the snapshot's scene and not its particles.")
    counts = [parse_count(text) for text in request.count.split(",")] if request.count else [None]
    renderers = _names("--renderer", request.renderer)
    interops, syncs = _names("--interop", request.interop), _names("--sync", request.sync)
    size = parse_size(request.size) if request.size else FULL_HD
    if request.hold is not None and not 0 < request.hold < math.inf:
        raise InputError(f"--hold is a frame rate above 0, not {request.hold}.")
    if html:
        check_writable(html, document.inputs)
    extra: dict[str, Any] = {}
    # The bar is redrawn between trials only: a thread of its own would take time from the frames.
    with (
        Bench(device, headless) as bench,
        Progress(console=Console(stderr=True), auto_refresh=False, transient=True) as bar,
    ):
        modes = _modes(bench, interops, syncs, lenient="all" in (request.interop, request.sync))
        sweep = Sweep(document.scene, document.title, counts, renderers, modes, size, request.repeats, request.frames)
        if request.hold:
            runs, extra["largest"] = _search(bench, sweep, request.hold, bar)
        else:
            task = bar.add_task("Starting", total=sweep.trials)
            runs = run_sweep(bench, sweep, lambda name: bar.update(task, advance=1, description=name, refresh=True))
    report = build_report(runs)
    if html:
        write_page(report, html)
    if as_json:
        print(json.dumps(report.as_json() | extra, indent=2))
        return
    print_report(report)
    for found in extra.get("largest", ()):
        count = f"{found['particles']:,} particles hold" if found["particles"] else "no count holds"
        print(f"{found['renderer']} {found['interop']}/{found['sync']}: {count} {request.hold:g} frames a second.")


def _search(bench: Bench, sweep: Sweep, rate: float, bar: Progress) -> tuple[list[Run], list[dict[str, Any]]]:
    """Every trial as a run, and the largest count for each renderer and mode."""
    runs: list[Run] = []
    largest = []
    task = bar.add_task("Searching", total=None)

    def note(count: int, timing: Timing) -> None:
        last = timing.records[-1]
        runs.append(
            joined_run(f"{count:,} {last.renderer} {last.interop}/{last.sync}", timing.records, {"scene": sweep.title})
        )
        bar.update(task, description=f"{runs[-1].name}: {timing.frame_ms:.1f} ms", refresh=True)

    for renderer in sweep.renderers:
        scene = with_value(sweep.scene, "render.renderer", renderer)
        for interop, sync in sweep.modes:
            bench.link.switch(interop, sync)
            first = sweep.counts[0] or bench.count(1_000_000, cpu=10_000)
            found = largest_count_within(bench, scene, 1000 / rate, first=first, size=sweep.size, on_trial=note)
            largest.append(
                {
                    "renderer": renderer,
                    "interop": interop,
                    "sync": sync,
                    "fps": rate,
                    "particles": found and found.alive,
                }
            )
    return runs, largest


def _names(flag: str, text: str) -> list[str]:
    if text == "all":
        return list(_CHOICES[flag])
    names = list(dict.fromkeys(name.strip() for name in text.split(",")))
    for name in names:
        if name not in (known := ("auto", *_CHOICES[flag])):
            raise InputError(f"{flag}: there is no '{name}'. {suggest(name, (*known, 'all'))}")
    return names


def _modes(bench: Bench, interops: list[str], syncs: list[str], lenient: bool) -> list[Mode]:
    """A pair that doesn't work is an error, unless it came from "all", or another pair has each of its halves."""
    modes: dict[Mode, None] = {}
    for interop in interops:
        for sync in syncs:
            try:
                bench.link.switch(interop, sync)
                modes[bench.link.interop, bench.link.sync] = None
            except (MachineError, InputError) as error:
                refusal = error
    covered = {"auto", *(name for mode in modes for name in mode)} >= {*interops, *syncs}
    if not modes or not (lenient or covered):
        raise refusal
    return list(modes)
