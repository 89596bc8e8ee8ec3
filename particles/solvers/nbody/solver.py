"""Bodies that pull on each other, moved by a leapfrog."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from particles.compute.readback import Readback
from particles.compute.runtime import Runtime
from particles.scene.emitters import Emitter
from particles.scene.nbody import NBody
from particles.scene.params import FAR
from particles.scene.shapes import Shaped
from particles.scene.solvers import SolverName
from particles.scene.systems import System
from particles.solvers.attributes import Attribute, Attributes
from particles.solvers.base import Tick
from particles.solvers.dense.plan import DensePlan
from particles.solvers.dense.set import dense_attributes
from particles.solvers.dense.solver import DenseSolver
from particles.solvers.groups import lay_out
from particles.solvers.nbody.exact import Exact
from particles.solvers.nbody.tree import NODE_BYTES, TREE_BYTES, Tree
from particles.solvers.nbody.troubles import TROUBLES, describe_troubles
from particles.solvers.saved import Saved, part
from particles.solvers.spawning.estimates import follows_count
from particles.solvers.world.layout import Layout

_ENERGY_SHARES = 4096
_MOST_EXACT_ON_CPU, _MOST_EXACT_ON_GPU = 4096, 32768  # for method = "auto"
_MOST_COMPENSATED = 32768  # bodies; among more, close passes outweigh any rounding
_RESIDUALS = frozenset({"position_residual", "velocity_residual"})
_RUINOUS_DRIFT = 0.02  # of the kinetic and the potential energy's sizes together
_SLOW_EXACT = 30  # times as many bodies as that take seconds for a step


class NBodySolver(DenseSolver):
    ATTRIBUTES = dense_attributes(
        Attribute("mass", public=True, packed_with="position"),
        # Gravity at the present position and its potential's depth, for g = 1, so that a step works it out only once.
        Attribute("field", "float4"),
        # What rounding has dropped from the sums. Without them, it would swamp a moon's orbit far from the origin.
        Attribute("position_residual", "float3", optional=True),
        Attribute("velocity_residual", "float3", optional=True),
    )
    POSITION_W = "mass"
    HEALTH: ClassVar[dict[str, str]] = {"energy": "J", "energy drift": "share", "virial ratio": "ratio"}

    def __init__(self, runtime: Runtime, system: System, plan: DensePlan) -> None:
        start = lay_out(system)
        super().__init__(runtime, system, plan, start)
        self.particles.upload("mass", start.mass)
        self.troubles = runtime.zeros(1, np.uint32)
        self.has_depth, self._owes_energy = True, False
        self.first_energy = 0.0
        self._isolated = True  # nothing but their own gravity has acted on the bodies since that energy was noted
        self._settings: NBody = system.settings
        self._dt = system.step
        self._mass_unit = float(start.mass.max(initial=0)) or 1.0  # keeps the energy's sums within a float32
        self._shares = runtime.zeros(_ENERGY_SHARES, np.float32, 2)
        self._late_shares, self._late_troubles = Readback(runtime, self._shares), Readback(runtime, self.troubles)

    @classmethod
    def scratch_bytes(cls, system: System, capacity: int) -> list[int]:
        tree = (
            [] if system.settings.method == "exact" else [capacity * NODE_BYTES, capacity * (TREE_BYTES - NODE_BYTES)]
        )
        return [*tree, 2**21]

    @classmethod
    def optional_attributes(cls, system: System) -> frozenset[str]:
        few = cls.planned_capacity(system) <= _MOST_COMPENSATED
        return super().optional_attributes(system) | (_RESIDUALS if few else set())

    @classmethod
    def structure(cls, system: System) -> object:
        return super().structure(system), system.settings.method

    @classmethod
    def finest_length(cls, system: System, item: Shaped) -> float | None:
        """Sums are compensated, so only the distances between bodies matter."""
        return None if item.shape in ("point", "points", "file") else item.radius

    @classmethod
    def prepare(cls, runtime: Runtime, system: System, parents: Mapping[SolverName, Attributes]) -> DensePlan:
        planned = cls.planned_capacity(system)
        for count in {planned, 1} if system.emitter or system.drains else {planned}:
            if _is_exact(runtime, system.settings, count):
                Exact.build(runtime, count)
            else:
                Tree.build(runtime)
        layout, defines = Layout(system.surroundings, walls=True), {"TOP_SPEED": f"{FAR}f", **TROUBLES}
        leapfrog = layout.program(runtime, "nbody/leapfrog.cl", defines=defines, attributes=cls.ATTRIBUTES)
        programs = {"leapfrog": leapfrog, "energy": runtime.program("nbody/energy.cl")}
        return DensePlan.make(runtime, system, parents, layout, programs)

    def adopt(self, system: System, plan: DensePlan) -> None:
        super().adopt(system, plan)
        self._settings, capacity = system.settings, self.particles.capacity
        self.ensure_scratch()
        if _is_exact(self.runtime, system.settings, capacity) != isinstance(self.gravity, Exact):
            self.allocate(capacity)

    def allocate(self, capacity: int) -> None:
        self.gravity = (Exact if _is_exact(self.runtime, self._settings, capacity) else Tree)(self.runtime, capacity)

    def spawn_values(self, emitter: Emitter) -> dict[str, float]:
        """More bodies share the same mass."""
        return {"mass": emitter.mass / self.multiplier} if emitter.parent or follows_count(emitter) else {}

    def start(self, tick: Tick) -> None:
        self._settings = tick.system.settings
        super().start(tick)
        self.written(("position",))

    def written(self, names: Collection[str]) -> None:
        """The drift of the energy counts from here."""
        for name in names:
            if f"{name}_residual" in self.particles.columns:
                self.runtime.fill(self.particles.columns[f"{name}_residual"], 0)
        self._isolated = True
        self._pull(needs_depth=True)
        self.first_energy = self.health(wait=True)["energy"]

    def substeps(self, tick: Tick) -> Iterator[float]:
        settings, kernels, particles = tick.system.settings, self.plan.programs["leapfrog"], self.particles
        same_law = (settings.g, settings.softening) == (self._settings.g, self._settings.softening)
        self._isolated &= same_law and _is_isolated(tick)
        if (settings, tick.dt) != (self._settings, self._dt):
            self._settings, self._dt = settings, tick.dt
            self.runtime.fill(self.troubles, 0)
        self.world.advance(tick)
        kick = settings.g, tick.dt, self.troubles
        kernels["kick_and_drift"](particles.count, *particles.arguments, *kick, *self.world.arguments)
        self.emit(tick, 1.0)
        self._pull(needs_depth=self._owes_energy)
        kernels["kick"](particles.count, *particles.arguments, *kick)
        if self._owes_energy:
            self._request_energy()
        yield 1.0

    def health(self, *, wait: bool = False) -> dict[str, float]:
        if not wait:
            self._request_energy()
        shares = self._energy_shares(wait)
        if shares is None:
            return {}
        kinetic, potential = self._energies(shares)
        energy, first = kinetic + potential, self.first_energy
        figures = {"energy": energy}
        if first:
            figures["energy drift"] = (energy - first) / abs(first)
        if potential:
            figures["virial ratio"] = -2 * kinetic / potential
        return figures

    def notices(self, *, wait: bool = False) -> list[str]:
        word, count = self._late_troubles.fetch(wait=wait), self.particles.count
        sentences = super().notices() + ([] if word is None else describe_troubles(int(word[0])))
        if self._isolated and self.first_energy and (shares := self._energy_shares(wait)) is not None:
            kinetic, potential = self._energies(shares)
            drift = kinetic + potential - self.first_energy
            if not abs(drift) <= _RUINOUS_DRIFT * (kinetic - potential):
                sentences.append(
                    f"The energy has drifted by {abs(drift / self.first_energy):.0%}, so these orbits are wrong. "
                    "Shorten step, or raise nbody.softening."
                )
        if self._settings.method == "exact" and count > _SLOW_EXACT * _most_exact(self.runtime):
            sentences.append(f'All pairs of {count:,} bodies take long. Set nbody.method = "tree".')
        return sentences

    def save(self) -> Saved:
        return super().save() | {
            "has_depth": self.has_depth,
            "first_energy": self.first_energy,
            "isolated": self._isolated,
        }

    def restore(self, saved: Saved, tick: Tick) -> None:
        self._settings = tick.system.settings
        super().restore(saved, tick)
        self.has_depth, self.first_energy = part(saved, "has_depth", True), part(saved, "first_energy", 0.0)
        self._isolated = part(saved, "isolated", True)

    def from_format_1(self, saved: Saved, tick: Tick) -> Saved:
        state = super().from_format_1(saved, tick)
        state["particles"]["field"] = saved.get("field")
        return state | {name: saved.get(name) for name in ("has_depth", "first_energy")} | {"isolated": False}

    def _pull(self, *, needs_depth: bool) -> None:
        if self.particles.count:
            self.has_depth = self.gravity(self.particles, self._settings, self.troubles, needs_depth=needs_depth)

    def _request_energy(self) -> None:
        """Now, if the potential is at hand; or else the next step works it out on the way."""
        self._owes_energy = not self.has_depth
        if self.has_depth:
            self._sum_energy()
            self._late_shares.request()

    def _sum_energy(self) -> None:
        bodies = *(self.particles.columns[name] for name in ("position", "velocity", "field")), self.particles.count
        self.plan.programs["energy"]["sum_energy"](_ENERGY_SHARES, *bodies, self._mass_unit, self._shares)
        self._late_troubles.request()

    def _energy_shares(self, wait: bool) -> NDArray[Any] | None:
        if not wait:
            return self._late_shares.latest()
        if not self.has_depth:
            self._pull(needs_depth=True)
        self._sum_energy()
        return self._late_shares.fetch(wait=True)

    def _energies(self, shares: NDArray[Any]) -> tuple[float, float]:
        """Kinetic and potential."""
        kinetic, potential = (shares.sum(axis=0, dtype=np.float64) * self._mass_unit).tolist()
        return kinetic, potential * self._settings.g


def _is_isolated(tick: Tick) -> bool:
    system, around = tick.system, tick.system.surroundings
    acting = any(not item.muted for item in (*around.force, *around.collider))
    return not (acting or around.bounds or system.drains or system.emitter or tick.pointer)


def _most_exact(runtime: Runtime) -> int:
    return _MOST_EXACT_ON_CPU if runtime.is_cpu else _MOST_EXACT_ON_GPU


def _is_exact(runtime: Runtime, settings: NBody, count: int) -> bool:
    return count <= _most_exact(runtime) if settings.method == "auto" else settings.method == "exact"
