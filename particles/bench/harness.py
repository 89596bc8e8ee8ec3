"""The benchmark's tools, which time whole frames, offscreen and in lockstep."""

import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import moderngl
import numpy as np

from particles.app.offscreen import Offscreen
from particles.app.player import Player
from particles.bench.case import Figure
from particles.compute.devices import is_cpu
from particles.compute.runtime import Runtime
from particles.errors import MachineError
from particles.formats.load import load_scene
from particles.interop import connect
from particles.interop.contexts import close_context, headless_context
from particles.render.graphics import Size
from particles.render.splat import Splatter
from particles.scene.model import Scene
from particles.telemetry.record import FrameRecord

FULL_HD = (1920, 1080)

_WARM_UP_FRAMES = 10
_FEWEST_FRAMES = 10
_H100_SHARE = 3.35 / 4.8  # of an H200's memory bandwidth, by NVIDIA's data sheets


@dataclass(frozen=True)
class Timing:
    records: list[FrameRecord]
    alive: int  # counted on the device after the last frame
    in_view: int
    asked: int  # the scene's count
    state_bytes: int  # of the live particles' positions and velocities
    way: str  # see `Renderer.way`
    device_bytes: int
    health: dict[str, float]

    @property
    def frame_ms(self) -> float:
        """The mean: the wall time over the number of frames."""
        return statistics.fmean(record.frametime_ms for record in self.records)

    def median(self, column: str) -> float:
        """Of a log column, such as "sim_ms"."""
        return float(statistics.median(getattr(record, column) or 0.0 for record in self.records))

    @property
    def note(self) -> str:
        last = self.records[-1]
        stages = ", ".join(f"{stage} {self.median(f'{stage}_ms'):.2f}" for stage in ("sim", "sync", "draw"))
        return f"{self.way}, {last.interop}/{last.sync}; {stages}"


class TimedScene:
    """A scene that is ready to be timed, as often as needed."""

    def __init__(self, player: Player, surface: Offscreen, records: list[FrameRecord]) -> None:
        self.player, self.surface, self._records = player, surface, records

    def run(self, frames: int, seconds: float) -> list[FrameRecord]:
        """Warm up, then time `frames` frames, or fewer if they take more than `seconds`."""
        player, timer = self.player, self.player.timer
        self._records.clear()
        timer.restart()
        deadline = None
        for number in range(-_WARM_UP_FRAMES, frames):
            if number == 0:
                deadline = time.perf_counter() + seconds
            if deadline and number >= _FEWEST_FRAMES and time.perf_counter() > deadline:
                break
            player.frame(self.surface.framebuffer)
            timer.end_frame()
        timer.drain()
        return self._records[_WARM_UP_FRAMES:]

    def timing(self, frames: int = 300, seconds: float = 1.5) -> Timing:
        player, records = self.player, self.run(frames, seconds)
        memory = (
            player.runtime.allocated
            + player.renderer.device_bytes
            + 4 * player.viewport.size[0] * player.viewport.size[1]
        )
        drawables = player.engine.drawables()
        alive, in_view = Splatter(player.runtime, player.viewport.size).census(drawables, player.viewport.view)
        each = max((item.position.row_bytes + item.velocity.row_bytes for item in drawables), default=0)
        player.runner.check()
        health = player.engine.health(wait=True)
        return Timing(records, alive, in_view, player.runner.count, alive * each, player.renderer.way, memory, health)


