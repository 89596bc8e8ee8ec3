"""A desktop window with an OpenGL 3.3 core context."""

import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

import moderngl

from particles.caches import bypass_full_shader_cache
from particles.errors import MachineError
from particles.interop.contexts import INSTALL_OPENGL, close_context, window_context
from particles.ui.toolkit import glfw

USUAL_SIZE = (1280, 720)

_RESIZING_BLOCKS = sys.platform in ("win32", "darwin")  # there, polling doesn't return until the drag ends
_HEADLESS = "Use --headless to run without a window, or `particles render` to make a video."
_INPUTS = (
    glfw.set_key_callback,
    glfw.set_char_callback,
    glfw.set_mouse_button_callback,
    glfw.set_cursor_pos_callback,
    glfw.set_cursor_enter_callback,
    glfw.set_scroll_callback,
    glfw.set_window_focus_callback,
    glfw.set_window_close_callback,
    glfw.set_window_content_scale_callback,
)


class Window:
    """Its context is current from the start. `size` is in pixels; the default grows with the desktop's scale."""

    def __init__(
        self, size: tuple[int, int] | None = None, *, fullscreen: bool = False, vsync: bool = True, visible: bool = True
    ) -> None:
        self.handle: Any = _create(size, visible)
        self.vsync = vsync
        self.size: tuple[int, int] = glfw.get_framebuffer_size(self.handle)  # in pixels; may be 0 while minimised
        self.dropped: list[Path] = []  # files that were dropped on the window; whoever handles them takes them out
        self._iconified = False
        self.events = 1  # counts whatever calls for a new picture
        self._polled = 0
        self._redraw: Callable[[], object] | None = None
        self._windowed: tuple[int, int, int, int] | None = None  # where to return to from fullscreen
        try:
            glfw.make_context_current(self.handle)
            self.gl = window_context(glfw.get_proc_address)
        except BaseException:
            glfw.terminate()
            raise
        glfw.swap_interval(int(vsync))
        self._listen()
        if fullscreen:
            self.toggle_fullscreen()
            self.poll()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def framebuffer(self) -> moderngl.Framebuffer:
        """The screen. Its viewport follows the window; its own `size` is the one that moderngl saw first."""
        screen = self.gl.screen
        if screen.viewport[2:] != self.size:
            screen.viewport = (0, 0, *self.size)
        return screen

    @property
    def minimised(self) -> bool:
        return self._iconified or 0 in self.size

    @property
    def fullscreen(self) -> bool:
        return self._windowed is not None

    def poll(self, wait: float = 0.0, redraw: Callable[[], object] | None = None) -> bool:
        """Handle events, sleeping up to `wait` seconds for the first. True if the window should be drawn again.

        Windows and macOS stay inside this call while the user resizes the window. `redraw` draws a frame meanwhile.
        """
        self._redraw = redraw if _RESIZING_BLOCKS else None
        try:
            if wait > 0 and self.events == self._polled:
                glfw.wait_events_timeout(wait)
            else:
                glfw.poll_events()
        except UnicodeDecodeError as error:  # the glfw package insists that a dropped file's name is UTF-8
            self._on_drop(None, [os.fsdecode(bytes(error.object))])
        finally:
            self._redraw = None
        touched, self._polled = self.events != self._polled, self.events
        return touched

    def swap(self) -> None:
        glfw.swap_buffers(self.handle)

    def toggle_fullscreen(self) -> None:
        """Fill the monitor that the window is on, at the desktop's resolution; or go back."""
        if self._windowed:
            glfw.set_window_monitor(self.handle, None, *self._windowed, glfw.DONT_CARE)
            self._windowed = None
        elif monitors := glfw.get_monitors():
            place = (*glfw.get_window_pos(self.handle), *glfw.get_window_size(self.handle))
            monitor = max(monitors, key=lambda monitor: _overlap(monitor, *place))
            mode = glfw.get_video_mode(monitor)
            glfw.set_window_monitor(self.handle, monitor, 0, 0, *mode.size, mode.refresh_rate)
            self._windowed = place
        self._on_resize(None, *glfw.get_framebuffer_size(self.handle))
        glfw.swap_interval(int(self.vsync))  # Windows forgets it when the monitor changes

    def close(self) -> None:
        """Close everything that shares the context first."""
        if self.handle:
            close_context(self.gl)
            glfw.destroy_window(self.handle)
            glfw.terminate()
            self.handle = None

    def _listen(self) -> None:
        """The overlay's own callbacks come later, and pass each event on to these."""
        for install in _INPUTS:
            install(self.handle, self._on_input)
        glfw.set_window_refresh_callback(self.handle, self._on_refresh)
        glfw.set_framebuffer_size_callback(self.handle, self._on_resize)
        glfw.set_window_iconify_callback(self.handle, self._on_iconify)
        glfw.set_drop_callback(self.handle, self._on_drop)

    def _on_input(self, *_: object) -> None:
        self.events += 1

    def _on_refresh(self, _: object) -> None:
        self.events += 1
        redraw, self._redraw = self._redraw, None  # a frame may itself cause a refresh, as by going fullscreen
        if redraw:
            redraw()
            self._redraw = redraw

    def _on_resize(self, _: object, width: int, height: int) -> None:
        self.size = width, height
        self.events += 1

    def _on_iconify(self, _: object, iconified: int) -> None:
        self._iconified = bool(iconified)
        self.events += 1

    def _on_drop(self, _: object, paths: list[str]) -> None:
        self.dropped.extend(map(Path, paths))
        self.events += 1


