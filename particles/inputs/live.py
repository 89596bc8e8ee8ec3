"""The live sources together: which are on, which bindings they reach, learning a control, and recording."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any

from particles.editing.document import Document
from particles.errors import MachineError
from particles.inputs.channel import Channel
from particles.inputs.events import Event, Port
from particles.inputs.microphone import Microphone
from particles.inputs.midi import Midi
from particles.inputs.osc import Osc
from particles.inputs.recording import Take, with_takes
from particles.scene.animation import Track
from particles.scene.bindings import Binding, DrivenKeys, Source
from particles.scene.model import Scene
from particles.scene.motion import only_shows
from particles.scene.quantities import OSC_ADDRESS

Learner = Callable[[dict[str, Any]], object]  # is given the keys that bind the control which was touched


class LiveInputs:
    """Every source is off until `switch` is called. Only the user's own action may do that, and never a scene."""

    def __init__(self) -> None:
        self.osc_address = OSC_ADDRESS  # where OSC listens the next time that it is switched on
        self.microphone: Microphone | None = None
        self.latest: dict[Source, Event] = {}  # from each port, to show that something arrives
        self.learning: tuple[Source, Learner] | None = None
        self.recording = False
        self._ports: dict[Source, Port] = {}
        self._channels: dict[Hashable, Channel] = {}
        self._time = 0.0  # at the end of the latest frame

    @property
    def any_on(self) -> bool:
        return bool(self._ports or self.microphone)

    def is_on(self, source: Source) -> bool:
        return bool(self.microphone) if source == "microphone" else source in self._ports

    def switch(self, source: Source, on: bool) -> None:
        """Raises MachineError if the source can't be opened."""
        if on == self.is_on(source):
            return
        if not on:
            self._close(source)
        elif source == "microphone":
            self.microphone = Microphone()
        elif source == "midi":
            self._ports[source] = Midi()
        else:
            self._ports[source] = osc = Osc(*self.osc_address)
            self.osc_address = osc.address

    def learn(self, source: Source, learner: Learner) -> None:
        """Switch a source on, and call `learner` when any of its controls is next touched."""
        self.switch(source, True)
        self._ports[source].events()
        self.learning = source, learner

    def poll(self, scene: Scene) -> None:
        """Take in what has arrived. Whatever none of the scene's bindings names is dropped."""
        bindings = {_key_of(item): item for item in scene.binding if self.is_on(item.source) and not item.muted}
        kept = {key: channel for key, channel in self._channels.items() if self.recording or key in bindings}
        self._channels = kept | {key: Channel() for key in bindings.keys() - kept.keys()}
        for source, port in list(self._ports.items()):
            reached = [(item, self._channels[key]) for key, item in bindings.items() if item.source == source]
            for event in port.events():
                self._receive(source, event, reached)
        if self.microphone:
            self._listen(self.microphone, [item for item in bindings.values() if item.source == "microphone"])

    def drive(self, tracks: Iterable[Track], begin: float, end: float, time_scale: float, *, paused: bool) -> bool:
        """Give the live bindings their signals for the steps from `begin` to `end`.

        Returns whether any of them acts on the particles.
        """
        if self.has_jumped_back(begin):
            for channel in self._channels.values():
                channel.rewind()
        self._time, acts = end, False
        for keys in _live_keys(tracks):
            binding, found = keys.binding, self._channels.get(_key_of(keys.binding))
            if not (found and self.is_on(binding.source)):
                keys.feed.signal = None
            elif end > begin:
                keys.feed.signal = found.signal(binding, begin, end, time_scale)
                if self.recording:
                    found.record(begin, end)
                acts |= bool(keys.feed.signal) and not only_shows(binding.target)
            else:
                keys.feed.signal = found.held(binding, begin, time_scale, paused=paused)
        return acts

    def let_go(self, tracks: Iterable[Track]) -> None:
        """Leave the live bindings' values as the scene has them, as a seek must."""
        for keys in _live_keys(tracks):
            keys.feed.signal = None

    def has_jumped_back(self, time: float) -> bool:
        """Whether the scene is now before the end of the latest frame."""
        return time < self._time - 1e-9 * max(self._time, 1)

    def stop_recording(self, document: Document) -> int:
        """Put what was recorded into the scene, as one step to undo. Returns how many bindings it came from."""
        scene, channels = document.scene, self._channels
        takes = {
            index: channel.take
            for index, binding in enumerate(scene.binding)
            if (channel := channels.get(_key_of(binding))) and channel.take.times and not binding.muted
        }
        self.recording = False
        document.edit(with_takes(scene, takes), "Record live inputs")  # if this fails, the takes stay
        for channel in channels.values():
            channel.take = Take()
        return len(takes)

    def close(self) -> None:
        for source in ("microphone", "midi", "osc"):
            self.switch(source, False)

    def _close(self, source: Source) -> None:
        if source == "microphone" and self.microphone:
            device, self.microphone = self.microphone, None
            device.close()
        else:
            self._ports.pop(source).close()
        self.latest.pop(source, None)
        if self.learning and self.learning[0] == source:
            self.learning = None

    def _receive(self, source: Source, event: Event, reached: list[tuple[Binding, Channel]]) -> None:
        self.latest[source] = event
        is_note = event.control.get("message") == "note"
        if self.learning and self.learning[0] == source and (event.is_press or not is_note):
            (_, learner), self.learning = self.learning, None
            learner({"source": source, **event.control} | ({"follow": "onsets"} if is_note else {}))
        for binding, channel in reached:
            if event.reaches(binding):
                channel.value = event.value
                if event.is_press:
                    channel.press(event.value)

    def _listen(self, microphone: Microphone, bindings: list[Binding]) -> None:
        if not microphone.running:
            self._close("microphone")
            raise MachineError("The microphone has stopped. Plug it in, and switch it on again.")
        microphone.update()
        for binding in bindings:
            channel = self._channels[_key_of(binding)]
            if not binding.follows_onsets:
                channel.value = microphone.level(binding.band)
                continue
            for time, strength in microphone.onsets(binding, channel.last_heard):
                channel.last_heard = time
                channel.press(strength)


def _key_of(binding: Binding) -> Hashable:
    """What a binding keeps while its range, band or smoothing is being edited."""
    control = binding.channel, binding.message, binding.number, binding.address, binding.argument
    return binding.target, binding.source, binding.follow, control


def _live_keys(tracks: Iterable[Track]) -> list[DrivenKeys]:
    return [track.keys for track in tracks if isinstance(track.keys, DrivenKeys) and track.keys.binding.is_live]
