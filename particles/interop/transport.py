"""What every transport provides: an OpenCL handle for each OpenGL object, and the two halves of a hand-over."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import pyopencl as cl

from particles.interop.device_copy import DeviceCopier
from particles.interop.gl import RawGL
from particles.interop.opencl import RawCL
from particles.interop.resource import Resource


@dataclass(eq=False)
class OpenCLHandle(ABC):
    """The OpenCL side of a shared object."""

    resource: Resource
    memory: cl.Buffer | cl.Image
    """What kernels are given."""

    @abstractmethod
    def release(self) -> None:
        """Called once both APIs have finished with it."""


HandleT = TypeVar("HandleT", bound=OpenCLHandle)
Moves = Sequence[tuple[HandleT, int]]
"""The handles whose contents must cross, each with the number of bytes."""


class Transport(ABC, Generic[HandleT]):
    def __init__(self, raw_gl: RawGL, queue: cl.CommandQueue) -> None:
        self.raw_gl = raw_gl
        self.raw_cl = RawCL(queue.device)
        self.copier = DeviceCopier(raw_gl)
        self.context = queue.context
        self.queue = queue
        self.fenced = False
        """Whether the devices wait for each other, rather than the host for each."""
        self.events: list[tuple[str, cl.Event]] = []
        """What the hand-over has enqueued. The link starts a new list for each."""

    @abstractmethod
    def attach(self, resource: Resource) -> HandleT: ...

    @abstractmethod
    def to_opencl(self, handles: Sequence[HandleT], moves: Moves[HandleT]) -> None:
        """What is enqueued after this sees everything that OpenGL was asked to do before it."""

    @abstractmethod
    def to_opengl(self, handles: Sequence[HandleT], moves: Moves[HandleT]) -> None:
        """What OpenGL is asked to do after this sees everything that was enqueued before it."""

    def settle(self) -> None:
        """Wait until both APIs are idle."""
        self.raw_gl.flush()
        self.queue.finish()
        self.raw_gl.finish()

    def close(self) -> None:
        """Free what the transport holds, once its handles are released."""
        self.events = []
        self.copier.release()
