"""What a frame is made of: passes that each go through three stages, around one hand-over between the APIs."""

from contextlib import AbstractContextManager

import pyopencl as cl

from particles.interop import Link, Shared
from particles.render.context import Frame, Layer, RenderContext
from particles.render.graphics import Owner
from particles.solvers.drawable import Drawable


class HandOver:
    """The shared objects that a frame's kernels use."""

    def __init__(self) -> None:
        self._changing: list[Shared] = []
        self._read: list[Shared] = []

    def changes(self, *objects: Shared) -> None:
        """Kernels write these, or OpenGL has since kernels last saw them."""
        self._changing += objects

    def reads(self, *objects: Shared | Layer | None) -> None:
        """Kernels only read these. A layer is moved only if it has been drawn again."""
        for each in objects:
            if isinstance(each, Layer):
                (self._changing if each.redrawn else self._read).append(each.shared)
                each.redrawn = False
            elif each:
                self._read.append(each)

    def acquire(self, link: Link) -> AbstractContextManager[None]:
        return link.acquire(*self._changing, unchanged=[each for each in self._read if each not in self._changing])


class Pass(Owner):
    """One step towards the picture. It finds its inputs in `frame.targets`, and leaves its outputs there."""

    def __init__(self, context: RenderContext) -> None:
        super().__init__()
        self._context = context

    def prepare(self, frame: Frame, drawables: list[Drawable], hand_over: HandOver) -> None:
        """In OpenGL: draw what kernels will read, make room, and name the shared objects that they use."""

    def compute(self, frame: Frame, drawables: list[Drawable]) -> None:
        """In OpenCL, while those objects are acquired."""

    def draw(self, frame: Frame) -> None:
        """In OpenGL again."""


def buffer_of(layer: Layer | None) -> cl.Buffer | None:
    """For a kernel's optional argument."""
    return layer.shared.cl if layer else None
