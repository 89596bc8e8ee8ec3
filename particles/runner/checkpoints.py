"""Earlier states of a run, kept on the device within a share of its memory."""

from dataclasses import dataclass

from particles.compute.runtime import Runtime
from particles.solvers.saved import Saved

INTERVAL = 15  # steps

_MOST = 64
_MOST_BYTES = 4 * 2**30
_GPU_SHARE, _CPU_SHARE = 1 / 4, 1 / 16  # of the memory that the scene leaves free; a CPU's is everyone's
_DENSE = 48  # checkpoints, either side of the focus, that are one interval apart; beyond them the spacing doubles


@dataclass(frozen=True)
class Checkpoint:
    steps: int
    time: float
    nbytes: int
    state: Saved


class Checkpoints:
    """They lie closest around `focus`, the step that was last sought."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self.kept: list[Checkpoint] = []  # in order of time
        self.focus = 0

    @property
    def nbytes(self) -> int:
        return sum(checkpoint.nbytes for checkpoint in self.kept)

    @property
    def budget(self) -> int:
        runtime = self._runtime
        free = runtime.device.global_mem_size - (runtime.allocated - self.nbytes)
        return min(int(free * (_CPU_SHARE if runtime.is_cpu else _GPU_SHARE)), _MOST_BYTES)

    def is_due(self, steps: int) -> bool:
        spacing = INTERVAL << (abs(steps - self.focus) // (INTERVAL * _DENSE)).bit_length()
        return not self.kept or (steps % spacing == 0 and all(other.steps != steps for other in self.kept))

    def make_room(self, steps: int, nbytes: int) -> bool:
        """Drop what is needed least, until that many more bytes fit. Returns False if those are needed less still."""
        while len(self.kept) >= _MOST or self.nbytes + nbytes > self.budget:
            places = sorted([steps, *(checkpoint.steps for checkpoint in self.kept)])
            if len(places) == 1:
                return False
            # The first stays, since it spares a warm-up. Losing another leaves a gap, which matters less far away.
            gaps = zip(places, places[1:], [*places[2:], 2 * places[-1] - places[-2]], strict=False)
            least = min(gaps, key=lambda gap: (gap[2] - gap[0]) / (abs(gap[1] - self.focus) + INTERVAL * _DENSE))[1]
            if least == steps:
                return False
            self.kept = [checkpoint for checkpoint in self.kept if checkpoint.steps != least]
        return True

    def add(self, checkpoint: Checkpoint) -> None:
        self.kept = sorted([*self.kept, checkpoint], key=lambda other: other.steps)

    def latest_by(self, time: float) -> Checkpoint | None:
        return next((checkpoint for checkpoint in reversed(self.kept) if checkpoint.time <= time), None)
