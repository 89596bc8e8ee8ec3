"""The app as the overlay sees it, with no simulation behind it."""

from pathlib import Path

from particles.editing.document import Document
from particles.errors import MachineError
from particles.formats.sound import read_sound
from particles.formats.soundtrack import driven_keys
from particles.inputs.live import LiveInputs
from particles.render.camera import Navigation, View
from particles.runner.loop_range import LoopRange
from particles.scene.animation import Animation
from particles.scene.model import Scene
from particles.telemetry.history import History
from particles.telemetry.record import FrameRecord


class StandInPlayback:
    """Its seeks arrive at once."""

    first_time, reached, catching_up = 0.0, None, False

    def __init__(self, app):
        self._app, self.loop, self.cached = app, LoopRange(), []

    def seek(self, seconds):
        step = self._app.document.scene.step
        self._app.time = max(round(seconds / step), 0) * step


class StandInRenders:
    job = None

    def __init__(self):
        self.started = []

    def replaced_by(self, path, **_):
        return path if path.exists() else None

    def start(self, document, path, **flags):
        self.started.append((path, flags))


class StandInInputs:
    """The live sources are the real ones."""

    def __init__(self, app):
        self._app, self.live, self.muted = app, LiveInputs(), False
        self.live.osc_address = "127.0.0.1", 0  # any free port

    @property
    def sound(self):
        path = self._app.document.scene.timeline.sound
        return path and read_sound(path)

    @property
    def tracks(self):
        return Animation(self._app.document.scene, driven_keys(self._app.document.scene)).tracks

    def stop_recording(self, document):
        if self.live.recording:
            self.live.stop_recording(document)


class StandIn:
    device, gl_renderer, renderer = "A device", "A renderer", "splat"
    render_scale, gas_grid = 1.0, None
    device_memory, particles, count = 48 * 2**20, 123_456, 250_000

    def __init__(self, document=None):
        self.document = document or Document(Scene().with_trust())
        self.history, self.navigation = History(), Navigation()
        self.pointer, self.paused, self.time_scale, self.time = None, False, 1.0, 0.0
        self.problem, self.compiling = "", False
        self.messages, self.notices, self.health = [], [], {}
        self.modes = [("gl-sharing", "fence"), ("gl-sharing", "finish"), ("copy", "finish")]
        self.mode = self.modes[0]
        self.log_path = self.video_path = None
        self.size = (1280, 720)
        self.requests, self.inputs = [], StandInInputs(self)
        self.margins, self.solo = (0, 0, 0, 0), frozenset()
        self.playback, self.renders = StandInPlayback(self), StandInRenders()

    @property
    def view(self):
        left, top, right, bottom = self.margins
        size = self.size[0] - left - right, self.size[1] - top - bottom
        return View.of(self.navigation.apply(self.document.scene.camera), self.time, size)

    def add_frames(self, count, milliseconds):
        spans = [
            ("opencl", "sim", "update", 0, round(milliseconds * 5e5)),
            ("opengl", "draw", "bloom", 0, 10**6),
        ]
        for frame in range(count):
            times = {"sim_ms": milliseconds / 2, "sync_ms": None, "draw_ms": 1.0, "cpu_ms": 0.5}
            self.history.add(FrameRecord(frame, milliseconds, 0, spans=spans, **times))

    def step_once(self):
        self.requests.append("step")

    def restart(self):
        self.requests.append("restart")

    def switch(self, interop, sync):
        self.mode = interop, sync

    def toggle_log(self):
        self.log_path = None if self.log_path else Path("frames.csv")

    def toggle_video(self):
        self.video_path = None if self.video_path else Path("video.mp4")

    def save_screenshot(self):
        self.requests.append("screenshot")

    def save_snapshot(self):
        raise MachineError("The disk is full.")

    def open_snapshot(self, path):
        self.document = Document(self.document.scene, path.stem)
