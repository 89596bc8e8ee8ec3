"""A framebuffer for runs without a window."""

import moderngl

from particles.errors import InputError


class Offscreen:
    """An 8-bit framebuffer that stands in for a window's."""

    def __init__(self, gl: moderngl.Context, size: tuple[int, int]) -> None:
        largest = min(gl.info["GL_MAX_RENDERBUFFER_SIZE"], gl.info["GL_MAX_TEXTURE_SIZE"])
        if max(size) > largest:
            raise InputError(
                f"A picture of {size[0]}x{size[1]} is too large: this OpenGL allows {largest} pixels a side."
            )
        self.gl, self.size = gl, size
        self._color = gl.renderbuffer(size)
        self.framebuffer = gl.framebuffer(self._color)

    def close(self) -> None:
        self.framebuffer.release()
        self._color.release()
