"""The splat renderer's device side: particles add their light to sums, which are resolved into a texture."""

import numpy as np
import pyopencl as cl

from particles.compute.array import Array
from particles.compute.runtime import Runtime
from particles.compute.structs import Packed
from particles.render.camera import View
from particles.solvers import specialised
from particles.solvers.drawable import DRAWABLE_STRUCTS, SPLAT, Drawable, SplatTarget, splat_defines

_CENSUS_ITEMS = 2**16
_MOST_CELLS = 2**23  # more copies of the sums than this would no longer stay in a GPU's cache
_PARTICLES_A_LAYER = 20_000_000


class Splatter:
    def __init__(self, runtime: Runtime, size: tuple[int, int]) -> None:
        self._runtime, self._size = runtime, size
        defines = splat_defines(runtime)
        self._program = runtime.program("render/splat.cl", structs=(*DRAWABLE_STRUCTS, SPLAT), defines=defines)
        width, height = size
        self._layers = (
            1 if runtime.is_cpu else next(n for n in (4, 2, 1) if n == 1 or n * width * height <= _MOST_CELLS)
        )
        self._most_layers, cells = self._layers, self._layers * width * height
        self._light = runtime.zeros(cells, np.uint64) if defines["WIDE_ATOMICS"] else runtime.zeros(cells, np.uint32, 3)
        self._carries = runtime.zeros(width * height, np.uint32, 3)

    @property
    def sums(self) -> tuple[tuple[int, int], int, Array, Array]:
        """The first arguments of a kernel that takes the light."""
        return self._size, self._layers, self._light, self._carries

    def expect(self, count: int) -> None:
        """Choose how many copies of the sums to use. Each eases contention, but costs a pass over the picture."""
        self._layers = min(self._most_layers, 1 << (count // _PARTICLES_A_LAYER).bit_length())

    def target(self, view: View, extrapolation: float, depth: cl.Buffer | Array | None = None) -> SplatTarget:
        """`depth` has each pixel's view depth of the nearest solid, bottom row first; 0 where there is none."""
        return SplatTarget(self._pack(view, extrapolation), self._light, self._carries, depth)

    def add(self, drawable: Drawable, target: SplatTarget) -> None:
        if target.depth is None and specialised.suits(self._runtime) and specialised.applies_to(drawable):
            splat = self._program["splat_specialised"].splittable(
                specialised.rounds_for(drawn=True) * specialised.OPERATIONS
            )
            splat(specialised.work_items(drawable), *target.arguments, *drawable.arguments)
        else:
            self._program["splat"].splittable()(drawable.slots, *target.arguments, *drawable.arguments)

    def resolve(self, canvas: cl.Image | cl.Buffer | Array) -> None:
        """Write the light that has added up to a canvas, as kernels/render/canvas.h describes, and start afresh."""
        width, height = self._size
        self._program["resolve"](width * height, *self.sums, canvas)

    def census(self, drawables: list[Drawable], view: View) -> tuple[int, int]:
        """Count the particles that are alive, and those of them in the picture. This waits for the device."""
        counts = self._runtime.empty(_CENSUS_ITEMS, np.uint32, 2)
        total = np.zeros(2, np.int64)
        for drawable in drawables:
            self._program["census"](_CENSUS_ITEMS, self._pack(view, 0.0), *drawable.arguments, _CENSUS_ITEMS, counts)
            total += self._runtime.download(counts).sum(axis=0, dtype=np.int64)
        return int(total[0]), int(total[1])

    def _pack(self, view: View, extrapolation: float) -> Packed:
        right, up, forward = view.rows
        return SPLAT.pack(
            right=right,
            up=up,
            forward=forward,
            size=self._size,
            centre=(self._size[0] / 2, self._size[1] / 2),
            focal=view.focal,
            near=view.near,
            extrapolation=extrapolation,
            layers=self._layers,
        )
