"""The renderer under its heaviest loads: sorted smoke, light, and a first big effect over a floor."""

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
_CONFETTI = {
    "emitter": [
        {
            "shape": "sphere",
            "position": [0, 1.5, 0],
            "radius": 0.8,
            "rate": 50000,
            "lifetime": [3, 6],
            "outward": 0.6,
            "scatter": 0.3,
            "palette": ["#ff6040", "#ffd060", "#40c0ff"],
            "look": {
                "size": 0.006,
                "size_variation": 0.5,
                "color": ["#ffffff00", "#ffffff", "#ffffff00"],
                "brightness": 2,
            },
        }
    ],
    "force": [{"kind": "gravity", "acceleration": [0, -0.6, 0]}, {"kind": "curl", "strength": 1}, {"kind": "drag"}],
    "collider": [{"kind": "plane", "visible": True}],
    "camera": {"target": [0, 1, 0], "distance": 7, "orbit": 10},
}
_SETTLING_FRAMES = 30  # in which the two ways of blending sprites are timed against each other


def plume(bench: Bench) -> Iterator[Figure]:
    """Sorted smoke under an orbiting camera: 1 million, 8 million, and 4 million lit."""
    for count, lit, most in ((1_000_000, False, 3.5), (8_000_000, False, 14.0), (4_000_000, True, FRAME_MS)):
        scene = with_value(_scene(_PLUME, bench.count(count, cpu=count // 40)), "emitter.0.look.lit", lit)
        yield _frame(bench, scene, "lit sprites" if lit else "sprites", most)


def confetti(bench: Bench) -> Iterator[Figure]:
    """1 million coloured points over a floor, under an orbiting camera."""
    yield _frame(bench, _scene(_CONFETTI, bench.count(1_000_000, cpu=100_000)), "points", 1.4)


def shadowed_points(bench: Bench) -> Iterator[Figure]:
    """nebula with 100 million points that shade each other."""
    scene = bench.scene("nebula", bench.count(100_000_000, cpu=500_000))
    for index in range(len(scene.emitter)):
        scene = with_value(scene, f"emitter.{index}.look.lit", True)
    yield _frame(bench, scene, "lit points", 10.0)


def _scene(keys: dict[str, Any], count: int) -> Scene:
    return Scene.model_validate(keys | {"count": count})


def _frame(bench: Bench, scene: Scene, what: str, most: float) -> Figure:
    with bench.timed(scene) as timed:
        timed.run(_SETTLING_FRAMES, seconds=5)
        timing = timed.timing()
        way = timed.player.renderer.way
    return Figure(f"frame, {timing.alive:,} {what}", timing.frame_ms, "ms", at_most=most, note=f"{way}; {timing.note}")


CASES = {"plume": plume, "confetti": confetti, "shadowed-points": shadowed_points}
