"""A shot's frames as linear light: its runs of the scene, and the samples that are averaged into each frame."""

from collections.abc import Iterator

import moderngl

from particles.capture.encoder_queue import Layers
from particles.capture.layers import mixed
from particles.capture.loops import Overlap, Steering, in_steady_state, overlap_for
from particles.capture.progress import JobProgress
from particles.capture.render_run import RenderRun
from particles.capture.shot import Shot
from particles.compute.runtime import Runtime
from particles.interop import Link
from particles.render.framing import Framing
from particles.render.graphics import Graphics, Owner, RenderTarget
from particles.render.meshes import check_meshes
from particles.render.renderer import drawing_bytes
from particles.runner.runner import Runner
from particles.scene.model import Scene
from particles.scene.systems import has_volume
from particles.scene.view import Render
from particles.solvers.base import Saved
from particles.solvers.counts import count_of, largest_count, with_count_for


class OfflineRenderer(Owner):
    """Each frame, in order, is either rendered or skipped.

    A loop overlaps several runs where it can. Otherwise it cross-fades from a second run, which is one loop's length
    ahead, and whose gas is steered towards the first one's. loops.py says how.
    """

    run: RenderRun

    def __init__(self, graphics: Graphics, shot: Shot) -> None:
        super().__init__()
        self._graphics, self._shot = graphics, shot
        self._later_run: RenderRun | None = None
        self._steering: Steering | None = None
        self._lead = 0  # frames that come before frame 0
        self._sum: RenderTarget | None = None

    def start(self, link: Link, runtime: Runtime, scene: Scene, saved: Saved | None, framing: Framing | None) -> None:
        shot, overlap = self._shot, None

        def new_run(scene: Scene) -> RenderRun:
            runner = Runner(runtime, scene, saved, drawing_bytes)
            return self.own(RenderRun(runner, self._graphics.gl, link, shot, framing))

        check_meshes(scene, self._graphics.software)
        if shot.fade and not saved:
            scene = in_steady_state(scene)
            overlap = None if shot.dissolves else _affordable_overlap(runtime, scene, shot)
        self.run = new_run(overlap.scene if overlap else scene)
        if overlap:
            self._lead = overlap.lead
            for laps in range(1, overlap.runs):
                self.run.overlap(Runner(runtime, overlap.scene, None, drawing_bytes), laps * overlap.steps)
        elif shot.fade:
            self._steering = Steering(shot) if has_volume(scene) and not shot.dissolves else None
            self._later_run = new_run(scene) if self._later_share(shot.part.start) else None

    def pre_roll(self, progress: JobProgress) -> None:
        """Simulate up to the first frame that is wanted."""
        shot, later = self._shot, self._later_run
        self.run.stagger(progress)
        # The later run first takes its lead, and from the loop's start the two go together.
        ahead = len(shot.frames) if later else self._lead
        for frame in progress.track("Simulating", range(-ahead, shot.part.start), "frames"):
            if frame >= shot.frames.start:
                self.skip(frame)
            else:
                for run in filter(None, (later, self.run) if frame >= 0 else (later or self.run,)):
                    run.skip()

    def skip(self, frame: int) -> None:
        for run, _ in self._runs(frame):
            run.skip()

    def render(self, frame: int) -> tuple[moderngl.Texture, Render, Layers]:
        """The frame's light, the settings to post-process it with, and its layers."""
        shot, runs, settings = self._shot, self._runs(frame), self.run.settings
        if self._later_run:
            settings = _mixed(settings, self._later_run.settings, runs[1][1])
        if self._later_run or shot.blur_samples > 1 or shot.supersample > 1:
            light = self._average(self._exposures(runs))
        else:
            ((light, _),) = self._exposures(runs)
        layers = mixed(self.run.layers, self._later_run.layers, runs[1][1]) if self._later_run else self.run.layers
        return light, settings, layers

    def _later_share(self, frame: int) -> float:
        return self._steering.picture_share(frame) if self._steering else self._shot.crossfade_share(frame)

    def _runs(self, frame: int) -> list[tuple[RenderRun, float]]:
        """Those that show in the frame, with their shares, ready to go through it."""
        share = self._later_share(frame)
        if self._later_run and not share:
            self.drop(self._later_run)
            self._later_run = None
        if self._later_run and self._steering:
            self._later_run.arrive().approach_volume(self.run.arrive(), *self._steering.approach(frame))
        return [(self.run, 1 - share), (self._later_run, share)] if self._later_run else [(self.run, 1.0)]

    def _exposures(self, runs: list[tuple[RenderRun, float]]) -> Iterator[tuple[moderngl.Texture, float]]:
        """Each picture that goes into the frame, with its weight."""
        for run, share in runs:
            for light in run.expose():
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


def _affordable_overlap(runtime: Runtime, scene: Scene, shot: Shot) -> Overlap | None:
    drawing = drawing_bytes(scene)
    scene = with_count_for(runtime, scene, drawing)
    overlap = overlap_for(scene, shot)
    return overlap if overlap and overlap.runs * count_of(scene) <= largest_count(runtime, scene, drawing) else None


def _mixed(own: Render, later: Render, share: float) -> Render:
    """Keyframes may have moved the exposure and the bloom between a loop's two ends."""
    return own.model_copy(
        update={
            "exposure": own.exposure + (later.exposure - own.exposure) * share,
            "bloom": own.bloom + (later.bloom - own.bloom) * share,
        }
    )
