"""The gas: whole frames of a large fire on cubic grids, its memory, and how its cost grows."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from particles.bench.case import FRAME_MS, Figure
from particles.bench.harness import Bench, Timing
from particles.scene.model import Scene

_TARGETS = {256: 7.0, 384: FRAME_MS, 512: 25.0}  # ms a frame, by the cells along a side
_CPU_SCALE = 8
_RISING_STEPS = 150  # after which the smoke has reached the top of the box

_FIRE = {"shape": "disc", "position": (0, 0.15, 0), "radius": 1.3, "thickness": 0.2, "heat": 900, "fuel": 8, "noise": 1}
_HAZE = {"shape": "box", "position": (0, 2, 0), "size": (4, 4, 4), "duration": 0.1, "smoke": 0.5, "heat": 0}


def fire(bench: Bench) -> Iterator[Figure]:
    """Whole frames of a fire whose smoke fills the picture's height, simulated and drawn."""
    timings = []
    for side, target in _TARGETS.items():
        cells = bench.count(side, cpu=side // _CPU_SCALE)
        timing, note = _time(bench, fire_scene(cells))
        timings.append((cells, timing))
        yield Figure(f"frame, {cells}³ cells", timing.frame_ms, "ms", at_most=target, note=note)
    (few, small), *_, (many, large) = timings
    yield Figure(f"time, {many}³ cells over {few}³", large.frame_ms / small.frame_ms, "×", at_most=10)
    yield Figure(
        f"memory, {many}³ cells", large.device_bytes / many**3, "bytes a cell", at_most=64, note="with the picture's"
    )


def haze(bench: Bench) -> Iterator[Figure]:
    """The worst case: that fire in a closed room, with thin smoke in every cell, so that nothing can be skipped."""
    cells = bench.count(256, cpu=256 // _CPU_SCALE)
    timing, note = _time(bench, fire_scene(cells, _HAZE, walls="closed", dissipation=0, soot=0))
    yield Figure(f"frame, {cells}³ cells", timing.frame_ms, "ms", note=note)


def fire_scene(cells: int, *emitters: dict[str, Any], **gas: Any) -> Scene:
    box = {"min": (-2, 0, -2), "max": (2, 4, 2), "resolution": cells, "walls": "floor"}
    return Scene.model_validate(
        {
            "solver": "gas",
            "gas": box | {"vorticity": 5, "turbulence": 8} | gas,
            "emitter": [_FIRE | {"smoke": 0}, *emitters],
            "camera": {"target": (0, 2, 0), "distance": 7.5, "fov": 35},
        }
    )


def _time(bench: Bench, scene: Scene) -> tuple[Timing, str]:
    with bench.timed(scene) as timed:
        timed.player.runtime.events = None
        timed.player.engine.step(_RISING_STEPS)
        timing = timed.timing(120)
        filled = np.count_nonzero(smoke := timed.player.engine.read_volume().density) / smoke.size
    stages = ", ".join(f"{stage} {timing.median(f'{stage}_ms'):.2f}" for stage in ("sim", "draw"))
    return (
        timing,
        f"smoke in {filled:.0%} of the cells; {timing.health['divergence']:.1%} of the divergence left; {stages}",
    )


CASES = {"gas": fire, "gas-haze": haze}
