"""Bringing pictures from OpenGL to the host through pixel buffers, so that drawing goes on meanwhile."""

from collections import deque
from collections.abc import Iterator

import moderngl
import numpy as np

from particles.capture.encoder_queue import Layers, Picture
from particles.render.camera import View
from particles.render.graphics import Owner, RenderTarget, Size

_IN_FLIGHT = 2  # downloads under way; the oldest has finished by the time it is read
_NUMBERS = {"f1": "uint8", "nu2": "uint16", "f2": "float16"}  # by moderngl's names


class Downloads(Owner):
    """Draw into `framebuffer`, call `request`, and take the pictures that have `arrived`."""

    def __init__(self, gl: moderngl.Context, size: Size, dtype: str = "f1") -> None:
        super().__init__()
        self.size = size
        self.framebuffer = self.own(RenderTarget(gl, size, dtype)).framebuffer
        self._dtype, length = dtype, 4 * size[0] * size[1] * np.dtype(_NUMBERS[dtype]).itemsize
        self._spare = [self.own(gl.buffer(reserve=length, dynamic=True)) for _ in range(_IN_FLIGHT + 1)]
        self._pending: deque[tuple[int, moderngl.Buffer, Layers, View | None]] = deque()

    def request(self, number: int, layers: Layers | None = None, view: View | None = None) -> None:
        buffer = self._spare.pop()
        self.framebuffer.read_into(buffer, viewport=(0, 0, *self.size), components=4, dtype=self._dtype)
        self._pending.append((number, buffer, layers or {}, view))

    def arrived(self, *, wait: bool = False) -> Iterator[Picture]:
        """Yield the pictures whose download has finished. With `wait`, yield all that were requested."""
        while len(self._pending) > (0 if wait else _IN_FLIGHT):
            number, buffer, layers, view = self._pending.popleft()
            pixels = np.empty((self.size[1], self.size[0], 4), _NUMBERS[self._dtype])
            buffer.read_into(pixels)
            self._spare.append(buffer)
            yield Picture(number, pixels[::-1], layers, view)
