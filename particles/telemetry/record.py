"""What the frame loop measures about one frame."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Track = Literal["host", "opencl", "opengl"]
Stage = Literal["cpu", "sim", "sync", "draw"]

STAGES: tuple[Stage, ...] = ("cpu", "sim", "sync", "draw")


class Span(NamedTuple):
    """One piece of host work, one kernel or one pass. Both times are on the host's `perf_counter_ns` clock."""

    track: Track
    stage: Stage
    name: str
    start_ns: int
    end_ns: int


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
