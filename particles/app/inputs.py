"""The window's sound and its live inputs, frame by frame."""

import time
from collections.abc import Callable

from particles.app.options import Options
from particles.editing.document import Document
from particles.errors import MachineError, ParticlesError, SceneError
from particles.formats.sound import Sound
from particles.formats.soundtrack import Soundtrack
from particles.inputs.follower import Playhead, SpeedGauge
from particles.inputs.live import LiveInputs
from particles.inputs.speakers import Speakers
from particles.runner.runner import Runner
from particles.scene.animation import Track


class Inputs:
    """A source that the options ask for must open. Anything that fails later is told, and the scene runs on."""

    def __init__(self, runner: Runner, options: Options, tell: Callable[[str | ParticlesError], None]) -> None:
        self.live = LiveInputs()
        self.muted = options.mute or not options.realtime
        self.playhead: Playhead | None = None  # in the latest frame
        self._runner, self._tell = runner, tell
        self._speakers, self._gauge = Speakers(), SpeedGauge()
        self.live.osc_address = options.osc or self.live.osc_address
        try:
            self.live.switch("osc", bool(options.osc))
            self.live.switch("midi", options.midi)
            self.live.switch("microphone", options.microphone)
        except MachineError:
            self.live.close()
            raise

    @property
    def tracks(self) -> tuple[Track, ...]:
        """Those of the running scene, bindings included."""
        return self._runner.engine.tracks

    @property
    def sound(self) -> Sound | None:
        """That of the running scene."""
        return self._runner.engine.prepared.sound

    def begin_frame(self, document: Document) -> None:
        """Take in what has arrived. Until `drive`, live bindings have no effect, so that a seek replays the scene."""
        self.live.let_go(self.tracks)
        try:
            if self.live.any_on:
                self.live.poll(document.scene)
        except ParticlesError as error:
            self._tell(error)

    def drive(self, document: Document, steps: int, *, paused: bool) -> None:
        """Let the live inputs act on the steps that this frame is about to take."""
        engine = self._runner.engine
        if self.live.recording and (self.live.has_jumped_back(engine.time) or not self.live.any_on):
            self.stop_recording(document)
        if not self.live.any_on or engine.warming_up:
            return
        end = engine.time + steps * engine.scene.step
        if self.live.drive(self.tracks, engine.time, end, engine.scene.time_scale, paused=paused):
            self._runner.timeline.disturb()
        if not steps:
            engine.refresh()

    def play(self, speed: float, extrapolation: float = 0.0) -> None:
        """Keep the sound in step with a scene that is meant to run at that speed."""
        engine, track = self._runner.engine, Soundtrack.of(self._runner.engine.scene)
        position = (engine.time + extrapolation) / engine.scene.time_scale
        speed = self._gauge.measure(time.perf_counter(), position, 0.0 if engine.warming_up else speed)
        self.playhead = Playhead(track, position, speed) if track else None
        try:
            self._speakers.follow(None if self.muted else self.playhead)
        except ParticlesError as error:
            self.muted = True
            self._tell(f"{error} The scene plays on without its sound.")

    def stop_recording(self, document: Document) -> None:
        """Put the recording into the scene, if one is being made."""
        if not self.live.recording:
            return
        try:
            recorded = self.live.stop_recording(document)
        except ParticlesError as error:
            self._tell(SceneError(f"The recording doesn't fit into the scene. It joins the next one. {error}"))
            return
        self._tell(
            "The recording is on the timeline now. Its bindings are muted, so that it plays."
            if recorded
            else "Nothing was recorded: no live binding had any input while the scene played."
        )

    def close(self) -> None:
        self._speakers.close()
        self.live.close()
