"""Surface tension, as an attraction between particles. kernels/fluid/tension.h applies it."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from particles.compute.array import Array
from particles.compute.grid import Box, Grid
from particles.compute.program import Program
from particles.compute.runtime import Runtime
from particles.scene.forces import Gravity
from particles.scene.params import ORIGIN
from particles.scene.systems import Surroundings, System
from particles.solvers.world.layout import active_forces

RANGE = 4.0  # spacings

_MEAN_DISTANCE = RANGE * 63 / 128  # of the potential (1 − r² / RANGE²)³
_VOLUME = 4 * math.pi * RANGE**3 * 16 / 315  # its integral
# The outermost particles pack closer than the rest, which takes back some of the tension. Measured on ringing drops.
_PACKING = 1.27
_WETTING = 0.5  # a solid's attraction, as a share of the liquid's, that gives a contact angle of 90°
_COHESION = 0.67  # tension / density that pulls the outermost layer in at 1 m/s², in spacings squared
_OHNESORGE = 0.6  # cohesion's viscosity over √(tension × spacing / density)
_LONGEST_PAUSE = 0.05  # between two evaluations, in units of the capillary time √(density × spacing³ / tension)


@dataclass(frozen=True)
class Capillarity:
    """What the settings `surface_tension` and `cohesion` come to.

    Cohesion that is weaker than gravity shapes nothing larger than a spacing, and only gathers spray. The nearest
    neighbours do that at no cost. What exceeds gravity becomes surface tension.
    """

    tension: float  # over the density, in m³/s²
    cohesion: float  # between the nearest neighbours, in m/s²
    viscosity: float  # that stills the ringing of cohesion's drops, in m²/s

    @classmethod
    def of(cls, system: System, spacing: float) -> Self:
        fluid = system.settings
        near = min(fluid.cohesion, math.hypot(*gravity_of(system.surroundings)))
        far = _COHESION * (fluid.cohesion - near) * spacing**2
        return cls(fluid.surface_tension / fluid.density + far, near, _OHNESORGE * math.sqrt(far * spacing))


def gravity_of(scene: Surroundings) -> list[float]:
    pulls = [force.acceleration for force in active_forces(scene).values() if isinstance(force, Gravity)]
    return [sum(axis) for axis in zip(ORIGIN, *pulls, strict=True)]


def binding_energy(tension: float, spacing: float) -> float:
    """Return the attraction's energy in a kilogram, which is also the pressure that it causes, over the density.

    A flat surface loses a quarter of the potential's mean distance of it (Rowlinson and Widom, 1982).
    """
    return _PACKING * 4 * tension / (_MEAN_DISTANCE * spacing)


def rounds_served(tension: float, spacing: float, round_length: float) -> int:
    """Return for how many rounds one evaluation may stand in. It costs about as much as a whole round."""
    return max(int(min(_LONGEST_PAUSE * math.sqrt(spacing**3 / tension) / round_length, 1e6)), 1)


class SurfaceTension:
    """Finds the attraction on a grid of its own, since it reaches farther than the neighbour lists."""

    def __init__(self, runtime: Runtime, capacity: int) -> None:
        self.capacity = capacity
        self._grid = Grid(runtime, capacity, 0.5)
        self._predicted, self._sorted = (runtime.empty(capacity, np.float32, 4) for _ in range(2))

    @staticmethod
    def bytes_for(capacity: int) -> int:
        return Grid.bytes_for(capacity, 0.5) + 32 * capacity

    def sort(
        self, program: Program, count: int, spacing: float, box: Box | None, state: tuple[Array, Array], lead: float
    ) -> None:
        """Sort the particles by where their positions and velocities, in `state`, take them in `lead` seconds."""
        program["fluid_predict"](count, count, lead, *state, self._predicted)
        self._grid.sort(count, RANGE * spacing, box, (self._predicted, None, None), (self._sorted, None, None))

    def accelerate(
        self,
        program: Program,
        count: int,
        spacing: float,
        world: tuple[object, ...],
        tension: float,
        accelerations: Array,
    ) -> None:
        """Add the attraction to `accelerations`. `world` has WORLD_PARAMETERS and the time before the step's end."""
        slope = 2 * binding_energy(tension, spacing) / (RANGE * spacing)
        strengths = RANGE * spacing, 6 * slope / _VOLUME, _WETTING * slope
        program["fluid_tension"].splittable()(
            count, count, *self._grid.arguments, *world, *strengths, self._sorted, self._grid.order, accelerations
        )
