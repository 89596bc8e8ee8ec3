"""Grains: one collision pass through a packed bed, how its cost grows, and whole frames of `hourglass`."""

import gc
from collections.abc import Iterator

from particles.bench.case import Figure
from particles.bench.harness import Bench
from particles.scene.granular import Granular
from particles.scene.model import Scene
from particles.solvers.engine import Engine
from particles.solvers.granular.packing import PITCH
from particles.solvers.granular.springs import longest_substep


def packed(bench: Bench) -> Iterator[Figure]:
    """One neighbour search and collision pass through spheres that have settled in a box, and ten times as many."""
    side = bench.count(60, cpu=8)
    (small_ms, small_bytes, contacts), (large_ms, large_bytes, _) = (_bed_cost(bench, side, times) for times in (1, 10))
    count, counts = side**3, f"{10 * side**3:,} spheres over {side**3:,}"
    yield Figure(
        f"step of one pass, {count:,} spheres", small_ms, "ms", at_most=0.34, note=f"{contacts:.1f} contacts each"
    )
    yield Figure(f"time, {counts}", large_ms / small_ms, "×", at_most=12, note=f"{large_ms:.2f} and {small_ms:.2f} ms")
    yield Figure(f"memory, {counts}", large_bytes / small_bytes, "×", at_most=10, judged_on="any")


def hourglass(bench: Bench) -> Iterator[Figure]:
    """Whole frames of running sand. Each takes many passes."""
    timing = bench.frames(bench.scene("hourglass", bench.count(216_000, cpu=2000)), skip=60, frames=120)
    note = f"{timing.health['sub-steps']:.0f} passes a frame; {timing.note}"
    yield Figure(f"frame, {timing.alive:,} spheres", timing.frame_ms, "ms", note=note)


def _bed_cost(bench: Bench, side: int, times: int) -> tuple[float, int, float]:
    """A pass's milliseconds, the solver's bytes and a grain's contacts, in a bed `times` as long as it is wide."""
    grains = Granular()
    width, step = side * PITCH * grains.radius, longest_substep(grains.radius, grains.sound_speed, grains.bounce)
    size = times * width, width, width
    scene = Scene.model_validate(
        {
            "solver": "granular",
            "step": step,
            "bounds": {"min": (0, 0, 0), "max": size},
            "group": [{"shape": "box", "size": size, "position": [edge / 2 for edge in size]}],
            "force": [{"kind": "gravity"}],
        }
    )
    gc.collect()  # so that no earlier case frees its memory meanwhile
    before = bench.runtime.allocated
    engine = Engine(bench.runtime, Engine.prepare(bench.runtime, scene))
    memory = bench.runtime.allocated - before
    engine.step(round(width**0.5 / step))  # over three times as long as the top layer takes to fall
    milliseconds = bench.repeat_ms(engine.step, repeats=bench.count(100, cpu=10))
    return milliseconds, memory, engine.solver.health(wait=True)["contacts"]


CASES = {"granular": packed, "hourglass": hourglass}
