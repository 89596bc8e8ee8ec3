"""Launching an emitter's step: kernels/effects/update.cl, and on a GPU kernels/effects/bulk.h."""

from typing import Any

import numpy as np

from particles.compute.array import Array
from particles.compute.program import Program
from particles.compute.runtime import Runtime
from particles.solvers import bulk
from particles.solvers.drawable import SplatTarget
from particles.solvers.world.world import World


class Update:
    def __init__(self, runtime: Runtime, program: Program, *, collides: bool) -> None:
        self._runtime, self._single, self._collides = runtime, program["update"].splittable(), collides
        self._bulk = program["update_bulk"] if bulk.suits(runtime) else None
        self._deferred: Array | None = None

    def can_draw_into(self, target: SplatTarget) -> bool:
        """A program without colliders saves the test for what hides a particle."""
        return self._collides or target.depth is None

    def __call__(self, slots: int, arguments: tuple[Any, ...], world: World, *, drawn: bool) -> None:
        """`arguments` are for UPDATE_PARAMETERS."""
        if not self._bulk:
            self._single(slots, *arguments)
        elif world.moving or not bulk.applies(self._runtime, slots):  # among moving colliders, all would be deferred
            self._single(slots, *arguments, 1, None)
        else:
            collides, group = self._collides, self._runtime.group_size
            rounds = bulk.rounds_for(slots, drawn=drawn or collides)
            items = -(-slots // (rounds * group)) * group
            if collides and not (self._deferred and self._deferred.length == items):
                self._deferred = self._runtime.empty(items, np.uint16)
            self._bulk.splittable(rounds * bulk.OPERATIONS)(items, *arguments, rounds, self._deferred)
            if collides:
                share = bulk.DEFERRED_SHARE
                self._single(items // share, *arguments, rounds, self._deferred, group_size=group // share)
