"""Bodies that pull on each other, moved by a leapfrog."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from particles.compute.program import Program
from particles.compute.readback import Readback
from particles.compute.runtime import Runtime
from particles.scene.model import Scene
from particles.scene.nbody import NBody
from particles.scene.params import FAR
from particles.solvers.base import Footprint, Tick
from particles.solvers.bodies import BodyPlan, BodySolver
from particles.solvers.groups import lay_out, planned_count, written_count
from particles.solvers.nbody.exact import Exact
from particles.solvers.nbody.tree import NODE_BYTES, TREE_BYTES, Tree
from particles.solvers.nbody.troubles import TROUBLES, describe_troubles
from particles.solvers.world.layout import Layout

_FIELD_BYTES = 16
_ENERGY_SHARES = 4096
_MOST_EXACT_ON_CPU, _MOST_EXACT_ON_GPU = 4096, 32768  # for method = "auto"
_SLOW_EXACT = 30  # times as many bodies as that take seconds for a step


@dataclass(frozen=True)
class NBodyPlan(BodyPlan):
    energy: Program


class NBodySolver(BodySolver[NBodyPlan]):
    """Position's w stays the mass. `field` is gravity at the present positions, so a step works it out only once."""

    HEALTH: ClassVar[dict[str, str]] = {"energy": "J", "energy drift": "%", "virial ratio": ""}
    KEPT = (*BodySolver.KEPT, "field", "has_depth", "first_energy")

    def __init__(self, runtime: Runtime, scene: Scene, plan: NBodyPlan) -> None:
        super().__init__(runtime, scene, plan, lay_out(scene))
        self.field = runtime.zeros(self.count, np.float32, 4)
        self.troubles = runtime.zeros(1, np.uint32)
        self.has_depth, self._owes_energy = True, False
        self.first_energy = 0.0
        self._settings, self._dt = scene.nbody, scene.step
        self._mass_unit = float(self._mass.max(initial=0)) or 1.0  # keeps the energy's sums within a float32
        self._shares = runtime.zeros(_ENERGY_SHARES, np.float32, 2)
        self._late_shares, self._late_troubles = Readback(runtime, self._shares), Readback(runtime, self.troubles)
        self.gravity = self._method(scene.nbody)

    @classmethod
    def nominal_count(cls, scene: Scene) -> int:
        return written_count(scene)

    @classmethod
    def footprint(cls, scene: Scene) -> Footprint:
        count, exact = planned_count(scene), scene.nbody.method == "exact"
        each = cls.BYTES + _FIELD_BYTES + (0 if exact else TREE_BYTES)
        return Footprint(count * each + 2**21, count * (_FIELD_BYTES if exact else NODE_BYTES))

    @classmethod
    def structure(cls, scene: Scene) -> object:
        return super().structure(scene), scene.nbody.method

    @classmethod
    def prepare(cls, runtime: Runtime, scene: Scene) -> NBodyPlan:
        count = planned_count(scene)
        if _is_exact(runtime, scene.nbody, count):
            Exact.build(runtime, count)
        else:
            Tree.build(runtime)
        layout = Layout(scene, walls=True)
        leapfrog = layout.program(runtime, "nbody/leapfrog.cl", defines={"TOP_SPEED": f"{FAR}f", **TROUBLES})
        return NBodyPlan(layout, leapfrog, runtime.program("nbody/energy.cl"))

    def adopt(self, scene: Scene, plan: NBodyPlan) -> None:
        super().adopt(scene, plan)
        if _is_exact(self.runtime, scene.nbody, self.count) != isinstance(self.gravity, Exact):
            self.gravity = self._method(scene.nbody)

    def warm_up(self, scene_at: Callable[[float], Scene]) -> Iterator[None]:
        if self.count:
            self.gravity(self, self._settings, needs_depth=True)
            self.first_energy = self.health(wait=True)["energy"]
        yield from ()

    def step(self, tick: Tick) -> None:
        settings, kernels, count = tick.scene.nbody, self.plan.program, self.count
        if (settings, tick.dt) != (self._settings, self._dt):
            self._settings, self._dt = settings, tick.dt
            self.runtime.fill(self.troubles, 0)
        self.world.advance(tick)
        if count:
            kick = self.field, count, settings.g, tick.dt, self.troubles
            kernels["kick_and_drift"](count, self.position, self.velocity, *kick, *self.world.arguments)
            self.gravity(self, settings, needs_depth=self._owes_energy)
            kernels["kick"](count, self.velocity, *kick)
        if self._owes_energy:
            self._request_energy()

    def health(self, *, wait: bool = False) -> dict[str, float]:
        if wait:
            if not self.has_depth:
                self.gravity(self, self._settings, needs_depth=True)
            self._sum_energy()
            return self._figures(self.runtime.download(self._shares))
        self._request_energy()
        shares = self._late_shares.latest()
        return {} if shares is None else self._figures(shares)

    def notices(self) -> list[str]:
        self._late_troubles.request()
        word = self._late_troubles.latest()
        sentences = [] if word is None else describe_troubles(int(word[0]))
        if isinstance(self.gravity, Exact) and self.count > _SLOW_EXACT * _most_exact(self.runtime):
            sentences.append(f'All pairs of {self.count:,} bodies take long. Set nbody.method = "tree".')
        return sentences

    def _method(self, settings: NBody) -> Exact | Tree:
        return (Exact if _is_exact(self.runtime, settings, self.count) else Tree)(self.runtime, self.count)

    def _request_energy(self) -> None:
        """Now, if the potential is at hand; or else the next step works it out on the way."""
        self._owes_energy = not self.has_depth
        if self.has_depth:
            self._sum_energy()
            self._late_shares.request()

    def _sum_energy(self) -> None:
        bodies = self.position, self.velocity, self.field, self.count
        self.plan.energy["sum_energy"](_ENERGY_SHARES, *bodies, self._mass_unit, self._shares)
        self._late_troubles.request()

    def _figures(self, shares: NDArray[Any]) -> dict[str, float]:
        kinetic, potential = (shares.sum(axis=0, dtype=np.float64) * self._mass_unit).tolist()
        potential *= self._settings.g
        energy, first = kinetic + potential, self.first_energy
        figures = {"energy": energy}
        if first:
            figures["energy drift"] = 100 * (energy - first) / abs(first)
        if potential:
            figures["virial ratio"] = -2 * kinetic / potential
        return figures


def _most_exact(runtime: Runtime) -> int:
    return _MOST_EXACT_ON_CPU if runtime.is_cpu else _MOST_EXACT_ON_GPU


def _is_exact(runtime: Runtime, settings: NBody, count: int) -> bool:
    return count <= _most_exact(runtime) if settings.method == "auto" else settings.method == "exact"
