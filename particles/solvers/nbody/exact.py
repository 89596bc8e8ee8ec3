"""Gravity from every pair."""

from particles.compute.program import Program
from particles.compute.runtime import Runtime
from particles.scene.nbody import NBody
from particles.solvers.nbody.gravity import Bodies, Team, softening_of

_PAIRS_IN_A_LAUNCH = 10**10  # half a second on a slow integrated GPU: within a desktop's watchdog
_BLOCK = 4
_UNROLL = 8
_GROUPS_FOR_A_UNIT = 2  # with fewer, a GPU gains more from small teams than from bodies that share their loads


class Exact:
    def __init__(self, runtime: Runtime, count: int) -> None:
        few, many = self._teams(runtime)
        self._team = many if count >= _GROUPS_FOR_A_UNIT * runtime.device.max_compute_units * many.bodies else few
        self._pull = self.programs(runtime)[self._team]["exact_pull"]

    @classmethod
    def programs(cls, runtime: Runtime) -> dict[Team, Program]:
        return {
            team: runtime.program("nbody/exact.cl", defines=team.defines | {"UNROLL": _UNROLL})
            for team in cls._teams(runtime)
        }

    def __call__(self, bodies: Bodies, settings: NBody) -> None:
        count, team = bodies.count, self._team
        items = -(-count // team.bodies) * team.lanes
        sources = max(_PAIRS_IN_A_LAUNCH // (count * team.bodies), 1) * team.bodies
        for start in range(0, count, sources):
            end = min(start + sources, count)
            self._pull(items, bodies.position, count, start, end, softening_of(settings) ** 2, bodies.field)

    @staticmethod
    def _teams(runtime: Runtime) -> tuple[Team, Team]:
        """For few bodies, and for many."""
        if runtime.is_cpu:
            return Team(1, 2), Team(1, 2)
        return Team(min(runtime.group_size, 128), 1), Team(runtime.group_size, _BLOCK)
