"""Offline rendering: frames are simulated, drawn, post-processed and read back, while a sink encodes earlier ones."""

from contextlib import ExitStack, closing
from dataclasses import replace

import moderngl

from particles.capture.downloads import Downloads
from particles.capture.encoder_queue import EncoderQueue, Sink
from particles.capture.fit import fitted_framing
from particles.capture.offline_renderer import OfflineRenderer
from particles.capture.progress import JobProgress
from particles.capture.shot import Shot
from particles.capture.video import Video
from particles.compute.runtime import Runtime
from particles.formats.soundtrack import Soundtrack
from particles.inputs.follower import Playhead
from particles.interop import Link
from particles.render.camera import View
from particles.render.graphics import Graphics
from particles.render.post import PixelFormat, Post
from particles.runner.runner import device_errors
from particles.scene.model import Scene
from particles.solvers.base import Saved

_FRAMES_BETWEEN_CHECKS = 60


def render_frames(
    gl: moderngl.Context,
    link: Link,
    scene: Scene,
    saved: Saved | None,
    shot: Shot,
    sink: Sink,
    progress: JobProgress,
    views: dict[float, View] | None = None,
) -> int:
    """Returns the number of frames that are done: fewer than `shot.part` has only if `progress` was stopped.

    `views`, if given, receives the camera of each of them.
    """
    scene, done = _with_holdouts(scene, shot), 0
    pixels = PixelFormat(shot.bits, shot.premultiplied, shot.linear, shot.border)
    with device_errors(link.device), closing(Runtime(link.queue)) as runtime, ExitStack() as stack:
        graphics = stack.enter_context(Graphics(gl))
        post = stack.enter_context(Post(graphics, shot.size, shot.transparent, pixels))
        downloads = stack.enter_context(Downloads(gl, shot.size, pixels.dtype))
        framing = fitted_framing(graphics, link, runtime, scene, saved, shot, progress) if shot.fit else None
        renderer = stack.enter_context(OfflineRenderer(graphics, shot))
        renderer.start(link, runtime, scene, saved, framing)
        encoder = stack.enter_context(closing(EncoderQueue(_with_sound(sink, scene, renderer.run.runner.engine.time))))
        renderer.pre_roll(progress)
        for frame in progress.track("Rendering", shot.part, "frames"):
            if frame in shot.kept:
                renderer.skip(frame)
            else:
                light, settings, layers = renderer.render(frame)
                post.draw(light, settings, downloads.framebuffer)
                downloads.request(frame, layers, renderer.run.view)
            if views is not None:
                views[frame] = renderer.run.view
            for picture in downloads.arrived():
                progress.show(picture.pixels)
                encoder.put(picture)
            if done % _FRAMES_BETWEEN_CHECKS == 0:
                renderer.run.runner.check(wait=False)
            done += 1
        for picture in downloads.arrived(wait=True):
            progress.show(picture.pixels)
            encoder.put(picture)
        encoder.finish()
        renderer.run.runner.check()
    return done


def _with_holdouts(scene: Scene, shot: Shot) -> Scene:
    """A fitted picture has clear borders, so it can't show a plane, which has no end."""
    colliders = tuple(
        collider.model_copy(update={"holdout": True})
        if collider.visible and (shot.holdout or (shot.fit and collider.kind == "plane"))
        else collider
        for collider in scene.collider
    )
    return scene if colliders == scene.collider else scene.model_copy(update={"collider": colliders})


def _with_sound(sink: Sink, scene: Scene, began: float) -> Sink:
    """A video carries the scene's sound. `began` is the scene's time at frame 0, which a snapshot moves."""
    track = Soundtrack.of(scene)
    if not (track and isinstance(sink, Video)) or sink.muted:
        return sink
    start, fps = began / scene.time_scale, sink.fps
    return replace(sink, sound=lambda frame: Playhead(track, start + float(frame / fps), 1.0))
