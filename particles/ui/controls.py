"""What the overlay may see of the running app, and ask of it."""

from pathlib import Path
from typing import Any, Protocol

from particles.editing.document import Document
from particles.errors import ParticlesError
from particles.formats.sound import Sound
from particles.inputs.live import LiveInputs
from particles.render.camera import Navigation, View
from particles.runner.loop_range import LoopRange
from particles.scene.animation import Track
from particles.scene.gas import GasGrid
from particles.solvers.base import Pointer
from particles.telemetry.history import History


class Status(Protocol):
    """Cheap to read on every frame."""

    @property
    def time(self) -> float:
        """The playhead, in simulated seconds."""

    @property
    def particles(self) -> int | None:
        """Alive, a few frames ago."""

    @property
    def gas_grid(self) -> GasGrid | None:
        """The one in force, if the scene has a gas."""

    @property
    def count(self) -> int:
        """The count in force: the scene's own, its budget's for this device, or its nominal one."""

    @property
    def view(self) -> View:
        """The camera of the latest frame."""

    @property
    def problem(self) -> str:
        """Why the document's scene isn't the one running, with any compiler messages; or empty."""

    @property
    def compiling(self) -> bool:
        """Whether a structural edit is being prepared while the last scene runs on."""

    @property
    def notices(self) -> list[str]:
        """Settings that the solver had to clamp."""

    @property
    def health(self) -> dict[str, tuple[float, str]]:
        """The solver's checks on itself, as value and unit. Reading it starts the next measurement."""

    @property
    def device(self) -> str: ...

    @property
    def gl_renderer(self) -> str: ...

    @property
    def device_memory(self) -> int:
        """Bytes in use."""

    @property
    def renderer(self) -> str: ...

    @property
    def render_scale(self) -> float:
        """The share of the window's width and height at which the scene is drawn."""

    @property
    def mode(self) -> tuple[str, str]:
        """The transport and the sync mode in use."""

    @property
    def modes(self) -> list[tuple[str, str]]:
        """Those that work here, the best first."""

    @property
    def log_path(self) -> Path | None:
        """The frame log that is being recorded."""

    @property
    def video_path(self) -> Path | None:
        """The video that is being recorded."""


class PlaybackControls(Protocol):
    """Moving through time. Times are simulated seconds."""

    loop: LoopRange
    cached: list[float]  # the checkpoints' times

    @property
    def first_time(self) -> float:
        """Where the run begins: 0, or a snapshot's time."""

    @property
    def reached(self) -> float | None:
        """How far the seek in progress has come."""

    @property
    def catching_up(self) -> bool:
        """Whether a seek is taking so long that the picture shows its progress."""

    def seek(self, seconds: float) -> None:
        """Move the playhead at once. The particles follow over the next frames."""

    def stop_seeking(self) -> None: ...


class RenderStatus(Protocol):
    """A render that runs beside the window."""

    @property
    def share(self) -> float:
        """Of the present task, that is done."""

    @property
    def status(self) -> str:
        """What it is doing; once it has finished, how it ended."""

    @property
    def finished(self) -> bool: ...

    @property
    def failed(self) -> bool: ...

    @property
    def warnings(self) -> str: ...

    @property
    def is_preview(self) -> bool: ...

    @property
    def thumbnail(self) -> tuple[tuple[int, int], bytes] | None:
        """The size and the RGB bytes of a recent frame."""

    @property
    def sheet(self) -> Path | None:
        """The description of the sprite sheet that it has written."""

    def stop(self, *, keep: bool) -> None:
        """End it after the present frame. With `keep`, the frames so far are written."""


class RenderControls(Protocol):
    """The flags are those of `particles render` or `particles export`, whichever writes the file."""

    @property
    def job(self) -> RenderStatus | None:
        """The latest one."""

    def replaced_by(self, path: Path, **flags: Any) -> Path | None:
        """A file that such a render would replace."""

    def start(self, document: Document, path: Path, **flags: Any) -> None: ...

    def preview(self, document: Document, **flags: Any) -> None:
        """Render a sheet that is only for looking at."""


class InputControls(Protocol):
    """The scene's sound, and the live sources."""

    live: LiveInputs
    muted: bool  # in the window only

    @property
    def sound(self) -> Sound | None:
        """That of the running scene."""

    @property
    def tracks(self) -> tuple[Track, ...]:
        """Those of the running scene, bindings included."""

    def stop_recording(self, document: Document) -> None:
        """Put the recording into the scene, if one is being made."""


class Controls(Status, Protocol):
    """A request that fails raises a `ParticlesError`, and the app runs on."""

    document: Document  # edit it, or replace it with another; the next frame follows
    history: History
    navigation: Navigation  # the user's orbit, pan and zoom, on top of the scene's camera
    pointer: Pointer | None
    paused: bool
    time_scale: float
    margins: tuple[int, int, int, int]  # the pixels that panels cover at the left, top, right and bottom
    solo: frozenset[int]  # if any, only these emitters are drawn
    messages: list[str | ParticlesError]  # things to tell the user; the overlay takes them out

    @property
    def playback(self) -> PlaybackControls: ...

    @property
    def renders(self) -> RenderControls: ...

    @property
    def inputs(self) -> InputControls: ...

    def step_once(self) -> None: ...

    def restart(self) -> None: ...

    def switch(self, interop: str, sync: str) -> None: ...

    def toggle_log(self) -> None:
        """Start recording frame times to a new file, or stop. A message says where it went; likewise below."""

    def toggle_video(self) -> None: ...

    def save_screenshot(self) -> None: ...

    def save_snapshot(self) -> None: ...

    def open_snapshot(self, path: Path) -> None: ...
