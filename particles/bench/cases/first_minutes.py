"""What a newcomer meets: a first start with cold caches, and the gallery at its default settings."""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from particles.bench.case import Figure
from particles.bench.harness import Bench
from particles.errors import MachineError
from particles.formats.scene_file import bundled_scenes

_CACHE_VARIABLES = (
    "XDG_CACHE_HOME",
    "POCL_CACHE_DIR",
    "MESA_SHADER_CACHE_DIR",
    "CUDA_CACHE_PATH",
    "__GL_SHADER_DISK_CACHE_PATH",
)
_OPENED = ("campfire", "dam-break", "galaxies", "murmuration", "hourglass")  # every solver, and every drawing pass
_ADAPTING_SECONDS, _MEASURED_SECONDS = 9, 4


def first_minutes(bench: Bench) -> Iterator[Figure]:
    """With cold caches: the time until the window appears, and its longest freeze through edits and scene changes."""
    if bench.surface_kind != "window":
        yield Figure("window appears", None, "s", at_most=2, note="needs a display", judged_on="any")
        return
    with tempfile.TemporaryDirectory() as folder:
        began = time.time()
        cold = dict.fromkeys(_CACHE_VARIABLES, folder)
        seen = json.loads(_python("particles.bench.newcomer", bench.link.device.name.strip(), *_OPENED, **cold))
    yield Figure("window appears", seen["appeared"] - began, "s", at_most=2, judged_on="any")
    for activity, seconds in seen["gaps"].items():
        target = None if activity == "start" else 100
        yield Figure(f"longest freeze: {activity}", 1e3 * seconds, "ms", at_most=target, judged_on="any")


def gallery(bench: Bench) -> Iterator[Figure]:
    """Each bundled scene's frame rate in the default window, once it has adapted to the device."""
    for name in bundled_scenes():
        if bench.surface_kind != "window":
            yield Figure(name, None, "fps", at_least=18, note="needs a display", judged_on="any")
            continue
        run = "particles", "run", name, "--mute", "--device", bench.link.device.name.strip()
        _python(*run, "--frames", "70")  # fills the caches
        with tempfile.TemporaryDirectory() as folder:
            log = Path(folder, "frames.csv")
            _python(*run, "--seconds", str(_ADAPTING_SECONDS + _MEASURED_SECONDS), "--log", str(log))
            rows = list(csv.DictReader(log.read_text("utf-8").splitlines()[2:]))
        rows = [row for row in rows if int(rows[-1]["elapsed"]) - int(row["elapsed"]) < _MEASURED_SECONDS * 1e9]
        rate = 1000 * len(rows) / sum(float(row["frametime"]) for row in rows)
        note = f"{int(rows[-1]['particles'] or 0):,} particles, render scale {rows[-1]['scale']}"
        yield Figure(name, rate, "fps", at_least=18, note=note, judged_on="any")


def _python(module: str, *arguments: str, **variables: str) -> str:
    """Run a module in a child process, and return what it prints."""
    command = [sys.executable, "-m", module, *arguments]
    result = subprocess.run(
        command, capture_output=True, encoding="utf-8", errors="replace", env=os.environ | variables
    )
    if result.returncode:
        raise MachineError(f"{module} ended with status {result.returncode}. {result.stderr.strip()}")
    return result.stdout


CASES = {"first-minutes": first_minutes, "gallery": gallery}
