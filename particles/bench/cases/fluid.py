"""The liquid: whole frames of `dam-break`, and how a step's cost grows."""

from collections.abc import Iterator

from particles.bench.case import FRAME_MS, Figure
from particles.bench.harness import Bench
from particles.bench.scaling import TIMES, cost_of, growth
from particles.scene.model import Scene
from particles.solvers.engine import Engine

_FRAMES = 240  # four seconds: the collapse, the pillars, the far wall and the wave that comes back


def dam_break(bench: Bench) -> Iterator[Figure]:
    """Whole frames of the collapse and the splash, and the mean compression at its worst."""
    scene = bench.scene("dam-break", bench.count(2_003_000, cpu=8000))
    timing = bench.frames(scene, frames=_FRAMES, seconds=6)
    yield from bench.figures(timing, "particles", FRAME_MS / bench.bandwidth_share)
    yield Figure("simulated seconds a second", 1e3 * scene.step / timing.frame_ms, "s/s")

    engine, worst = Engine(bench.runtime, Engine.prepare(bench.runtime, scene)), 0.0
    for _ in range(len(timing.records) + 10):  # the same steps again, those of the warm-up too
        engine.step()
        worst = max(worst, engine.health(wait=True)["density error"])
    yield Figure("mean compression in the worst step", worst, "%", at_most=2, judged_on="any")


def scaling(bench: Bench) -> Iterator[Figure]:
    """A step of ten times the water, at the same spacing in a tank ten times as wide."""
    small, large = (cost_of(bench, _wide_tank(bench, times), repeats=bench.count(4, cpu=1)) for times in TIMES)
    yield from growth(small, large, "particles")


def _wide_tank(bench: Bench, times: int) -> Scene:
    """`dam-break` in a tank that many times as wide."""
    written = bench.scene("dam-break")
    width, spacing = times * written.group[0].size[2], written.fluid.spacing * bench.count(1, cpu=5)
    widened = f"group.0.size.2={width}", f"bounds.min.2={-width / 2}", f"bounds.max.2={width / 2}"
    return bench.scene("dam-break", None, f"fluid.spacing={spacing}", *widened).model_copy(update={"budget": None})


CASES = {"dam-break": dam_break, "fluid-scaling": scaling}
