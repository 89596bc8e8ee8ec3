"""The probe's child process: makes a context like its parent's, and sends stamped frames through each mode."""

import ctypes
import json
import os
import sys
from typing import Any

import moderngl
import pyopencl as cl

from particles.compute.devices import list_devices
from particles.compute.queue import profiling_queue
from particles.errors import MachineError
from particles.interop import opencl
from particles.interop.contexts import standalone_context
from particles.interop.external_memory import SEMAPHORE_EXTENSION
from particles.interop.gl import RawGL
from particles.interop.link import Link
from particles.interop.modes import MODES, Mode, Verdict
from particles.interop.probe import VERDICT_MARK
from particles.interop.stamps import count_stale_frames

_FRAMES = 12
_NO_ERROR_DIALOGS = 0x3  # SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX
_FENCE_EXTENSIONS = {
    # A fence that happens to work isn't enough: only the extension promises that OpenGL waits for the release.
    "gl-sharing": "cl_khr_gl_event",
    "external-memory": SEMAPHORE_EXTENSION,
}


def main() -> None:
    _crash_quietly()
    request = json.loads(sys.argv[1])
    try:
        raw, device = _open_like_the_parent(request)
    except MachineError as cause:
        for _ in request["modes"]:
            _report(Verdict(str(cause), transient=True))
        return
    try:
        for interop, sync in request["modes"]:
            _report(_judge(raw, device, (interop, sync)))
    except OSError as fault:
        if not str(fault).startswith("exception: "):  # how ctypes on Windows reports a crash inside a call
            raise
        for _ in request["modes"]:
            _report(Verdict(f"the driver crashed in the trial ({str(fault).removeprefix('exception: ')})"))
    os._exit(0)  # a driver that has just failed may hang while it shuts down


def _crash_quietly() -> None:
    """A crash here is an answer. It needs no core file, and no dialog box that waits for a click."""
    if sys.platform == "win32":
        ctypes.windll.kernel32.SetErrorMode(_NO_ERROR_DIALOGS)
    else:
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _open_like_the_parent(request: dict[str, Any]) -> tuple[RawGL, cl.Device]:
    gl = standalone_context(request["kind"], request["renderer"])
    if gl.info["GL_RENDERER"] != request["renderer"]:
        raise MachineError(f"the trial got OpenGL on {gl.info['GL_RENDERER']}, not on {request['renderer']}")
    devices = list_devices()
    if not 0 <= request["device"] < len(devices):
        raise MachineError("the trial didn't find the OpenCL device")
    return RawGL(gl), devices[request["device"]]


def _judge(raw: RawGL, device: cl.Device, mode: Mode) -> Verdict:
    try:
        context = _sharing_context(raw, device) if mode[0] == "gl-sharing" else cl.Context([device])
        if mode[1] == "fence" and _FENCE_EXTENSIONS[mode[0]] not in opencl.extensions_of(device):
            return Verdict(f"the OpenCL driver has no {_FENCE_EXTENSIONS[mode[0]]}")
        with Link(raw, profiling_queue(context, device), mode, dict.fromkeys(MODES, Verdict())) as link:
            stale = count_stale_frames(raw.gl, link, _FRAMES)
    except (MachineError, cl.Error, moderngl.Error) as cause:
        root = cause.__cause__ or cause
        exhausted = isinstance(root, opencl.ExhaustedError | cl.MemoryError) or "OUT_OF_" in str(root)
        return Verdict(" ".join(str(root).split())[:300], transient=exhausted)
    return Verdict(f"{stale} of {_FRAMES} stamped frames arrived stale or wrong" if stale else None)


def _sharing_context(raw: RawGL, device: cl.Device) -> cl.Context:
    raw_cl, properties = opencl.RawCL(device), raw.system.sharing_properties()
    behind = raw_cl.device_behind(properties)
    if behind is not None and behind != device:
        raise MachineError(f"OpenGL runs on another device, {behind.name.strip()}")
    try:
        return raw_cl.sharing_context(properties)
    except MachineError as cause:
        raise type(cause)(f"the driver won't share with this {raw.system.kind} context: {cause}") from None


def _report(verdict: Verdict) -> None:
    print(VERDICT_MARK + json.dumps(vars(verdict)), flush=True)


if __name__ == "__main__":
    main()
