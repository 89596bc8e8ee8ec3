"""Gravity: all pairs, the tree in `galaxies`, and how the tree's cost grows."""

from collections.abc import Iterator

import numpy as np

from particles.bench.case import FRAME_MS, Figure
from particles.bench.harness import Bench
from particles.bench.scaling import TIMES, cost_of, growth
from particles.bench.validation.nbody import force_errors, start_nbody
from particles.scene.model import Scene

_FIRST_PASS = 360  # steps into `galaxies`: the discs overlap, and the tree has the most to do


def all_pairs(bench: Bench) -> Iterator[Figure]:
    """Exact gravity in a Plummer sphere, by whole steps."""
    count = bench.count(540_672, cpu=4096)
    engine = start_nbody(bench.runtime, nbody={"method": "exact"}, group=[{"shape": "plummer", "count": count}])
    rate = count**2 / bench.repeat_ms(engine.step, repeats=1) / 1e6
    yield Figure(f"all pairs, {count:,} bodies", rate, "billion interactions/s", at_least=2070)


def galaxies(bench: Bench) -> Iterator[Figure]:
    """Whole frames of two galaxies as they collide, and the tree's error at that moment."""
    with bench.timed(bench.scene("galaxies", bench.count(2_000_000, cpu=8000))) as timed:
        timed.player.runtime.events = None
        timed.player.engine.step(_FIRST_PASS)
        timing = timed.timing(frames=120)
        error = 100 * float(np.median(force_errors(timed.player.engine, samples=100)))
    yield from bench.figures(timing, "bodies", FRAME_MS)
    yield Figure("median error of the forces", error, "%", at_most=1, judged_on="any")


def tree_scaling(bench: Bench) -> Iterator[Figure]:
    """The tree's step for ten times the bodies, in a ball of the same density."""
    count = bench.count(1_000_000, cpu=10_000)
    small, large = (cost_of(bench, _ball(count * times), repeats=3) for times in TIMES)
    yield from growth(small, large, "bodies")


def _ball(count: int) -> Scene:
    """It is light, so that it barely shrinks while it is timed."""
    ball = {"shape": "sphere", "count": count, "radius": (count / 1e5) ** (1 / 3), "mass": count / 1e7}
    return Scene.model_validate({"solver": "nbody", "nbody": {"method": "tree"}, "group": [ball]})


CASES = {"all-pairs": all_pairs, "galaxies": galaxies, "tree-scaling": tree_scaling}
