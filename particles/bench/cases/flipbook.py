"""Flipbooks: how long a whole one takes, and what its motion vectors gain."""

import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import moderngl
import numpy as np

from particles.bench.case import Figure
from particles.bench.harness import Bench
from particles.capture.offline import render_frames
from particles.capture.progress import JobProgress
from particles.capture.request import RenderRequest
from particles.formats.flipbook import description_path
from particles.interop import Link
from particles.render.flipbook_player import Blending, FlipbookPlayer
from particles.scene.model import Scene

_FEW_FRAMES, _BETWEEN = 16, 4  # the full render has that many frames for each of the few


def write_sheet(gl: moderngl.Context, link: Link, scene: Scene, path: Path, **flags: Any) -> Path:
    """Returns its description."""
    request = RenderRequest.of(path, **flags)
    shot = request.shot_of(scene)
    render_frames(gl, link, scene, None, shot, request.sink(shot), JobProgress())
    return description_path(path)


def blending_errors(gl: moderngl.Context, link: Link, scene: Scene, side: int, **flags: Any) -> dict[Blending, float]:
    """How far a sheet of 16 frames is from the full render between its frames, when it is played in each way.

    Each is the root of the mean square difference over black, in steps of 8-bit sRGB.
    """
    flags |= {"size": (side, side), "premultiplied": True}
    squares: dict[Blending, list[float]] = {"none": [], "cross-fade": [], "motion": []}
    with TemporaryDirectory() as folder:
        few = write_sheet(gl, link, scene, Path(folder, "few.sheet.png"), frames=_FEW_FRAMES, maps="motion", **flags)
        full = write_sheet(gl, link, scene, Path(folder, "full.sheet.png"), frames=_FEW_FRAMES * _BETWEEN, **flags)
        with FlipbookPlayer(gl, few) as player, FlipbookPlayer(gl, full) as truth:
            for frame in (frame for frame in range((_FEW_FRAMES - 1) * _BETWEEN) if frame % _BETWEEN):
                wanted = _colors(truth.draw((side, side), frame, "none"))
                for blending, found in squares.items():
                    played = _colors(player.draw((side, side), frame / _BETWEEN, blending))
                    found.append(float(np.mean((played - wanted) ** 2)))
    return {blending: float(np.sqrt(np.mean(found))) for blending, found in squares.items()}


def flipbook(bench: Bench) -> Iterator[Figure]:
    """A fitted flipbook of `explosion` with all of its maps, from the scene to the files."""
    scene, side, frames = bench.scene("explosion"), bench.count(256, cpu=64), bench.count(64, cpu=16)
    flags = {"size": (side, side), "frames": frames, "fit": True, "transparent": True, "maps": "all"}
    seconds = []
    with TemporaryDirectory() as folder:
        for _ in range(2):
            began = time.perf_counter()
            write_sheet(bench.gl, bench.link, scene, Path(folder, "explosion.sheet.png"), **flags)
            seconds.append(time.perf_counter() - began)
        megabytes = sum(path.stat().st_size for path in Path(folder).iterdir()) / 1e6
    pixels = side * round(frames**0.5)
    yield Figure(
        f"{frames} frames in {pixels}x{pixels}, fitted, with motion, normal and six-way maps",
        seconds[1],
        "s",
        at_most=15,
        note=f"{megabytes:.1f} MB of files; the first run, which may compile, took {seconds[0]:.1f} s",
    )
    errors = blending_errors(bench.gl, bench.link, scene, side)
    yield Figure(
        "error of 16 frames with motion vectors, over that of a cross-fade",
        errors["motion"] / errors["cross-fade"],
        "×",
        at_most=0.99,
        note="RMS against 64 frames, in 8-bit steps: " + ", ".join(f"{way} {e:.2f}" for way, e in errors.items()),
        judged_on="any",
    )


def _colors(picture: moderngl.Texture) -> np.ndarray[Any, Any]:
    return np.frombuffer(picture.read(), np.uint8).reshape(-1, 4)[:, :3].astype(np.float32)


CASES = {"flipbook": flipbook}
