"""How the app is to run."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from particles.runner.simulation import Simulation


@dataclass(frozen=True)
class Options:
    size: tuple[int, int] | None = None
    device: str | None = None
    interop: str = "auto"
    sync: str = "auto"
    gui: bool = True
    vsync: bool = True
    fullscreen: bool = False
    headless: bool = False
    lockstep: bool = False
    frames: int | None = None
    seconds: float | None = None
    log: Path | None = None
    trace: Path | None = None
    screenshot: Path | None = None
    render_scale: float | None = None  # None is auto
    mute: bool = False
    microphone: bool = False
    midi: bool = False
    osc: tuple[str, int] | None = None  # the address and port to listen on
    on_frame: "Callable[[Simulation], object] | None" = None

    @property
    def attended(self) -> bool:
        """Whether someone is there to read the overlay. If not, a problem ends the run."""
        return self.gui and not self.headless and self.frames is None and self.seconds is None

    @property
    def realtime(self) -> bool:
        """Whether the scene keeps to the clock in a window, as opposed to a run that must repeat or compare."""
        return not (self.headless or self.lockstep)

    @property
    def adapts(self) -> bool:
        """Whether a slow scene may be drawn smaller."""
        return self.realtime and self.render_scale is None

    @property
    def adapts_count(self) -> bool:
        """Whether a slow scene may also run fewer particles. A screenshot or a program gets the count that is due."""
        return self.adapts and not (self.screenshot or self.on_frame)
