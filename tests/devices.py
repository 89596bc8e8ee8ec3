"""Stand-ins for the speakers, the microphone and MIDI, which a test works by hand."""

import array

import numpy as np


class SoundDevice:
    running = True

    def __init__(self, callback):
        next(callback)
        self._callback = callback

    def pull(self, count):
        """What the speakers play next."""
        return np.frombuffer(self._callback.send(count), np.float32).reshape(-1, 2)

    def push(self, samples):
        """What the microphone hears next."""
        self._callback.send(array.array("f", samples))

    def close(self):
        self.running = False


class MidiPort:
    def __init__(self):
        self.waiting, self.is_open = [], False

    def send(self, *message):
        self.waiting.append((list(message), 0.0))

    def open_port(self, number, name):
        self.is_open = True
        return self

    def get_message(self):
        return self.waiting.pop(0) if self.waiting else None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.is_open = False
