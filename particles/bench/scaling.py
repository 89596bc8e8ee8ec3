"""How a solver's cost grows: at one density, ten times the particles may take twelve times as long."""

import gc
from collections.abc import Iterator
from dataclasses import dataclass

from particles.bench.case import Figure
from particles.bench.harness import Bench
from particles.scene.model import Scene
from particles.solvers.engine import Engine

TIMES = (1, 10)


@dataclass(frozen=True)
class Cost:
    count: int
    step_ms: float
    device_bytes: int
    health: dict[str, float]  # after the last step


def cost_of(bench: Bench, scene: Scene, *, repeats: int, skip: int = 0) -> Cost:
    """Time a scene's steps, `repeats` in a row, after `skip` that bring it to the part worth timing."""
    gc.collect()  # so that no earlier case frees its memory meanwhile
    before = bench.runtime.allocated
    engine = Engine(bench.runtime, Engine.prepare(bench.runtime, scene))
    memory = bench.runtime.allocated - before
    engine.step(skip)
    step_ms = bench.repeat_ms(engine.step, repeats)
    return Cost(engine.alive(wait=True) or 0, step_ms, memory, engine.health(wait=True))


def growth(small: Cost, large: Cost, noun: str) -> Iterator[Figure]:
    """The time and memory of a scene at the second of `TIMES`, over those at the first."""
    counts, note = f"{large.count:,} {noun} over {small.count:,}", f"{large.step_ms:.2f} and {small.step_ms:.2f} ms"
    yield Figure(f"time, {counts}", large.step_ms / small.step_ms, "×", at_most=12, note=note)
    yield Figure(f"memory, {counts}", large.device_bytes / small.device_bytes, "×", at_most=10, judged_on="any")