def _create(size: tuple[int, int] | None, visible: bool) -> Any:
    if sys.platform == "darwin" and threading.current_thread() is not threading.main_thread():
        raise MachineError("macOS opens windows on the main thread only. Call `particles.run` there, or run headless.")
    bypass_full_shader_cache()
    glfw.ERROR_REPORTING = "ignore"  # failures are asked for below; others, such as an empty clipboard, are harmless
    if not glfw.init():
        wayland = " On Wayland, install XWayland." if os.environ.get("WAYLAND_DISPLAY") else ""
        raise MachineError(f"There is no display to open a window on ({_last_error()}).{wayland} {_HEADLESS}")
    for hint, value in (
        (glfw.CONTEXT_VERSION_MAJOR, 3),
        (glfw.CONTEXT_VERSION_MINOR, 3),
        (glfw.OPENGL_PROFILE, glfw.OPENGL_CORE_PROFILE),
        (glfw.OPENGL_FORWARD_COMPAT, True),
        (glfw.DEPTH_BITS, 0),  # the scene is drawn offscreen
        (glfw.STENCIL_BITS, 0),
        (glfw.AUTO_ICONIFY, False),  # stay fullscreen while the user works on another monitor
        (glfw.SCALE_TO_MONITOR, size is None),  # Windows and X11
        (glfw.SCALE_FRAMEBUFFER, size is None),  # macOS, where a Retina display would double a given size
        (glfw.VISIBLE, visible),
    ):
        glfw.window_hint(hint, value)
    glfw.window_hint_string(glfw.X11_CLASS_NAME, "particles")
    handle = glfw.create_window(*(size or USUAL_SIZE), "particles: preparing…", None, None)
    if not handle:
        cause = _last_error()
        glfw.terminate()
        raise MachineError(f"The display has no OpenGL 3.3 ({cause}). {INSTALL_OPENGL} {_HEADLESS}")
    return handle


def _last_error() -> str:
    _, words = glfw.get_error()
    return words.decode(errors="replace") if isinstance(words, bytes) else str(words or "no reason given")


def _overlap(monitor: Any, x: int, y: int, width: int, height: int) -> int:
    (left, top), (across, down) = glfw.get_monitor_pos(monitor), glfw.get_video_mode(monitor).size
    return int(max(min(x + width, left + across) - max(x, left), 0) * max(min(y + height, top + down) - max(y, top), 0))
