"""On a GPU, through the whole app in a real window."""

import json
import os
import subprocess
import sys

import pytest


@pytest.mark.gpu
@pytest.mark.parametrize("way", ["points", "tiles", "OpenGL"])
def test_every_transport_and_sync_mode_gives_the_same_picture(display, way):
    renderer = "splat" if way == "points" else "sprites"
    script = f"""
import hashlib, json
from particles.bench.harness import Bench

with Bench() as bench:
    pictures = {{}}
    for mode in bench.link.modes:
        bench.link.switch(*mode)
        scene = bench.scene("nebula", 200_000, "render.renderer={renderer}", "render.trails=0.2")
        with bench.timed(scene, (640, 360)) as timed:
            drawing = timed.player.renderer
            drawing._race, drawing.tiles = None, {way == "tiles"}  # a race's course depends on the clock
            timed.run(20, 60)
            assert drawing.way == "{way}"
            picture = timed.surface.framebuffer.read()
        pictures["/".join(mode)] = [hashlib.sha256(picture).hexdigest(), max(picture)]
print(json.dumps(pictures))
"""
    result = subprocess.run(
        [sys.executable, "-c", script], env=os.environ | {"DISPLAY": display}, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    pictures = json.loads(result.stdout)
    assert len(pictures) > 1, "only copy works here"
    assert len({digest for digest, _ in pictures.values()}) == 1, pictures
    assert pictures["copy/finish"][1] > 200
