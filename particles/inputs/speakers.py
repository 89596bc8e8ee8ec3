"""Plays a scene's sound."""

import threading
from dataclasses import replace
from typing import Any

from particles.formats.readers.audio import RATE
from particles.inputs import devices
from particles.inputs.follower import Follower, Playhead

_SAMPLE_BYTES = 8
_AHEAD = 0.3  # seconds that are kept ready: longer than a frame, or the scene is too slow to follow anyway


class Speakers:
    """`follow` decodes ahead, once a frame. The device's thread only copies bytes, so that it is never late."""

    def __init__(self) -> None:
        self._follower = Follower()
        self._queue = bytearray()
        self._lock = threading.Lock()
        self._device: Any = None
        self._last: Playhead | None = None

    def follow(self, playhead: Playhead | None) -> None:
        """Play from there on, or with None fall silent. The device is opened when first needed.

        Raises MachineError if there is none, and SceneError if the sound can't be read any more.
        """
        if not (playhead and playhead.speed):
            self._stop()
            return
        if self._device is None or not self._device.running:  # unplugged headphones stop it
            self.close()
            self._device = devices.open_device("speakers", self._play())
        last, self._last = self._last, playhead
        if (last and _breaks_with(last, playhead)) or self._follower.is_lost(self._after_queue(playhead)):
            self._stop()
        wanted = max(round(_AHEAD * RATE) - len(self._queue) // _SAMPLE_BYTES, 0)
        samples = self._follower.read(self._after_queue(playhead), wanted).clip(-1, 1).tobytes()
        with self._lock:
            self._queue += samples

    def close(self) -> None:
        device, self._device = self._device, None
        if device:
            device.close()
        self._stop()

    def _after_queue(self, playhead: Playhead) -> Playhead:
        """The device's own buffer isn't counted: the picture takes about as long to reach the screen."""
        wait = len(self._queue) / _SAMPLE_BYTES / RATE
        return replace(playhead, position=playhead.position + wait * playhead.speed)

    def _stop(self) -> None:
        self._follower.stop()
        with self._lock:
            self._queue.clear()

    def _play(self) -> devices.Callback:
        samples = b""
        while True:
            size = _SAMPLE_BYTES * (yield samples)
            with self._lock:
                samples = bytes(self._queue[:size]).ljust(size, b"\0")
                del self._queue[:size]


def _breaks_with(last: Playhead, playhead: Playhead) -> bool:
    """Whether the user has gone back or changed the speed, so that what is queued no longer fits."""
    return playhead.position < last.position - devices.PERIOD or not 0.8 < playhead.speed / last.speed < 1.25
