"""Single pictures of a running scene, for a caller that has no OpenGL context."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack
from queue import SimpleQueue

import numpy as np
from numpy.typing import NDArray

from particles.interop import Link
from particles.interop.contexts import close_context, headless_context
from particles.interop.gl import RawGL
from particles.interop.modes import COPY, Verdict
from particles.render.graphics import RenderTarget, Size
from particles.runner.runner import Runner
from particles.runner.viewport import Viewport

Pixels = NDArray[np.uint8]
_Job = tuple[Callable[[], Pixels], Future[Pixels]]


class StillRenderer:
    """Draws in a headless context on a thread of its own, so that the caller's current context is never disturbed.

    The runner's OpenCL context was made without OpenGL, so the two meet through the `copy` transport.
    """

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._link: Link | None = None
        self._viewport: Viewport | None = None
        self._transparent = False
        self._cleanup = ExitStack()
        self._jobs: SimpleQueue[_Job | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._serve, name="stills", daemon=True)
        self._thread.start()

    def render(self, size: Size, transparent: bool) -> Pixels:
        """The scene as it is now, in sRGB with straight alpha, the top row first."""
        result: Future[Pixels] = Future()
        self._jobs.put((lambda: self._draw(size, transparent), result))
        try:
            return result.result()
        except KeyboardInterrupt:
            result.exception()  # the thread must be done with the engine before the caller uses it again
            raise

    def close(self) -> None:
        self._jobs.put(None)
        if threading.current_thread() is not self._thread:  # the garbage collector may call this on any thread
            self._thread.join()

    def _serve(self) -> None:
        with self._cleanup:
            while job := self._jobs.get():
                draw, result = job
                try:
                    result.set_result(draw())
                except BaseException as error:
                    result.set_exception(error)
            self._drop_viewport()

    def _draw(self, size: Size, transparent: bool) -> Pixels:
        if not self._link:
            self._gl = headless_context()
            self._cleanup.callback(close_context, self._gl)
            queue = self._runner.runtime.queue
            link = Link(RawGL(self._gl), queue, COPY, {COPY: Verdict()})
            self._link = self._cleanup.enter_context(link)
        if transparent != self._transparent:
            self._drop_viewport()
        self._transparent = transparent
        viewport = self._viewport or Viewport(self._runner, self._gl, self._link, size, transparent=transparent)
        self._viewport = viewport
        viewport.resize(size)
        viewport.advance(0)
        viewport.gather()
        pixels = np.empty((size[1], size[0], 4), np.uint8)
        with RenderTarget(self._gl, size, "f1") as target:
            viewport.renderer.draw(target.framebuffer)
            target.framebuffer.read_into(pixels, components=4)
        return pixels[::-1]

    def _drop_viewport(self) -> None:
        if self._viewport:
            self._viewport.close()
            self._viewport = None
