"""Gravity from every pair."""

from particles.compute.array import Array
from particles.compute.kernel import Kernel
from particles.compute.runtime import Runtime
from particles.scene.nbody import NBody
from particles.solvers.dense.set import DenseSet
from particles.solvers.nbody.gravity import Team, softening_of

_PAIR_OPERATIONS = 20
_UNROLL = 32
_MANY_FOR_A_UNIT = 2048  # with fewer bodies for each compute unit, large teams would leave some of a GPU idle


class Exact:
    def __init__(self, runtime: Runtime, count: int) -> None:
        self._team, self._full, self._quick = self.build(runtime, count)
        self._pairs_in_a_launch = runtime.launch_budget // _PAIR_OPERATIONS  # see compute/watchdog.py

    @staticmethod
    def build(runtime: Runtime, count: int) -> tuple[Team, Kernel, Kernel]:
        """A team, its kernel, and a quicker one. With many bodies, that leaves out the potential."""
        many = not runtime.is_cpu and count >= _MANY_FOR_A_UNIT * runtime.device.max_compute_units
        if runtime.is_cpu:
            team = Team(1, 2)
        else:
            team = Team(runtime.group_size, 4) if many else Team(min(runtime.group_size, 128), 1)
        defines = team.defines | {"UNROLL": min(_UNROLL, team.bodies)}
        full, quick = (
            runtime.program("nbody/exact.cl", defines=defines | {"WITH_DEPTH": depth})["exact_pull"]
            for depth in (True, not many)
        )
        return team, full, quick

    def __call__(self, bodies: DenseSet, settings: NBody, troubles: Array, *, needs_depth: bool) -> bool:
        count, team = bodies.count, self._team
        pull = self._full if needs_depth else self._quick
        items = -(-count // team.bodies) * team.lanes
        sources = max(self._pairs_in_a_launch // (count * team.bodies), 1) * team.bodies
        for start in range(0, count, sources):
            end = min(start + sources, count)
            pull(
                items,
                bodies.columns["position"],
                count,
                start,
                end,
                softening_of(settings) ** 2,
                bodies.columns["field"],
            )
        return pull is self._full
