"""The `gl-sharing` transport: kernels work on OpenGL's own memory, by cl_khr_gl_sharing and cl_khr_gl_event."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import moderngl
import pyopencl as cl

from particles.interop.gl import TEXTURE_2D, RawGL
from particles.interop.resource import Resource
from particles.interop.transport import Moves, OpenCLHandle, Transport


@dataclass(eq=False)
class GLSharedHandle(OpenCLHandle):
    staging: moderngl.Buffer | None = None
    """For a texture that kernels see as a buffer: the OpenGL buffer that is really shared."""

    def release(self) -> None:
        self.memory.release()
        if self.staging:
            self.staging.release()


class GLSharing(Transport[GLSharedHandle]):
    def __init__(self, raw_gl: RawGL, queue: cl.CommandQueue) -> None:
        super().__init__(raw_gl, queue)
        self._fences: deque[tuple[int, cl.Event]] = deque()
        """OpenGL's fences, each with the event of the acquire that waits for it."""

    def attach(self, resource: Resource) -> GLSharedHandle:
        if isinstance(resource.gl, moderngl.Buffer) or resource.image_format:
            return GLSharedHandle(resource, self._share(resource.gl, resource.flags))
        staging = self.raw_gl.gl.buffer(reserve=resource.size)
        try:
            return GLSharedHandle(resource, self._share(staging, resource.flags), staging)
        except BaseException:
            staging.release()
            raise

    def to_opencl(self, handles: Sequence[GLSharedHandle], moves: Moves[GLSharedHandle]) -> None:
        for handle, size in moves:
            if handle.staging:
                self.copier.stage(handle.resource, handle.staging, size)
        pointers = [handle.memory.int_ptr for handle in handles]
        if self.fenced:
            acquired = self._acquire_after_fence(pointers)
        else:
            self.raw_gl.finish()
            acquired = self.raw_cl.enqueue("clEnqueueAcquireGLObjects", self.queue, pointers)
        self.events.append(("acquire", acquired))

    def to_opengl(self, handles: Sequence[GLSharedHandle], moves: Moves[GLSharedHandle]) -> None:
        pointers = [handle.memory.int_ptr for handle in handles]
        self.events.append(("release", self.raw_cl.enqueue("clEnqueueReleaseGLObjects", self.queue, pointers)))
        if self.fenced:
            self.queue.flush()  # cl_khr_gl_event orders this thread's later OpenGL commands after the release
        else:
            self.queue.finish()
        for handle, size in moves:
            if handle.staging:
                self.copier.unstage(handle.resource, handle.staging, size)

    def settle(self) -> None:
        super().settle()
        self._delete_spent_fences()

    def _acquire_after_fence(self, pointers: list[int]) -> cl.Event:
        self._delete_spent_fences()
        fence = self.raw_gl.fence()
        self.raw_gl.flush()  # or OpenCL could wait for a fence that never reaches the device
        try:
            event = self.raw_cl.create("clCreateEventFromGLsyncKHR", self.context.int_ptr, fence)
            passed = cl.Event.from_int_ptr(event, retain=False)
            acquired = self.raw_cl.enqueue("clEnqueueAcquireGLObjects", self.queue, pointers, after=passed.int_ptr)
        except BaseException:
            self.raw_gl.delete_fence(fence)
            raise
        self._fences.append((fence, acquired))
        return acquired

    def _delete_spent_fences(self) -> None:
        """AMD's driver keeps only a fence's raw handle, so the fence must outlive the acquire that waits for it."""
        while self._fences and self._fences[0][1].command_execution_status <= cl.command_execution_status.COMPLETE:
            self.raw_gl.delete_fence(self._fences.popleft()[0])

    def _share(self, thing: moderngl.Buffer | moderngl.Texture, flags: int) -> cl.Buffer | cl.Image:
        self.raw_gl.finish()  # the storage must exist before OpenCL looks for it
        if isinstance(thing, moderngl.Buffer):
            return self.raw_cl.create_memory("clCreateFromGLBuffer", self.context, flags, thing.glo)
        return self.raw_cl.create_memory("clCreateFromGLTexture", self.context, flags, TEXTURE_2D, 0, thing.glo)
