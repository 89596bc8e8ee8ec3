"""The running application: it plays the document's scene, and does what the overlay asks (see ui/controls.py)."""

import logging
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, nullcontext, suppress
from operator import call
from pathlib import Path

import moderngl
import pyopencl as cl

from particles.app.changes import describe_change
from particles.app.count_governor import CountGovernor, has_budget, has_gas_budget
from particles.app.full_count import FullCountWrites
from particles.app.inputs import Inputs
from particles.app.logs import Logs
from particles.app.options import Options
from particles.app.outputs import Outputs, fresh_path
from particles.app.pacing import Pacer
from particles.app.playback import WindowPlayback
from particles.app.player import Player
from particles.app.renders import Renders
from particles.app.scaler import NO_MARGINS, Scaler
from particles.app.stalls import StallGuard
from particles.app.waiter import Waiter
from particles.compute.devices import describe
from particles.editing.document import Document
from particles.editing.opening import open_source
from particles.errors import MachineError, ParticlesError
from particles.interop.link import Link
from particles.render.camera import View
from particles.runner.reloader import HotReloader
from particles.runner.runner import describe_failure, device_errors
from particles.scene.gas import GasGrid
from particles.scene.model import Scene
from particles.scene.systems import has_volume
from particles.solvers.base import Pointer, Saved
from particles.telemetry.record import FrameRecord

_FRAMES_BETWEEN_CHECKS = 64  # for the solvers' notices
_SETTLING_FRAMES = 3  # after a change; they allocate and compile
_STALLING_MS = 80.0  # of a frame's steps; past it, the overlay is redrawn while they run
_SEEK = "seek"  # the event of a frame whose time went into seeking
_UNGUARDED = nullcontext()

_log = logging.getLogger(__name__)


