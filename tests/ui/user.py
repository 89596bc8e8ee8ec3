"""A user at a real window: xdotool moves the mouse and types, and widgets are found where they were last drawn."""

import subprocess
import time

from imgui_bundle import imgui
from PIL import Image

from particles.ui.toolkit import glfw

PATIENCE = 60.0
_NAMED_ITEMS = (
    "invisible_button",
    "button",
    "selectable",
    "checkbox",
    "color_button",
    "input_text",
    "input_text_with_hint",
    "input_text_multiline",
    "menu_item_simple",
)


class User:
    """`advance` stands for the app's part of a frame. `patch` is pytest's `monkeypatch.setattr`."""

    def __init__(self, window, overlay, patch, advance=None):
        self.window, self.overlay, self._advance = window, overlay, advance or window.framebuffer.clear
        self.places, self.texts = {}, []
        for function in _NAMED_ITEMS:
            patch(imgui, function, self._recording(getattr(imgui, function)))
        patch(imgui, "begin_combo", self._recording_combo(imgui.begin_combo))
        patch(imgui, "text_unformatted", self._reading(imgui.text_unformatted))
        self._searching, is_visible = False, imgui.is_rect_visible  # rows out of view aren't built
        patch(imgui, "is_rect_visible", lambda size: self._searching or is_visible(size))
        self.id = str(glfw.get_x11_window(window.handle))
        self.xdotool("windowfocus", self.id, "mousemove", "--window", self.id, 640, 300)

    def frame(self, *, picture=False):
        self.window.poll()
        self.places, self.texts = {}, []
        self.overlay.update()
        if picture:
            self._advance()
            self.overlay.draw()

    def settle(self):
        """Until all input has been handed out, and the panels have found their sizes."""
        glfw.get_cursor_pos(self.window.handle)  # a round trip, so that every event so far has arrived
        self.frame()
        self.wait(lambda: not len(imgui.get_current_context().input_events_queue))
        for _ in range(4):
            self.frame()

    def wait(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, f"waited in vain; on screen: {self.texts} {list(self.places)}"
            self.window.poll(0.002)
            self.frame()

    def xdotool(self, *words):
        subprocess.run(["xdotool", *map(str, words)], check=True, timeout=PATIENCE)
        self.settle()

    def move(self, x, y):
        self.xdotool("mousemove", "--window", self.id, round(x), round(y))

    def point(self, name, across=0.5, down=0.5):
        """Moves to a widget, scrolling the sidebar to it if need be. Returns where that is."""
        self._searching = True
        self.wait(lambda: name in self.places)
        self._searching = False
        left, top, right, bottom, window = self.places[name]
        if not window.inner_clip_rect.min.y <= top <= bottom <= window.inner_clip_rect.max.y:
            imgui.internal.set_scroll_y(window, window.scroll.y + top - window.pos.y - window.size.y / 2)
            self.settle()
            left, top, right, bottom, _ = self.places[name]
        spot = left + (right - left) * across, top + (bottom - top) * down
        self.move(*spot)
        return spot

    def click(self, *names, button=1, **where):
        for name in names:
            self.point(name, **where)
            self.xdotool("click", "--delay", 0, button)

    def drag(self, start, dx, dy=0, *, button=1, steps=3):
        """From a widget's middle, or from a point."""
        x, y = self.point(start) if isinstance(start, str) else start
        self.move(x, y)
        self.xdotool("mousedown", button)
        for step in range(1, steps + 1):
            self.move(x + dx * step / steps, y + dy * step / steps)
        self.xdotool("mouseup", button)

    def press(self, *keys):
        for key in keys:
            self.xdotool("key", "--delay", 0, key)

    def type(self, text):
        self.xdotool("type", "--delay", 0, "--", text.replace("\n", "\r"))  # xdotool's Return

    def fill(self, name, text):
        self.click(name)
        self.press("ctrl+a")
        self.type(text + "\n")

    def sees(self, words):
        return any(words in text for text in self.texts)

    def picture(self):
        self.frame(picture=True)
        pixels = self.window.framebuffer.read((0, 0, *self.window.size))
        self.window.swap()
        self.window.gl.error  # noqa: B018 (moderngl's reading of the screen leaves one set)
        return Image.frombytes("RGB", self.window.size, pixels).transpose(Image.Transpose.FLIP_TOP_BOTTOM)

    def _note(self, label, low, high):
        self.places[label.split("#")[-1] if "##" in label else label] = (
            *low,
            *high,
            imgui.internal.get_current_window(),
        )

    def _recording(self, function):
        def record(label, *arguments):
            result = function(label, *arguments)
            self._note(label, imgui.get_item_rect_min(), imgui.get_item_rect_max())
            return result

        return record

    def _recording_combo(self, function):
        def record(label, *arguments):
            x, y = imgui.get_cursor_screen_pos()
            self._note(label, (x, y), (x + imgui.calc_item_width(), y + imgui.get_frame_height()))
            return function(label, *arguments)

        return record

    def _reading(self, function):
        return lambda text: (self.texts.append(text), function(text))
