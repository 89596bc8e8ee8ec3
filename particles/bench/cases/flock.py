"""Birds: whole frames of `murmuration`, and how a step's cost grows."""

import gc
from collections.abc import Iterator

from particles.bench.case import FRAME_MS, Figure
from particles.bench.harness import Bench
from particles.scene.model import Scene
from particles.solvers.engine import Engine
from particles.solvers.flock.solver import FlockSolver

_DENSITY = 300  # birds in a cubic metre: about 30 neighbours


def murmuration(bench: Bench) -> Iterator[Figure]:
    """Whole frames once the flock has taken its own shape, and how many neighbours its birds have."""
    with bench.rig(bench.scene("murmuration", bench.count(4_000_000, cpu=10_000))) as rig:
        engine = rig.stage.engine
        assert isinstance(engine.solver, FlockSolver)
        rig.stage.runtime.events = None
        engine.step(bench.count(600, cpu=60))
        timing = rig.timing(frames=300, seconds=4)
        birds, sampled = engine.solver.count, 100 * engine.solver.sampled_share()
    yield Figure(f"frame, {birds:,} birds", timing.frame_ms, "ms", at_most=FRAME_MS, note=timing.note)
    yield Figure("mean number of neighbours", timing.health["neighbours"], "")
    yield Figure("birds too crowded to heed every neighbour", sampled, "%", at_most=0, judged_on="any")


def scaling(bench: Bench) -> Iterator[Figure]:
    """A step of ten times the birds, in a ball of the same density."""
    count = bench.count(1_000_000, cpu=5000)
    (small_ms, small_bytes), (large_ms, large_bytes) = (_ball_cost(bench, count * times) for times in (1, 10))
    counts = f"{10 * count:,} birds over {count:,}"
    yield Figure(f"time, {counts}", large_ms / small_ms, "×", at_most=12, note=f"{large_ms:.2f} and {small_ms:.2f} ms")
    yield Figure(f"memory, {counts}", large_bytes / small_bytes, "×", at_most=10, judged_on="any")


def _ball_cost(bench: Bench, count: int) -> tuple[float, int]:
    """A step's milliseconds, and the solver's bytes. Nothing pulls the ball together, so its density stays."""
    ball = {"count": count, "radius": (count / _DENSITY / 4.19) ** (1 / 3), "velocity": (2, 0, 0), "scatter": 0.5}
    scene = Scene.model_validate({"solver": "flock", "group": [ball], "flock": {"gathering": 0, "homing": 0}})
    gc.collect()  # so that no earlier case frees its memory meanwhile
    before = bench.runtime.allocated
    engine = Engine(bench.runtime, Engine.prepare(bench.runtime, scene))
    memory = bench.runtime.allocated - before
    return bench.repeat_ms(engine.step, repeats=3), memory


CASES = {"murmuration": murmuration, "flock-scaling": scaling}
