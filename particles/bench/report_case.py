"""The cost of reporting on a million frames, and of logging one. It needs no GPU."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from particles.errors import MachineError
from particles.telemetry.log import FrameLog
from particles.telemetry.record import FrameRecord

_BATCH = 10_000
# A child's peak memory starts from its parent's, so a small process stands in between.
_MEASURER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
sys.exit(status)
"""


def measure_report(frames: int = 1_000_000) -> dict[str, float]:
    """Runs `particles report LOG --html FILE` in a child process, start-up included.

    The targets for a million frames: `seconds` 5, `peak_mb` 500, `page_mb` 10, and `log_row_ms` 0.05.
    """
    if sys.platform == "win32":
        raise MachineError("This system doesn't tell a child process's peak memory. Run this case on Linux or macOS.")
    with tempfile.TemporaryDirectory(prefix="particles-") as folder:
        log, page = Path(folder) / "frames.csv", Path(folder) / "report.html"
        logging_seconds = _write_log(log, frames)
        return {
            "frames": frames,
            **_run_report(log, page),
            "page_mb": page.stat().st_size / 1e6,
            "log_mb": log.stat().st_size / 1e6,
            "log_row_ms": 1000 * logging_seconds / frames,
        }


def _write_log(path: Path, frames: int) -> float:
    """Made-up frames with every column filled. Returns the processor time of logging them, disk writes included."""
    random = np.random.default_rng(0)
    seconds, elapsed_ns = 0.0, 0
    with FrameLog(path, "none", "none", {"scene": "nebula"}) as log:
        for first in range(0, frames, _BATCH):
            stages = random.lognormal(np.log([0.4, 3.0, 0.2, 1.5]), 0.15, (min(_BATCH, frames - first), 4))
            stages[random.random(len(stages)) < 0.001, 1] += 30
            records = []
            for frame, (cpu, sim, sync, draw) in enumerate(stages.tolist(), first):
                total = cpu + sim + sync + draw
                elapsed_ns += round(total * 1e6)
                record = FrameRecord(frame, total, elapsed_ns, 1, 16_000_000, cpu, sim, sync, draw)
                record.interop, record.sync, record.renderer, record.scene = "gl-sharing", "fence", "splat", "nebula"
                record.wait_ms, record.event = total - cpu, "" if frame % 5000 else f"force.0.strength = {frame}"
                records.append(record)
            start = time.process_time()
            for record in records:
                log.write(record)
            seconds += time.process_time() - start
    return seconds


def _run_report(log: Path, page: Path) -> dict[str, float]:
    command = [sys.executable, "-m", "particles", "report", str(log), "--html", str(page)]
    result = subprocess.run(
        [sys.executable, "-c", _MEASURER, *command], capture_output=True, encoding="utf-8", errors="replace"
    )
    if result.returncode:
        raise MachineError(f"The report failed: {result.stderr.strip()}")
    seconds, cpu_seconds, peak = map(float, result.stdout.split())
    return {
        "seconds": seconds,
        "cpu_seconds": cpu_seconds,
        "peak_mb": peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024),
    }
