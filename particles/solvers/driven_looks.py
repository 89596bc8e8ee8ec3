"""Works out what a look's drivers give each particle, just before it is drawn. Nothing of it is a solver's state."""

from dataclasses import replace

import numpy as np

from particles.compute.array import Array
from particles.compute.program import Program
from particles.compute.runtime import Runtime
from particles.scene.look import Look
from particles.solvers.drawable import DRAWABLE_DEFINES, DRAWABLE_STRUCTS, DRIVEN_VALUES, Drawable
from particles.solvers.drivers import DRIVER, DRIVER_DEFINES, DriverRow

_SPARE_ROOM = 1.125  # for a set that is growing


def driven_bytes(look: Look) -> int:
    """Return the memory that each particle with this look takes here."""
    return int(4 * DRIVEN_VALUES * _SPARE_ROOM) * look.is_driven


class DrivenLooks:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._program: Program | None = None
        self._kept: list[tuple[DriverRow, Array]] = []  # for each driven drawable

    @staticmethod
    def program(runtime: Runtime) -> Program:
        defines = DRAWABLE_DEFINES | DRIVER_DEFINES
        return runtime.program("particles/drive.cl", structs=(*DRAWABLE_STRUCTS, DRIVER), defines=defines)

    def apply(self, drawables: list[Drawable], time: float) -> list[Drawable]:
        """Return the drawables, with values for those whose looks have drivers."""
        unused, self._kept = self._kept, []
        return [self._drive(each, time, unused) if each.look.is_driven else each for each in drawables]

    def _drive(self, drawable: Drawable, time: float, unused: list[tuple[DriverRow, Array]]) -> Drawable:
        row, values = unused.pop(0) if unused else (DriverRow(self._runtime), None)
        if values is None or not drawable.slots <= values.length <= 2 * drawable.slots:
            values = self._runtime.empty(int(drawable.slots * _SPARE_ROOM), np.float32, DRIVEN_VALUES)
        self._kept.append((row, values))
        self._program = self._program or self.program(self._runtime)
        drivers = row.at(drawable.look.drivers, time)
        self._program["drive"](drawable.slots, *drawable.arguments, drawable.home, drawable.age, time, drivers, values)
        return replace(drawable, driven=values)
