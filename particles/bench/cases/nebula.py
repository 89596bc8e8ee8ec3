"""The default scene: against the classic recipe, and at scale."""

from collections.abc import Iterator

import numpy as np

from particles.bench.baselines.classic import classic_frame_ms
from particles.bench.case import FRAME_MS, Figure
from particles.bench.harness import Bench, TimedScene
from particles.bench.search import largest_count_within
from particles.render.splat import Splatter
from particles.scene.model import Scene
from particles.solvers.engine import Engine


def classic(bench: Bench) -> Iterator[Figure]:
    """nebula with 16 million particles, against a shared VBO, a plain kernel, finish and GL_POINTS."""
    scene = bench.scene("nebula", bench.count(16_000_000, cpu=200_000))
    with bench.timed(scene) as timed:
        state = timed.player.engine.read()
        timing = timed.timing()
        other = None
        if bench.link.interop != "external-memory" and ("external-memory", "fence") in bench.link.modes:
            bench.link.switch("external-memory", "fence")
            other = timed.timing()
    baseline, mode = classic_frame_ms(bench, scene, state)
    yield from bench.figures(timing, "particles")
    yield Figure(f"classic frame, {len(state):,} particles", baseline, "ms", note=mode)
    yield Figure(
        "speed-up",
        baseline / timing.frame_ms,
        "×",
        at_least=15,
        note="mostly the cost of GL_POINTS, where there is little raster hardware",
    )
    if other:
        yield Figure("speed-up with --interop external-memory", baseline / other.frame_ms, "×", note=other.note)


def hundred_million(bench: Bench) -> Iterator[Figure]:
    """nebula with 100 million particles: time, memory, and crowded into 1% of the screen."""
    with bench.timed(bench.scene("nebula", bench.count(100_000_000, cpu=1_000_000))) as timed:
        timing = timed.timing(frames=100)
        yield from bench.figures(timing, "particles", FRAME_MS)
        yield Figure("device memory, picture included", timing.device_bytes / timing.alive, "B/particle", at_most=32)
        while (lit := _lit_share(timed)) > 0.01:
            timed.player.viewport.navigation.zoom(-1)
            timed.player.frame(timed.surface.framebuffer, steps=0)
            timed.player.timer.end_frame()
        crowded = timed.timing(frames=100)
        yield Figure(f"frame, zoomed out to {lit:.2%} of the pixels", crowded.frame_ms, "ms", note=crowded.note)
        yield Figure("crowded against normal", crowded.frame_ms / timing.frame_ms, "×", at_most=2)


def capacity(bench: Bench) -> Iterator[Figure]:
    """The most particles of nebula that fit in a frame of 16.7 ms."""
    first, least = bench.count(int(850e6 * bench.bandwidth_share), cpu=100_000), round(900 * bench.bandwidth_share)
    found = largest_count_within(bench, bench.scene("nebula"), FRAME_MS, first=first)
    if found is None:
        yield Figure("live particles", None, "million", at_least=least, note="no count is fast enough")
        return
    yield Figure("live particles", found.alive / 1e6, "million", at_least=least)
    yield from bench.figures(found, "particles")


def update(bench: Bench) -> Iterator[Figure]:
    """The update with gravity and drag, 16 million particles, against a device copy of as many bytes."""
    count, runtime = bench.count(16_000_000, cpu=1_000_000), bench.runtime
    drawable = {"shape": "sphere", "burst": count, "rate": 0, "lifetime": 3600, "scatter": 1}
    scene = Scene.model_validate({"emitter": [drawable], "force": [{"kind": "gravity"}, {"kind": "drag"}]})
    engine = Engine(runtime, Engine.prepare(runtime, scene))
    moved = 2 * sum(drawable.position.nbytes + drawable.velocity.nbytes for drawable in engine.drawables())
    source = runtime.upload(np.random.default_rng(0).random(moved // 8, np.float32))
    target = runtime.empty(source.length, np.float32)
    update_ms = bench.repeat_ms(engine.step, 50)
    copy_ms = bench.repeat_ms(lambda: runtime.copy(target, source), 50)
    yield Figure(
        f"update, {engine.alive(wait=True):,} particles",
        moved / update_ms / 1e6,
        "GB/s",
        note=f"{update_ms:.3f} ms",
    )
    yield Figure("device copy", moved / copy_ms / 1e6, "GB/s", note=f"{copy_ms:.3f} ms")
    yield Figure("update against copy", 100 * copy_ms / update_ms, "%", at_least=85)


def _lit_share(timed: TimedScene) -> float:
    """The share of the picture's pixels that any light falls on."""
    player = timed.player
    splatter = Splatter(player.runtime, player.viewport.size)
    for drawable in player.engine.drawables():
        splatter.add(drawable, splatter.target(player.viewport.view, 0.0))
    light, _ = splatter.sums
    return float(player.runtime.download(light).reshape(light.length, -1).any(axis=1).mean())


CASES = {"classic": classic, "hundred-million": hundred_million, "capacity": capacity, "update": update}