class Bench:
    """One OpenGL context and one link for all cases: a hidden window's if there is a display, or else headless."""

    def __init__(self, device: str | None = None, headless: bool = False, size: Size = FULL_HD) -> None:
        self.size = size  # of the frames, unless a case names another
        with ExitStack() as stack:
            self.gl, self.surface_kind = _open_context(stack, headless)
            self.link = stack.enter_context(connect(self.gl, device=device))
            self.runtime = stack.enter_context(closing(Runtime(self.link.queue)))
            self._cleanup = stack.pop_all()
        self.on_cpu = is_cpu(self.link.device)
        self.machine = (
            "cpu"
            if self.on_cpu
            else "reference"
            if any(card in self.link.device.name for card in ("H100", "H200"))
            else "other"
        )

    @property
    def bandwidth_share(self) -> float:
        """What scales a target that is set for an H200."""
        return _H100_SHARE if "H100" in self.link.device.name else 1.0

    @cached_property
    def copy_bandwidth(self) -> float:
        """Bytes read and written in a second, by a copy that is far larger than any cache."""
        runtime = self.runtime
        source = runtime.upload(np.random.default_rng(0).random(self.count(2**26, cpu=2**25), np.float32))
        target = runtime.empty(source.length, np.float32)
        return 2 * source.nbytes / self.repeat_ms(lambda: runtime.copy(target, source), self.count(20, cpu=2)) * 1e3

    def figures(self, timing: Timing, what: str, at_most: float | None = None) -> Iterator[Figure]:
        """A frame's time, the checks that it is that of the whole scene, and how near it is to the memory's limit."""
        yield Figure(f"frame, {timing.alive:,} {what}", timing.frame_ms, "ms", at_most=at_most, note=timing.note)
        alive = timing.median("particles") or timing.alive
        yield Figure("  alive, of the count", 100 * alive / timing.asked, "%", at_least=80, judged_on="any")
        yield Figure("  in view", 100 * timing.in_view / max(timing.alive, 1), "%", at_least=80, judged_on="any")
        share = 2 * timing.state_bytes / timing.frame_ms * 1e3 / self.copy_bandwidth
        yield Figure("  share of the copy bandwidth", 100 * share, "%", note="positions and velocities, in and out")

    def count(self, reference: int, *, cpu: int) -> int:
        """The count that a target names; on a CPU, a smaller one that shows that the case runs."""
        return cpu if self.on_cpu else reference

    def scene(self, name: str, count: int | None = None, *settings: str) -> Scene:
        """A bundled scene with a count, and settings as for `--set`."""
        return load_scene(name, settings=[*settings, *([f"count={count}"] if count else [])])

    @contextmanager
    def timed(
        self, scene: Scene, size: Size | None = None, sink: Callable[[FrameRecord], None] | None = None
    ) -> Iterator[TimedScene]:
        """Start a scene, to be timed as often as needed. `sink` gets each frame's record too."""
        size = size or self.size
        records: list[FrameRecord] = []

        def collect(record: FrameRecord) -> None:
            records.append(record)
            if sink:
                sink(record)

        with closing(Offscreen(self.gl, size)) as surface, Player(self.gl, self.link, scene, size, collect) as player:
            try:
                yield TimedScene(player, surface, records)
            finally:
                player.timer.drain()

    def frames(
        self, scene: Scene, *, skip: int = 0, frames: int = 300, seconds: float = 1.5, size: Size | None = None
    ) -> Timing:
        """Time whole frames of a scene, after `skip` steps that bring it to the part worth timing."""
        with self.timed(scene, size) as timed:
            timed.player.runtime.events = None
            timed.player.engine.step(skip)
            return timed.timing(frames, seconds)

    def repeat_ms(self, queue_work: Callable[[], Any], repeats: int = 20) -> float:
        """The wall time of some work on `runtime`'s queue, queued `repeats` times in a row: the median of 5 rounds."""
        rounds = []
        for _ in range(6):
            self.runtime.finish()
            began = time.perf_counter()
            for _ in range(repeats):
                queue_work()
            self.runtime.finish()
            rounds.append((time.perf_counter() - began) * 1e3 / repeats)
        return statistics.median(rounds[1:])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        del self.link, self.runtime  # OpenCL's objects must go before the OpenGL context
        self._cleanup.close()


def _open_context(stack: ExitStack, headless: bool) -> tuple[moderngl.Context, str]:
    if not headless:
        from particles.app.window import Window

        try:
            return stack.enter_context(Window((64, 64), vsync=False, visible=False)).gl, "window"
        except MachineError:
            pass
    gl = headless_context()
    stack.callback(close_context, gl)
    return gl, "headless"
