"""What this machine has, which modes work on it, and what would help: the facts behind `particles doctor`."""

import os
import sys
from dataclasses import dataclass, field

import pyopencl as cl

from particles.compute.devices import INSTALL_A_DRIVER, describe, kind_of, list_devices
from particles.errors import MachineError
from particles.interop.contexts import close_context, headless_context, is_software, standalone_context
from particles.interop.gl import RawGL
from particles.interop.hybrid_graphics import draws_on_slower_gpu, how_to_draw_on
from particles.interop.modes import MODES, best
from particles.interop.probe import Retry
from particles.interop.selection import choose


@dataclass
class DeviceFacts:
    name: str
    type: str
    version: str
    driver: str
    compute_units: int
    memory_bytes: int


@dataclass
class PlatformFacts:
    name: str
    version: str
    devices: list[DeviceFacts]


@dataclass
class ModeFacts:
    interop: str
    sync: str
    works: bool
    reason: str | None


@dataclass
class Choice:
    device: str
    interop: str
    sync: str


@dataclass
class ContextFacts:
    use: str
    """Either window or headless."""
    kind: str | None = None
    renderer: str | None = None
    version: str | None = None
    modes: list[ModeFacts] = field(default_factory=list)
    chosen: Choice | None = None
    error: str | None = None


@dataclass
class Survey:
    platforms: list[PlatformFacts]
    contexts: list[ContextFacts]
    chosen: Choice | None
    """For a window if there can be one, and otherwise for a headless run."""
    advice: list[str]


def survey(device: str | None = None) -> Survey:
    """Try every mode afresh, in a window's kind of context and in a headless one. No context may be current."""
    platforms = _platforms()
    contexts = [_examine(use, device) for use in ("window", "headless")]
    chosen = next((context.chosen for context in contexts if context.chosen), None)
    return Survey(platforms, contexts, chosen, advise(platforms, contexts))


def advise(platforms: list[PlatformFacts], contexts: list[ContextFacts]) -> list[str]:
    has_gpu = any(device.type == "GPU" for platform in platforms for device in platform.devices)
    advice = [] if has_gpu else [f"OpenCL has no GPU here. {INSTALL_A_DRIVER}"]
    for context in contexts:
        if context.renderer and is_software(context.renderer):
            advice.append("OpenGL runs in software. If this machine has a GPU, install its OpenGL driver.")
        elif has_gpu and context.chosen and context.chosen.interop == "copy":
            advice.append(_how_to_avoid_copying(context, context.chosen.device))
    return list(dict.fromkeys(advice))


def _how_to_avoid_copying(context: ContextFacts, device: str) -> str:
    if any(describe(each) == device and draws_on_slower_gpu(context.renderer or "", each) for each in list_devices()):
        return how_to_draw_on(device)
    reasons = " ".join(mode.reason or "" for mode in context.modes)
    if "libvulkan" in reasons or "Vulkan driver" in reasons:
        return "For zero copy by external-memory, install Vulkan: the loader (libvulkan1) and your GPU's Vulkan driver."
    if "another device" in reasons:
        return "For zero copy, run OpenGL and OpenCL on the same GPU: change --device, or the GPU that draws."
    return "Every frame crosses the host. Update the GPU's driver, and check that OpenGL and OpenCL use the same GPU."


def _platforms() -> list[PlatformFacts]:
    devices = list_devices()  # first, since it prepares the drivers' caches
    try:
        platforms = cl.get_platforms()
    except cl.Error:
        return []
    return [
        PlatformFacts(
            platform.name.strip(),
            " ".join(platform.version.split()),
            [_device_facts(device) for device in devices if device.platform == platform],
        )
        for platform in platforms
    ]


def _device_facts(device: cl.Device) -> DeviceFacts:
    return DeviceFacts(
        name=device.name.strip(),
        type=kind_of(device),
        version=" ".join(device.version.split()[:2]),
        driver=device.driver_version.strip(),
        compute_units=device.max_compute_units,
        memory_bytes=device.global_mem_size,
    )


def _examine(use: str, wanted: str | None) -> ContextFacts:
    facts = ContextFacts(use)
    on_x11 = use == "window" and sys.platform == "linux"
    if on_x11 and not os.environ.get("DISPLAY"):
        facts.error = "There is no display, so only --headless, render and export can run."
        return facts
    try:
        gl = standalone_context("GLX") if on_x11 else headless_context()
    except MachineError as cause:
        facts.error = str(cause)
        return facts
    try:
        raw = RawGL(gl)
        facts.kind, facts.renderer, facts.version = raw.system.kind, gl.info["GL_RENDERER"], gl.info["GL_VERSION"]
        device, verdicts = choose(raw, wanted, Retry.EVERYTHING)
        facts.modes = [ModeFacts(*mode, verdicts[mode].failure is None, verdicts[mode].failure) for mode in MODES]
        facts.chosen = Choice(describe(device), *best("auto", "auto", verdicts))
    except MachineError as cause:
        facts.error = str(cause)
    finally:
        close_context(gl)
    return facts
