"""The boxes that edit the selected keys: a time, a value, and their tracks' easing and looping."""

from functools import partial
from typing import Any

from imgui_bundle import imgui

from particles.scene.animation import Track
from particles.scene.edit import with_value
from particles.scene.keyframes import Keyframes
from particles.scene.model import Scene
from particles.ui import theme
from particles.ui.editing import keys
from particles.ui.editing.editor import Editor
from particles.ui.editing.forms import fields_of
from particles.ui.editing.numbers import Scale
from particles.ui.theme import Icon, px
from particles.ui.widgets import basic, entry, ramps

WIDTH = 408

_VALUE = 156


def draw_key_fields(editor: Editor) -> None:
    """With several keys selected, the time is the first one's, and moves them all."""
    chosen, scene = editor.chosen_keys, editor.scene
    tracks, first = sorted({index for index, _ in chosen}), min(time for _, time in chosen)
    x, y = imgui.get_cursor_screen_pos()
    basic.diamond(x + px(7), y + px(theme.ROW) / 2, px(5), theme.KEYED)
    imgui.dummy((px(16), 1))
    imgui.same_line()
    scale = Scale(0.0, 2 * scene.time_scale, (0.0, 1e15), unit="s")
    if (time := entry.number("key time", first, scale, px(66), bar=False)) is not None:
        editor.move_keys(scene, chosen, time - first)
    basic.hint("When the key is")
    imgui.same_line()
    if len(editor.chosen_keys) == 1:
        _value(editor, *min(editor.chosen_keys))
    else:
        basic.put_text(f"{len(chosen):,} keys", *basic.cursor(), px(_VALUE), theme.LABEL, 0.5)
        imgui.dummy((px(_VALUE), 1))
    imgui.same_line()
    fields, track = fields_of(Keyframes), scene.keyframe[tracks[0]]
    if ease := basic.choice("key ease", track.ease, fields["ease"].choices, px(84)):
        editor.change("Change the easing", partial(_with_all, tracks=tracks, key="ease", value=ease))
    basic.hint(fields["ease"].spec.help)
    imgui.same_line()
    tip = "Repeat this track from its first key to its last"
    if basic.icon_button("key loop", Icon.ENDLESS, tip, theme.KEYED if track.loop else theme.DIM):
        editor.change("Loop the keys", partial(_with_all, tracks=tracks, key="loop", value=not track.loop))
    imgui.same_line(0, 0)
    if basic.icon_button("key delete", Icon.TRASH, "Delete the selected keys", theme.DIM, keys="Delete"):
        editor.delete_keys(editor.chosen_keys)


def _value(editor: Editor, index: int, time: float) -> None:
    scene, width = editor.scene, px(_VALUE)
    track = Track.bind(scene, scene.keyframe[index])
    changed: Any = None
    value: Any = scene.keyframe[index].values[track.keys.times.index(time)]
    if track.colored:
        value = track.value_at(time)
        if isinstance(value, str):
            changed = ramps.color("key value", value, width)
        elif ramps.gradient_button("key value", value, width):
            editor.go_to_key((index, time))
        basic.hint("" if isinstance(value, str) else "Go to this key, and edit its gradient in the sidebar")
    elif isinstance(value, tuple):
        changed = entry.numbers("key value", value, keys.scale_of(scene, track), width)
    else:
        changed = entry.number("key value", value, keys.scale_of(scene, track), width)
    if changed is not None:
        editor.change("Change a key", partial(keys.with_key, index=index, time=time, value=changed), "key value")


def _with_all(scene: Scene, tracks: list[int], key: str, value: object) -> Scene:
    for index in tracks:
        scene = with_value(scene, f"keyframe.{index}.{key}", value)
    return scene
