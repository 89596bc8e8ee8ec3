"""The running app, as the overlay sees it: see ui/controls.py."""

import time
from contextlib import ExitStack
from pathlib import Path

import moderngl
import pyopencl as cl

from particles.app.changes import describe_change
from particles.app.logs import Logs
from particles.app.options import Options
from particles.app.outputs import Outputs, fresh_path
from particles.app.pacing import Pacer
from particles.app.player import Player
from particles.app.scaler import Scaler
from particles.compute.devices import describe
from particles.editing.document import Document
from particles.editing.opening import open_source
from particles.errors import MachineError, ParticlesError
from particles.interop.link import Link
from particles.render.camera import View
from particles.runner.reloader import HotReloader
from particles.solvers.base import Pointer, Saved
from particles.telemetry.record import FrameRecord

_FRAMES_BETWEEN_CHECKS = 64  # for the solvers' notices


class Application:
    def __init__(
        self,
        gl: moderngl.Context,
        link: Link,
        size: tuple[int, int],
        document: Document,
        options: Options,
        saved: Saved | None = None,
    ) -> None:
        self.document = self._followed = document
        self._opened_at: Saved | None = None  # the state of a snapshot that has just become the document
        self.pointer: Pointer | None = None
        self.paused = False
        self.time_scale = 1.0
        self.messages: list[str | ParticlesError] = []
        self.logs = Logs()
        self.history = self.logs.history
        self._options = options
        self._pacer = Pacer(options.lockstep or options.headless)
        self._requested_steps = 0
        self._failure = ""  # a device error that has stopped the scene
        # Where the overlay can ask whether to trust a scene's code, the scene starts without it.
        first = (
            document.scene.without_code()
            if options.attended and document.scene.needs_trust and not saved
            else document.scene
        )
        with ExitStack() as stack:
            self.player = stack.enter_context(Player(gl, link, first, size, self._record, saved))
            stack.callback(self.logs.close)
            self.scaler = stack.enter_context(Scaler(self.player, options))
            self.outputs = Outputs(self.player, self.scaler, self.messages.append)
            stack.callback(self.outputs.close)
            self._reloader = HotReloader(self.player.runner, first, self.player.renderer.clear_trails)
            stack.callback(self._reloader.close)
            if options.log:
                self._start_log(options.log)
            if options.trace:
                self.logs.start_trace(options.trace)
            self._cleanup = stack.pop_all()
        self.navigation = self.player.viewport.navigation
        self.device, self.gl_renderer = describe(link.device), gl.info["GL_RENDERER"]

    def follow_edits(self) -> bool:
        """Bring the running scene up to the document's. Returns whether there is anything new to show."""
        opened, self._followed = self.document is not self._followed, self.document
        reread = not self._options.headless and self.document.poll()
        saved, self._opened_at = self._opened_at, None
        self._reloader.want(self.document.scene, reread=reread, restart=opened, saved=saved)
        if reread:
            self.player.renderer.reload()
        if opened:
            self.navigation.reset()
            self.scaler.start_afresh()
            self._note(f"scene: {self.document.title}")
        before = self.player.engine.scene
        if not self._reloader.follow():
            return reread
        self._failure = ""
        self._note(describe_change(before, self.player.engine.scene))
        return True

    def draw(self, framebuffer: moderngl.Framebuffer, size: tuple[int, int]) -> None:
        """Simulate and draw one frame. In a window, a device error stops the scene and leaves the overlay working."""
        player = self.player
        player.timer.record.scene = self.document.title
        if self._failure:
            framebuffer.clear()
            return
        player.engine.pointer = self.pointer
        try:
            self.scaler.frame(
                framebuffer, size, self._steps_due(), self._pacer.extrapolation, kept=bool(self.video_path)
            )
            self.outputs.after_frame(framebuffer)
        except (cl.Error, MachineError) as error:
            cause = str(error) if isinstance(error, MachineError) else f"{self.device} failed: {error}."
            if not self._options.attended:
                raise MachineError(cause) from error
            self._failure = (
                f"{cause}\nThe scene has stopped. Your edits are kept: save them, or lower the count and restart."
            )
        frame = player.timer.record.frame
        if frame % _FRAMES_BETWEEN_CHECKS == 0 and not self._failure:
            player.runner.check(wait=False)
            if frame == _FRAMES_BETWEEN_CHECKS and not self._options.headless:
                self._reloader.precompile()

    @property
    def at_rest(self) -> bool:
        """Whether the picture would stay the same without input."""
        return bool((self.paused and not self._requested_steps) or self._failure) and not (
            self.video_path or self.player.engine.warming_up
        )

    def rest(self) -> None:
        """The loop slept: that time isn't to be caught up, and isn't a slow frame."""
        self._pacer.hold()
        self.player.timer.drain()  # or the last rows would stay off the disk for as long as the pause lasts
        self.player.timer.leave_out()
        self.player.timer.record.event = self.player.timer.record.event or "paused"

    def finish(self) -> None:
        """The last frame has been drawn: announce whatever the solvers still have to say."""
        if not self._failure:
            self.player.runner.check()

    def close(self) -> None:
        try:
            self.player.timer.drain()
        finally:
            self._cleanup.close()

    # What follows is ui.controls.Controls.

    @property
    def time(self) -> float:
        return self.player.engine.time

    @property
    def particles(self) -> int | None:
        return self.history.latest.particles if self.history.latest else None

    @property
    def count(self) -> int:
        return self.player.runner.count

    @property
    def view(self) -> View:
        return self.player.viewport.view

    @property
    def problem(self) -> str:
        return self._failure or self._reloader.problem

    @property
    def compiling(self) -> bool:
        return self._reloader.busy

    @property
    def notices(self) -> list[str]:
        return self.player.engine.notices()

    @property
    def health(self) -> dict[str, tuple[float, str]]:
        engine = self.player.engine
        figures = {} if self._failure else engine.health()
        return {name: (value, engine.health_unit(name)) for name, value in figures.items()}

    @property
    def device_memory(self) -> int:
        return self.player.runtime.allocated + self.player.renderer.device_bytes + self.scaler.device_bytes

    @property
    def renderer(self) -> str:
        return self.player.renderer.name

    @property
    def render_scale(self) -> float:
        return self.scaler.scale

    @property
    def mode(self) -> tuple[str, str]:
        return self.player.link.interop, self.player.link.sync

    @property
    def modes(self) -> list[tuple[str, str]]:
        return list(self.player.link.modes)

    @property
    def log_path(self) -> Path | None:
        return self.logs.log.path if self.logs.log else None

    @property
    def video_path(self) -> Path | None:
        return self.outputs.video_path

    def step_once(self) -> None:
        self.paused = True
        self._requested_steps += 1

    def restart(self) -> None:
        self._reloader.want(self.document.scene, restart=True)
        self._note("restart")

    def switch(self, interop: str, sync: str) -> None:
        self.player.link.switch(interop, sync)
        self._note(f"transport: {'/'.join(self.mode)}")

    def toggle_log(self) -> None:
        self.player.timer.drain()
        if log := self.logs.log:
            self.logs.stop_log()
            self.messages.append(f"Saved {log.frames:,} frames to {log.path}")
        else:
            self._start_log(fresh_path(self.document.title, ".csv"))
            self.messages.append(f"Recording frame times to {self.log_path}")

    def save_screenshot(self) -> None:
        self.outputs.save_screenshot(self.document.title)

    def toggle_video(self) -> None:
        self.outputs.toggle_video(self.document.title)

    def save_snapshot(self) -> None:
        self.outputs.save_snapshot(self.document.title)

    def open_snapshot(self, path: Path) -> None:
        self.document, self._opened_at = open_source(path)

    def _start_log(self, path: Path) -> None:
        options = self._options
        run = {
            "scene": self.document.title,
            "vsync": options.vsync and not options.headless,
            "headless": options.headless,
            "lockstep": options.lockstep or options.headless,
        }
        picture = {"size": "x".join(map(str, self.scaler.size)), "render_scale": self.scaler.setting}
        self.logs.start_log(path, run | self.player.setup() | picture)

    def _steps_due(self) -> int:
        if self.paused:
            self._pacer.hold()
            steps, self._requested_steps = self._requested_steps, 0
            return steps
        return self._pacer.steps(time.perf_counter(), self.player.engine.scene.step, self.time_scale)

    def _note(self, event: str) -> None:
        record = self.player.timer.record
        record.event = " & ".join(filter(None, (record.event, event)))

    def _record(self, record: FrameRecord) -> None:
        if record.steps and record.sim_ms:
            self._pacer.step_cost += 0.25 * (record.sim_ms / 1e3 / record.steps - self._pacer.step_cost)
        if not (self.paused or self._reloader.busy or self._reloader.precompiling):
            self.scaler.learn(record)
        try:
            self.logs.add(record)
        except MachineError as error:
            if not self._options.attended:
                raise
            self.messages.append(MachineError(f"Recording has stopped. {error}"))
            self.logs.abandon()
