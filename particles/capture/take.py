"""One run of a scene in front of the camera."""

from collections.abc import Iterator
from fractions import Fraction

import moderngl

from particles.capture.shot import Shot
from particles.compute.runtime import Runtime
from particles.interop import Link
from particles.render.camera import View
from particles.render.renderer import Renderer
from particles.scene.view import Camera, Render
from particles.solvers.base import Saved
from particles.solvers.counts import count_of
from particles.solvers.engine import Engine, Prepared

_SLACK = 1e-6  # of a step: 1/60 as a float is a little more or less than a frame at 60 a second


class Take:
    """Goes through every frame from 0, shown or not, so that no frame depends on where the filming began."""

    def __init__(
        self, gl: moderngl.Context, link: Link, runtime: Runtime, prepared: Prepared, saved: Saved | None, shot: Shot
    ) -> None:
        self._frame = 0  # the next one
        self._engine = Engine(runtime, prepared, saved)
        self._gl, self._shot = gl, shot
        self._renderer = Renderer(gl, link, runtime, shot.drawn_size, shot.transparent)
        self._began, self._first_step = self._engine.time, self._engine.steps
        self._count = count_of(prepared.scene)
        self._shown = Fraction(0)
        keyed = any(keys.target == "render.trails" and not keys.muted for keys in prepared.scene.keyframe)
        self._leaves_trails = keyed or bool(prepared.scene.render.trails)

    @property
    def settings(self) -> Render:
        """The next frame's."""
        return self._engine.scene_at(self._began + float(self._frame / self._shot.fps)).render

    def expose(self) -> Iterator[moderngl.Texture]:
        """The next frame's pictures, in linear light. Each lasts until the one after it is asked for."""
        for moment in self._shot.moments(self._frame):
            self._advance(moment, draw=True)
            yield self._renderer.light()
        self._frame += 1

    def skip(self) -> None:
        """Pass over the next frame. It is drawn only if later ones show its trails."""
        if self._leaves_trails:
            for _ in self.expose():
                self._gl.finish()
        else:
            for moment in self._shot.moments(self._frame):
                self._advance(moment, draw=False)
            self._frame += 1
        self._engine.runtime.finish()

    def release(self) -> None:
        self._renderer.close()
        self._engine.close()

    def _advance(self, moment: Fraction, *, draw: bool) -> None:
        engine, step, time = self._engine, self._engine.scene.step, self._began + float(moment)
        steps = int(moment / step + _SLACK)
        lead = moment - steps * step if moment / step - steps > _SLACK else 0.0
        scene = engine.scene_at(time)
        view = View.of(scene.camera, self._orbit_time(scene.camera, moment), self._shot.drawn_size)
        # Skipped frames begin too, since the choice of renderer leans towards the last one.
        target = self._renderer.begin(scene, view, self._count, lead, float(moment - self._shown))
        engine.step(self._first_step + steps - engine.steps, target if draw else None)
        self._shown = moment
        if draw:
            self._renderer.gather(engine.clouds())

    def _orbit_time(self, camera: Camera, moment: Fraction) -> float:
        """In a loop, the orbit runs at the nearest speed that makes whole turns, which may be none."""
        shot = self._shot
        turns = camera.orbit * float(len(shot.frames) / shot.fps) / 360
        if not (shot.fade and turns):
            return self._began + float(moment)
        start = shot.frames.start / shot.fps
        return self._began + float(start) + float(moment - start) * round(turns) / turns
