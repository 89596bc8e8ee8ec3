"""Grains: one collision pass through a packed bed, how its cost grows, and whole frames of `hourglass`."""

from collections.abc import Iterator

from particles.bench.case import FRAME_MS, Figure
from particles.bench.harness import Bench
from particles.bench.scaling import TIMES, Cost, cost_of, growth
from particles.scene.granular import Granular
from particles.scene.model import Scene
from particles.solvers.granular.packing import PITCH
from particles.solvers.granular.springs import longest_substep


def packed(bench: Bench) -> Iterator[Figure]:
    """One neighbour search and collision pass through spheres that have settled in a box, and ten times as many."""
    side = bench.count(60, cpu=8)
    small, large = (_bed_cost(bench, side, times) for times in TIMES)
    note = f"{small.health['contacts']:.1f} contacts each"
    yield Figure(f"step of one pass, {small.count:,} spheres", small.step_ms, "ms", at_most=0.34, note=note)
    yield from growth(small, large, "spheres")


def hourglass(bench: Bench) -> Iterator[Figure]:
    """Whole frames of running sand. Each takes many passes."""
    timing = bench.frames(bench.scene("hourglass", bench.count(505_000, cpu=2000)), skip=60, frames=120)
    yield from bench.figures(timing, "spheres", FRAME_MS / bench.bandwidth_share)
    yield Figure("passes a frame", timing.health["sub-steps"], "")


def _bed_cost(bench: Bench, side: int, times: int) -> Cost:
    """Of one pass, in a bed `times` as long as it is wide."""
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
    settling = round(width**0.5 / step)  # over three times as long as the top layer takes to fall
    return cost_of(bench, scene, repeats=bench.count(100, cpu=10), skip=settling)


CASES = {"granular": packed, "hourglass": hourglass}
