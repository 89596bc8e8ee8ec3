"""The effects that ask most of the renderers and the readers."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from particles.bench.case import FRAME_MS, Figure
from particles.bench.harness import Bench
from particles.scene.model import Scene


def fireworks(bench: Bench) -> Iterator[Figure]:
    """fireworks with 10 million particles."""
    timing = bench.frames(bench.scene("fireworks", bench.count(10_000_000, cpu=100_000)), frames=600, seconds=4)
    yield from bench.figures(timing, "particles", FRAME_MS)


def campfire(bench: Bench) -> Iterator[Figure]:
    """campfire with 1 million sprites, flames and lit smoke all sorted together."""
    timing = bench.frames(bench.scene("campfire", bench.count(1_000_000, cpu=8_000), "render.renderer=sprites"))
    yield from bench.figures(timing, "sprites", FRAME_MS)


def mesh(bench: Bench) -> Iterator[Figure]:
    """From a file of a million triangles to the first frame of its particles."""
    import trimesh

    torus = trimesh.creation.torus(1.0, 0.3, major_sections=1000, minor_sections=500)
    torus.vertices += np.random.default_rng(0).normal(0, 1e-4, torus.vertices.shape)
    with tempfile.TemporaryDirectory() as folder:
        for suffix in ("ply", "obj", "stl", "glb"):
            path = Path(folder, f"torus.{suffix}")
            torus.export(path)
            scene = Scene.model_validate({"emitter": [{"shape": "mesh", "file": path, "burst": 100_000}]})
            began = time.perf_counter()
            with bench.timed(scene) as timed:
                timed.player.frame(timed.surface.framebuffer)
                timed.player.timer.end_frame()
                timed.player.timer.drain()
                seconds = time.perf_counter() - began
            yield Figure(f"{len(torus.faces):,} triangles, {suffix}", seconds, "s", at_most=5, judged_on="any")


CASES = {"fireworks": fireworks, "campfire": campfire, "mesh": mesh}
