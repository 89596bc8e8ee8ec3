"""Gravity: all pairs, the tree in `galaxies`, and how the tree's cost grows."""

import gc
from collections.abc import Iterator

import numpy as np

from particles.bench.case import FRAME_MS, Figure
from particles.bench.harness import Bench
from particles.bench.validation.nbody import force_errors, start_nbody

_FIRST_PASS = 360  # steps into `galaxies`: the discs overlap, and the tree has the most to do


def all_pairs(bench: Bench) -> Iterator[Figure]:
    """Exact gravity in a Plummer sphere, by whole steps."""
    count = bench.count(540_672, cpu=4096)
    engine = start_nbody(bench.runtime, nbody={"method": "exact"}, group=[{"shape": "plummer", "count": count}])
    rate = count**2 / bench.repeat_ms(engine.step, repeats=1) / 1e6
    yield Figure(f"all pairs, {count:,} bodies", rate, "billion interactions/s", at_least=1900)


def galaxies(bench: Bench) -> Iterator[Figure]:
    """Whole frames of two galaxies as they collide, and the tree's error at that moment."""
    with bench.rig(bench.scene("galaxies", bench.count(2_000_000, cpu=8000))) as rig:
        rig.stage.runtime.events = None
        rig.stage.engine.step(_FIRST_PASS)
        timing = rig.timing(frames=120)
        error = 100 * float(np.median(force_errors(rig.stage.engine, samples=100)))
    yield Figure(f"frame, {timing.alive:,} bodies", timing.frame_ms, "ms", at_most=FRAME_MS, note=timing.note)
    yield Figure("median error of the forces", error, "%", at_most=1, judged_on="any")


def tree_scaling(bench: Bench) -> Iterator[Figure]:
    """The tree's step for ten times the bodies, in a ball of the same density."""
    count = bench.count(1_000_000, cpu=10_000)
    (small_ms, small_bytes), (large_ms, large_bytes) = (_ball_cost(bench, count * times) for times in (1, 10))
    counts = f"{10 * count:,} bodies over {count:,}"
    yield Figure(f"time, {counts}", large_ms / small_ms, "×", at_most=12, note=f"{large_ms:.2f} and {small_ms:.2f} ms")
    yield Figure(f"memory, {counts}", large_bytes / small_bytes, "×", at_most=10, judged_on="any")


def _ball_cost(bench: Bench, count: int) -> tuple[float, int]:
    """A step's milliseconds, and the solver's bytes. The ball is light, so that it barely shrinks meanwhile."""
    ball = {"shape": "sphere", "count": count, "radius": (count / 1e5) ** (1 / 3), "mass": count / 1e7}
    gc.collect()  # so that no earlier case frees its memory meanwhile
    before = bench.runtime.allocated
    engine = start_nbody(bench.runtime, nbody={"method": "tree"}, group=[ball])
    memory = bench.runtime.allocated - before
    return bench.repeat_ms(engine.step, repeats=3), memory


CASES = {"all-pairs": all_pairs, "galaxies": galaxies, "tree-scaling": tree_scaling}
