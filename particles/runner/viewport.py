"""A camera and a renderer on a running scene."""

from collections.abc import Callable
from functools import partial

import moderngl

from particles.interop import Link
from particles.render.camera import Navigation, View
from particles.render.data_targets import DataTargets
from particles.render.framing import Framing
from particles.render.graphics import Size
from particles.render.renderer import Renderer
from particles.runner.runner import Runner
from particles.scene.view import Camera
from particles.solvers.drawable import Drawable, SplatTarget
from particles.solvers.volume import DeviceVolume

_INSTANT = 1e-5  # seconds over which the camera's motion is measured: too short to meet a cut


class Viewport:
    """One frame is `advance`, `gather`, and then the renderer's `draw` or `light`.

    The link must use the runner's queue. `transparent` and `direct` are the renderer's.
    """

    def __init__(
        self,
        runner: Runner,
        gl: moderngl.Context,
        link: Link,
        size: Size,
        *,
        transparent: bool = False,
        direct: bool = False,
    ) -> None:
        self._runner = runner
        self._link = link
        self.size = size
        # If set, it is handed each call that may wait for the device or its compiler, to run on another thread.
        self.wait_for: Callable[[Callable[[], None]], None] | None = None
        self.navigation = Navigation()
        self.framing: Framing | None = None  # on top of the camera and the navigation
        self.others: list[Runner] = []  # whose particles are drawn too; the caller steps them
        self.blurs_motion = True  # over the camera's shutter time
        self.tracks_motion = False  # of the camera and the colliders, even so: `data_targets` needs that
        self.solo: frozenset[int] = frozenset()  # if any, only these emitters' particles are drawn
        self.renderer = Renderer(gl, link, runner.runtime, size, transparent, direct=direct)
        self.view = View.of(runner.engine.scene.camera, 0.0, size)  # of the latest frame
        self._shown = runner.engine.time  # the simulated time of the latest frame
        self._extrapolation = 0.0

    def resize(self, size: Size) -> None:
        if size != self.size:
            self.renderer.resize(size)
            self.size = size

    def advance(
        self, steps: int, extrapolation: float = 0.0, *, orbit_time: float | None = None, drawn: bool = True
    ) -> None:
        """Take `steps` steps, and begin a frame that shows the scene `extrapolation` seconds after the last of them.

        `orbit_time` replaces the frame's time for the camera's orbit. A frame that isn't `drawn` needs no `gather`.
        """
        runner, engine = self._runner, self._runner.engine
        time = engine.time + steps * engine.scene.step + extrapolation
        scene = engine.scene_at(time)
        orbit_time = time / scene.time_scale if orbit_time is None else orbit_time
        self.view = self._view_of(scene.camera, orbit_time)
        later, shutter = None, scene.camera.shutter * scene.time_scale * self.blurs_motion
        if shutter or self.tracks_motion:
            later = engine.scene_at(time + _INSTANT * scene.time_scale), _INSTANT * scene.time_scale
            then = self._view_of(later[0].camera, orbit_time + _INSTANT)
            self.view = self.view.moving_to(then, later[1], shutter)
        passed = max(time - self._shown, 0.0) / scene.time_scale
        self.renderer.nominal_count = runner.nominal_count
        target = self.renderer.begin(scene, self.view, runner.count, extrapolation, passed, time, later)
        target = None if self.solo else target  # a step would splat every emitter
        if self.wait_for:
            self.wait_for(lambda: self._step_and_finish(steps, target))
        else:
            runner.step(steps, target if drawn else None)  # the last step may splat on the way
        self._shown, self._extrapolation = time, extrapolation

    def gather(self, meanwhile: Callable[[], None] = lambda: None) -> None:
        """Run the renderer's kernels, in one hand-over between the APIs. `meanwhile` runs just before the release."""
        if self.wait_for and self._link.interop == "copy":  # its release waits for the kernels
            meanwhile = partial(self._finish_after, meanwhile)
        self.renderer.gather(self.drawables(), meanwhile, self.volume())

    def data_targets(self, *, emission: bool = True) -> DataTargets:
        """The latest frame's depth, motion and normals, and unless it isn't wanted, its emission."""
        return self.renderer.data_targets(self.drawables(), emission, self.volume())

    def drawables(self) -> list[Drawable]:
        return [each for runner in (self._runner, *self.others) for each in runner.engine.drawables(self.solo)]

    def volume(self) -> DeviceVolume | None:
        """The gas as the latest frame shows it. It is valid until the next step."""
        return self._runner.engine.volume(self._extrapolation, self.solo)

    def close(self) -> None:
        self.renderer.close()

    def _view_of(self, camera: Camera, orbit_time: float) -> View:
        view = View.of(self.navigation.apply(camera), orbit_time, self.size)
        return self.framing.apply(view) if self.framing else view

    def _step_and_finish(self, steps: int, target: SplatTarget | None) -> None:
        self._runner.step(steps, target)
        self._runner.runtime.finish()

    def _finish_after(self, meanwhile: Callable[[], None]) -> None:
        assert self.wait_for
        meanwhile()
        self.wait_for(self._runner.runtime.finish)
