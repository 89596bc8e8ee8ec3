"""The Bindings page's own parts: the sound and the live sources above its list, and a binding's meters and range."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from imgui_bundle import imgui
from numpy.typing import NDArray

from particles.formats.soundtrack import Soundtrack
from particles.formats.spectrum import BANDS, FRAME_RATE
from particles.inputs.events import Event
from particles.inputs.live import LiveInputs
from particles.scene.bindings import Binding, Source
from particles.scene.edit import with_value
from particles.scene.signals import Envelope, Pulses
from particles.ui import theme
from particles.ui.editing import bindings, keys
from particles.ui.editing.editor import Editor
from particles.ui.editing.forms import Field
from particles.ui.editing.numbers import Scale, brief
from particles.ui.panels import bound_rows
from particles.ui.panels.inspector import Inspector
from particles.ui.theme import Icon, px
from particles.ui.widgets import basic, entry, meters
from particles.ui.workflow import Workflow

_SOURCES: dict[Source, tuple[str, str]] = {
    "microphone": ("Microphone", "Listen to the system's default input."),
    "midi": ("MIDI", "Listen to every MIDI input that is plugged in."),
    "osc": ("OSC", "Listen for OSC messages on the port beside this."),
}
_PORTS = Scale(1024, 65535, (1, 65535), whole=True)
_METER = 44


class BindingsPage:
    def __init__(self, editor: Editor, workflow: Workflow, inspector: Inspector) -> None:
        self._editor, self._workflow, self._inspector = editor, workflow, inspector
        self._reach = 0.0  # the largest number in the chosen binding's range, when the last drag ended

    def draw_sources(self) -> None:
        self._sound()
        self._spectrum()
        self._live_sources()
        imgui.spacing()
        imgui.separator()
        imgui.spacing()

    def draw_empty(self) -> None:
        """In place of an empty list, each usual binding is one click away."""
        for name, recipe in bindings.RECIPES.items():
            if recipe.offered(self._editor.scene):
                width = imgui.get_content_region_avail().x
                if basic.button(f"{recipe.title}###recipe {name}", primary=name == "burst", width=width):
                    self._apply(recipe)
                basic.hint(recipe.about)
        imgui.spacing()
        basic.text("Or right-click any number or colour to bind it.", theme.DIM, wrap=0)

    def draw_add_menu(self) -> None:
        if not basic.begin_menu("add"):
            return
        for name, recipe in bindings.RECIPES.items():
            if recipe.offered(self._editor.scene):
                if basic.list_row(f"add {name}", recipe.title, width=px(190)):
                    self._apply(recipe)
                basic.hint(recipe.about)
        imgui.separator()
        basic.small("To bind any other value, right-click it.")
        imgui.end_popup()

    def draw_level(self, binding: Binding, right: float, y: float) -> None:
        """The meter at the right end of a binding's row in the list."""
        level = bound_rows.level_of(self._editor, binding)
        meters.level_bar(level, right - px(_METER + 4), y + px(6), px(_METER), px(7))

    def draw_chosen(self, index: int) -> None:
        """What comes before the binding's plain keys."""
        editor, width = self._editor, imgui.get_content_region_avail().x
        scene, binding = editor.scene, editor.scene.binding[index]
        if basic.list_row("binding target", f"Drives  {keys.describe(scene, binding.target)}", color=theme.LABEL):
            editor.reveal(binding.target)
        basic.hint("Go to that value.", binding.target)
        signal = bound_rows.running_signal(editor, binding)
        if signal and not binding.is_live:
            meters.trace(signal, editor.controls.time, scene.time_scale, width)
        if remark := self._remark(binding, signal):
            basic.small(remark, theme.KEYED, wrap=0)
        if binding.source in ("midi", "osc"):
            self._learn_button(index, binding)
        for end, (field, value) in enumerate(self._range_fields(binding)):
            if field:
                self._inspector.row(f"binding.{index}.range.{end}", field, value, binding)

    def _apply(self, recipe: bindings.Recipe) -> None:
        editor, inputs = self._editor, self._editor.controls.inputs
        beat = bindings.beat_of(inputs.sound)
        if inputs.live.microphone and not editor.scene.timeline.sound:
            beat |= {"source": "microphone"}
        if editor.change(recipe.title, lambda scene: recipe.apply(scene, beat)):
            editor.select("binding", len(editor.scene.binding) - 1)

    def _sound(self) -> None:
        editor, inputs = self._editor, self._editor.controls.inputs
        path, (x, y) = editor.scene.timeline.sound, imgui.get_cursor_screen_pos()
        width = imgui.get_content_region_avail().x - px(50) * bool(path)
        if imgui.button("##sound", (width, 0)):
            self._workflow.add("timeline", "sound")
        basic.hint(str(path or "WAV, MP3, FLAC, Ogg, M4A or AIFF."))
        words = path.name if path else "Choose a song, or drop one on the window"
        basic.put_text(f"{Icon.MUSIC}  {words}", x + px(7), y, width - px(14 + 40 * bool(path)), theme.TEXT)
        if not path:
            return
        if inputs.sound:
            minutes, seconds = divmod(round(inputs.sound.duration), 60)
            basic.put_text(f"{minutes}:{seconds:02}", x, y, width - px(7), theme.DIM, 1.0)
        imgui.same_line(0, px(2))
        icon, tip = (Icon.SILENT, "Play the sound") if inputs.muted else (Icon.LOUD, "Mute it here; videos keep it")
        if basic.icon_button("mute sound", icon, tip, width=24):
            inputs.muted = not inputs.muted
        imgui.same_line(0, 0)
        if basic.icon_button("remove sound", Icon.CLOSE, "Take the sound out of the scene", width=24):
            editor.change("Remove the sound", lambda scene: with_value(scene, "timeline.sound", None))

    def _spectrum(self) -> None:
        editor = self._editor
        index = editor.selection[1] if editor.selection else None
        binding = None if index is None else editor.scene.binding[index]
        amplitudes = self._heard(binding.source if binding else "sound")
        if amplitudes is None:
            return
        band = binding.band if binding and binding.source in ("sound", "microphone") else None
        if dragged := meters.spectrum("spectrum", amplitudes, band, imgui.get_content_region_avail().x):
            editor.set(f"binding.{index}.band", dragged)

    def _heard(self, source: Source) -> NDArray[np.floating] | None:
        """The spectrum at the playhead, or the microphone's."""
        scene, inputs = self._editor.scene, self._editor.controls.inputs
        sound, track = inputs.sound, Soundtrack.of(scene)
        if inputs.live.microphone and (source == "microphone" or not sound):
            return inputs.live.microphone.spectrum
        if not (sound and track):
            return None
        place = self._editor.controls.time / scene.time_scale - track.start
        frame = round((place % sound.duration if track.loop else place) * FRAME_RATE)
        return sound.spectrum[frame] if 0 <= frame < len(sound.spectrum) else np.zeros(BANDS)

    def _live_sources(self) -> None:
        editor, live = self._editor, self._editor.controls.inputs.live
        for source, (title, about) in _SOURCES.items():
            if basic.button(f"{title}###{source} switch", primary=live.is_on(source)):
                editor.attempt(partial(live.switch, source, not live.is_on(source)))
            basic.hint(
                "It is on. Click to switch it off." if live.is_on(source) else about, _last(live.latest.get(source))
            )
            imgui.same_line(0, px(2))
        host, port = live.osc_address
        imgui.begin_disabled(live.is_on("osc"))
        if new := entry.number("osc port", port, _PORTS, px(48), theme.LABEL, str(port), bar=False):
            live.osc_address = host, min(max(round(new), 1), 65535)
        imgui.end_disabled()
        basic.hint(f"The UDP port for OSC, on {host}.")
        imgui.same_line(0, px(6))
        self._record_button()

    def _record_button(self) -> None:
        editor, inputs = self._editor, self._editor.controls.inputs
        recording, width = inputs.live.recording, imgui.get_content_region_avail().x
        imgui.push_style_color(
            imgui.Col_.text, theme.ERROR if recording else theme.TEXT if inputs.live.any_on else theme.DIM
        )
        pressed = basic.button(f"{Icon.RECORD} {'Stop' if recording else 'Record'}###record inputs", width=width)
        imgui.pop_style_color()
        basic.hint("Record what the live inputs do as keyframes, until you stop or the timeline loops.")
        if pressed and recording:
            editor.attempt(partial(inputs.stop_recording, editor.controls.document))
        elif pressed and not inputs.live.any_on:
            editor.tell("Switch on the microphone, MIDI or OSC first.")
        elif pressed:
            inputs.live.recording, editor.controls.paused = True, False

    def _learn_button(self, index: int, binding: Binding) -> None:
        editor, live = self._editor, self._editor.controls.inputs.live
        if not basic.button("Learn another control###learn", width=imgui.get_content_region_avail().x):
            return

        def rebind(control: dict[str, Any]) -> None:
            if editor.scene.binding[index : index + 1] == (binding,):
                editor.change("Learn", lambda scene: with_value(scene, f"binding.{index}", dict(binding) | control))

        editor.attempt(partial(live.learn, binding.source, rebind))

    def _remark(self, binding: Binding, signal: object) -> str:
        """Why the binding does nothing, if that is so."""
        live = self._editor.controls.inputs.live
        if binding.is_live and not live.is_on(binding.source):
            return f"{_SOURCES[binding.source][0]} is off. Switch it on above."
        if binding.source == "sound" and not self._editor.scene.timeline.sound:
            return "There is no sound yet. Drop a song on the window."
        if binding.source == "sound" and isinstance(signal, Pulses) and not len(signal.times):
            return "No onsets were found. Try another band, or more sensitivity."
        if isinstance(signal, Envelope) and not signal.busiest_level:
            return "The sound is silent in this band."
        return ""

    def _range_fields(self, binding: Binding) -> list[tuple[Field | None, Any]]:
        """Each end of the range gets the control that the value itself has."""
        scene = self._editor.scene
        track = bindings.level_track(scene, binding)
        if not imgui.is_any_item_active():
            self._reach = 0.0 if track.colored else float(np.abs(track.keys.values[:2]).max())
        scale = _reaching(keys.scale_of(scene, track), self._reach)
        found: list[tuple[Field | None, Any]] = []
        for end, label in enumerate(("Weakest", "Particles") if track.fires else ("From", "To")):
            value: Any = binding.range[end]
            if track.colored and not isinstance(value, str):
                control, value = "gradient" if track.spec.widget == "gradient" else "color", track.value_at(end)
            else:
                control = "color" if track.colored else "numbers" if isinstance(value, tuple) else "number"
            spec = replace(track.spec, help=("At level 0, as in silence.", "At level 1, as at the loudest.")[end])
            field = Field("range", label, control, spec, value, scale)
            found.append((None if track.fires and not (end or binding.dynamics) else field, value))
        return found


def live_states(live: LiveInputs) -> list[tuple[Icon, str, int]]:
    """Notices that show on every page."""
    states = [(Icon.RECORD, "Recording the live inputs. Stop it on the Bindings page.", theme.ERROR)] * live.recording
    if live.learning:
        host, port = live.osc_address
        wanted = "Touch a MIDI control" if live.learning[0] == "midi" else f"Send an OSC message to {host}:{port}"
        states.append((Icon.MUSIC, f"{wanted}, or press Escape.", theme.SOUND))
    return states


def _reaching(scale: Scale, number: float) -> Scale:
    """A pulse is often far stronger than the steady values that a slider is made for."""
    if number <= max(-scale.low, scale.high):
        return scale
    return replace(scale, low=max(-2 * number if scale.low < 0 else scale.low, scale.limits[0]), high=2 * number)


def _last(event: Event | None) -> str:
    if not event:
        return ""
    return f"Last: {', '.join(f'{key} {value}' for key, value in event.control.items())} = {brief(event.value)}"
