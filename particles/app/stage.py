"""One frame, from simulation to picture. The window and the benchmark run this same code."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, Self

import moderngl

from particles import __version__
from particles.app.timer import FrameTimer
from particles.compute.devices import describe
from particles.compute.runtime import Runtime
from particles.interop.gl import RawGL
from particles.interop.link import Link
from particles.render.camera import Navigation, View
from particles.render.renderer import Renderer, drawing_bytes
from particles.scene.model import Scene
from particles.solvers.base import Saved
from particles.solvers.counts import count_of
from particles.solvers.engine import Engine
from particles.telemetry.record import FrameRecord


class Stage:
    """A scene running on a link, with its renderer and its timer. Each frame's record goes to `sink`, a little late."""

    def __init__(
        self,
        gl: moderngl.Context,
        link: Link,
        scene: Scene,
        size: tuple[int, int],
        sink: Callable[[FrameRecord], None],
        saved: Saved | None = None,
    ) -> None:
        self.gl, self.link, self.size = gl, link, size
        self.navigation = Navigation()
        with ExitStack() as stack:
            self.runtime = Runtime(link.queue)
            stack.callback(self.runtime.close)
            self.engine = Engine(self.runtime, Engine.prepare(self.runtime, scene, drawing_bytes(scene)), saved)
            stack.callback(self.engine.close)
            self.renderer = Renderer(gl, link, self.runtime, size, direct=True)
            stack.callback(self.renderer.close)
            self.timer = FrameTimer(RawGL(gl), self.runtime, sink)
            stack.callback(self.timer.close)
            self._cleanup = stack.pop_all()
        self.renderer.on_pass = self.timer.start_pass
        self.view = View.of(scene.camera, 0.0, size)
        self._shown = self.engine.time  # the simulated time of the last picture
        self._counted: tuple[Scene | None, int] = None, 0

    @property
    def count(self) -> int:
        """About how many particles the scene asks for."""
        if self._counted[0] is not self.engine.scene:
            self._counted = self.engine.scene, count_of(self.engine.scene)
        return self._counted[1]

    def resize(self, size: tuple[int, int]) -> None:
        if size != self.size:
            self.renderer.resize(size)
            self.size = size

    def frame(self, framebuffer: moderngl.Framebuffer, steps: int = 1, lead: float = 0.0) -> None:
        """Take `steps` steps, and draw the scene as it is `lead` seconds after the last."""
        engine, renderer, link, timer = self.engine, self.renderer, self.link, self.timer
        time = engine.time + steps * engine.scene.step + lead
        scene = engine.scene_at(time)
        self.view = View.of(self.navigation.apply(scene.camera), time, self.size)

        target = renderer.begin(scene, self.view, self.count, lead, max(time - self._shown, 0.0))
        engine.step(steps, target)  # emit and update; the last step may splat on the way
        alive = engine.alive()
        timer.lap("simulate", "sim")

        renderer.gather(engine.clouds(), timer.meanwhile)  # GL → CL, acquire, pack or resolve, release, CL → GL
        timer.hand_over(link.handover_events)
        timer.lap("hand over", "draw", waited=link.handover_host_ns)

        renderer.draw(framebuffer)  # sprites or the shared texture, bloom, tone map
        timer.start_pass("")
        timer.lap("draw", "draw")

        record, self._shown = timer.record, time
        record.steps, record.particles, record.renderer = steps, alive, renderer.name
        record.interop, record.sync = link.interop, link.sync

    def setup(self) -> dict[str, Any]:
        """What a log's reader needs to know to compare two runs."""
        from importlib.metadata import version
        from platform import python_version

        device, info = self.link.device, self.gl.info
        libraries = {name: version(name) for name in ("pyopencl", "moderngl", "numpy")}
        return {
            "size": "x".join(map(str, self.size)),
            "count": self.count,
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
