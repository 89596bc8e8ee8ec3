"""Files never adapt: before the window writes one, a lowered count comes back, and the scene replays to the moment."""

from collections.abc import Callable

from particles.app.playback import WindowPlayback


class FullCountWrites:
    def __init__(self, playback: WindowPlayback) -> None:
        self._playback = playback
        self.waiting: list[Callable[[], None]] = []
        self._moment: float | None = None  # to replay to, once the whole count runs

    def wait_for_full_count(self, write: Callable[[], None]) -> None:
        if not self.waiting:
            self._moment = self._playback.time
        self.waiting.append(write)

    def after_edit(self) -> None:
        """Call this when the running scene has caught up with the wanted one."""
        if self._moment is not None:
            self._playback.seek(self._moment, afresh=True)
            self._moment = None

    def take_ready(self) -> list[Callable[[], None]]:
        """Call this after a frame has been drawn."""
        if self._moment is not None or self._playback.reached is not None:
            return []
        ready, self.waiting = self.waiting, []
        return ready
