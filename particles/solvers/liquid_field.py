"""A liquid as a field that any system's kernels can sample. kernels/liquid_field.h is the device's side of this."""

from dataclasses import dataclass
from typing import Any

from particles.compute.grid import GRID, Grid
from particles.compute.program import Program
from particles.compute.runtime import Runtime
from particles.solvers.attributes import HEADER, Attributes
from particles.solvers.sorted_copy import SortedCopy

REACH = 2.0  # spacings


@dataclass(frozen=True)
class LiquidField:
    particles: SortedCopy
    spacing: float

    @staticmethod
    def program(runtime: Runtime, file: str, attributes: Attributes) -> Program:
        """Build a file that includes liquid_field.h, for particles with these attributes."""
        Grid.program(runtime)
        defines = {"FIELD_REACH": f"{REACH}f"}
        return runtime.program(file, structs=[GRID], defines=defines, headers={HEADER: attributes.header()})

    @property
    def arguments(self) -> tuple[Any, ...]:
        """For LIQUID_PARAMETERS."""
        return self.spacing, *self.particles.arguments
