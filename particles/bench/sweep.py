"""Timing one scene over counts, renderers, transports and sync modes."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from particles.bench.harness import Bench
from particles.interop.modes import Mode
from particles.scene.edit import with_value
from particles.scene.model import Scene
from particles.telemetry.record import FrameRecord
from particles.telemetry.run import Run


@dataclass(frozen=True)
class Sweep:
    scene: Scene
    title: str
    counts: Sequence[int | None]  # None is the scene's own
    renderers: Sequence[str]
    modes: Sequence[Mode]
    size: tuple[int, int]
    repeats: int
    frames: int  # in each repeat

    @property
    def trials(self) -> int:
        return self.repeats * len(self.counts) * len(self.renderers) * len(self.modes)


def run_sweep(bench: Bench, sweep: Sweep, on_trial: Callable[[str], None] = lambda _: None) -> list[Run]:
    """One run for each combination, with the frames of all its repeats.

    Every repeat goes through all combinations, every other one backwards, so that a card that warms up or a program
    that starts meanwhile costs them all alike.
    """
    frames: dict[str, list[FrameRecord]] = {}
    setups: dict[str, dict[str, Any]] = {}
    for repeat in range(sweep.repeats):
        order = -1 if repeat % 2 else 1
        for count, renderer in list(itertools.product(sweep.counts, sweep.renderers))[::order]:
            scene = with_value(sweep.scene, "render.renderer", renderer)
            with bench.timed(with_value(scene, "count", count) if count else scene, sweep.size) as timed:
                for interop, sync in sweep.modes[::order]:
                    name = f"{timed.player.runner.count:,} {renderer} {interop}/{sync}"
                    bench.link.switch(interop, sync)
                    frames.setdefault(name, []).extend(timed.run(sweep.frames, math.inf))
                    setups[name] = {"scene": sweep.title, "vsync": False, "lockstep": True} | timed.player.setup()
                    on_trial(name)
                timed.player.runner.check()
    return [joined_run(name, records, setups[name]) for name, records in frames.items()]


def joined_run(name: str, records: Sequence[FrameRecord], setup: dict[str, Any]) -> Run:
    """Frames from several repeats, as if they had followed one another."""
    ends = itertools.accumulate(round(record.frametime_ms * 1e6) for record in records)
    joined = [
        replace(record, frame=number, elapsed_ns=end)
        for number, (record, end) in enumerate(zip(records, ends, strict=True))
    ]
    return Run.from_records(name, joined, setup)
