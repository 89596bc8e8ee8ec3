"""The set-up behind scripts/run and scripts/test. Each function does nothing when there is nothing to do.

It needs only the standard library, and still starts on Python 3.8, so that it can look for a newer one.
"""

from __future__ import annotations

import importlib.util
import os
import platform
import shutil
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import NoReturn

WINDOWS = sys.platform == "win32"
ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if WINDOWS else "bin")

# What OpenGL and a window need at run time on Debian. PoCL links each kernel with ld, libgcc.a and libc.so, or aborts.
APP_PACKAGES = (
    *("libgl1", "libegl1", "libglx-mesa0", "libegl-mesa0", "libgl1-mesa-dri"),
    *("libx11-6", "libxcursor1", "libxi6", "libxinerama1", "libxrandr2"),
    *("binutils", "gcc", "libc6-dev"),
)
# Elsewhere than on x86-64, the CPU driver has no wheel, and pip compiles moderngl.
_PACKAGES_WITHOUT_WHEELS = ("pocl-opencl-icd", "g++", "libx11-dev")
_OLDEST_PYTHON = (3, 11)
_OLDEST_MACOS = 14
_INTEL_DRIVER = "2026.2.1"


def program(name: str) -> Path:
    """A program of the virtual environment."""
    return PROGRAMS / (f"{name}.exe" if WINDOWS else name)


def run(*command: str | Path, aside: bool = False) -> None:
    """Run a command, and exit as it does if it fails. With `aside`, its output goes to standard error."""
    try:
        status = subprocess.call(command, stdout=sys.stderr if aside else None)
    except KeyboardInterrupt:
        status = 130
    if status:
        sys.exit(status)


def become(*command: str | Path) -> NoReturn:
    """Replace this process with a command. Windows can't, so there this one waits and leaves Ctrl-C to the command."""
    if not WINDOWS:
        os.execv(command[0], command)
    signal.signal(signal.SIGINT, lambda *_: None)  # a child would inherit SIG_IGN
    sys.exit(subprocess.call(command))


def use_supported_python() -> None:
    """If this Python is too old, start the script again with a newer one. The variable PYTHON names a preferred one."""
    preferred = os.environ.pop("PYTHON", None)
    if not preferred and sys.version_info >= _OLDEST_PYTHON:
        return
    check = f"import sys; sys.exit(sys.version_info < {_OLDEST_PYTHON})"
    names = [preferred, sys.executable, program("python"), *(f"python3.{minor}" for minor in range(14, 10, -1)), "py"]
    for name in filter(None, names):
        found = shutil.which(str(name))
        if found and subprocess.run([found, "-c", check], capture_output=True).returncode == 0:
            become(found, *sys.argv)
    _fail("Python 3.11 or newer is needed. Install it, and name it in the variable PYTHON if it isn't on the PATH.")


def install_system_packages(*packages: str) -> None:
    """On Debian and Ubuntu only. Elsewhere, `particles doctor` names what is missing."""
    if sys.platform != "linux" or not shutil.which("apt-get"):
        return
    query = ["dpkg-query", "--show", "--showformat", "${Package} ${Status}\n", *packages]
    listing = subprocess.run(query, capture_output=True, text=True).stdout.splitlines()
    installed = {line.split()[0] for line in listing if line.endswith("ok installed")}
    missing = [package for package in packages if package not in installed]
    if not missing:
        return
    apt = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    if os.geteuid() != 0:
        if not shutil.which("sudo"):
            _say(f"these system packages are missing, and there is no sudo to install them: {' '.join(missing)}")
            return
        apt.insert(0, "sudo")
    _say(f"installing these system packages with apt-get: {' '.join(missing)}")
    run(*apt, "update", aside=True)
    run(*apt, "install", "-y", "--no-install-recommends", *missing, aside=True)


