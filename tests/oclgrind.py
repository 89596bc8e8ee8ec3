"""Running kernels under Oclgrind, which reports invalid accesses and races."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

_DRIVERS = [
    path
    for pattern in ("lib/*/", "lib/*/*/", "local/lib/")
    for path in Path("/usr").glob(f"{pattern}liboclgrind-rt-icd.so")
]


def run_under_oclgrind(python_source, races=True):
    """Run a program with Oclgrind as its OpenCL device, and return what Oclgrind reported."""
    if not _DRIVERS or sys.platform != "linux":  # Wine sees Linux's files
        pytest.skip("needs oclgrind")
    with tempfile.TemporaryDirectory() as folder:
        vendors, log = Path(folder), Path(folder, "reports.log")
        (vendors / "oclgrind.icd").write_text(f"{_DRIVERS[0]}\n")
        settings = {"OCL_ICD_VENDORS": folder, "OCLGRIND_DATA_RACES": str(int(races)), "OCLGRIND_LOG": str(log)}
        # Its optimiser and its inliner emit intrinsics that it can't run.
        settings["OCLGRIND_BUILD_OPTIONS"] = "-cl-opt-disable -Dalways_inline=noinline"
        settings["PARTICLES_DEVICE"] = "Oclgrind"  # pyopencl's loader always adds the CPU driver that came with it
        command = [sys.executable, "-c", python_source]
        root = Path(__file__).parent.parent
        result = subprocess.run(
            command, env=os.environ | settings, cwd=root, capture_output=True, text=True, timeout=300
        )
        assert result.returncode == 0, result.stderr
        return log.read_text() if log.exists() else ""
