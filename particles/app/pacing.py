"""How many fixed steps a frame takes."""

_LONGEST_FRAME = 0.25  # seconds; time lost in a longer stall isn't caught up
_STEP_BUDGET = 0.02  # device seconds in a frame; past it the scene runs slow, so that the window stays responsive
_MOST_STEPS = 64


class Pacer:
    def __init__(self, lockstep: bool) -> None:
        self.extrapolation = 0.0  # simulated seconds since the last step, by which drawing runs ahead
        self.step_cost = 0.0  # device seconds that a step took lately
        self._lockstep = lockstep
        self._last: float | None = None

    def steps(self, now: float, dt: float, time_scale: float) -> int:
        """The steps that are due at `now`, in seconds of any clock."""
        if self._lockstep:
            return 1
        passed = 0.0 if self._last is None else min(now - self._last, _LONGEST_FRAME)
        self._last = now
        due, self.extrapolation = divmod(self.extrapolation + passed * time_scale, dt)
        affordable = _STEP_BUDGET / self.step_cost if self.step_cost else 1
        if due > (most := min(max(int(affordable), 1), _MOST_STEPS)):
            self.extrapolation = 0.0
            return most
        return int(due)

    def hold(self) -> None:
        """Don't count the time until the next call of `steps`."""
        self._last = None
