"""One run of a scene for an offline render: which steps each frame takes, and the pictures that make it up."""

from collections.abc import Iterator
from fractions import Fraction

import moderngl

from particles.capture.encoder_queue import Layers
from particles.capture.layers import LayerRenderer
from particles.capture.progress import JobProgress
from particles.capture.shot import Shot
from particles.interop import Link
from particles.render.camera import View
from particles.render.framing import Framing
from particles.render.trails import has_trails
from particles.runner.runner import Runner
from particles.runner.viewport import Viewport
from particles.scene.view import Camera, Render
from particles.solvers.engine import Engine

_SLACK = 1e-6  # of a step: 1/60 as a float is a little more or less than a frame at 60 a second


class RenderRun:
    """Goes through every frame from 0, shown or not, so that no frame depends on where the render began.

    It takes `runner` over, and closes it when it is released.
    """

    view: View  # at the start of the latest frame, whether that was exposed or skipped

    def __init__(
        self, runner: Runner, gl: moderngl.Context, link: Link, shot: Shot, framing: Framing | None = None
    ) -> None:
        self.runner = runner
        self._frame = 0  # the next one
        self._gl, self._shot = gl, shot
        self._viewport = Viewport(runner, gl, link, shot.drawn_size, transparent=shot.transparent)
        self._viewport.blurs_motion = shot.blur_samples == 1  # or the samples do it
        self._layers = LayerRenderer(runner, gl, link, shot) if shot.passes or shot.maps else None
        self._leads: dict[Runner, int] = {}  # other runs that show in the same picture, and their steps ahead
        self._viewports = [self._viewport, *([self._layers.viewport] if self._layers else [])]
        for viewport in self._viewports:
            viewport.framing = framing
        self._began, self._first_step = runner.engine.time, runner.engine.steps
        self._time_scale = Fraction(runner.engine.scene.time_scale)
        self._leaves_trails = has_trails(runner.engine.scene)

    @property
    def settings(self) -> Render:
        """The picture's settings in the next frame."""
        return self.runner.engine.scene_at(
            self._began + float(self._shot.time_of(self._frame) * self._time_scale)
        ).render

    @property
    def layers(self) -> Layers:
        """Those of the frame that was last exposed."""
        return self._layers.layers if self._layers else {}

    def overlap(self, other: Runner, lead: int) -> None:
        """Show another run's particles too, as they are that many steps later. This takes `other` over."""
        self._leads[other] = lead
        for viewport in self._viewports:
            viewport.others.append(other)

    def stagger(self, progress: JobProgress) -> None:
        """Let the overlapping runs take their leads."""
        for done in progress.track("Starting the loop", range(max(self._leads.values(), default=0)), "steps"):
            for other, lead in self._leads.items():
                other.step(int(done < lead))

    def arrive(self) -> Engine:
        """Take the steps up to the next frame's start, and return the engine."""
        self.runner.step(self._first_step + self._steps_to(self._shot.time_of(self._frame)) - self.runner.engine.steps)
        return self.runner.engine

    def expose(self, *, with_layers: bool = True) -> Iterator[moderngl.Texture]:
        """The next frame's pictures, one for each motion-blur sample, in linear light. Each replaces the one before."""
        layers = self._layers if with_layers else None
        samples = [(moment, -1) for moment in self._shot.moments(self._frame)]
        readings = [(moment, index) for index, moment in enumerate(layers.moments(self._frame) if layers else ())]
        for moment, reading in sorted(samples + readings):
            if layers and reading >= 0:
                layers.read(self._advance(layers.viewport, moment, drawn=False), first=not reading)
            else:
                self._advance(self._viewport, moment, drawn=True)
                self._viewport.gather()
                yield self._viewport.renderer.light()
        self._frame += 1

    def skip(self) -> None:
        """Pass over the next frame. It is drawn only if later ones show its trails."""
        if self._leaves_trails:
            for _ in self.expose(with_layers=False):
                self._gl.finish()
        else:
            for moment in self._shot.moments(self._frame):
                # It is begun all the same, since the choice of renderer depends on the last one.
                self._advance(self._viewport, moment, drawn=False)
            self._frame += 1
        self.runner.runtime.finish()

    def release(self) -> None:
        if self._layers:
            self._layers.release()
        self._viewport.close()
        for runner in (self.runner, *self._leads):
            runner.close()

    def _steps_to(self, shown: Fraction) -> int:
        return int(shown * self._time_scale / self.runner.engine.scene.step + _SLACK)

    def _advance(self, viewport: Viewport, shown: Fraction, *, drawn: bool) -> float:
        """Returns the seconds by which that moment lies after the last step."""
        engine, step, moment = self.runner.engine, self.runner.engine.scene.step, shown * self._time_scale
        steps = self._steps_to(shown)
        extrapolation = float(moment - steps * step) if moment / step - steps > _SLACK else 0.0
        orbit_time = None
        if self._shot.fade:
            orbit_time = self._looped_orbit_time(engine.scene_at(self._began + float(moment)).camera, shown)
        for other, lead in self._leads.items():
            other.step(steps + lead - other.engine.steps)
        viewport.advance(self._first_step + steps - engine.steps, extrapolation, orbit_time=orbit_time, drawn=drawn)
        if viewport is self._viewport and shown == self._shot.time_of(self._frame):
            self.view = viewport.view
        return extrapolation

    def _looped_orbit_time(self, camera: Camera, moment: Fraction) -> float | None:
        """In a loop, the orbit runs at the nearest speed that makes whole turns, which may be none."""
        shot = self._shot
        turns = camera.orbit * float(len(shot.frames) / shot.fps) / 360
        start = shot.time_of(shot.frames.start)
        return (
            self._began / self._time_scale + float(start) + float(moment - start) * round(turns) / turns
            if turns
            else None
        )
