"""The liquid: whole frames of `dam-break`, and how a step's cost grows."""

import gc
from collections.abc import Iterator

from particles.bench.case import FRAME_MS, Figure
from particles.bench.harness import Bench
from particles.scene.model import Scene
from particles.solvers.engine import Engine

_FRAMES = 240  # four seconds: the collapse, the pillars, the far wall and the wave that comes back


def dam_break(bench: Bench) -> Iterator[Figure]:
    """Whole frames of the collapse and the splash, and the mean compression at its worst."""
    scene = bench.scene("dam-break", bench.count(1_000_000, cpu=8000))
    timing = bench.frames(scene, frames=_FRAMES, seconds=6)
    yield Figure(f"frame, {timing.alive:,} particles", timing.frame_ms, "ms", at_most=FRAME_MS, note=timing.note)
    yield Figure("simulated seconds a second", 1e3 * scene.step / timing.frame_ms, "s/s")

    engine, worst = _start(bench, scene), 0.0
    for _ in range(len(timing.records) + 10):  # the same steps again, those of the warm-up too
        engine.step()
        worst = max(worst, engine.solver.health(wait=True)["density error"])
    yield Figure("mean compression in the worst step", worst, "%", at_most=2, judged_on="any")


def scaling(bench: Bench) -> Iterator[Figure]:
    """A step of ten times the water, at the same spacing in a tank ten times as wide."""
    (count, small_ms, small_bytes), (_, large_ms, large_bytes) = (_cost(bench, times) for times in (1, 10))
    counts = f"{10 * count:,} particles over {count:,}"
    yield Figure(f"time, {counts}", large_ms / small_ms, "×", at_most=12, note=f"{large_ms:.2f} and {small_ms:.2f} ms")
    yield Figure(f"memory, {counts}", large_bytes / small_bytes, "×", at_most=10, judged_on="any")


def _cost(bench: Bench, times: float) -> tuple[int, float, int]:
    """The count, a step's milliseconds and the solver's bytes, for `dam-break` in a tank that many times as wide."""
    written = bench.scene("dam-break")
    width, spacing = times * written.group[0].size[2], written.fluid.spacing * bench.count(1, cpu=5)
    widened = f"group.0.size.2={width}", f"bounds.min.2={-width / 2}", f"bounds.max.2={width / 2}"
    scene = bench.scene("dam-break", None, f"fluid.spacing={spacing}", *widened).model_copy(update={"budget": None})
    gc.collect()  # so that no earlier case frees its memory meanwhile
    before = bench.runtime.allocated
    engine = _start(bench, scene)
    memory = bench.runtime.allocated - before
    return engine.solver.alive() or 0, bench.repeat_ms(engine.step, repeats=bench.count(4, cpu=1)), memory


def _start(bench: Bench, scene: Scene) -> Engine:
    return Engine(bench.runtime, Engine.prepare(bench.runtime, scene))


CASES = {"dam-break": dam_break, "fluid-scaling": scaling}
