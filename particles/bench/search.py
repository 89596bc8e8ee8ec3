"""The largest count that holds a frame time."""

from collections.abc import Callable

from particles.bench.harness import FULL_HD, Bench, Timing
from particles.render.renderer import drawing_bytes
from particles.scene.edit import with_value
from particles.scene.model import Scene
from particles.solvers.counts import largest_count

_PRECISION = 1.04
_STRIDE = 1.035
_MOST_TRIALS = 16
_FEWEST = 100


def largest_count_within(
    bench: Bench,
    scene: Scene,
    frame_ms: float,
    *,
    first: int,
    size: tuple[int, int] = FULL_HD,
    on_trial: Callable[[int, Timing], None] | None = None,
) -> Timing | None:
    """The timing of the largest count whose mean frame took at most `frame_ms`, to within 4%, or that fits."""
    best: Timing | None = None

    def trial(count: int) -> float:
        nonlocal best
        timing = bench.frames(with_value(scene, "count", count), frames=120, seconds=0.7, size=size)
        if on_trial:
            on_trial(count, timing)
        if timing.frame_ms <= frame_ms:  # each count that holds is larger than the last
            best = timing
        return timing.frame_ms

    search(trial, frame_ms, first, largest_count(bench.runtime, scene, drawing_bytes(scene)))
    return best


def search(time_of: Callable[[int], float], limit: float, first: int, most: int) -> int:
    """The largest count up to `most` that was seen to take at most `limit`; 0 if none did.

    Each guess is where a straight line through the last two trials meets the limit, kept inside what is still unknown.
    """
    holds, fails, count = 0, most + 1, min(first, most)
    last_count, last_taken = 0, 0.0
    for _ in range(_MOST_TRIALS):
        taken = time_of(count)
        holds, fails = (count, fails) if taken <= limit else (holds, count)
        if holds == most or fails <= max(holds * _PRECISION, holds + 1, _FEWEST):
            break
        slope = max((taken - last_taken) / (count - last_count), 1e-15)
        guess = min(max(0.99 * (count + (limit - taken) / slope), count / 30), count * 30)
        if fails > most and guess * _STRIDE > most:
            guess = most
        elif not holds * _STRIDE <= guess <= fails / _STRIDE:
            near = holds * _STRIDE if guess < holds * _STRIDE else fails / _STRIDE
            guess = near if abs(guess / near - 1) < 0.1 or not holds or fails > most else (holds * fails) ** 0.5
        last_count, last_taken, count = count, taken, min(max(int(guess), holds + 1), fails - 1)
    return holds
