"""A finished picture that is smaller than the framebuffer in which it is shown."""

import moderngl

from particles.interop.gl import RawGL
from particles.render.graphics import Graphics, RenderTarget, Size


class Enlarger(RenderTarget):
    """Draw into its `framebuffer`, then `enlarge`.

    llvmpipe does that over twice as fast if the texture's bytes are in a window's order and nothing else is queued.
    """

    def __init__(self, graphics: Graphics, size: Size) -> None:
        super().__init__(graphics.gl, size, "f1")
        self._graphics, self._raw = graphics, RawGL(graphics.gl)
        if graphics.software:
            self._raw.store_as_bgra(self.texture)

    def enlarge(self, framebuffer: moderngl.Framebuffer, size: Size, area: tuple[int, int, int, int]) -> None:
        """Stretch it over `area`, a viewport in a framebuffer of that size."""
        self._raw.flush()
        self._graphics.gl.enable_only(moderngl.NOTHING)
        framebuffer.viewport = area
        framebuffer.use()
        self.texture.use(0)
        self._graphics.shader("post/enlarge.frag").cover()
        framebuffer.viewport = 0, 0, *size
        self._raw.flush()
