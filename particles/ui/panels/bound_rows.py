"""What bindings add to a parameter's row: its menu, and its meter while it is bound."""

from functools import partial
from typing import Any

from imgui_bundle import imgui

from particles.scene.animation import Track
from particles.scene.bindings import Binding, DrivenKeys, Source
from particles.scene.paths import resolve, value_at
from particles.scene.signals import Signal
from particles.ui import theme
from particles.ui.editing import bindings, keys
from particles.ui.editing.editor import Editor
from particles.ui.editing.numbers import brief
from particles.ui.theme import Icon, faded, px
from particles.ui.widgets import basic

_MENU = "binding menu"
_MENU_WIDTH = 190


def running_track(editor: Editor, binding: Binding) -> Track | None:
    """The binding as the running scene has it, if it has a signal there. During a drag that is a frame behind."""
    alike = None
    for track in editor.controls.inputs.tracks if not binding.muted else ():
        if isinstance(driven := track.keys, DrivenKeys) and driven.feed.signal:
            if driven.binding == binding:
                return track
            if (driven.target, driven.binding.source) == (binding.target, binding.source):
                alike = track
    return alike


def running_signal(editor: Editor, binding: Binding) -> Signal | None:
    track = running_track(editor, binding)
    return track.keys.feed.signal if track and isinstance(track.keys, DrivenKeys) else None


def level_of(editor: Editor, binding: Binding) -> float | None:
    signal = running_signal(editor, binding)
    return signal.level_at(editor.controls.time) if signal else None


def draw_meter(editor: Editor, path: str, index: int, width: float) -> bool:
    """Show a bound number in place of its slider, which would move in vain. Returns whether it did."""
    binding = editor.scene.binding[index]
    track = running_track(editor, binding)
    if not track or track.colored or track.steps != resolve(editor.scene, path):
        return False
    (x, y), draw = imgui.get_cursor_screen_pos(), imgui.get_window_draw_list()
    if imgui.invisible_button(f"{path} meter", (width, px(theme.ROW))):
        editor.select("binding", index)
    basic.hint("A binding drives this. Click to open it.")
    draw.add_rect_filled((x, y), (x + width, y + px(theme.ROW)), theme.FIELD, px(4))
    if level := level_of(editor, binding):
        draw.add_rect_filled((x, y), (x + width * level, y + px(theme.ROW)), faded(theme.SOUND, 0.3), px(4))
    value = track.value_at(editor.controls.time)
    words = "   ".join(map(brief, value if isinstance(value, tuple) else (value,)))
    basic.put_text(f"{words} at each onset" if track.fires else words, x, y, width, theme.SOUND, 0.5)
    return True


def draw_button(editor: Editor, path: str, index: int, width: float) -> None:
    imgui.same_line(0, px(width))
    imgui.push_font(None, theme.SMALL_SIZE)
    if basic.icon_button(f"{path} binding", Icon.MUSIC, "Open its binding", theme.SOUND, width=width):
        editor.select("binding", index)
    imgui.pop_font()


def learn(editor: Editor, source: Source, path: str) -> None:
    """Bind a value to the next control that is touched."""
    document = editor.controls.document

    def bind(control: dict[str, Any]) -> None:
        if editor.controls.document is document:
            _bind(editor, path, **control)

    editor.attempt(partial(editor.controls.inputs.live.learn, source, bind))


class RowMenu:
    """Opens on a right click. On a vector, it is for the component under the pointer."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._row = self._target = ""

    def draw(self, path: str, pointed_share: float | None) -> None:
        """`pointed_share` is how far across the row's control the pointer is, if it is on the row; its label is 0."""
        editor = self._editor
        if pointed_share is not None and imgui.is_mouse_clicked(1) and keys.can_animate(editor.scene, path):
            self._row, self._target = path, self._part_of(path, pointed_share)
            imgui.open_popup(_MENU)
        if path == self._row and imgui.begin_popup(_MENU):
            editor.attempt(self._entries)  # an undo may have taken the value away
            imgui.end_popup()

    def _part_of(self, path: str, share: float) -> str:
        scene = self._editor.scene
        steps = resolve(scene, path)
        value = value_at(scene, steps)
        is_vector = isinstance(value, tuple) and len(value) == 3 and isinstance(value[0], float)
        return f"{path}.{min(int(share * 3), 2)}" if is_vector and share > 0 else path

    def _entries(self) -> None:
        editor, path, width = self._editor, self._target, px(_MENU_WIDTH)
        basic.small(basic.shortened(keys.describe(editor.scene, path), width)[0], theme.ACCENT)
        beat = "Fire it on the beat" if path.endswith(".burst") else "Pulse on the beat"
        if basic.list_row("bind beat", beat, width=width):
            _bind(editor, path, **bindings.beat_of(editor.controls.inputs.sound))
        if basic.list_row("bind level", "Follow the sound", width=width):
            _bind(editor, path)
        imgui.separator()
        if basic.list_row("bind microphone", "Follow the microphone", width=width) and editor.attempt(
            partial(editor.controls.inputs.live.switch, "microphone", True)
        ):
            _bind(editor, path, source="microphone")
        if basic.list_row("learn midi", "Learn MIDI", width=width):
            learn(editor, "midi", path)
        basic.hint("Switch MIDI on, and bind this to the next knob, key or pad that you touch.")
        if basic.list_row("learn osc", "Learn OSC", width=width):
            learn(editor, "osc", path)
        host, port = editor.controls.inputs.live.osc_address
        basic.hint(f"Listen on {host}:{port}, and bind this to the next address that is sent there.")


def _bind(editor: Editor, path: str, **values: Any) -> None:
    if path.endswith(".burst") and values.get("source", "sound") != "sound":
        values |= {"follow": "onsets"}
    if editor.change(f"Bind {path}", lambda scene: bindings.with_binding(scene, path, **values)):
        editor.select("binding", len(editor.scene.binding) - 1)
