"""Finding out which modes work, by trying them in a child process, and remembering the answer.

Extension strings are wrong in both directions, and a driver that can't share may crash or exit instead of saying so.
"""

import hashlib
import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path

import pyopencl as cl

from particles.caches import user_cache
from particles.compute.devices import describe, is_cpu, list_devices
from particles.errors import ParticlesError
from particles.files import atomic_write, read_text
from particles.interop import opencl, vulkan
from particles.interop.gl import RawGL
from particles.interop.modes import COPY, MODES, Mode, Verdict, Verdicts

VERDICT_MARK = "verdict: "
"""Starts the child's own lines, since drivers print to standard output too."""

_CHILD_MODULE = "particles.interop.trial"
_TIME_LIMIT_S = 20.0
_FAILURE_LIFE_S = 24 * 3600
_LARGEST_RECORD = 2**16
_DRIVER_VARIABLES = ("VK_DRIVER_FILES", "VK_ICD_FILENAMES", "CUDA_VISIBLE_DEVICES")
_EXTERNAL_GL_EXTENSIONS = ("GL_EXT_memory_object_fd", "GL_EXT_semaphore_fd")
_CRASHES = {"SIGSEGV", "SIGABRT", "SIGBUS", "SIGILL", "SIGFPE"}
_WINDOWS_ERRORS = range(0xC0000000, 0xD0000000)  # the exit statuses of a process that an exception has ended
_WINDOWS_INTERRUPTIONS = {0xC000013A: "Ctrl-C", 0xC0000017: "a lack of memory"}
_NO_CONSOLE = getattr(subprocess, "CREATE_NO_WINDOW", 0)  # or one flashes up under a Windows program that has none


class Retry(Enum):
    """Which remembered verdicts are tried again."""

    NOTHING = auto()
    TRANSIENT_FAILURES = auto()
    """And any failure that is a day old."""
    FAILURES = auto()
    EVERYTHING = auto()
    """Even `copy` is tried, which otherwise is trusted because it makes no optional call."""


def probe(raw: RawGL, device: cl.Device, retry: Retry) -> Verdicts:
    """A verdict on every mode, for `device` and the kind of OpenGL context that is current."""
    request = {
        "kind": raw.system.kind,
        "renderer": raw.gl.info["GL_RENDERER"],
        "device": _position(device),
    }
    identity = [*request.values(), *_versions(raw, device)]
    verdicts: dict[Mode, Verdict] = {}
    untried = {}
    for transport in dict.fromkeys(mode[0] for mode in MODES):
        record = _record_path(transport, identity)
        if reason := _ruled_out(transport, raw, device):
            verdicts |= dict.fromkeys(_modes_of(transport), Verdict(reason))
        elif transport == COPY[0] and retry is not Retry.EVERYTHING:
            verdicts[COPY] = Verdict()
        elif known := _recall(record, transport, retry):
            verdicts |= known
        else:
            untried[transport] = record
    with ThreadPoolExecutor() as pool:
        trials = pool.map(lambda transport: _try_in_child(transport, request), untried)
        for record, found in zip(untried.values(), trials, strict=True):
            _remember(record, found)
            verdicts |= found
    return verdicts


def _ruled_out(transport: str, raw: RawGL, device: cl.Device) -> str | None:
    """Why there is no point in starting a child."""
    offered = opencl.extensions_of(device)
    # NVIDIA's data-centre GPUs share without saying so. No CPU driver is known to.
    if transport == "gl-sharing" and is_cpu(device) and not offered & {"cl_khr_gl_sharing", "cl_APPLE_gl_sharing"}:
        return "this CPU device has no cl_khr_gl_sharing"
    if transport != "external-memory":
        return None
    if sys.platform != "linux":
        return "it is available on Linux only"
    if "cl_khr_external_memory_opaque_fd" not in offered:
        return "the OpenCL driver has no cl_khr_external_memory_opaque_fd"
    for extension in _EXTERNAL_GL_EXTENSIONS:
        if extension not in raw.gl.extensions:
            return f"the OpenGL driver has no {extension}"
    return None if vulkan.loader() else "the Vulkan loader, libvulkan.so.1, isn't installed"


def _modes_of(transport: str) -> list[Mode]:
    """The plainest first, so that a crash in `fence` doesn't hide that `finish` works."""
    return [mode for mode in reversed(MODES) if mode[0] == transport]


