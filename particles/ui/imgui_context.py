"""Dear ImGui's context and its GLFW and OpenGL backends, attached to a window."""

import ctypes
from pathlib import Path
from typing import Any, Protocol

import moderngl
from imgui_bundle import imgui, implot

from particles.ui import theme
from particles.ui.letters import letters
from particles.ui.toolkit import glfw
from particles.ui.widgets.plots import style_plots

_SMALLEST = (860, 420)  # the room that the overlay needs at a scale of 1
_LEAST_SCALE = 0.6


class OverlayWindow(Protocol):
    """What the overlay needs of its window."""

    handle: Any  # GLFW's
    events: int  # counts them
    dropped: list[Path]

    @property
    def framebuffer(self) -> moderngl.Framebuffer: ...

    @property
    def fullscreen(self) -> bool: ...

    def toggle_fullscreen(self) -> None: ...


class ImguiContext:
    def __init__(self, window: OverlayWindow) -> None:
        self.zoom = 1.0  # the user's, on top of the desktop's scale
        self._window = window
        self._scale = 0.0
        self._context = imgui.create_context()
        self._plots = implot.create_context()
        io = imgui.get_io()
        io.set_ini_filename(None)
        io.config_input_text_cursor_blink = False  # a paused window isn't drawn without input
        theme.load_fonts()
        style_plots()
        self._pass_key_on = glfw.set_key_callback(window.handle, self._on_key)
        imgui.backends.glfw_init_for_opengl(ctypes.cast(window.handle, ctypes.c_void_p).value or 0, True)
        imgui.backends.opengl3_init("#version 330 core")

    @property
    def has_input(self) -> bool:
        """Whether input is still queued: Dear ImGui spreads a burst of events over several frames.

        A search for a font counts too, since its end calls for another frame.
        """
        return len(self._context.input_events_queue) > 0 or letters.searching

    def begin(self) -> None:
        if letters.collect():
            theme.load_fonts()
        imgui.backends.opengl3_new_frame()
        imgui.backends.glfw_new_frame()
        if (scale := self._wanted_scale()) != self._scale:
            self._scale = scale
            theme.apply_style(scale)
        imgui.new_frame()

    def draw(self) -> None:
        data = imgui.get_draw_data()
        if data.total_vtx_count:
            self._window.framebuffer.use()
            imgui.backends.opengl3_render_draw_data(data)

    def close(self) -> None:
        imgui.backends.opengl3_shutdown()
        imgui.backends.glfw_shutdown()
        glfw.set_key_callback(self._window.handle, self._pass_key_on)
        implot.destroy_context(self._plots)
        imgui.destroy_context(self._context)

    def _on_key(self, window: Any, key: int, scancode: int, action: int, modifiers: int) -> None:
        """Dear ImGui would take a letter, and Ctrl's release after it, in one slow frame, and so miss the chord.

        It starts another frame when a key changes twice, so a tap on an unused key keeps the two apart.
        """
        if action == glfw.RELEASE and glfw.KEY_LEFT_SHIFT <= key <= glfw.KEY_RIGHT_SUPER:
            imgui.get_io().add_key_event(imgui.Key.f24, True)
            imgui.get_io().add_key_event(imgui.Key.f24, False)
        self._pass_key_on(window, key, scancode, action, modifiers)

    def _wanted_scale(self) -> float:
        """Return the desktop's scale, reduced if the window is small. On macOS the framebuffer is scaled instead."""
        io = imgui.get_io()
        desktop = glfw.get_window_content_scale(self._window.handle)[0] / (io.display_framebuffer_scale.x or 1.0)
        room = min(io.display_size.x / _SMALLEST[0], io.display_size.y / _SMALLEST[1])
        return float(max(round(min(desktop * self.zoom, room) * 20) / 20, _LEAST_SCALE))
