"""One run of a scene for an offline render: which steps each frame takes, and the pictures that make it up."""

from collections.abc import Iterator
from fractions import Fraction

import moderngl

from particles.capture.shot import Shot
from particles.interop import Link
from particles.render.trails import has_trails
from particles.runner.runner import Runner
from particles.runner.viewport import Viewport
from particles.scene.view import Camera, Render

_SLACK = 1e-6  # of a step: 1/60 as a float is a little more or less than a frame at 60 a second


class RenderRun:
    """Goes through every frame from 0, shown or not, so that no frame depends on where the render began.

    It takes `runner` over, and closes it when it is released.
    """

    def __init__(self, runner: Runner, gl: moderngl.Context, link: Link, shot: Shot) -> None:
        self.runner = runner
        self._frame = 0  # the next one
        self._gl, self._shot = gl, shot
        self._viewport = Viewport(runner, gl, link, shot.drawn_size, transparent=shot.transparent)
        self._viewport.blurs_motion = shot.blur_samples == 1  # or the samples do it
        self._began, self._first_step = runner.engine.time, runner.engine.steps
        self._time_scale = Fraction(runner.engine.scene.time_scale)
        self._leaves_trails = has_trails(runner.engine.scene)

    @property
    def settings(self) -> Render:
        """The picture's settings in the next frame."""
        return self.runner.engine.scene_at(self._began + float(self._frame / self._shot.fps * self._time_scale)).render

    def expose(self) -> Iterator[moderngl.Texture]:
        """The next frame's pictures, one for each motion-blur sample, in linear light. Each replaces the one before."""
        for moment in self._shot.moments(self._frame):
            self._advance(moment, drawn=True)
            self._viewport.gather()
            yield self._viewport.renderer.light()
        self._frame += 1

    def skip(self) -> None:
        """Pass over the next frame. It is drawn only if later ones show its trails."""
        if self._leaves_trails:
            for _ in self.expose():
                self._gl.finish()
        else:
            for moment in self._shot.moments(self._frame):
                self._advance(moment, drawn=False)  # begun all the same: the choice of renderer depends on the last one
            self._frame += 1
        self.runner.runtime.finish()

    def release(self) -> None:
        self._viewport.close()
        self.runner.close()

    def _advance(self, shown: Fraction, *, drawn: bool) -> None:
        engine, step, moment = self.runner.engine, self.runner.engine.scene.step, shown * self._time_scale
        steps = int(moment / step + _SLACK)
        extrapolation = moment - steps * step if moment / step - steps > _SLACK else 0.0
        orbit_time = None
        if self._shot.fade:
            orbit_time = self._looped_orbit_time(engine.scene_at(self._began + float(moment)).camera, shown)
        self._viewport.advance(
            self._first_step + steps - engine.steps, extrapolation, orbit_time=orbit_time, drawn=drawn
        )

    def _looped_orbit_time(self, camera: Camera, moment: Fraction) -> float | None:
        """In a loop, the orbit runs at the nearest speed that makes whole turns, which may be none."""
        shot = self._shot
        turns = camera.orbit * float(len(shot.frames) / shot.fps) / 360
        start = shot.frames.start / shot.fps
        return (
            self._began / self._time_scale + float(start) + float(moment - start) * round(turns) / turns
            if turns
            else None
        )
