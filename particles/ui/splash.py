"""What the window shows while its first scene is being prepared."""

import time
from typing import Protocol

from imgui_bundle import imgui

from particles.text import encodable
from particles.ui import theme
from particles.ui.imgui_context import ImguiContext, OverlayWindow
from particles.ui.theme import px
from particles.ui.toolkit import glfw
from particles.ui.widgets import basic

_WIDTH = 380
_BAR_HEIGHT = 4
_EXPLAIN_AFTER = 3.0  # seconds
_BACKGROUND = 0.02, 0.023, 0.035


class SplashWindow(OverlayWindow, Protocol):
    def poll(self) -> bool: ...

    def swap(self) -> None: ...


class Splash:
    """Call `draw` often. Close it before the overlay opens, since each has a Dear ImGui context of its own."""

    def __init__(self, window: SplashWindow, title: str) -> None:
        self._window, self._title = window, title
        self._task = ""
        self._began = time.monotonic()
        self._imgui: ImguiContext | None = None  # a quick start never needs one
        window.framebuffer.clear(*_BACKGROUND)
        window.swap()

    def begin(self, task: str) -> None:
        """Name what is being waited for."""
        self._task = task

    def draw(self) -> None:
        window = self._window
        window.poll()
        if glfw.window_should_close(window.handle):
            glfw.hide_window(window.handle)  # a compiler can't be interrupted; the program ends when it is done
            return
        self._imgui = self._imgui or ImguiContext(window)
        self._imgui.begin()
        self._build()
        imgui.render()
        window.framebuffer.clear(*_BACKGROUND)
        self._imgui.draw()
        window.swap()

    def close(self) -> None:
        if self._imgui:
            self._imgui.close()

    def _build(self) -> None:
        screen, seconds = imgui.get_io().display_size, time.monotonic() - self._began
        with basic.panel("splash", (screen.x / 2, screen.y * 0.45), (px(_WIDTH), 0), (0.5, 0.0)):
            basic.heading(encodable(self._title), 1.3 * theme.FONT_SIZE)
            basic.text(f"{self._task}… {seconds:.0f} s", theme.LABEL)
            imgui.push_style_color(imgui.Col_.plot_histogram, theme.ACCENT)
            imgui.progress_bar(-0.6 * seconds, (-1, px(_BAR_HEIGHT)), "")  # a negative share sweeps
            imgui.pop_style_color()
            if seconds > _EXPLAIN_AFTER:
                basic.text("The driver keeps what it compiles, so the next start is quicker.", theme.DIM, wrap=0)
