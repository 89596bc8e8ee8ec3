"""What the overlay's buttons write: screenshots, videos and snapshots."""

import logging
import re
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path

import moderngl
import pyopencl as cl

from particles.app.offscreen import Offscreen
from particles.app.player import Player
from particles.app.scaler import Scaler
from particles.capture.recorder import Recorder
from particles.errors import MachineError, ParticlesError
from particles.files import atomic_write, check_writable, unused_path
from particles.formats.snapshot.file import write_snapshot
from particles.inputs.follower import Playhead

_log = logging.getLogger(__name__)


def fresh_path(title: str, suffix: str) -> Path:
    """A free name in the working folder, from the scene's title and the time."""
    stem = re.sub(r"[^\w-]+", "-", title).strip("-")[:60] or "particles"
    return unused_path(Path.cwd() / f"{stem}-{time.strftime('%Y%m%d-%H%M%S')}{suffix}")


def save_framebuffer(framebuffer: moderngl.Framebuffer, size: tuple[int, int], path: Path) -> None:
    from PIL import Image

    picture = Image.frombytes("RGB", size, framebuffer.read(viewport=(0, 0, *size)), "raw", "RGB", 0, -1)
    with atomic_write(path) as draft:
        picture.save(draft, "PNG")


class Outputs:
    """Videos and snapshots are written on other threads. `tell` is called with each outcome, for the user."""

    def __init__(self, player: Player, scaler: Scaler, tell: Callable[[str | ParticlesError], None]) -> None:
        self._player, self._scaler, self._tell = player, scaler, tell
        self._recorder: Recorder | None = None
        self._writer = ThreadPoolExecutor(1, "snapshot")
        self._unfinished: dict[Path, Future[None]] = {}

    @property
    def video_path(self) -> Path | None:
        return self._recorder.path if self._recorder else None

    def save_screenshot(self, title: str) -> None:
        """Save the latest frame, without the overlay."""
        path, surface = self._free_path(title, ".png"), Offscreen(self._player.gl, self._scaler.still_size)
        try:
            self._scaler.draw_still(surface.framebuffer)
            save_framebuffer(surface.framebuffer, surface.size, path)
        except cl.Error as error:
            raise MachineError(f"The picture can't be drawn at full size: {error}.") from error
        finally:
            surface.close()
        self._tell(f"Saved {path}")

    def save_snapshot(self, title: str) -> None:
        """Save the running scene, seen from where the user has moved the camera."""
        engine, path = self._player.engine, self._free_path(title, ".snapshot")
        scene = engine.scene.model_copy(update={"camera": self._player.viewport.navigation.apply(engine.scene.camera)})
        try:
            state = engine.save()
        except (cl.Error, MemoryError) as error:
            raise MachineError(
                f"The particles can't be copied from the device: {str(error) or 'no memory'}."
            ) from error
        self._report(path, self._writer.submit(write_snapshot, path, scene, state), lambda: f"Saved {path}")

    def toggle_video(self, title: str) -> None:
        if self._recorder:
            self._stop_video()
        else:
            path, sound = self._free_path(title, ".mp4"), self._player.engine.scene.timeline.sound
            self._recorder = Recorder(self._player.gl, path, self._scaler.size, with_sound=bool(sound))
            self._tell(f"Recording video to {self.video_path}")

    def after_frame(self, framebuffer: moderngl.Framebuffer, playhead: Playhead | None) -> None:
        """Record the frame, if a video is being made. Call this before the overlay is drawn."""
        if self._recorder and self._recorder.outcome.done():  # it ended without being stopped, so it has failed
            self._stop_video()
        elif self._recorder:
            self._recorder.add(time.perf_counter(), self._scaler.size, self._scaler.draw_again, playhead)
            framebuffer.use()

    def close(self) -> None:
        """Finish what is being written. Nobody reads messages any more, so they go to the terminal."""
        self._tell = _log.warning
        self._stop_video()
        wait(self._unfinished.values())
        self._writer.shutdown()

    def _stop_video(self) -> None:
        recorder, self._recorder = self._recorder, None
        if recorder:
            recorder.stop(time.perf_counter())
            self._report(recorder.path, recorder.outcome, lambda: _recorded(recorder))

    def _free_path(self, title: str, suffix: str) -> Path:
        """A name that no file has, not even one that is still being written."""
        self._unfinished = {path: work for path, work in self._unfinished.items() if not work.done()}
        path = fresh_path(title, suffix)
        while path in self._unfinished:
            path = unused_path(path.with_stem(f"{path.stem}-2"))
        check_writable(path)
        return path

    def _report(self, path: Path, work: Future[None], success: Callable[[], str]) -> None:
        self._unfinished[path] = work
        work.add_done_callback(lambda _: self._tell(MachineError(work.exception()) if work.exception() else success()))


def _recorded(recorder: Recorder) -> str:
    if not recorder.frames:
        return "The recording ended before its first frame."
    late = f" The encoder had no time for {recorder.dropped:,} more; `particles render` never drops one."
    return f"Saved {recorder.frames:,} frames to {recorder.path}." + late * bool(recorder.dropped)
