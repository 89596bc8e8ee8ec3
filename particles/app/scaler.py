"""Drawing the scene with fewer pixels than the window has, and enlarging it."""

import logging

import moderngl

from particles.app.options import Options
from particles.app.player import Player
from particles.app.scale_governor import ScaleGovernor, smallest_scale
from particles.render.enlarger import Enlarger
from particles.render.graphics import Graphics, Owner, Size
from particles.render.trails import has_trails
from particles.telemetry.record import FrameRecord

_log = logging.getLogger(__name__)


class Scaler(Owner):
    """Applies the render scale. An automatic one affects only the window; one that the user sets, files too."""

    def __init__(self, player: Player, options: Options) -> None:
        super().__init__()
        self.size = player.viewport.size  # of the window
        self.scale = 1.0  # of the latest frame
        self._player, self._extrapolation = player, 0.0
        self._graphics = self.own(Graphics(player.gl))
        self._small: Enlarger | None = None
        self._fixed = options.render_scale or 1.0
        self._governor = ScaleGovernor() if options.adapts else None
        self._governed = self._explained = False

    @property
    def setting(self) -> str:
        """The value of `--render-scale` that is in force."""
        return "auto" if self._governor else f"{self._fixed:g}"

    @property
    def can_shrink(self) -> bool:
        """Whether a smaller picture is still to be had."""
        return bool(self._governor and self._governed and self.scale > smallest_scale(self.size[1]))

    def frame(
        self, framebuffer: moderngl.Framebuffer, size: Size, steps: int, extrapolation: float, *, kept: bool
    ) -> None:
        """As `Player.frame`. `kept` says that the picture is going into a file."""
        player = self._player
        # Trails exist only in the picture, so a screenshot couldn't draw them again at full size.
        self._governed = bool(self._governor) and not (kept or has_trails(player.engine.scene))
        self.scale = self._governor.scale_for(size[1]) if self._governor and self._governed else self._fixed
        self.size, self._extrapolation = size, extrapolation
        player.viewport.resize((max(round(size[0] * self.scale), 1), max(round(size[1] * self.scale), 1)))
        player.timer.record.scale = self.scale
        if self._small and self._small.size != player.viewport.size:
            framebuffer.use()  # moderngl would go on binding a released framebuffer
            self.drop(self._small)
            self._small = None
        if player.viewport.size != size and not self._small:
            self._small = self.own(Enlarger(self._graphics, player.viewport.size))
            self._explain()
        if self._small:
            player.frame(self._small.framebuffer, steps, extrapolation)
            player.timer.start_pass("enlarge")
            self._small.enlarge(framebuffer, size)
            player.timer.start_pass("")
        else:
            player.frame(framebuffer, steps, extrapolation)

    def draw_again(self, framebuffer: moderngl.Framebuffer) -> None:
        """Draw the latest frame again for a file: at full size, unless the user has set a scale."""
        if self.scale != self._fixed:
            self.frame(framebuffer, self.size, 0, self._extrapolation, kept=True)
        else:
            self.draw_as_shown(framebuffer)

    def draw_as_shown(self, framebuffer: moderngl.Framebuffer) -> None:
        """Draw the latest frame again, at the scale that it had."""
        if self._small:
            self._small.enlarge(framebuffer, self.size)
        else:
            self._player.renderer.draw(framebuffer)

    def learn(self, record: FrameRecord) -> None:
        """Take in a finished frame that is typical of the running scene."""
        governor, height = self._governor, self.size[1]
        if governor and self._governed and record.draw_ms and record.scale == governor.scale_for(height):
            governor.add(height, record.frametime_ms, record.draw_ms)

    def start_afresh(self) -> None:
        """Go back to full size, for a newly opened scene."""
        if self._governor:
            self._governor = ScaleGovernor()

    def _explain(self) -> None:
        if self._governor and not self._explained:
            self._explained = True
            _log.warning(
                "OpenGL is too slow for this size: drawing the scene smaller and enlarging it. "
                "--render-scale 1 keeps every pixel."
            )
