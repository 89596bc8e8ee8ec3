"""How a dense set's particles age and die: by their lifetime, in a drain, or with their emitter."""

from collections.abc import Mapping

import numpy as np

from particles.compute.readback import Readback
from particles.compute.runtime import Runtime
from particles.scene.model import MOST_ITEMS
from particles.scene.systems import System
from particles.solvers.base import Tick
from particles.solvers.dense.plan import DensePlan, drains_of
from particles.solvers.dense.set import REMOVED, DenseSet
from particles.solvers.saved import Saved
from particles.solvers.world.world import World


class Lifecycle:
    """The dead keep their slots until the next step, so that their children can be born."""

    def __init__(self, runtime: Runtime, particles: DenseSet, plan: DensePlan) -> None:
        self._runtime, self._particles = runtime, particles
        self._removed = runtime.zeros(1, np.uint32)
        self._late_removed = Readback(runtime, self._removed)
        self._dead: int | None = 0  # that still hold slots; None until the device has said
        self._expiring = False  # some particles have been given a lifetime
        self.use(plan)

    def use(self, plan: DensePlan) -> None:
        self._program = plan.programs.get("lifecycle")
        self._drains = World(self._runtime, plan.drains, self._particles) if plan.drains else None

    def retune(self, system: System) -> None:
        self._expiring |= any(emitter.expire for emitter in system.emitter.values())

    def begin_step(self) -> None:
        if self._program:
            self._program["begin_step"](self._particles.count, *self._particles.arguments)

    def end_step(self, tick: Tick, radius: float) -> None:
        """Age the particles, and mark those that have died."""
        if not (self._program and self._drains):
            return
        self._drains.advance(tick, drains_of(tick.system))
        self._runtime.fill(self._removed, 0)
        reach = radius * 4 / 3  # a drain that lies in a floor still catches what rests on that
        self._program["end_step"](
            self._particles.count, *self._particles.arguments, *self._drains.arguments, reach, tick.dt, self._removed
        )
        if tick.system.drains or self._expiring:
            self._late_removed.request()
            self._dead = None

    def alive(self, *, wait: bool) -> int:
        if wait and self._dead is None:
            removed = self._late_removed.wait()
            self._dead = 0 if removed is None else int(removed[0])
        return self._particles.count - (self._dead or 0)

    def free_slots(self) -> None:
        """The host needs the new count, so it waits for the last step, though not for the drawing that followed it."""
        dead, self._dead = self._particles.count - self.alive(wait=True), 0
        if dead:
            self._particles.compact(dead)

    def renumber_emitters(self, matches: Mapping[int, int]) -> None:
        """`matches` has each emitter's former index. The particles of any other emitter die."""
        renamed = np.arange(2 * REMOVED, dtype=np.uint32)
        renamed[MOST_ITEMS : 2 * MOST_ITEMS] |= REMOVED
        for new, old in matches.items():
            renamed[MOST_ITEMS + old] = MOST_ITEMS + new
        sources = renamed[np.minimum(self._particles.download("source"), REMOVED)]
        self._particles.upload("source", sources)
        self._dead = int((sources >= REMOVED).sum())

    def save(self) -> Saved:
        return self._drains.save() if self._drains else {"phases": {}}

    def restore(self, saved: Saved) -> None:
        """Call this once the particles have been restored."""
        if "source" in self._particles.columns:
            self._dead = int((self._particles.download("source") >= REMOVED).sum())
            self._expiring |= bool((self._particles.download("lifetime") != np.inf).any())
        if self._drains:
            self._drains.restore(saved)
