"""What tests do differently on Linux, Windows and macOS."""

import ctypes
import signal
import subprocess
import sys

import pytest

WINDOWS = sys.platform == "win32"
CONTEXT_KINDS = {"win32": ["WGL"], "darwin": ["CGL"]}.get(sys.platform, ["GLX", "EGL"])

# On Windows, Ctrl-C would reach the tests too. Only Ctrl-Break can be sent to one group of processes.
CTRL_C = signal.CTRL_BREAK_EVENT if WINDOWS else signal.SIGINT
INTERRUPTIBLE = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP} if WINDOWS else {}

only_on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
needs_console = pytest.mark.skipif(
    WINDOWS and not ctypes.windll.kernel32.GetConsoleCP(), reason="Ctrl-Break needs a console"
)
not_on_windows = pytest.mark.skipif(WINDOWS, reason="needs Linux or macOS")


def symlink(path, target):
    """Make a symbolic link, or skip the test where that takes a privilege."""
    try:
        path.symlink_to(target)
    except OSError:
        if not WINDOWS:
            raise
    if not path.is_symlink():
        pytest.skip("needs symbolic links")
