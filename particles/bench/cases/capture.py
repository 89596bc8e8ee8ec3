"""`particles render`, up to the encoder."""

import time
from collections.abc import Iterator
from fractions import Fraction
from mmap import PAGESIZE
from pathlib import Path

from particles.bench.case import Figure
from particles.bench.harness import FULL_HD, Bench
from particles.capture.encoder_queue import Picture
from particles.capture.offline import render_frames
from particles.capture.progress import JobProgress
from particles.capture.shot import Shot

_PAGES = Path("/proc/self/statm")


class _Stopwatch:
    """A sink that gets every frame's pixels on the encoder's thread, and discards them."""

    def __init__(self) -> None:
        self.times: list[float] = []
        self.resident: list[int] = []  # bytes; only where the system says
        self.lit = 0.0  # the share of the last frame's pixels that aren't dark

    def __call__(self, pictures: Iterator[Picture]) -> None:
        for picture in pictures:
            self.times.append(time.perf_counter())
            if _PAGES.exists():
                self.resident.append(int(_PAGES.read_text().split()[1]) * PAGESIZE)
            last = picture
        self.lit = float((last.pixels[..., :3].max(axis=2) > 32).mean())


def render(bench: Bench) -> Iterator[Figure]:
    """`particles render` without its encoder: frames a second, and memory as the render goes on."""
    count, frames = bench.count(16_000_000, cpu=50_000), range(bench.count(1200, cpu=40))
    shot, sink = Shot(FULL_HD, Fraction(60), frames, frames), _Stopwatch()
    render_frames(bench.gl, bench.link, bench.scene("nebula", count), None, shot, sink, JobProgress())
    quarter = len(frames) // 4  # the first is the warm-up
    times, resident = sink.times[quarter:], sink.resident
    yield Figure(
        f"simulated, drawn and read back at 1080p, {count:,} particles",
        (len(times) - 1) / (times[-1] - times[0]),
        "frames/s",
        at_least=60,
        note=f"{bench.link.interop}/{bench.link.sync}; {sink.lit:.0%} of the picture lit; no encoder",
    )
    yield Figure(
        f"growth of peak resident memory, from frame {2 * quarter:,} to {len(frames):,}",
        (max(resident) - max(resident[: 2 * quarter])) / 1e6 if resident else None,
        "MB",
        at_most=100,
        note="a frame is 8.3 MB, and up to 9 may wait for the encoder" if resident else "needs /proc",
        judged_on="any",
    )


CASES = {"render": render}
