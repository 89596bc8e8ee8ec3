"""Grains in a liquid. kernels/fluid/mixture.cl has the method."""

from typing import Self

import numpy as np

from particles.compute.array import Array
from particles.compute.grid import GRID, Grid
from particles.compute.program import Program
from particles.compute.runtime import Runtime
from particles.compute.structs import Struct
from particles.scene.params import Vector
from particles.solvers.base import Tick
from particles.solvers.dense.set import DenseSet
from particles.solvers.dense.solver import DenseSolver
from particles.solvers.liquid_field import REACH
from particles.solvers.sorted_copy import SortedCopy

MIXTURE = Struct(
    "Mixture",
    origin="float3",
    spacing="float",
    support="float",
    dt="float",
    viscosity="float",
    density_ratio="float",  # the liquid's, over the grains'
    liquid_count="uint",
    grain_count="uint",
)


class Mixture:
    """Takes the grains through the liquid's sub-steps.

    In each, call `displace` before the pressure, then `exchange`.
    """

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._program = self.program(runtime)
        self._sorted_grains, self._sorted_liquid = SortedCopy(runtime), SortedCopy(runtime)
        self._displaced = runtime.empty(0, np.float32, 4)

    @staticmethod
    def program(runtime: Runtime) -> Program:
        Grid.program(runtime)
        return runtime.program("fluid/mixture.cl", structs=[GRID, MIXTURE], defines={"FIELD_REACH": f"{REACH}f"})

    def begin(self, tick: Tick, spacing: float, origin: Vector) -> Self | None:
        """Start a step, if there are grains."""
        sand = tick.peers.get("granular")
        if not (sand and isinstance(sand.solver, DenseSolver) and sand.solver.particles.count):
            return None
        sand.solver.driven = True
        self._grains, self._bounds = sand.solver.particles, tick.system.surroundings.bounds
        self._stepping, self._support = sand.solver.stepping(sand), 2 * (spacing + sand.solver.radius)
        self._done = next(self._stepping)
        liquid = tick.system.settings
        self._constants = {
            "origin": origin,
            "spacing": spacing,
            "support": self._support,
            "viscosity": liquid.viscosity,
            "density_ratio": liquid.density / sand.system.settings.density,
        }
        return self

    def displace(self, liquid: DenseSet, dt: float) -> Array:
        """For each of the liquid's particles, the density that the grains add, and minus its gradient in a spacing."""
        grains = self._grains
        if self._displaced.length != liquid.capacity:
            self._displaced = self._runtime.empty(liquid.capacity, np.float32, 4)
        self._block = MIXTURE.pack(**self._constants, dt=dt, liquid_count=liquid.count, grain_count=grains.count)
        self._sorted_grains.update(
            grains.count, grains.columns["position"], grains.columns["velocity"], self._support, self._bounds
        )
        self._program["displace"](
            liquid.count, self._block, *self._sorted_grains.arguments, liquid.columns["position"], self._displaced
        )
        return self._displaced

    def exchange(self, liquid: DenseSet, lambdas: Array, share: float) -> None:
        """Let each push and drag the other, then move the grains to that share of the step.

        `lambdas` has the liquid's positions, with −λ in w.
        """
        grains, velocity = self._grains, liquid.columns["velocity"]
        self._sorted_liquid.update(liquid.count, lambdas, velocity, self._support, self._bounds)
        own = grains.columns["position"], grains.columns["velocity"]
        self._program["push_grains"](grains.count, self._block, *self._sorted_liquid.arguments, *own)
        self._program["push_liquid"](liquid.count, self._block, *self._sorted_grains.arguments, lambdas, velocity)
        while self._done < share:
            self._done = next(self._stepping)

    def finish(self) -> None:
        for _ in self._stepping:
            pass
        del self._stepping, self._grains
