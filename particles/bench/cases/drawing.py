"""The renderer under its heaviest loads: sorted smoke, and light."""

from collections.abc import Iterator
from typing import Any

from particles.bench.case import FRAME_MS, Figure
from particles.bench.harness import Bench
from particles.scene.edit import with_value
from particles.scene.model import Scene

_PLUME = {
    "emitter": [
        {
            "shape": "sphere",
            "radius": 0.3,
            "rate": 2000,
            "lifetime": [4, 5],
            "velocity": [0, 1, 0],
            "scatter": 0.2,
            "look": {"size": 0.25, "blend": "alpha", "color": ["#c0c0c000", "#a0a0a040", "#50505000"]},
        }
    ],
    "force": [{"kind": "curl", "strength": 0.8}, {"kind": "wind", "velocity": [0, 0.8, 0]}],
    "camera": {"target": [0, 2, 0], "distance": 7, "orbit": 10},
    "render": {"background": "#506078"},
}
_SETTLING_FRAMES = 30  # in which the two ways of blending sprites are timed against each other


def plume(bench: Bench) -> Iterator[Figure]:
    """Sorted smoke under an orbiting camera: 1 million, 8 million, and 4 million lit."""
    for count, lit, most in ((1_000_000, False, 3.5), (8_000_000, False, 14.0), (4_000_000, True, FRAME_MS)):
        scene = with_value(_scene(_PLUME, bench.count(count, cpu=count // 40)), "emitter.0.look.lit", lit)
        yield from _frame(bench, scene, "lit sprites" if lit else "sprites", most)


def shadowed_points(bench: Bench) -> Iterator[Figure]:
    """nebula with 100 million points that shade each other."""
    scene = bench.scene("nebula", bench.count(100_000_000, cpu=500_000))
    for index in range(len(scene.emitter)):
        scene = with_value(scene, f"emitter.{index}.look.lit", True)
    yield from _frame(bench, scene, "lit points", 10.0)


def _scene(keys: dict[str, Any], count: int) -> Scene:
    return Scene.model_validate(keys | {"count": count})


def _frame(bench: Bench, scene: Scene, what: str, most: float) -> Iterator[Figure]:
    with bench.timed(scene) as timed:
        timed.run(_SETTLING_FRAMES, seconds=5)
        timing = timed.timing()
    return bench.figures(timing, what, at_most=most)


CASES = {"plume": plume, "shadowed-points": shadowed_points}
