"""The passes of position-based fluids, and the memory that they work in. kernels/fluid/fluid.cl has the method."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from particles.compute.grid import GRID, Box, Grid
from particles.compute.program import Program
from particles.compute.runtime import Runtime
from particles.compute.structs import Packed, Struct
from particles.scene.colliders import Box as BoxCollider
from particles.scene.colliders import Collider
from particles.scene.fluid import Fluid
from particles.scene.params import Vector
from particles.scene.systems import Surroundings, System
from particles.solvers import bulk
from particles.solvers.dense.set import DenseSet
from particles.solvers.fluid import smoothing
from particles.solvers.fluid.mixture import Mixture
from particles.solvers.fluid.substeps import Substeps
from particles.solvers.fluid.tension import Capillarity, SurfaceTension, rounds_served
from particles.solvers.world.layout import Layout, active_colliders
from particles.solvers.world.world import World

LIQUID = Struct(
    "Liquid",
    origin="float3",  # of its local coordinates
    count="uint",
    spacing="float",
    inverse_support="float",
    reach="float",  # of the neighbour lists
    dt="float",  # of a sub-step
    xsph="float",  # share of the neighbours' velocity that a sub-step takes on: c in equation 17
    viscous_xsph="float",  # the part of that which is true viscosity
    confinement="float",
    cohesion="float",
    half_swirl="float",  # the vorticity × spacing at which the look's value is a half
    most_acceleration="float",
)

CLEARANCE = 0.45  # the nearest that a particle's centre comes to a solid, in spacings
MOST_NEIGHBOURS = 64  # water has about 38

_REACH = 2.1  # spacings; see smoothing.SUPPORT
_GROUP = 128  # the passes over the neighbours are about 6% faster than with 256 on an H200
_FEWEST_IN_BULK = 2**19  # fewer gain less than a second launch costs
_CONFINEMENT = 8.0  # at a vorticity of 1, in units of the rate at which smoothing wears an eddy down
_HALF_SWIRL = 0.08  # of the speed that the load can give
_REWRITTEN = {"remainder", "whitewater"}  # at the end of each step, so a sort needn't move them
_DEFINES = {
    "MOST_NEIGHBOURS": MOST_NEIGHBOURS,
    "FULL_LIST": MOST_NEIGHBOURS - 1,
    "CLEARANCE": f"{CLEARANCE}f",
    "STEEPEST": "2.5f",  # slope of any solid's distance; a mesh's is sampled, and reaches 2.1 at a thin fin
    **{name: f"{value!r}f" for name, value in vars(smoothing).items() if type(value) is float},
}


def build_program(runtime: Runtime, layout: Layout, around: Surroundings) -> Program:
    solids = " ".join(_solid(*entry) for entry in active_colliders(around, walls=True).items())
    defines = _DEFINES | {"EACH_SOLID": solids, "HAS_BOUNDS": around.bounds is not None, "BULK": bulk.suits(runtime)}
    Grid.program(runtime)
    return layout.program(runtime, "fluid/fluid.cl", structs=[GRID, LIQUID], defines=defines)


@dataclass(frozen=True)
class Step:
    """What holds for all the rounds of one step."""

    program: Program
    settings: Fluid
    capillarity: Capillarity
    spacing: float
    substeps: Substeps
    origin: Vector
    world: World  # in local coordinates
    box: Box | None  # the bounds, likewise

    @property
    def numerical_viscosity(self) -> float:
        """What `smoothing` amounts to, in m²/s."""
        return self.settings.smoothing * smoothing.DIFFUSION * self.spacing**2 / self.substeps.dt

    def liquid(self, count: int) -> Packed:
        """Return the struct Liquid."""
        fluid, spacing, substeps = self.settings, self.spacing, self.substeps
        per_viscosity = substeps.dt / (smoothing.DIFFUSION * spacing**2)
        return LIQUID.pack(
            origin=self.origin,
            count=count,
            spacing=spacing,
            inverse_support=1 / (smoothing.SUPPORT * spacing),
            reach=_REACH * spacing,
            dt=substeps.dt,
            xsph=max(fluid.smoothing, max(fluid.viscosity, self.capillarity.viscosity) * per_viscosity),
            viscous_xsph=fluid.viscosity * per_viscosity,
            confinement=_CONFINEMENT * fluid.vorticity * fluid.smoothing * smoothing.DIFFUSION / substeps.dt,
            cohesion=min(self.capillarity.cohesion, substeps.most_acceleration),
            half_swirl=_HALF_SWIRL * substeps.speed,
            most_acceleration=substeps.most_acceleration,
        )


class Passes:
    """Takes a set of up to `capacity` particles through rounds of sub-steps."""

    def __init__(self, runtime: Runtime, capacity: int) -> None:
        self._runtime, self._capacity = runtime, capacity
        self._grid = Grid(runtime, capacity)
        self._lists = runtime.empty(capacity, np.uint32, MOST_NEIGHBOURS)
        self._lengths = runtime.zeros(capacity, np.uint8)
        self._densities = runtime.empty(capacity, np.float32, 2)
        self._stresses = runtime.empty(capacity + 1, np.uint32, 4)  # the search reads a little past its end
        self._accelerations = runtime.empty(capacity, np.float32, 4)
        self._listed = bulk.DeferredCount(runtime)
        self._tension: SurfaceTension | None = None

    @staticmethod
    def bytes_for(capacity: int, system: System) -> list[int]:
        tension = SurfaceTension.bytes_for(capacity) if Capillarity.of(system, system.settings.spacing).tension else 0
        return [4 * MOST_NEIGHBOURS * capacity, 41 * capacity + Grid.bytes_for(capacity), tension]

    def lists(self, step: Step, count: int) -> tuple[Any, ...]:
        """Return the arguments for LIST_PARAMETERS."""
        return step.liquid(count), self._lists, self._lengths

    def take_round(self, step: Step, index: int, done: int, particles: DenseSet, mixture: Mixture | None) -> None:
        """Queue the step's round of that index, which comes after `done` sub-steps."""
        program, count, total, dt = step.program, particles.count, step.substeps.count, step.substeps.dt
        substeps, lists = step.substeps.rounds[index], self.lists(step, count)
        particles.sort(self._grid, _REACH * step.spacing, step.box, leave=_REWRITTEN & particles.columns.keys())
        position, lambdas = particles.columns["position"], particles.spare["position"]
        inflow = particles.columns.get("inflow")
        places = [position]
        if bulk.suits(self._runtime):
            places.append(self._stresses)  # which the round has no use for yet
            program["fluid_split_axes"](count, count, *places)
        program["fluid_find_neighbours"].splittable()(count, *lists, *self._grid.arguments, *places)

        def launch(name: str, ago: float, *arguments: object) -> None:
            kernel = program[name].splittable()
            kernel(count, *lists, *step.world.arguments, ago, *arguments, group_size=min(kernel.group_size, _GROUP))

        for substep in range(done, done + substeps):
            ago = (total - substep) * dt
            solved = position, mixture and mixture.displace(particles, dt), lambdas, self._densities
            if substep > done:
                launch("fluid_lambda", ago, *solved)
            else:
                launch("fluid_lambda_and_stress", ago, *solved, self._stresses)
                velocities = particles.columns["velocity"], inflow, particles.spare["velocity"]
                known = position, self._densities, self._stresses
                launch("fluid_viscosity", ago, substeps, *known, *velocities, self._accelerations)
                particles.swap("velocity")
                self._add_tension(step, index, ago, particles)
            if mixture:
                mixture.exchange(particles, lambdas, (substep + 1) / total)
            moved = lambdas, self._densities, inflow, position, particles.columns["velocity"]
            if count < _FEWEST_IN_BULK or not bulk.suits(self._runtime):
                launch("fluid_integrate", ago, *moved, self._accelerations)
                continue
            listed, next_listed = self._listed.take_turns()
            at_solids = self._stresses, listed  # which the round has no more use for
            launch("fluid_integrate_bulk", ago, *moved, self._accelerations, *at_solids)
            arguments = lists[0], *step.world.arguments, ago, *moved, *at_solids, next_listed
            bulk.finish_deferred(program["fluid_meet_solids"], count, *arguments)

    def _add_tension(self, step: Step, index: int, ago: float, particles: DenseSet) -> None:
        tension, rounds, dt = step.capillarity.tension, step.substeps.rounds, step.substeps.dt
        served = rounds_served(tension, step.spacing, max(rounds) * dt) if tension else 0
        if not served or index % served:
            return
        self._tension = self._tension or SurfaceTension(self._runtime, self._capacity)
        lead, weight = (rounds[index] - 1) / 2 * dt, sum(rounds[index : index + served]) / rounds[index]
        common = step.program, particles.count, step.spacing
        self._tension.sort(*common, step.box, (particles.columns["position"], particles.columns["velocity"]), lead)
        self._tension.accelerate(*common, (*step.world.arguments, ago - lead), tension * weight, self._accelerations)


def _solid(member: str, collider: Collider) -> str:
    """Return a collider's entry in EACH_SOLID, which kernels/fluid/solids.h expands."""
    return f"ROOM({member})" if isinstance(collider, BoxCollider) and collider.container else f"SURFACE({member})"
