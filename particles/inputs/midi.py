"""Knobs, keys and wheels, from every MIDI input that is plugged in."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress

from particles.errors import MachineError
from particles.inputs.events import Event

_NOTE_OFF, _NOTE_ON, _CONTROL, _BEND = 0x80, 0x90, 0xB0, 0xE0


class Midi:
    def __init__(self) -> None:
        try:
            from supriya_midi import MidiIn, list_ports

            self.names, self._inputs, self._cleanup = [], [], ExitStack()
            for number, name in enumerate(list_ports()):
                with suppress(Exception):  # on Windows, another program may hold it
                    self._inputs.append(self._cleanup.enter_context(MidiIn().open_port(number, "particles")))
                    self.names.append(name)
        except Exception as error:  # RtMidi's errors come in several types
            raise MachineError(f"MIDI isn't available on this machine: {error}") from error
        if not self._inputs:
            raise MachineError("No MIDI input is free. Plug one in, or close the program that has it, and try again.")
        self._pressed: set[tuple[int, int]] = set()  # the controls that are past half way

    def events(self) -> list[Event]:
        messages = (message for port in self._inputs for message, _ in iter(port.get_message, None))
        return [event for message in messages if (event := self._event_of(message))]

    def close(self) -> None:
        self._cleanup.close()

    def _event_of(self, message: Sequence[int]) -> Event | None:
        if len(message) != 3:
            return None
        kind, channel, number, value = message[0] & 0xF0, (message[0] & 0x0F) + 1, message[1], message[2]
        if kind == _BEND:
            return Event({"message": "bend", "channel": channel}, (value << 7 | number) / 16383)
        if kind in (_NOTE_ON, _NOTE_OFF):
            value *= kind == _NOTE_ON
            return Event({"message": "note", "channel": channel, "number": number}, value / 127, value > 0)
        if kind != _CONTROL:
            return None
        is_press = value >= 64 and (channel, number) not in self._pressed
        (self._pressed.add if value >= 64 else self._pressed.discard)((channel, number))
        return Event({"message": "control", "channel": channel, "number": number}, value / 127, is_press)
