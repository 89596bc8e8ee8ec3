"""The stale-frame test: every frame's number goes from OpenGL to a kernel and back, by a buffer and a texture."""

import warnings
from contextlib import ExitStack
from typing import Protocol, TypeVar

import moderngl
import numpy as np
import pyopencl as cl

from particles.compute.devices import is_cpu
from particles.interop.link import Link
from particles.interop.resource import is_released
from particles.resources import KERNELS, SHADERS

_WITNESSES = 64
# The side of the picture, and the kernel's idle rounds: enough work that an API that didn't wait would overtake it.
_GPU_LOAD = (1024, 2000)
_CPU_LOAD = (32, 10)


class _Releasable(Protocol):
    def release(self) -> None: ...


_Owned = TypeVar("_Owned", bound=_Releasable)


def count_stale_frames(gl: moderngl.Context, link: Link, frames: int = 1000) -> int:
    """In how many of `frames` either API saw another frame's data, in the link's present mode.

    The host reads nothing until the end, because a read would itself synchronise.
    """
    side, rounds = _CPU_LOAD if is_cpu(link.device) else _GPU_LOAD
    images = bool(link.device.image_support)
    source = f"#define USE_IMAGES {images:d}\n" + (KERNELS / "interop" / "stamp.cl").read_text("utf-8")
    with warnings.catch_warnings(action="ignore", category=cl.CompilerWarning):  # NVIDIA remarks on every kernel
        stamp = cl.Program(link.context, source).build(devices=[link.device]).stamp
    with ExitStack() as owner:

        def own(thing: _Owned) -> _Owned:
            owner.callback(thing.release)
            return thing

        numbers = own(gl.buffer(np.arange(1, frames + 1, dtype=np.uint32)))
        seen = own(gl.buffer(np.zeros((frames, _WITNESSES), np.uint32)))
        given = own(link.share_buffer(own(gl.buffer(bytes(4))), "read"))
        words = own(link.share_buffer(own(gl.buffer(bytes(4 * side * side))), "write"))
        texture = own(gl.texture((side, side), 4, bytes(16 * side * side), dtype="f4"))
        picture = own(link.share_texture(texture, "write", as_buffer=not images))
        program = own(gl.program((SHADERS / "interop" / "witness.vert").read_text("utf-8"), varyings=("seen",)))
        program["picture"] = gl.default_texture_unit
        places = own(gl.buffer(np.linspace(0, side * side - 1, _WITNESSES).astype(np.uint32)))
        witness = own(gl.vertex_array(program, [(words.gl, "u", "word")], places))
        # A context without a window can't draw, even to a buffer, until it has a framebuffer.
        target = own(gl.framebuffer(own(gl.renderbuffer((1, 1)))))
        if gl.fbo is not None and not is_released(gl.fbo):
            owner.callback(gl.fbo.use)
        target.use()

        for frame in range(frames):
            gl.copy_buffer(given.gl, numbers, 4, read_offset=4 * frame)
            with link.acquire(given, words, picture):
                stamp(link.queue, (side, side), None, given.cl, words.cl, picture.cl, np.uint32(rounds))
            picture.gl.use(gl.default_texture_unit)
            witness.transform(seen, moderngl.POINTS, buffer_offset=4 * _WITNESSES * frame)

        stamps = np.frombuffer(seen.read(), np.uint32).reshape(frames, _WITNESSES)
    return int((stamps != np.arange(1, frames + 1)[:, None]).any(axis=1).sum())
