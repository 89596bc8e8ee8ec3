"""Frames that may stall, and what the window shows while one does."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import perf_counter

import moderngl

from particles.app.player import Player
from particles.app.scaler import Scaler
from particles.app.waiter import Result, Waiter
from particles.interop.gl import RawGL
from particles.render.graphics import Owner, RenderTarget

_GUARDED_FRAMES = 4  # after a change. They launch kernels and use shaders for the first time, which compiles them
_OLDEST_PICTURE = 0.2  # seconds


class StallGuard(Owner):
    """Hands whatever may take long to a `Waiter`, and keeps a copy of the last picture to show meanwhile.

    Only the frames around a change are guarded. The others run as they would without a window to look after.
    """

    def __init__(self, waiter: Waiter, player: Player, scaler: Scaler) -> None:
        super().__init__()
        self._waiter, self._player, self._scaler = waiter, player, scaler
        self._raw = RawGL(player.gl)
        self.frames_left = _GUARDED_FRAMES
        self._held: RenderTarget | None = None
        self._held_at = 0.0

    def expect_stalls(self) -> None:
        self.frames_left = _GUARDED_FRAMES

    def run(self, work: Callable[[], Result]) -> Result:
        """Do something to the engine between two frames."""
        self.hold_picture()
        return self._wait_for(work)

    @contextmanager
    def frame(self) -> Iterator[None]:
        """Guard the frame that is drawn in this block."""
        player = self._player
        self.run(player.runtime.finish)  # the overlay's measurements may be compiling still
        player.viewport.wait_for, player.renderer.before_compiling = self._wait_for, self._between_shaders
        try:
            yield
        finally:
            player.viewport.wait_for = player.renderer.before_compiling = None
        self.frames_left -= 1
        if not self.frames_left:
            self.drop(self._held)
            self._held = None

    def hold_picture(self) -> None:
        """Copy the last frame, unless the copy is recent. Call this before the renderer loses that frame."""
        renderer, size = self._player.renderer, self._scaler.size
        if not renderer.has_picture or (self._held and perf_counter() - self._held_at < _OLDEST_PICTURE):
            return
        if not self._held or self._held.size != size:
            self.drop(self._held)
            self._held = self.own(RenderTarget(self._player.gl, size, "f1"))
        self._scaler.draw_as_shown(self._held.framebuffer)
        self._player.timer.start_pass("")
        self._held_at = perf_counter()

    def show_picture(self, framebuffer: moderngl.Framebuffer) -> None:
        framebuffer.clear()
        if self._held:
            self._raw.blit(self._held.framebuffer, framebuffer)

    def _wait_for(self, work: Callable[[], Result]) -> Result:
        with self._player.runtime.waits.counting():
            return self._waiter.run(work)

    def _between_shaders(self) -> None:
        target = self._player.gl.fbo
        self._waiter.redraw_if_due()
        if target and not isinstance(target.mglo, moderngl.InvalidObject):
            target.use()
