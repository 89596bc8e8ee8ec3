"""Moving the window's scene through time: seeks, loops, and replaying an edit up to the paused moment."""

from collections.abc import Callable
from time import perf_counter

from particles.app.options import Options
from particles.app.pacing import Pacer
from particles.app.player import Player
from particles.runner.loop_range import LoopRange
from particles.scene.spans import missed_birth
from particles.solvers.prepared import Prepared

_BUDGET = 0.1  # seconds of seeking in a frame. The overlay is redrawn meanwhile, but edits wait
_PATIENCE = 0.25  # seconds for which a seek may finish before the next replaces it, so that a drag shows pictures
_LONGEST_HOLD = 1.0  # seconds between the pictures of a long seek, which would slow it down if it had more


class WindowPlayback:
    """A seek is only noted when it is asked for. `pursue` works on it, a little in each frame."""

    def __init__(self, player: Player, pacer: Pacer, options: Options) -> None:
        self._player, self._pacer, self._timeline = player, pacer, player.runner.timeline
        self._designing = options.attended and not options.on_frame  # a replay would lose what a program has done
        self._may_loop = self._designing or (options.realtime and not options.on_frame)
        self.loop = LoopRange(replays=self._designing)
        self.cached: list[float] = []  # the checkpoints' times
        self._target: float | None = None
        self._requested = self._afresh = self._picture_due = False
        self._began = self._held_since = self._unseen = 0.0  # the last: seconds of seeking since a picture
        self._before_edit: tuple[Prepared, float] | None = None
        if options.attended:
            self._timeline.enable()

    @property
    def time(self) -> float:
        """The playhead: during a seek, where it is going."""
        return self._player.engine.time if self._target is None else self._target

    @property
    def first_time(self) -> float:
        return self._player.engine.first_time

    @property
    def reached(self) -> float | None:
        """How far the seek in progress has come."""
        return None if self._target is None else self._player.engine.time

    @property
    def finishing(self) -> bool:
        """Whether a seek has only just begun, so that the next edit or seek should wait for it."""
        return None not in (self._target, self._timeline.target) and perf_counter() - self._began < _PATIENCE

    @property
    def holds_picture(self) -> bool:
        """Whether the last picture should stay, since the scene is on its way to another moment."""
        return self._target is not None and not self._picture_due

    @property
    def catching_up(self) -> bool:
        return self._target is not None and perf_counter() - self._held_since > _LONGEST_HOLD

    def seek(self, seconds: float, *, afresh: bool = False) -> None:
        engine = self._player.engine
        steps = round((max(seconds, self.first_time) - self.first_time) / engine.scene.step)
        target = self.first_time + steps * engine.scene.step
        if afresh or abs(target - self.time) > engine.scene.step / 2:
            self._held_since = perf_counter() if self._target is None else self._held_since
            self._target, self._requested, self._afresh = target, False, self._afresh or afresh

    def stop_seeking(self) -> None:
        """Stay wherever the scene has got to."""
        self._target = self._before_edit = None
        self._afresh = False

    def before_edit(self) -> None:
        self._before_edit = self._player.engine.prepared, self.time

    def after_edit(self, *, paused: bool) -> None:
        """An edit while paused shows at the same moment, as if the scene had always been so.

        During play, time goes back for a new emitter whose births are over, or it would show nothing.
        """
        if not (self._before_edit and self._designing):
            return
        engine, (prepared, moment) = self._player.engine, self._before_edit
        if paused:
            if not prepared.moves_like(engine.prepared):
                self.seek(moment, afresh=True)
        elif self._target is None and (missed := missed_birth(prepared.scene, engine.scene, moment)) is not None:
            self.seek(missed, afresh=True)

    def limit(self, steps: int) -> int:
        """The steps of a playing frame, cut short at the loop's end."""
        left = self._steps_to_loop_end()
        return steps if left is None else max(min(steps, left), 0)

    def pursue(self, wait_for: Callable[[Callable[[], bool]], bool], *, paused: bool) -> bool:
        """Go back to the loop's start if it is time, and work on any seek. Returns whether there was one."""
        timeline, left = self._timeline, None if paused or self._target is not None else self._steps_to_loop_end()
        if left is not None and left <= 0 and (span := self.loop.of(self._player.engine.scene)):
            self.seek(span[0])
        seeking = self._target is not None
        if self._target is None:
            timeline.target = None  # here, since the seek may have been stopped while another thread worked on it
        else:
            if not (self._requested or self.finishing):
                timeline.request(self._target, afresh=self._afresh)
                self._requested, self._afresh, self._began = True, False, perf_counter()
            began = perf_counter()
            try:
                arrived = wait_for(lambda: timeline.pursue(_BUDGET))
            except BaseException:
                self.stop_seeking()
                raise
            self._pacer.hold()
            self._pacer.extrapolation = 0.0
            self._unseen += perf_counter() - began
            self._picture_due = arrived or self._unseen > _LONGEST_HOLD
            self._unseen *= not self._picture_due
            if arrived:  # this moment gets its picture, even if another is wanted by now
                self._player.renderer.clear_trails()
                self._target, self._held_since = None if self._requested else self._target, perf_counter()
        self.cached = timeline.cached
        return seeking

    def _steps_to_loop_end(self) -> int | None:
        engine = self._player.engine
        span = self.loop.of(engine.scene) if self._may_loop and self.loop.enabled else None
        if not span or span[1] - max(span[0], engine.first_time) < engine.scene.step / 2:
            return None
        return round((span[1] - engine.time) / engine.scene.step)
