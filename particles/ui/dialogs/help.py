"""The list of keys and mouse gestures."""

from collections.abc import Iterable

from imgui_bundle import imgui

from particles.ui import theme
from particles.ui.dialogs.question import answer_buttons, pressed_enter
from particles.ui.dialogs.queue import Answer, Dialog, nothing
from particles.ui.theme import px
from particles.ui.widgets import basic

_SPELT = {".": ". (full stop)", ",": ", (comma)"}


class Help(Dialog):
    title = "Mouse and keys"
    width = 740.0

    def __init__(self, rows: Iterable[tuple[str, str]]) -> None:
        self._rows = list(rows)

    def draw(self) -> Answer | None:
        half = (len(self._rows) + 1) // 2
        with basic.scrolling("rows", imgui.get_io().display_size.y - px(130)):
            x, y = imgui.get_cursor_screen_pos()
            width, height = imgui.get_content_region_avail().x / 2, px(theme.ROW)
            for index, (keys, effect) in enumerate(self._rows):
                left, top = x + index // half * width, y + index % half * height
                basic.put_text(_SPELT.get(keys) or basic.key_names(keys), left, top, px(126), theme.ACCENT)
                basic.put_text(effect, left + px(130), top, width - px(136), theme.LABEL)
            imgui.dummy((1, half * height))
        again = imgui.is_key_pressed(imgui.Key.f1, False) and not imgui.is_window_appearing()
        return nothing if answer_buttons(["Close"], enter=again or pressed_enter()) else None
