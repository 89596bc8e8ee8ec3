"""How the app is to run."""

from dataclasses import dataclass
from pathlib import Path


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

    @property
    def attended(self) -> bool:
        """Whether someone is there to read the overlay. If not, a problem ends the run."""
        return self.gui and not self.headless and self.frames is None and self.seconds is None