class Application:
    """A document being played and edited. With a `waiter`, the window stays alive through whatever takes long."""

    def __init__(
        self,
        gl: moderngl.Context,
        link: Link,
        size: tuple[int, int],
        document: Document,
        options: Options,
        saved: Saved | None = None,
        waiter: Waiter | None = None,
    ) -> None:
        self.document = self._followed = document
        self._opened_at: Saved | None = None  # the state of a snapshot that has just become the document
        self.pointer: Pointer | None = None
        self.paused = False
        self.time_scale = 1.0
        self.margins = NO_MARGINS
        self.solo: frozenset[int] = frozenset()
        self.messages: list[str | ParticlesError] = []
        self.logs = Logs()
        self.history = self.logs.history
        self._options = options
        self._pacer = Pacer(lockstep=not options.realtime)
        self._requested_steps = 0
        self.failure = ""  # a device error that has stopped the scene
        self._opening = False  # another document's scene is on its way
        self._waiter = waiter
        self._postponed: list[Callable[[], None]] = []  # what the overlay asked for during a stall
        self._notices: list[str] = []
        self._health: dict[str, tuple[float, str]] = {}
        self._count_governor = CountGovernor()
        self._typical_from = _SETTLING_FRAMES  # the first frame that says how fast the running scene is
        # Where the overlay can ask whether to trust a scene's code, the scene starts without it.
        first = (
            document.scene.without_code()
            if options.attended and document.scene.needs_trust and not saved
            else document.scene
        )
        with ExitStack() as stack:
            self.player = stack.enter_context(
                Player(gl, link, first, size, self._record, saved, waiter.run if waiter else call)
            )
            stack.callback(self.logs.close)
            self.scaler = stack.enter_context(Scaler(self.player, options))
            self.playback = WindowPlayback(self.player, self._pacer, options)
            self._writes = FullCountWrites(self.playback)
            self.inputs = stack.enter_context(closing(Inputs(self.player.runner, options, self.messages.append)))
            self.outputs = Outputs(self.player, self.scaler, self.messages.append)
            stack.callback(self.outputs.close)
            self.renders = Renders(self.player.engine, options, self.messages.append)
            stack.callback(self.renders.close)
            self.guard = guard = waiter and stack.enter_context(StallGuard(waiter, self.player, self.scaler))
            self._reloader = HotReloader(self.player.runner, first, self._on_restart, guard.run if guard else call)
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
        while self._postponed:
            try:
                self._request(self._postponed.pop(0))
            except ParticlesError as error:
                self.messages.append(error)
        opened, self._followed = self.document is not self._followed, self.document
        reread = not self._options.headless and self.document.poll()
        saved, self._opened_at = self._opened_at, None
        if opened:
            self._count_governor = CountGovernor()
            self._opening = True
            self._note(f"scene: {self.document.title}")
        self._reloader.want(self._count_governor.apply(self.document.scene), reread=reread, restart=opened, saved=saved)
        if reread:
            if self.guard:
                self.guard.hold_picture()
            self.player.renderer.reload()
        before = self.player.engine.scene
        self.playback.before_edit()
        if self.playback.finishing or not self._reloader.follow():
            return reread
        self.playback.after_edit(paused=self.paused)
        self._writes.after_edit()
        if self.failure:
            self.player.timer.restart()  # raises if the device is lost for good
            self.failure = ""
        self._changed_from(before)
        return True

    def steer(self, scene: Scene) -> None:
        """A program's edit. It applies at once, and is neither a step to undo nor a reason to ask about saving."""
        before = self.player.engine.scene
        if self._reloader.apply_now(scene):
            self._changed_from(before)
        self.document.steer(scene)

    def draw(self, framebuffer: moderngl.Framebuffer, size: tuple[int, int]) -> None:
        """Simulate and draw one frame. In a window, a device error stops the scene and leaves the overlay working."""
        player, guard = self.player, self.guard
        player.timer.record.scene = self.document.title
        if self.failure:
            framebuffer.clear()
            return
        player.engine.pointer, player.viewport.solo = self.pointer, self.solo
        self.scaler.margins = NO_MARGINS if self.video_path else self.margins
        if guard and (self._reloader.busy or self._reloader.precompiling):
            guard.expect_stalls()
        self.inputs.begin_frame(self.document)
        try:
            if self.playback.pursue(guard.run if guard else call, paused=self.paused):
                self._note(_SEEK)
                self.inputs.play(0.0)
                if self.playback.holds_picture and self.scaler.can_repeat(size):
                    self.scaler.draw_as_shown(framebuffer)
                    return
            with guard.frame() if guard and guard.frames_left and self._options.realtime else _UNGUARDED:
                steps = self._steps_due()
                self.inputs.drive(self.document, steps, paused=self.paused)
                self.scaler.frame(framebuffer, size, steps, self._pacer.extrapolation, kept=bool(self.video_path))
            still = self.paused or self.playback.reached is not None
            self.inputs.play(0.0 if still else self.time_scale, self._pacer.extrapolation)
            self.outputs.after_frame(framebuffer, self.inputs.playhead)
            self._postponed += self._writes.take_ready()
            if (frame := player.timer.record.frame) % _FRAMES_BETWEEN_CHECKS == 0:
                player.runner.check(wait=False)
                if frame == _FRAMES_BETWEEN_CHECKS and not self._options.headless:
                    self._reloader.precompile()
        except (cl.Error, MachineError) as error:
            self.fail(error)

    def fail(self, error: cl.Error | MachineError) -> None:
        """The device has failed. Put the user's edits on disk, stop the scene, and say what happened."""
        self.player.timer.abandon()
        if self.failure:
            return
        self.document.save_draft()
        cause = str(error) if isinstance(error, MachineError) else describe_failure(self.player.link.device, error)
        edits = " Your edits are kept in a recovery draft, which the next start offers." * self.document.dirty
        if not self._options.attended:
            if edits:  # said apart, since a lost device fails again in closing, and that error replaces this one
                _log.warning(edits.strip())
            raise MachineError(cause) from error
        self.failure = f"{cause}\nThe scene has stopped.{edits} If Restart doesn't help, save and open particles again."
        _log.warning(self.failure)  # a driver's reset may have taken the window with it

    @property
    def at_rest(self) -> bool:
        """Whether the picture would stay the same without input."""
        waiting = self._requested_steps or self.playback.reached is not None or self.inputs.live.any_on
        waiting = waiting or bool(self._writes.waiting)
        return bool((self.paused and not waiting) or self.failure) and not (
            self.video_path or self._postponed or (self.player.engine.warming_up and not self.failure)
        )

    def rest(self) -> None:
        """The loop slept: that time isn't to be caught up, and isn't a slow frame."""
        self._pacer.hold()
        self.inputs.play(0.0)
        self.player.timer.drain()  # or the last rows would stay off the disk for as long as the pause lasts
        self.player.timer.leave_out()
        self.player.timer.record.event = self.player.timer.record.event or "paused"

    def finish(self) -> None:
        """The last frame has been drawn: announce whatever the solvers still have to say."""
        self.inputs.stop_recording(self.document)
        if not self.failure:
            self.player.runner.check()

    def close(self) -> None:
        try:
            self.player.timer.drain()
        finally:
            self._cleanup.close()

    # What follows is ui.controls.Controls.

    @property
    def time(self) -> float:
        return self.playback.time

    @property
    def particles(self) -> int | None:
        return self.history.latest.particles if self.history.latest else None

    @property
    def gas_grid(self) -> GasGrid | None:
        scene = self.player.engine.scene
        return GasGrid.of(scene.gas) if has_volume(scene) else None

    @property
    def count(self) -> int:
        return self.player.runner.count

    @property
    def view(self) -> View:
        return self.player.viewport.view

    @property
    def problem(self) -> str:
        return self.failure or self._reloader.problem

    @property
    def compiling(self) -> bool:
        return self._reloader.busy or bool(self._waiter and self._waiter.stalled)

    @property
    def notices(self) -> list[str]:
        if self._engine_is_free:
            with suppress(cl.Error):  # the frame will meet it too, and report it
                self._notices = self.player.engine.notices()
        return self._notices

    @property
    def health(self) -> dict[str, tuple[float, str]]:
        if self._engine_is_free:
            engine = self.player.engine
            with suppress(cl.Error):
                self._health = {name: (value, engine.health_unit(name)) for name, value in engine.health().items()}
        return self._health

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
        self._request(self._restart)

    def switch(self, interop: str, sync: str) -> None:
        self._request(lambda: self._switch(interop, sync))

    def toggle_log(self) -> None:
        self._request(self._toggle_log)

    def save_screenshot(self) -> None:
        self._write(lambda: self.outputs.save_screenshot(self.document.title))

    def toggle_video(self) -> None:
        self._write(lambda: self.outputs.toggle_video(self.document.title))

    def save_snapshot(self) -> None:
        self._write(lambda: self.outputs.save_snapshot(self.document.title))

    def open_snapshot(self, path: Path) -> None:
        self.document, self._opened_at = open_source(path)

    @property
    def _engine_is_free(self) -> bool:
        return not (self.failure or (self._waiter and self._waiter.redrawing))

    def _request(self, action: Callable[[], None]) -> None:
        """Do something that needs the device: now, or after the stall that the overlay is being drawn in."""
        if self._waiter and self._waiter.redrawing:
            self._postponed.append(action)
            return
        with device_errors(self.player.link.device):
            action()

    def _write(self, write: Callable[[], None]) -> None:
        if self._count_governor.restore(self.document.scene) or self._writes.waiting:
            self.messages.append("Replaying with the scene's whole budget, for the file.")
            self._writes.wait_for_full_count(write)
        else:
            self._request(write)

    def _restart(self) -> None:
        self._reloader.want(self._count_governor.apply(self.document.scene), restart=True)
        self._note("restart")

    def _on_restart(self) -> None:
        self.player.renderer.clear_trails()
        self.playback.stop_seeking()
        if self._opening:
            self._opening = False
            self.playback.loop.reset()
            self.navigation.reset()
            self.scaler.start_afresh()

    def _switch(self, interop: str, sync: str) -> None:
        self.player.link.switch(interop, sync)
        self._note(f"transport: {'/'.join(self.mode)}")

    def _toggle_log(self) -> None:
        self.player.timer.drain()
        if log := self.logs.log:
            self.logs.stop_log()
            self.messages.append(f"Saved {log.frames:,} frames to {log.path}")
        else:
            self._start_log(fresh_path(self.document.title, ".csv"))
            self.messages.append(f"Recording frame times to {self.log_path}")

    def _changed_from(self, before: Scene) -> None:
        self._note(describe_change(before, self.player.engine.scene))
        self._typical_from = self.player.timer.record.frame + _SETTLING_FRAMES
        if self.guard:
            self.guard.expect_stalls()

    def _adapt_count(self, record: FrameRecord) -> None:
        scene, governor = self.document.scene, self._count_governor
        if self.video_path or record.frame < self._typical_from or not has_budget(scene):
            return
        if governor.add(record, drawing_counts=not self.scaler.can_shrink):
            self._typical_from = self.player.timer.record.frame + _SETTLING_FRAMES
            what, key = ("gas's cells", "gas.resolution") if has_gas_budget(scene) else ("scene's particles", "a count")
            news = f"Running {governor.share:.0%} of the {what}, to stay interactive. Set {key} to choose."
            if governor.share == 1:
                news = f"That was no faster, so all of the {what} are running again."
            self.messages.append(news)
            _log.warning(news)

    def _start_log(self, path: Path) -> None:
        options = self._options
        run = {
            "scene": self.document.title,
            "vsync": options.vsync and not options.headless,
            "headless": options.headless,
            "lockstep": not options.realtime,
        }
        picture = {"size": "x".join(map(str, self.scaler.size)), "render_scale": self.scaler.setting}
        self.logs.start_log(path, run | self.player.setup() | picture)

    def _steps_due(self) -> int:
        if self.playback.reached is not None:
            return 0
        if self.paused:
            self._pacer.hold()
            steps, self._requested_steps = self._requested_steps, 0
            return steps
        scene = self.player.engine.scene
        return self.playback.limit(
            self._pacer.steps(time.perf_counter(), scene.step, self.time_scale * scene.time_scale)
        )

    def _note(self, event: str) -> None:
        record = self.player.timer.record
        record.event = " & ".join(filter(None, (record.event, event)))

    def _record(self, record: FrameRecord) -> None:
        sought = _SEEK in record.event.split(" & ")
        if record.steps and record.sim_ms and not sought:
            self._pacer.step_cost += 0.25 * (record.sim_ms / 1e3 / record.steps - self._pacer.step_cost)
        if not (self.paused or sought or self._reloader.busy or self._reloader.precompiling):
            self.scaler.learn(record)
            if self._options.adapts_count:
                self._adapt_count(record)
        if self.guard and (record.sim_ms or 0.0) > _STALLING_MS:
            self.guard.expect_stalls()
        try:
            self.logs.add(record)
        except MachineError as error:
            if not self._options.attended:
                raise
            self.messages.append(MachineError(f"Recording has stopped. {error}"))
            self.logs.abandon()
