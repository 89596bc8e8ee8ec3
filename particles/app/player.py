"""Playing a scene frame by frame, and timing each frame. The window and the benchmark run this same code."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from operator import call
from typing import Any, Self

import moderngl

from particles import __version__
from particles.app.timer import FrameTimer
from particles.compute.devices import describe
from particles.compute.runtime import Runtime
from particles.interop.contexts import is_software
from particles.interop.gl import RawGL
from particles.interop.link import Link
from particles.render.meshes import check_meshes
from particles.render.renderer import drawing_bytes, prepare_drawing
from particles.runner.runner import Runner
from particles.runner.viewport import Viewport
from particles.scene.model import Scene
from particles.solvers.base import Saved
from particles.telemetry.record import FrameRecord


class Player:
    """A runner with a viewport and a frame timer. Each frame's record goes to `sink`, two frames late.

    `wait_for` is handed the slow part of starting, which needs no OpenGL and may run on another thread.
    """

    def __init__(
        self,
        gl: moderngl.Context,
        link: Link,
        scene: Scene,
        size: tuple[int, int],
        sink: Callable[[FrameRecord], None],
        saved: Saved | None = None,
        wait_for: Callable[[Callable[[], Runner]], Runner] = call,
    ) -> None:
        self.gl, self.link = gl, link
        check_meshes(scene, is_software(gl.info["GL_RENDERER"]))
        with ExitStack() as stack:
            self.runtime = stack.enter_context(closing(Runtime(link.queue)))
            self.runner = stack.enter_context(closing(wait_for(lambda: self._start(scene, saved))))
            self.viewport = stack.enter_context(closing(Viewport(self.runner, gl, link, size, direct=True)))
            self.timer = stack.enter_context(closing(FrameTimer(RawGL(gl), self.runtime, sink)))
            self._cleanup = stack.pop_all()
        self.engine, self.renderer = self.runner.engine, self.viewport.renderer
        self.renderer.on_pass = self.timer.start_pass

    def frame(self, framebuffer: moderngl.Framebuffer, steps: int = 1, extrapolation: float = 0.0) -> None:
        """Take `steps` steps, and draw the scene as it is `extrapolation` seconds after the last."""
        viewport, renderer, link, timer = self.viewport, self.renderer, self.link, self.timer
        viewport.advance(steps, extrapolation)  # emit and update
        alive = self.engine.alive()
        timer.lap("simulate", "sim")

        viewport.gather(timer.meanwhile)  # GL → CL, acquire, pack or resolve, release, CL → GL
        timer.hand_over(link.handover_events)
        timer.lap("hand over", "draw", waited=link.handover_host_ns)

        renderer.draw(framebuffer)  # sprites or the shared texture, bloom, tone map
        timer.start_pass("")
        timer.lap("draw", "draw")

        record = timer.record
        record.steps, record.particles, record.renderer = steps, alive, renderer.name
        record.interop, record.sync = link.interop, link.sync

    def setup(self) -> dict[str, Any]:
        """What a log's reader needs to know to compare two runs."""
        from importlib.metadata import version
        from platform import python_version

        device, info = self.link.device, self.gl.info
        libraries = {name: version(name) for name in ("pyopencl", "moderngl", "numpy")}
        return {
            "size": "x".join(map(str, self.viewport.size)),
            "count": self.runner.count,
            "seed": self.engine.scene.seed,
            "devices": {"opencl": describe(device), "opengl": info["GL_RENDERER"]},
            "versions": {
                "particles": __version__,
                "python": python_version(),
                "opencl": f"{device.version.strip()}, driver {device.driver_version}",
                "opengl": info["GL_VERSION"],
                **libraries,
            },
        }

    def close(self) -> None:
        self._cleanup.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _start(self, scene: Scene, saved: Saved | None) -> Runner:
        runner = Runner(self.runtime, scene, saved, drawing_bytes)
        prepare_drawing(self.runtime, runner.engine.scene)
        self.runtime.finish()
        return runner
