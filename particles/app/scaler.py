"""Fitting the picture into the window: between the overlay's panels, and enlarged from fewer pixels if need be."""

import logging

import moderngl

from particles.app.options import Options
from particles.app.player import Player
from particles.app.scale_governor import ScaleGovernor, smallest_scale
from particles.render.enlarger import Enlarger
from particles.render.graphics import Graphics, Owner, Size
from particles.render.trails import has_trails
from particles.telemetry.record import FrameRecord

NO_MARGINS = (0, 0, 0, 0)

_log = logging.getLogger(__name__)


class Scaler(Owner):
    """Applies the render scale. An automatic one affects only the window; one that the user sets, files too."""

    def __init__(self, player: Player, options: Options) -> None:
        super().__init__()
        self.size = player.viewport.size  # of the window
        self.margins = NO_MARGINS  # the pixels that panels cover at the left, top, right and bottom
        self._area = 0, 0, *self.size  # of the latest frame, as an OpenGL viewport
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
        self.size, self._extrapolation, self._area = size, extrapolation, self._area_in(size)
        width, height = self._area[2:]
        self.scale = self._governor.scale_for(size[1]) if self._governor and self._governed else self._fixed
        player.viewport.resize((max(round(width * self.scale), 1), max(round(height * self.scale), 1)))
        player.timer.record.scale = self.scale
        if self._small and (self._small.size != player.viewport.size or player.viewport.size == size):
            framebuffer.use()  # moderngl would go on binding a released framebuffer
            self.drop(self._small)
            self._small = None
        if player.viewport.size != size and not self._small:
            self._small = self.own(Enlarger(self._graphics, player.viewport.size))
        if self.scale < 1:
            self._explain()
        if self._small:
            player.frame(self._small.framebuffer, steps, extrapolation)
            player.timer.start_pass("enlarge")
            self._small.enlarge(framebuffer, size, self._area)
            player.timer.start_pass("")
        else:
            player.frame(framebuffer, steps, extrapolation)

    def draw_again(self, framebuffer: moderngl.Framebuffer) -> None:
        """Draw the latest frame again for a file: at full size, unless the user has set a scale."""
        if self.scale != self._fixed:
            self.frame(framebuffer, self.size, 0, self._extrapolation, kept=True)
        else:
            self.draw_as_shown(framebuffer)

    @property
    def still_size(self) -> Size:
        """A screenshot's: the window's, unless the picture has trails, which can't be drawn again at another size."""
        return self._area[2:] if has_trails(self._player.engine.scene) else self.size

    def draw_still(self, framebuffer: moderngl.Framebuffer) -> None:
        """As `draw_again`, but filling a framebuffer of `still_size`."""
        if self._area[2:] == self.size:
            self.draw_again(framebuffer)
            return
        margins, size, self.margins = self.margins, self.size, NO_MARGINS
        try:
            self.frame(framebuffer, self.still_size, 0, self._extrapolation, kept=True)
        finally:
            self.margins, self.size = margins, size

    def can_repeat(self, size: Size) -> bool:
        """Whether `draw_as_shown` would suit a window of that size."""
        return self._player.renderer.has_picture and (size, self._area_in(size)) == (self.size, self._area)

    def draw_as_shown(self, framebuffer: moderngl.Framebuffer) -> None:
        """Draw the latest frame again, at the scale that it had."""
        if self._small:
            self._small.enlarge(framebuffer, self.size, self._area)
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

    def _area_in(self, size: Size) -> tuple[int, int, int, int]:
        left, top, right, bottom = self.margins
        width, height = size[0] - left - right, size[1] - top - bottom
        return (left, bottom, width, height) if min(width, height) > 0 else (0, 0, *size)

    def _explain(self) -> None:
        if self._governor and not self._explained:
            self._explained = True
            _log.warning(
                "OpenGL is too slow for this size: drawing the scene smaller and enlarging it. "
                "--render-scale 1 keeps every pixel."
            )
