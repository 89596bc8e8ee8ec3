"""What the frame loop measures about one frame."""

from collections.abc import Callable
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Literal

Track = Literal["host", "opencl", "opengl"]
Stage = Literal["cpu", "sim", "sync", "draw"]

STAGES: tuple[Stage, ...] = ("cpu", "sim", "sync", "draw")


Span = tuple[Track, Stage, str, int, int]
"""One piece of host work, one kernel or one pass: its name, start and end, on the host's `perf_counter_ns` clock.

The garbage collector ignores plain tuples. A history of named ones would make it stall a frame now and then.
"""

start_of: Callable[[Span], int] = itemgetter(3)
end_of: Callable[[Span], int] = itemgetter(4)


@dataclass(slots=True)
class FrameRecord:
    """One frame. Records arrive in frame order, a few frames late. What wasn't measured is None, never 0."""

    frame: int
    frametime_ms: float  # from the previous frame's end to this one's
    elapsed_ns: int  # this frame's end, from any fixed origin
    steps: int = 0  # simulation steps taken in this frame
    particles: int | None = None
    cpu_ms: float | None = None  # the host's own work, without waits
    sim_ms: float | None = None
    sync_ms: float | None = None
    draw_ms: float | None = None
    interop: str = ""
    sync: str = ""
    renderer: str = ""
    wait_ms: float | None = None  # the host blocked on the device, the swap or vsync
    scene: str = ""
    event: str = ""  # what the user changed on this frame, as in "force.0.strength = 2"
    scale: float = 1.0  # the share of the picture's width and height at which the scene was drawn
    spans: list[Span] = field(default_factory=list)
