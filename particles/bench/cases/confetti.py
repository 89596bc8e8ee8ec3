"""A first big effect: a palette, varied sizes and lives, a floor and a moving camera. It has the plain baselines."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout

import numpy as np
from numpy.typing import NDArray

from particles.bench.baselines.compute_shader import ComputeShaders
from particles.bench.baselines.confetti import KEYS, Baseline
from particles.bench.case import Figure
from particles.bench.harness import Bench
from particles.errors import MachineError
from particles.scene.model import Scene

_BLOCKS = 24  # up the picture, whose means are compared: single pixels differ by chance
_SAME_PICTURE = 2.0  # of 255 levels


def confetti(bench: Bench) -> Iterator[Figure]:
    """1 million coloured points over a floor, under an orbiting camera."""
    timing = bench.frames(Scene.model_validate(KEYS | {"count": bench.count(1_000_000, cpu=100_000)}))
    yield from bench.figures(timing, "points", at_most=1.4)


def baselines(bench: Bench) -> Iterator[Figure]:
    """confetti with 100 million, against the same in compute shaders and in Taichi."""
    count = bench.count(100_000_000, cpu=200_000)
    scene, size = Scene.model_validate(KEYS | {"count": count}), bench.size
    with bench.timed(scene) as timed:
        timing, end = timed.timing(frames=100), timed.player.engine.time
        ours = np.frombuffer(timed.surface.framebuffer.read(), np.uint8).reshape(size[1], size[0], 3)
    del timed  # which holds the particles' memory
    yield from bench.figures(timing, "points", at_most=4.5 / bench.bandwidth_share)
    makers: dict[str, Callable[[], Baseline]] = {
        "compute shaders": lambda: ComputeShaders(bench.gl, scene, count, size),
        "Taichi": lambda: _taichi(bench, scene, count),
    }
    times = []
    for name, make in makers.items():
        try:
            with make() as baseline:
                times.append(baseline.frame_ms(end))
                difference = float(np.abs(_block_means(baseline.picture()) - _block_means(ours)).mean())
        except MachineError as error:
            yield Figure(name, None, "ms", note=str(error))
            continue
        yield Figure(f"{name}, {count:,} points", times[-1], "ms", note="without bloom")
        yield Figure("its picture against ours", difference, "levels", at_most=_SAME_PICTURE, judged_on="any")
    yield Figure("the best baseline against ours", min(times) / timing.frame_ms if times else None, "×", at_least=1.3)


def _taichi(bench: Bench, scene: Scene, count: int) -> Baseline:
    os.environ["ENABLE_TAICHI_HEADER_PRINT"] = "0"  # it would come before --json's output
    os.environ["TI_SKIP_VERSION_CHECK"] = "ON"  # or it reports to its makers
    try:
        from particles.bench.baselines.taichi_kernels import TaichiKernels
    except ModuleNotFoundError as error:
        raise MachineError("needs `pip install taichi`") from error
    with redirect_stdout(sys.stderr):
        return TaichiKernels(scene, count, bench.size, bench.on_cpu)


def _block_means(picture: NDArray[np.uint8]) -> NDArray[np.float64]:
    side = max(len(picture) // _BLOCKS, 1)
    rows, columns = (length // side for length in picture.shape[:2])
    blocks = picture[: rows * side, : columns * side].reshape(rows, side, columns, side, 3)
    return np.asarray(blocks.mean(axis=(1, 3)))


CASES = {"confetti": confetti, "baselines": baselines}
