"""Particles that morph between goals."""

from collections.abc import Iterator
from typing import Any

from particles.bench.case import FRAME_MS, Figure
from particles.bench.harness import Bench
from particles.formats.load import make_scene
from particles.resources import ASSETS
from particles.scene.model import Scene

_TURN = 1.0  # seconds for each goal


def morphing_scene(count: int, shuffle: float) -> Scene:
    """Each goal takes its whole turn to fade in, so every particle is always between two, and changing colour."""
    shapes: list[dict[str, Any]] = [
        {"shape": "svg", "file": ASSETS / "scenes" / "logo.svg", "scale": 7},
        {"shape": "picture", "file": ASSETS / "scenes" / "dissolve-butterfly.png", "scale": 4.5},
        {"shape": "text", "text": "morph", "scale": 7, "color": "#ffc060"},
    ]
    timing = {"transition": _TURN, "repeat": _TURN * len(shapes), "shuffle": shuffle}
    goals = [{"kind": "goal", "start": turn * _TURN} | shape | timing for turn, shape in enumerate(shapes)]
    look = {"size": 0.008, "color": "#ffffff", "brightness": 2}
    cloud = {"shape": "sphere", "radius": 2, "rate": 0, "burst": 200_000, "lifetime": 3600, "look": look}
    camera = {"target": (0, 0, 0), "distance": 6.4, "pitch": 0}
    return make_scene({"count": count, "emitter": [cloud], "force": goals, "camera": camera})


def morph(bench: Bench) -> Iterator[Figure]:
    """50 million particles morphing without pause between an SVG, a picture and text, in colour."""
    count = bench.count(50_000_000, cpu=100_000)
    for shuffle, name in ((0, "particles"), (1, "particles, places shuffled")):
        with bench.timed(morphing_scene(count, shuffle)) as timed:
            timed.player.engine.step(round(_TURN / timed.player.engine.scene.step))  # the first goal has no fade
            timing = timed.timing(frames=360, seconds=6)
        yield from bench.figures(timing, name, FRAME_MS)


CASES = {"morph": morph}
