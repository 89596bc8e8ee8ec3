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
