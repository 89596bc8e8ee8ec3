"""Scrubbing: from a seek to its finished frame."""

import time
from collections.abc import Iterator

import numpy as np

from particles.bench.case import Figure
from particles.bench.harness import Bench

_SECONDS = 10.0
_SEEKS = 60


def scrub(bench: Bench) -> Iterator[Figure]:
    """Seeks to random moments in 10 s of fireworks with 1 million particles."""
    with bench.timed(bench.scene("fireworks", bench.count(1_000_000, cpu=20_000))) as timed:
        player, timeline = timed.player, timed.player.runner.timeline

        def shown_after_ms(seconds: float) -> float:
            began = time.perf_counter()
            timeline.seek(seconds)
            player.frame(timed.surface.framebuffer, steps=0)
            player.timer.end_frame()
            player.timer.drain()
            return 1000 * (time.perf_counter() - began)

        shown_after_ms(0)
        yield Figure(f"the first pass through {_SECONDS:g} s, which keeps checkpoints", shown_after_ms(_SECONDS), "ms")
        waits = [shown_after_ms(seconds) for seconds in np.random.default_rng(0).uniform(0, _SECONDS, _SEEKS)]
        yield Figure(
            f"the median of {_SEEKS} seeks, {player.engine.alive(wait=True):,} particles", float(np.median(waits)), "ms"
        )
        yield Figure("the slowest", max(waits), "ms", at_most=100)
        yield Figure(f"{len(timeline.cached)} checkpoints", timeline.checkpoints.nbytes / 1e6, "MB")


CASES = {"scrub": scrub}