def _position(device: cl.Device) -> int:
    """The child finds the device by its place in the list: two cards of one model have the same name."""
    devices = list_devices()
    return devices.index(device) if device in devices else -1


def _versions(raw: RawGL, device: cl.Device) -> list[str]:
    drivers = [raw.gl.info["GL_VERSION"], describe(device), device.driver_version, device.platform.version]
    installed = max((module.stat().st_mtime_ns for module in Path(__file__).parent.glob("*.py")), default=0)
    return [str(installed), cl.VERSION_TEXT, *drivers, *(os.environ.get(name, "") for name in _DRIVER_VARIABLES)]


def _record_path(transport: str, identity: list[object]) -> Path:
    digest = hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:16]
    return user_cache() / "probe" / f"{transport}-{digest}.json"


def _recall(record: Path, transport: str, retry: Retry) -> dict[Mode, Verdict] | None:
    try:
        stored = json.loads(read_text(record, _LARGEST_RECORD))
        verdicts = {mode: Verdict(**stored[mode[1]]) for mode in _modes_of(transport)}
        recent = 0 <= time.time() - record.stat().st_mtime + 1 < _FAILURE_LIFE_S
    except (OSError, ValueError, TypeError, KeyError):
        return None
    failed = [verdict for verdict in verdicts.values() if verdict.failure is not None]
    again = {
        Retry.NOTHING: False,
        Retry.TRANSIENT_FAILURES: any(verdict.transient or not recent for verdict in failed),
        Retry.FAILURES: bool(failed),
        Retry.EVERYTHING: True,
    }
    return None if again[retry] else verdicts


def _remember(record: Path, verdicts: Verdicts) -> None:
    # Without a cache, starting merely takes longer.
    with suppress(ParticlesError), atomic_write(record, disposable=True) as part:
        part.write_text(json.dumps({mode[1]: vars(verdict) for mode, verdict in verdicts.items()}))


def _try_in_child(transport: str, request: dict[str, object]) -> dict[Mode, Verdict]:
    modes = _modes_of(transport)
    output, ending = _run_child(json.dumps(request | {"modes": modes}))
    reported = []
    for line in output.splitlines():
        with suppress(ValueError, TypeError):  # a driver may print anything, before or after a verdict
            reported.append(Verdict(**json.JSONDecoder().raw_decode(line.partition(VERDICT_MARK)[2])[0]))
    return dict(zip(modes, reported + [ending] * len(modes), strict=False))


def _run_child(request: str) -> tuple[str, Verdict]:
    """What the child printed, and the verdict on the modes that it ended without reporting."""
    if getattr(sys, "frozen", False) or not sys.executable:
        return "", Verdict("this program has no Python interpreter to run the trial in", transient=True)
    # The child imports from where this process does, and not from whatever folder it is started in.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(str(Path(entry).resolve()) for entry in sys.path)}
    command = [sys.executable, "-P", "-m", _CHILD_MODULE, request]
    try:
        child = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=environment,
            timeout=_TIME_LIMIT_S,
            creationflags=_NO_CONSOLE,
        )
    except subprocess.TimeoutExpired as expiry:
        hung = Verdict(f"the trial didn't end within {_TIME_LIMIT_S:g} s", transient=True)
        return (expiry.stdout or b"").decode(errors="replace"), hung
    except OSError as cause:
        return "", Verdict(f"the trial couldn't be started: {cause.strerror}", transient=True)
    return child.stdout.decode(errors="replace"), _ending(child.returncode, child.stderr.decode(errors="replace"))


def _ending(status: int, errors: str) -> Verdict:
    if status < 0:
        name = next((known.name for known in signal.Signals if known == -status), f"signal {-status}")
        if name in _CRASHES:
            return Verdict(f"the driver crashed in the trial ({name})")
        return Verdict(f"the trial was stopped by {name}", transient=True)
    if status in _WINDOWS_INTERRUPTIONS:
        return Verdict(f"the trial was stopped by {_WINDOWS_INTERRUPTIONS[status]}", transient=True)
    if status in _WINDOWS_ERRORS:
        return Verdict(f"the driver crashed in the trial (0x{status:08X})")
    last_line = "".join(filter(str.isprintable, (errors.strip().splitlines() or ["no message"])[-1]))[:200]
    return Verdict(f"the trial exited with status {status} ({last_line})", transient="Traceback" in errors)
