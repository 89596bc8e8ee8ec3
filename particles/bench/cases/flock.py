"""Birds: whole frames of `murmuration`, and how a step's cost grows."""

from collections.abc import Iterator

from particles.bench.case import FRAME_MS, Figure
from particles.bench.harness import Bench
from particles.bench.scaling import TIMES, cost_of, growth
from particles.scene.model import Scene
from particles.solvers.flock.solver import FlockSolver

_DENSITY = 300  # birds in a cubic metre: about 30 neighbours


def murmuration(bench: Bench) -> Iterator[Figure]:
    """Whole frames once the flock has taken its own shape, and how many neighbours its birds have."""
    with bench.timed(bench.scene("murmuration", bench.count(4_000_000, cpu=10_000))) as timed:
        engine = timed.player.engine
        assert isinstance(engine.solver, FlockSolver)
        timed.player.runtime.events = None
        engine.step(bench.count(600, cpu=60))
        timing = timed.timing(frames=300, seconds=4)
        sampled = 100 * engine.solver.sampled_share()
    yield from bench.figures(timing, "birds", FRAME_MS)
    yield Figure("mean number of neighbours", timing.health["neighbours"], "")
    yield Figure("birds too crowded to heed every neighbour", sampled, "%", at_most=0, judged_on="any")


def scaling(bench: Bench) -> Iterator[Figure]:
    """A step of ten times the birds, in a ball of the same density."""
    count = bench.count(1_000_000, cpu=5000)
    small, large = (cost_of(bench, _ball(count * times), repeats=3) for times in TIMES)
    yield from growth(small, large, "birds")


def _ball(count: int) -> Scene:
    """Nothing pulls it together, so its density stays."""
    ball = {"count": count, "radius": (count / _DENSITY / 4.19) ** (1 / 3), "velocity": (2, 0, 0), "scatter": 0.5}
    return Scene.model_validate({"solver": "flock", "group": [ball], "flock": {"gathering": 0, "homing": 0}})


CASES = {"murmuration": murmuration, "flock-scaling": scaling}
