"""Offline rendering: frames are simulated, drawn, post-processed and read back, while a sink encodes earlier ones."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import replace

import moderngl

from particles.capture.downloads import Downloads
from particles.capture.encoder_queue import EncoderQueue, Sink
from particles.capture.progress import JobProgress
from particles.capture.render_run import RenderRun
from particles.capture.shot import Shot
from particles.capture.video import Video
from particles.compute.runtime import Runtime
from particles.formats.soundtrack import Soundtrack
from particles.inputs.follower import Playhead
from particles.interop import Link
from particles.render.graphics import Graphics, Owner, RenderTarget
from particles.render.meshes import check_meshes
from particles.render.post import Post
from particles.render.renderer import drawing_bytes
from particles.runner.runner import Runner, device_errors
from particles.scene.model import MOST_PARTICLES, Scene
from particles.scene.view import Render
from particles.solvers.base import Saved
from particles.solvers.counts import count_of

_FRAMES_BETWEEN_CHECKS = 60


def render_frames(
    gl: moderngl.Context, link: Link, scene: Scene, saved: Saved | None, shot: Shot, sink: Sink, progress: JobProgress
) -> int:
    """Returns the number of frames written: fewer than `shot.part` has only if `progress` was stopped."""
    made = 0
    with (
        device_errors(link.device),
        closing(Runtime(link.queue)) as runtime,
        OfflineRenderer(gl, shot) as renderer,
        ExitStack() as stack,
    ):
        renderer.start(link, runtime, scene, saved)
        encoder = stack.enter_context(closing(EncoderQueue(_with_sound(sink, scene, renderer.run.runner.engine.time))))
        renderer.pre_roll(progress)
        for frame in progress.track("Rendering", shot.part, "frames"):
            renderer.render(frame)
            for picture in renderer.downloads.arrived():
                encoder.put(picture)
            if made % _FRAMES_BETWEEN_CHECKS == 0:
                renderer.run.runner.check(wait=False)
            made += 1
        for picture in renderer.downloads.arrived(wait=True):
            encoder.put(picture)
        encoder.finish()
        renderer.run.runner.check()
    return made


class OfflineRenderer(Owner):
    """Renders a shot's frames. A loop cross-fades from a second run, which is one loop's length ahead."""

    downloads: Downloads
    run: RenderRun

    def __init__(self, gl: moderngl.Context, shot: Shot) -> None:
        super().__init__()
        self._graphics, self._shot = self.own(Graphics(gl)), shot
        self._later_run: RenderRun | None = None
        self._sum: RenderTarget | None = None

    def start(self, link: Link, runtime: Runtime, scene: Scene, saved: Saved | None) -> None:
        gl, shot = self._graphics.gl, self._shot
        check_meshes(scene, self._graphics.software)
        self.downloads = self.own(Downloads(gl, shot.size))
        self._post = self.own(Post(self._graphics, shot.size, shot.transparent))
        if shot.fade and not saved:
            scene = _in_steady_state(scene)
        self.run = self.own(RenderRun(Runner(runtime, scene, saved, drawing_bytes), gl, link, shot))
        if shot.crossfade_share(shot.part.start):
            self._later_run = self.own(RenderRun(Runner(runtime, scene, saved, drawing_bytes), gl, link, shot))

    def pre_roll(self, progress: JobProgress) -> None:
        """Simulate up to the first frame that is wanted."""
        first = self._shot.part.start
        later_frames = first + len(self._shot.frames) if self._later_run else 0
        for done in progress.track("Simulating", range(first + later_frames), "frames"):
            (self._later_run if self._later_run and done >= first else self.run).skip()

    def render(self, frame: int) -> None:
        """Draw the next frame, and start its download."""
        shot, share = self._shot, self._shot.crossfade_share(frame)
        if self._later_run and not share:
            self.drop(self._later_run)
            self._later_run = None
        settings = self.run.settings
        if self._later_run:
            settings = _mixed(settings, self._later_run.settings, share)
        if self._later_run or shot.blur_samples > 1 or shot.supersample > 1:
            light = self._average(self._exposures(share))
        else:
            (light,) = self.run.expose()
        self._post.draw(light, settings, self.downloads.framebuffer)
        self.downloads.request(frame)

    def _exposures(self, later_share: float) -> Iterator[tuple[moderngl.Texture, float]]:
        """Each picture that goes into the frame, with its weight."""
        for run, share in ((self.run, 1 - later_share), (self._later_run, later_share)):
            for light in run.expose() if run else ():
                yield light, share / self._shot.blur_samples

    def _average(self, exposures: Iterator[tuple[moderngl.Texture, float]]) -> moderngl.Texture:
        gl = self._graphics.gl
        total = self._sum = self._sum or self.own(RenderTarget(gl, self._shot.size, "f4"))
        shader = self._graphics.shader("capture/average.frag", SAMPLES=self._shot.supersample)
        for index, (light, share) in enumerate(exposures):
            total.framebuffer.use()
            gl.enable_only(moderngl.BLEND if index else moderngl.NOTHING)
            gl.blend_func = moderngl.ONE, moderngl.ONE
            light.use(0)
            shader.set(share=share)
            shader.cover()
        return total.texture


def _with_sound(sink: Sink, scene: Scene, began: float) -> Sink:
    """A video carries the scene's sound. `began` is the scene's time at frame 0, which a snapshot moves."""
    track = Soundtrack.of(scene)
    if not (track and isinstance(sink, Video)) or sink.muted:
        return sink
    start, fps = began / scene.time_scale, sink.fps
    return replace(sink, sound=lambda frame: Playhead(track, start + float(frame / fps), 1.0))


def _in_steady_state(scene: Scene) -> Scene:
    """Emitters that are still filling the scene can't loop. With a count, they start in their steady state."""
    if not scene.emitter or scene.count or scene.budget:
        return scene
    return scene.model_copy(update={"count": min(count_of(scene), MOST_PARTICLES) or None})


def _mixed(own: Render, later: Render, share: float) -> Render:
    """Keyframes may have moved the exposure and the bloom between a loop's two ends."""
    return own.model_copy(
        update={
            "exposure": own.exposure + (later.exposure - own.exposure) * share,
            "bloom": own.bloom + (later.bloom - own.bloom) * share,
        }
    )
