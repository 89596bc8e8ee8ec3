"""Drawing the scene with fewer pixels than the window has, and enlarging it."""

import logging

import moderngl

from particles.app.governor import Governor
from particles.app.options import Options
from particles.app.stage import Stage
from particles.render.enlarger import Enlarger
from particles.render.graphics import Graphics, Owner, Size
from particles.scene.model import Scene
from particles.telemetry.record import FrameRecord

_log = logging.getLogger(__name__)


class Scaler(Owner):
    """A scale that the user names holds for everything. One that is chosen for them holds only for the live window."""

    def __init__(self, stage: Stage, options: Options) -> None:
        super().__init__()
        self.size = stage.size  # of the window
        self.scale = 1.0  # of the latest frame
        self._stage, self._lead = stage, 0.0
        self._graphics = self.own(Graphics(stage.gl))
        self._small: Enlarger | None = None
        self._fixed = options.render_scale or 1.0
        free = options.render_scale is None and not (options.headless or options.lockstep)
        self._governor = Governor() if free and self._graphics.software else None
        self._governed = self._explained = False

    @property
    def setting(self) -> str:
        """What is in force, as `--render-scale` would say it."""
        return "auto" if self._governor else f"{self._fixed:g}"

    def frame(self, framebuffer: moderngl.Framebuffer, size: Size, steps: int, lead: float, *, kept: bool) -> None:
        """As `Stage.frame`. `kept` says that the picture is going into a file."""
        stage = self._stage
        self._governed = bool(self._governor) and not (kept or _has_trails(stage.engine.scene))
        self.scale = self._governor.scale_for(size[1]) if self._governor and self._governed else self._fixed
        self.size, self._lead = size, lead
        stage.resize((max(round(size[0] * self.scale), 1), max(round(size[1] * self.scale), 1)))
        stage.timer.record.scale = self.scale
        if self._small and self._small.size != stage.size:
            framebuffer.use()  # moderngl would go on binding a released framebuffer
            self.drop(self._small)
            self._small = None
        if stage.size != size and not self._small:
            self._small = self.own(Enlarger(self._graphics, stage.size))
            self._explain()
        if self._small:
            stage.frame(self._small.framebuffer, steps, lead)
            stage.timer.start_pass("enlarge")
            self._small.enlarge(framebuffer, size)
            stage.timer.start_pass("")
        else:
            stage.frame(framebuffer, steps, lead)

    def draw_again(self, framebuffer: moderngl.Framebuffer) -> None:
        """The latest frame, for a file: so at full size, unless the user has named another."""
        if self.scale != self._fixed:
            self.frame(framebuffer, self.size, 0, self._lead, kept=True)
        elif self._small:
            self._small.enlarge(framebuffer, self.size)
        else:
            self._stage.renderer.draw(framebuffer)

    def learn(self, record: FrameRecord) -> None:
        """Take in a finished frame that is typical of the running scene."""
        governor, height = self._governor, self.size[1]
        if governor and self._governed and record.draw_ms and record.scale == governor.scale_for(height):
            governor.add(height, record.frametime_ms, record.draw_ms)

    def start_afresh(self) -> None:
        """Another scene has started."""
        if self._governor:
            self._governor = Governor()

    def _explain(self) -> None:
        if self._governor and not self._explained:
            self._explained = True
            _log.warning(
                "OpenGL runs in software, and too slowly for this size: drawing the scene smaller and enlarging it. "
                "--render-scale 1 keeps every pixel."
            )


def _has_trails(scene: Scene) -> bool:
    """They are nowhere but in the picture, so a screenshot couldn't draw them again at full size."""
    return bool(scene.render.trails) or any(keyframe.target == "render.trails" for keyframe in scene.keyframe)
