"""Choosing the device and the mode for an OpenGL context, and opening a link with them."""

import logging
from collections.abc import Callable
from functools import cache
from operator import call

import moderngl
import pyopencl as cl

from particles.compute.devices import (
    choose_device,
    default_wanted,
    describe,
    is_cpu,
    is_gpu,
    is_integrated,
    list_devices,
    opencl_version,
)
from particles.compute.queue import profiling_queue
from particles.errors import MachineError
from particles.interop.gl import RawGL
from particles.interop.hybrid_graphics import draws_on_slower_gpu, how_to_draw_on
from particles.interop.link import Link
from particles.interop.modes import COPY, MODES, Mode, Verdict, Verdicts, best, failures, matching, working
from particles.interop.opencl import RawCL
from particles.interop.probe import Retry, probe
from particles.interop.resource import MisuseError, is_released
from particles.interop.window_system import current_system

_Choice = tuple[cl.Device, Verdicts]


def connect(
    gl: moderngl.Context, interop: str = "auto", sync: str = "auto", device: str | cl.Device | None = None
) -> Link:
    """Make an OpenCL context and queue that share with `gl`, which must be current.

    `interop` is auto, gl-sharing, external-memory or copy, and `sync` is auto, fence or finish. `auto` takes the best
    that works and logs why it fell back; a forced choice that can't work raises MachineError. `device` is a pyopencl
    device or part of one's name. Without it or PARTICLES_DEVICE, a discrete GPU is preferred to an integrated one, and
    among GPUs of one kind, one that can share with `gl`.
    """
    return connect_through(call, gl, interop, sync, device)


def connect_through(
    wait_for: Callable[[Callable[[], _Choice]], _Choice],
    gl: moderngl.Context,
    interop: str,
    sync: str,
    device: str | cl.Device | None,
) -> Link:
    """As `connect`. The probe can take seconds, so it is handed to `wait_for`, which may run it on another thread."""
    allowed = matching(interop, sync)
    raw = _current(gl)
    _ = gl.info, gl.extensions  # all that the probe asks of OpenGL; moderngl keeps the answers
    chosen, found = wait_for(lambda: choose(raw, device, _retry(allowed)))
    link, verdicts = _open(raw, chosen, interop, sync, found)
    passed_over = allowed[: allowed.index((link.interop, link.sync))]
    if passed_over:
        reason = "; ".join(failures(passed_over, verdicts))
        if is_cpu(chosen) and link.interop == "copy":
            _say_once(f"OpenCL runs on the CPU, which can't share memory with OpenGL: using {link.interop}.")
        elif link.interop == "copy" and draws_on_slower_gpu(gl.info["GL_RENDERER"], chosen):
            _say_once(f"Using copy. {how_to_draw_on(describe(chosen))}")
        else:
            _say_once(f"Using {link.interop} with {link.sync} ({reason}).")
    return link


def choose(raw: RawGL, wanted: str | cl.Device | None, retry: Retry) -> tuple[cl.Device, Verdicts]:
    """The device to use, and what works on it. Of several GPUs, only the one that runs OpenGL can share with it."""
    first = wanted if isinstance(wanted, cl.Device) else choose_device(wanted)
    verdicts = probe(raw, first, retry)
    if not (wanted or default_wanted()) and working(verdicts) in ([], [COPY]):
        for other in list_devices():
            # Copying each picture from a laptop's discrete GPU costs less than simulating on its integrated one.
            as_fast = is_gpu(other) and is_integrated(other) <= is_integrated(first)
            if other != first and as_fast and opencl_version(other) >= (1, 2):
                found = probe(raw, other, retry)
                if set(working(found)) - {COPY}:
                    return other, found
    return first, verdicts


def _current(gl: moderngl.Context) -> RawGL:
    if not isinstance(gl, moderngl.Context):
        raise MisuseError(f"connect takes a moderngl.Context, not {type(gl).__name__}.")
    if is_released(gl) or current_system() is None:
        raise MisuseError("Can't connect: the OpenGL context was released, or isn't current on this thread.")
    return RawGL(gl)


def _retry(allowed: list[Mode]) -> Retry:
    if allowed == [COPY]:  # the way around a driver that hangs, so it mustn't wait for one again
        return Retry.NOTHING
    return Retry.TRANSIENT_FAILURES if COPY in allowed else Retry.FAILURES


def _open(raw: RawGL, device: cl.Device, interop: str, sync: str, found: Verdicts) -> tuple[Link, Verdicts]:
    """What passed the probe can still fail in this process; then the next best is taken."""
    verdicts = dict(found)

    def rule_out(transport: str, cause: Exception) -> None:
        verdicts.update({mode: Verdict(str(cause)) for mode in MODES if mode[0] == transport})

    best(interop, sync, verdicts)
    context = None
    # Even when another transport is asked for, so that the link can switch to this one.
    if any(mode[0] == "gl-sharing" for mode in working(verdicts)):
        try:
            context = RawCL(device).sharing_context(raw.system.sharing_properties())
        except MachineError as cause:
            rule_out("gl-sharing", cause)
    context = context or _plain_context(device)
    while True:
        mode = best(interop, sync, verdicts)
        try:
            return Link(raw, profiling_queue(context, device), mode, verdicts), verdicts
        except (MachineError, cl.Error) as cause:
            rule_out(mode[0], cause)


def _plain_context(device: cl.Device) -> cl.Context:
    try:
        return cl.Context([device])
    except cl.Error as cause:
        raise MachineError(f"{describe(device)} can't be opened: {cause}. It may be busy or out of memory.") from cause


@cache
def _say_once(message: str) -> None:
    logging.getLogger("particles").warning(message)
