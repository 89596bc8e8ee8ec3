"""The host's part of a frame log's heading. What a platform doesn't tell is left empty."""

import os
import platform
import sys
from contextlib import suppress
from pathlib import Path


def describe_host() -> dict[str, str]:
    return {
        "os": _system(),
        "cpu": _processor(),
        "ram": _memory_kib(),
        "kernel": platform.release(),
        "cpuscheduler": _read("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor").strip(),
    }


def _system() -> str:
    with suppress(OSError):
        return platform.freedesktop_os_release()["PRETTY_NAME"]
    return platform.platform(terse=True)


def _processor() -> str:
    for line in _read("/proc/cpuinfo").splitlines():
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()


def _memory_kib() -> str:
    if sys.platform != "win32":  # which has no sysconf
        with suppress(ValueError, OSError):
            return str(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 1024)
    return ""


def _read(path: str) -> str:
    with suppress(OSError):
        return Path(path).read_text(errors="replace")
    return ""
