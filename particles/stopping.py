"""Ending a job in good order on Ctrl-C, on SIGTERM, and when its terminal is closed."""

import math
import os
import signal
import stat
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
_HANG_UP = getattr(signal, "SIGHUP", None)
_REPEAT_SECONDS = 1.0  # `timeout` and some launchers send one signal twice
_CTRL_CLOSE_EVENT = 2  # log-off and shutdown have higher numbers
_WINDOWS_PATIENCE = 30.0  # longer than Windows waits for a process whose console was closed

_listeners: list[Callable[[], object]] = []


@contextmanager
def stop_requests(stop: Callable[[], object]) -> Iterator[None]:
    """Call `stop` when the process is asked to end, in place of ending it. The job then finishes its files.

    Asking again, over a second later, raises KeyboardInterrupt. A signal that is ignored, as under nohup, stays so.
    """
    first_asked, hung_up = math.inf, False

    def on_signal(number: int, _: object) -> None:
        nonlocal first_asked, hung_up
        if number == _HANG_UP:
            hung_up = True
            _discard_output()
        elif time.monotonic() > first_asked + _REPEAT_SECONDS:
            raise KeyboardInterrupt
        first_asked = min(time.monotonic(), first_asked)
        stop()

    numbers = _SIGNALS if threading.current_thread() is threading.main_thread() else []
    wanted = [number for number in numbers if number != _HANG_UP or signal.getsignal(number) != signal.SIG_IGN]
    handlers = {number: signal.signal(number, on_signal) for number in wanted}
    _watch_console()
    _listeners.append(stop)
    try:
        yield
    finally:
        _listeners.remove(stop)
        for number, handler in handlers.items():
            # The shell and the kernel each send a hang-up, and the caller may still be closing its files.
            signal.signal(number, signal.SIG_IGN if hung_up and number == _HANG_UP else handler or signal.SIG_DFL)


def reclaim_signals() -> None:
    """Put the handlers of `stop_requests` back, after a driver has started.

    The LLVM in PoCL takes these signals over. It passes one on, but a second that comes meanwhile kills the process.
    """
    if _listeners and threading.current_thread() is threading.main_thread():
        for number in _SIGNALS:
            signal.signal(number, signal.getsignal(number))


def _discard_output() -> None:
    """Writing to a terminal that has gone, or to a pipe that went with it, would raise."""
    with suppress(OSError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        for descriptor in (1, 2):
            if not stat.S_ISREG(os.fstat(descriptor).st_mode):
                os.dup2(nowhere.fileno(), descriptor)


@cache
def _watch_console() -> object:
    """Listen for Windows' close event. Returns the callback, which the cache keeps alive.

    It is never removed, since Windows would make that wait for a callback that is running.
    """
    if sys.platform == "win32":
        import ctypes

        callback = ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint)(_on_console_event)
        ctypes.windll.kernel32.SetConsoleCtrlHandler(callback, True)
        return callback
    return None


def _on_console_event(event: int) -> bool:
    """Windows calls this on a thread of its own, and ends the process when it returns, or after five seconds."""
    if event < _CTRL_CLOSE_EVENT or not _listeners:
        return False
    for stop in list(_listeners):
        stop()
    time.sleep(_WINDOWS_PATIENCE)
    return True
