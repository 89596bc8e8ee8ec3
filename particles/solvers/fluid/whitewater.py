"""Where a liquid gives birth to spray, foam and bubbles. kernels/fluid/whitewater.cl has the method."""

import numpy as np

from particles.compute.program import Program
from particles.compute.runtime import Runtime
from particles.scene.solvers import WHITEWATER
from particles.scene.systems import System
from particles.solvers.liquid_field import LiquidField
from particles.solvers.particle_set import ParticleSet


def has_whitewater(system: System) -> bool:
    return any(trigger in WHITEWATER for _, trigger in system.triggers)


class Whitewater:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._normals = runtime.empty(0, np.float32, 4)

    def find(self, program: Program, particles: ParticleSet, field: LiquidField, typical_speed: float) -> None:
        """Set each particle's `whitewater` attribute."""
        if self._normals.length != particles.capacity:
            self._normals = self._runtime.empty(particles.capacity, np.float32, 4)
        program["find_normals"](particles.count, particles.count, *field.arguments, self._normals)
        found = self._normals, field.particles.grid.order, typical_speed
        program["find_whitewater"](particles.count, *particles.arguments, *field.arguments, *found)
