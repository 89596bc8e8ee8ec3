"""Filming a scene: frames are simulated, exposed, developed and read back, while a sink encodes the earlier ones."""

from collections.abc import Iterator
from contextlib import closing

import moderngl
import pyopencl as cl

from particles.capture.downloads import Downloads
from particles.capture.progress import Progress
from particles.capture.relay import Relay, Sink
from particles.capture.shot import Shot
from particles.capture.take import Take
from particles.compute.devices import describe
from particles.compute.runtime import Runtime
from particles.errors import MachineError
from particles.interop import Link
from particles.render.graphics import Graphics, Owner, Surface
from particles.render.post import Post
from particles.render.renderer import drawing_bytes
from particles.scene.model import MOST_PARTICLES, Scene
from particles.scene.view import Render
from particles.solvers.base import Saved
from particles.solvers.counts import count_of
from particles.solvers.engine import Engine


def film(
    gl: moderngl.Context, link: Link, scene: Scene, saved: Saved | None, shot: Shot, sink: Sink, progress: Progress
) -> int:
    """Returns the number of frames written: fewer than `shot.part` has only if `progress` was stopped."""
    made = 0
    try:
        with closing(Runtime(link.queue)) as runtime, Crew(gl, shot) as crew, closing(Relay(sink)) as relay:
            crew.set_up(link, runtime, scene, saved)
            crew.wind_on(progress)
            for frame in progress.track("Rendering", shot.part, "frames"):
                crew.shoot(frame)
                for picture in crew.downloads.arrived():
                    relay.put(picture)
                made += 1
            for picture in crew.downloads.arrived(wait=True):
                relay.put(picture)
            relay.finish()
    except cl.Error as error:
        raise MachineError(f"{describe(link.device)} failed: {error}. Try a lower count or size.") from error
    return made


class Crew(Owner):
    """A loop has a second take, its echo, which runs one length ahead and is faded out over the first frames."""

    downloads: Downloads

    def __init__(self, gl: moderngl.Context, shot: Shot) -> None:
        super().__init__()
        self._graphics, self._shot = self.own(Graphics(gl)), shot
        self._echo: Take | None = None
        self._sum: Surface | None = None

    def set_up(self, link: Link, runtime: Runtime, scene: Scene, saved: Saved | None) -> None:
        gl, shot = self._graphics.gl, self._shot
        self.downloads = self.own(Downloads(gl, shot.size))
        self._post = self.own(Post(self._graphics, shot.size, shot.transparent))
        if shot.fade and not saved:
            scene = _in_steady_state(scene)
        prepared = Engine.prepare(runtime, scene, drawing_bytes(scene))
        self._take = self.own(Take(gl, link, runtime, prepared, saved, shot))
        if shot.echo_share(shot.part.start):
            self._echo = self.own(Take(gl, link, runtime, prepared, saved, shot))

    def wind_on(self, progress: Progress) -> None:
        """Bring the takes to the first frame."""
        first = self._shot.part.start
        echo_frames = first + len(self._shot.frames) if self._echo else 0
        for done in progress.track("Winding on", range(first + echo_frames), "frames"):
            (self._echo if self._echo and done >= first else self._take).skip()

    def shoot(self, frame: int) -> None:
        shot, share = self._shot, self._shot.echo_share(frame)
        if self._echo and not share:
            self.drop(self._echo)
            self._echo = None
        settings = self._take.settings
        if self._echo:
            settings = _mixed(settings, self._echo.settings, share)
        if self._echo or shot.blur_samples > 1 or shot.supersample > 1:
            light = self._average(self._exposures(share))
        else:
            (light,) = self._take.expose()
        self._post.draw(light, settings, self.downloads.framebuffer)
        self.downloads.request(frame)

    def _exposures(self, echo_share: float) -> Iterator[tuple[moderngl.Texture, float]]:
        for take, share in ((self._take, 1 - echo_share), (self._echo, echo_share)):
            for light in take.expose() if take else ():
                yield light, share / self._shot.blur_samples

    def _average(self, exposures: Iterator[tuple[moderngl.Texture, float]]) -> moderngl.Texture:
        gl = self._graphics.gl
        total = self._sum = self._sum or self.own(Surface(gl, self._shot.size, "f4"))
        shader = self._graphics.shader("capture/average.frag", SAMPLES=self._shot.supersample)
        for index, (light, share) in enumerate(exposures):
            total.framebuffer.use()
            gl.enable_only(moderngl.BLEND if index else moderngl.NOTHING)
            gl.blend_func = moderngl.ONE, moderngl.ONE
            light.use(0)
            shader.set(share=share)
            shader.cover()
        return total.texture


def _in_steady_state(scene: Scene) -> Scene:
    """An effect that is still filling up can't loop. One with a count starts full."""
    if scene.solver != "effects" or scene.count or scene.budget:
        return scene
    return scene.model_copy(update={"count": min(count_of(scene), MOST_PARTICLES) or None})


def _mixed(own: Render, echo: Render, share: float) -> Render:
    """Keyframes may have moved the exposure and the bloom between a loop's two ends."""
    return own.model_copy(
        update={
            "exposure": own.exposure + (echo.exposure - own.exposure) * share,
            "bloom": own.bloom + (echo.bloom - own.bloom) * share,
        }
    )