def install_project(extra: str = "") -> None:
    """Make .venv, and install into it again whenever pyproject.toml has changed."""
    stamp = VENV / (f"installed-{extra}" if extra else "installed")
    wanted = (ROOT / "pyproject.toml").read_bytes()
    if stamp.is_file() and stamp.read_bytes() == wanted:
        return
    _check_system()
    if not program("pip").exists():
        if not importlib.util.find_spec("ensurepip"):
            install_system_packages(f"python3.{sys.version_info.minor}-venv")
        _say(f"making a virtual environment in {VENV}")
        run(sys.executable, "-m", "venv", VENV, aside=True)
    if platform.machine() != "x86_64":
        install_system_packages(*_PACKAGES_WITHOUT_WHEELS)
    _say(f"installing the project and its Python packages into {VENV}")
    # Compiling every library's modules ahead makes the app's first start quick, but would only delay the tests.
    wanted_parts = ("--no-compile", "--editable", f"{ROOT}[{extra}]") if extra else ("--editable", ROOT)
    _pip_install("--prefer-binary", *wanted_parts)
    make_editable_path_ascii()
    stamp.write_bytes(wanted)


def make_editable_path_ascii() -> None:
    """Have the virtual environment name the clone by a relative path, if its own has other letters.

    The installer writes it in UTF-8, and Python 3.11 on Windows reads it in the ANSI code page, or fails to start.
    """
    for file in VENV.glob("Lib/site-packages/*particles*.pth"):
        if not file.read_bytes().isascii():
            file.write_text(os.path.relpath(ROOT, file.parent) + "\n", encoding="ascii")


def use_second_driver() -> None:
    """Install Intel's OpenCL driver for x86-64 CPUs (AMD's too) where nothing else finds it, and select it."""
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        _fail("This needs Linux on x86-64. Install another driver, and name its device in PARTICLES_DEVICE.")
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", f"particles/intel-opencl-{_INTEL_DRIVER}")
    entry = folder / "vendors" / "intel.icd"
    if not entry.is_file():
        _say(f"installing Intel's OpenCL driver, about 800 MB, into {folder}")
        # The driver needs the compiler's libraries, but doesn't declare them.
        packages = (f"{name}=={_INTEL_DRIVER}" for name in ("intel-opencl-rt", "intel-cmplr-lib-rt"))
        _pip_install("--ignore-installed", "--prefix", folder, *packages)
        entry.parent.mkdir(exist_ok=True)
        entry.write_text(f"{folder / 'lib' / 'libintelocl.so'}\n", encoding="utf-8")
    os.environ.update(OCL_ICD_VENDORS=str(entry.parent), PARTICLES_DEVICE="Intel(R) OpenCL")


def _check_system() -> None:
    """Say what a system without wheels needs, before pip spends minutes failing to compile them."""
    if sys.maxsize < 2**32:
        _fail("This Python is 32-bit. Install the 64-bit one.")
    if WINDOWS and sysconfig.get_platform() != "win-amd64":
        _fail("Install the x86-64 build of Python, which Windows on Arm also runs: some libraries have no Arm wheels.")
    version, _, machine = platform.mac_ver()
    if machine == "arm64" and int(version.partition(".")[0]) < _OLDEST_MACOS:
        _fail(f"Update to macOS {_OLDEST_MACOS} or newer: imgui-bundle and PyAV have no wheels for macOS {version}.")
    if machine == "x86_64":
        if subprocess.run(["xcode-select", "--print-path"], capture_output=True).returncode:
            _fail("imgui-bundle has no wheel for Intel Macs. To compile it, first run: xcode-select --install")
        _say("imgui-bundle has no wheel for Intel Macs, so the first installation compiles it, which takes a while")


def _pip_install(*arguments: str | Path) -> None:
    run(program("python"), "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *arguments, aside=True)


def _say(message: str) -> None:
    print(f"particles: {message}", file=sys.stderr, flush=True)


def _fail(message: str) -> NoReturn:
    _say(message)
    sys.exit(1)
