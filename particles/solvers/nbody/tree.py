"""Gravity from a Barnes–Hut tree, built anew on the device at every step."""

import numpy as np

from particles.compute.array import Array
from particles.compute.program import Program
from particles.compute.runtime import Runtime
from particles.compute.scan import Scan
from particles.compute.sort import Sort
from particles.scene.nbody import NBody
from particles.solvers.dense.set import SORTED, DenseSet
from particles.solvers.nbody.gravity import Team, softening_of
from particles.solvers.nbody.troubles import TROUBLES

NODE_BYTES = 2 * 32  # for each body: at worst, every one is a leaf
TREE_BYTES = NODE_BYTES + 48  # with the keys, the sort and the pyramid

_CPU_TEAM, _GPU_TEAM = Team(1, 2), Team(32, 4)
_LEAF_BODIES = 8
_FAN = 8
_PER_KG = 2.0**-50  # of the unit in which masses are summed: from 1e-20 kg × 1 mm to 1e38 kg × 1e15 m fit a float32
_WALKERS_IN_A_GROUP = 2
_WALK_OPERATIONS = 200_000  # of a work-item: four bodies, each pulled by a few thousand nodes and bodies


class Tree:
    def __init__(self, runtime: Runtime, count: int) -> None:
        """For up to `count` bodies."""
        self._order, self._branch, self._weigh, self._walk = self.build(runtime)
        self._team = _team_on(runtime)
        self._sort, self._scan = Sort(runtime, count), Scan(runtime, count + 1)
        self._crowd = runtime.empty(1, np.float32, 4)
        self._loose_keys, self._keys = runtime.empty(count, np.uint64), runtime.empty(count, np.uint64)
        self._halves, self._sources = runtime.empty(count, np.uint32), runtime.empty(count, np.uint32)
        self._starts = runtime.empty(count + 1, np.uint32)
        self._nodes = runtime.empty(count, np.uint8, NODE_BYTES)
        self._pyramid = runtime.empty(count // (_FAN - 1), np.float32, 12)
        self._teams = self._halves  # which the sort has finished with by then
        self._team_count = runtime.empty(1, np.uint32)

    @staticmethod
    def build(runtime: Runtime) -> tuple[Program, Program, Program, Program]:
        team = _team_on(runtime)
        return (
            runtime.program("nbody/order.cl"),
            runtime.program("nbody/branch.cl", defines={"LEAF_BODIES": _LEAF_BODIES, "TEAM_BODIES": team.bodies}),
            runtime.program("nbody/weigh.cl", defines={"FAN": _FAN, **TROUBLES}),
            runtime.program("nbody/walk.cl", defines=team.defines),
        )

    def __call__(self, bodies: DenseSet, settings: NBody, troubles: Array, *, needs_depth: bool) -> bool:
        self._count = bodies.count
        softening = softening_of(settings)
        self._put_in_order(bodies, softening)
        self._link_nodes()
        self._weigh_nodes(bodies, settings.opening, softening, troubles)
        self._pull(bodies, softening)
        return True

    def _put_in_order(self, bodies: DenseSet, softening: float) -> None:
        count, keys, halves, sources = self._count, self._loose_keys, self._halves, self._sources
        self._order["find_crowd"](1, bodies.columns["position"], count, softening, self._crowd)
        self._order["make_keys"](count, bodies.columns["position"], count, self._crowd, keys, halves, sources)
        self._sort.sort(halves, sources, count)
        self._order["take_high_halves"](count, keys, count, sources, halves)
        self._sort.sort(halves, sources, count)
        old, new = ([columns[name] for name in SORTED] for columns in (bodies.columns, bodies.spare))
        self._order["reorder"](count, sources, count, keys, *old, self._keys, *new)
        bodies.follow(sources, leave=("field",))

    def _link_nodes(self) -> None:
        count, keys, starts = self._count, self._keys, self._starts
        self._branch["count_nodes"](count, keys, count, starts, self._team_count)
        self._scan(starts, count + 1)
        self._branch["link_nodes"](count, keys, count, starts, self._nodes, self._teams, self._team_count)

    def _weigh_nodes(self, bodies: DenseSet, opening: float, softening: float, troubles: Array) -> None:
        count, pyramid = self._count, self._pyramid
        below, start, length = 0, 0, count // _FAN
        while length > 1:
            self._weigh["sum_level"](length, bodies.columns["position"], _PER_KG, pyramid, below, start, length)
            below, start, length = start, start + length, length // _FAN
        tree = self._keys, count, pyramid, self._starts
        usual_nodes = 3 * count // _LEAF_BODIES + 1
        self._weigh["weigh_nodes"](
            usual_nodes, bodies.columns["position"], _PER_KG, *tree, opening, softening, self._nodes, troubles
        )

    def _pull(self, bodies: DenseSet, softening: float) -> None:
        team = self._team
        group = min(_WALKERS_IN_A_GROUP * team.lanes, max(self._walk["tree_pull"].group_size, team.lanes))
        # Teams are about two thirds full, so this gives nearly every one a walker of its own.
        walkers = (self._count // team.bodies + 1) * _WALKERS_IN_A_GROUP
        tree = self._nodes, self._teams, self._team_count
        pull = self._walk["tree_pull"].splittable(_WALK_OPERATIONS)
        columns = bodies.columns
        pull(
            walkers * team.lanes, columns["position"], *tree, walkers, softening**2, columns["field"], group_size=group
        )


def _team_on(runtime: Runtime) -> Team:
    return _CPU_TEAM if runtime.is_cpu else _GPU_TEAM
