"""`particles export` to USD and OpenVDB, with the files really written."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from particles.bench.case import Figure
from particles.bench.harness import Bench
from particles.capture.export import run_export
from particles.capture.export_request import ExportRequest
from particles.capture.progress import JobProgress
from particles.formats.load import make_scene
from particles.runner.runner import Runner
from particles.scene.model import Scene

_FRAMES = 1000
_SPRAY = {"rate": 1000, "lifetime": 1, "velocity": (0, 3, 0), "spread": 40}
_SMOKE = {"shape": "sphere", "position": (0, 0.5, 0), "radius": 0.4, "smoke": 2, "heat": 300}


def export(bench: Bench) -> Iterator[Figure]:
    """1,000 frames of points, of a liquid's surface and of a gas: frames a second, and memory as they go on."""
    points, drops, cells = bench.count(100_000, cpu=10_000), bench.count(20_000, cpu=1000), bench.count(64, cpu=24)
    gas = {"solver": "gas", "gas": {"resolution": cells}, "emitter": [_SMOKE]}
    for name, scene, file in (
        (f"{points:,} points to USD", make_scene({"count": points, "emitter": [_SPRAY]}), "a.usdc"),
        (f"the surface of {drops:,} drops to USD", bench.scene("wave-tank", drops), "a.usdc"),
        (f"a gas {cells} cells high to OpenVDB", make_scene(gas), "a.vdb"),
    ):
        times, resident, written = _measure(bench, scene, file)
        half = _FRAMES // 2
        yield Figure(name, (half - 1) / (times[-1] - times[half]), "frames/s", note=f"{written / 1e6:,.0f} MB in all")
        yield Figure(
            f"growth of peak resident memory, from frame {half:,} to {_FRAMES:,}",
            (max(resident) - max(resident[:half])) / 1e6,
            "MB",
            at_most=50,
            note=f"from {max(resident[:half]) / 1e6:,.0f} MB, the writer's process included",
            judged_on="any",
        )


def _measure(bench: Bench, scene: Scene, file: str) -> tuple[list[float], list[int], int]:
    """Return the time and the memory at each frame, and the bytes that were written."""
    times: list[float] = []
    resident: list[int] = []
    processes = [psutil.Process()]

    def note() -> None:
        processes[1:] = processes[1:] if times else processes[0].children()
        times.append(time.perf_counter())
        with suppress(psutil.NoSuchProcess):
            resident.append(sum(process.memory_info().rss for process in processes))

    with tempfile.TemporaryDirectory() as folder, Runner(bench.runtime, scene) as runner:
        run_export(ExportRequest(Path(folder, file), _FRAMES, 1), runner, JobProgress(), note)
        return times, resident, sum(path.stat().st_size for path in Path(folder).iterdir())


CASES = {"export": export}
