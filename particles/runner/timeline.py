"""Going to any moment of a run: back to the nearest checkpoint, and on from there in plain steps."""

import math
from contextlib import suppress
from time import perf_counter

from particles.errors import MachineError
from particles.runner.checkpoints import INTERVAL, Checkpoint, Checkpoints
from particles.solvers.drawable import SplatTarget
from particles.solvers.engine import Engine

_STEPS_AT_ONCE = 4  # between looks at the clock


class Seeker:
    """Going forward carries on from the present, edits and all. Going back replays the scene as it now is."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.checkpoints = Checkpoints(engine.runtime)
        self.target: float | None = None  # of the seek in progress
        self._enabled = self._afresh = self._placed = False
        self._run = engine.prepared, engine.origin  # that the checkpoints belong to

    @property
    def cached(self) -> list[float]:
        """The checkpoints' times."""
        self._drop_outdated()
        return [checkpoint.time for checkpoint in self.checkpoints.kept]

    def enable(self) -> None:
        """Keep checkpoints from now on. Until then they cost nothing, and a seek back starts from the beginning."""
        self._enabled = True

    def disturb(self) -> None:
        """Note that something besides the scene has acted on the particles, so that no checkpoint keeps it."""
        self._engine.disturbed = True

    def step(self, count: int, splat: SplatTarget | None = None) -> None:
        """`Engine.step`, with checkpoints on the way."""
        engine = self._engine
        if not self._enabled or engine.warming_up or not count:
            engine.step(count, splat)
            return
        while count:
            self._keep_checkpoint()
            steps = min(count, INTERVAL - engine.steps % INTERVAL)
            count -= steps
            engine.step(steps, None if count else splat)

    def seek(self, seconds: float, *, afresh: bool = False) -> None:
        """Go to the step that ends nearest to that time."""
        self.request(seconds, afresh=afresh)
        self.pursue(math.inf)

    def request(self, seconds: float, *, afresh: bool = False) -> None:
        """Begin a seek, in place of any in progress. With `afresh`, going forward replays a disturbed run too."""
        self.enable()
        self._afresh = afresh or (self._afresh and self.target is not None)
        self.target, self._placed = max(seconds, self._engine.first_time), False

    def pursue(self, budget: float) -> bool:
        """Work on the seek for about that many seconds, and return whether it has arrived."""
        engine, deadline = self._engine, perf_counter() + budget
        if self.target is None:
            return True
        pointer, engine.pointer = engine.pointer, None
        try:
            if not self._placed or (self._afresh and engine.disturbed):
                self._go_to_nearest_state(self.target)
            while (left := round((self.target - engine.time) / engine.scene.step)) > 0 or engine.warming_up:
                self.step(left if budget == math.inf else min(left, _STEPS_AT_ONCE))
                engine.runtime.finish()
                if perf_counter() > deadline:
                    return False
        except BaseException:
            self.target = None
            raise
        finally:
            engine.pointer = pointer
        self.target = None
        return True

    def _go_to_nearest_state(self, target: float) -> None:
        engine, latest = self._engine, target + self._engine.scene.step / 2
        self._drop_outdated()
        nearest = self.checkpoints.latest_by(latest)
        must_go_back = engine.time > latest or (self._afresh and engine.disturbed)
        if nearest and (must_go_back or (not engine.disturbed and (nearest.time > engine.time or engine.warming_up))):
            engine.rewind(nearest.state)
        elif must_go_back:
            engine.restart(None, engine.origin, gradually=True)
        self.checkpoints.focus = engine.steps + round((target - engine.time) / engine.scene.step)
        self._placed = True

    def _keep_checkpoint(self) -> None:
        engine, checkpoints = self._engine, self.checkpoints
        self._drop_outdated()
        if engine.disturbed or not checkpoints.is_due(engine.steps):
            return
        nbytes = engine.checkpoint_bytes()
        if checkpoints.make_room(engine.steps, nbytes):
            with suppress(MachineError):  # another program has the memory; seeking is only slower without
                checkpoints.add(Checkpoint(engine.steps, engine.time, nbytes, engine.checkpoint()))

    def _drop_outdated(self) -> None:
        engine, (prepared, origin) = self._engine, self._run
        if origin is not engine.origin or not prepared.moves_like(engine.prepared):
            self.checkpoints.kept = []
        self._run = engine.prepared, engine.origin
