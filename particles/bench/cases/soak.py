"""A long run through everything that allocates, after which nothing may have grown."""

import gc
import itertools
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import moderngl

from particles.app.application import Application
from particles.app.offscreen import Offscreen
from particles.app.options import Options
from particles.bench.case import Figure
from particles.bench.harness import Bench
from particles.editing.document import Document
from particles.errors import MachineError
from particles.interop.gl import RawGL
from particles.scene.edit import with_value

_SCENES = (
    "nebula",
    "fountain",
    "fireworks",
    "campfire",
    "debris",
    "vortex",
    "murmuration",
    "galaxies",
    "dam-break",
    "explosion",
)
_SIZES = ((96, 54), (64, 64), (121, 67))
_COUNTS = (300, 900, 200)
_VIDEO_MEMORY, _FREE_VIDEO_MEMORY = 0x9048, 0x9049  # in KiB
_GL_KINDS = (
    moderngl.Buffer,
    moderngl.Texture,
    moderngl.Framebuffer,
    moderngl.Renderbuffer,
    moderngl.VertexArray,
    moderngl.Program,
)


def soak(bench: Bench, frames: int = 100_000, laps: int = 10, scenes: tuple[str, ...] = _SCENES) -> Iterator[Figure]:
    """100,000 frames with scene switches, resizes, count changes and transport switches."""
    gc_mode, bench.gl.gc_mode = bench.gl.gc_mode, "context_gc"  # objects dropped unreleased pile up where we can count
    stint = -(-frames // (laps * len(scenes) * len(_SIZES)))
    with (
        closing(Offscreen(bench.gl, (128, 128))) as surface,
        closing(Application(bench.gl, bench.link, _SIZES[0], _open(scenes[0]), Options(headless=True))) as application,
    ):
        holdings = []
        for _ in range(laps):
            modes = itertools.cycle(application.modes)
            for name in scenes:
                application.document = _open(name)
                for size, count in zip(_SIZES, _COUNTS, strict=True):
                    application.document.edit(with_value(application.document.scene, "count", count), "count")
                    application.switch(*next(modes))
                    _play(application, surface, size, stint)
            holdings.append(_holdings(bench, application))
        drawn = application.player.timer.record.frame
    bench.gl.gc_mode = gc_mode
    yield Figure("frames", drawn, "", at_least=frames, judged_on="any")
    # The first laps fill the caches of programs and files.
    for (name, unit), (before, allowed) in holdings[min(2, laps - 2)].items():
        growth = holdings[-1][name, unit][0] - before
        yield Figure(f"growth of {name}", growth, unit, at_most=allowed, note=f"from {before:,.6g}", judged_on="any")


def _open(name: str) -> Document:
    return Document.open(name, settings=[f"count={_COUNTS[0]}", "gas.resolution=16"])


def _play(application: Application, surface: Offscreen, size: tuple[int, int], frames: int) -> None:
    """Play `frames` frames, not counting those during which the scene is being prepared."""
    while frames:
        application.follow_edits()
        if application.problem:
            raise MachineError(application.problem)
        application.draw(surface.framebuffer, size)
        application.player.timer.end_frame()
        frames -= not application.compiling


def _holdings(bench: Bench, application: Application) -> dict[tuple[str, str], tuple[float, float]]:
    """What the process holds, by name and unit, and by how much it may grow."""
    application.player.timer.drain()
    application.player.runtime.finish()
    gc.collect()
    # A released object leaves a stub in that pile too, which would count as a leak of Python's.
    dropped = [handle for handle in bench.gl.objects if not isinstance(handle, moderngl.InvalidObject)]
    bench.gl.objects.clear()
    bench.gl.objects.extend(dropped)
    handles = [*dropped, *(each.mglo for each in gc.get_objects() if type(each) in _GL_KINDS)]
    gl_objects = sum(not isinstance(handle, moderngl.InvalidObject) for handle in handles)
    holdings: dict[tuple[str, str], tuple[float, float]] = {
        ("device memory", "MB"): (application.device_memory / 1e6, 0.1),
        ("OpenGL objects", ""): (gl_objects, 0),
        # Every event, buffer and program holds a reference to one of these.
        ("OpenCL references", ""): (bench.link.context.reference_count + bench.link.queue.reference_count, 32),
        ("Python's blocks", ""): (sys.getallocatedblocks(), 20_000),
    }
    status = Path("/proc/self/status")
    if status.exists():
        holdings["resident memory", "MB"] = int(status.read_text().split("VmRSS:")[1].split()[0]) / 1e3, 20
        holdings["open files", ""] = len(list(Path("/proc/self/fd").iterdir())), 0
    if "GL_NVX_gpu_memory_info" in bench.gl.extensions and not bench.on_cpu:
        raw = RawGL(bench.gl)  # other programs' memory counts too
        used = raw.integer(_VIDEO_MEMORY) - raw.integer(_FREE_VIDEO_MEMORY)
        holdings["the GPU's memory, by its driver", "MB"] = used * 1024 / 1e6, 20
    return holdings


CASES = {"soak": soak}
