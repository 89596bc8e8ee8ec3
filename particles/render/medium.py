"""The gas as light meets it. kernels/render/medium.h is the device's side of this."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from particles.compute.array import Array
from particles.compute.program import Program
from particles.compute.runtime import Runtime
from particles.compute.structs import Packed
from particles.render.fire import FIRE_STEPS, black_body_table, gradient_table
from particles.render.lighting import Lighting
from particles.render.programs import program_for
from particles.scene.gas import Gas, GasGrid, GasLook
from particles.scene.ramps import linear_rgba
from particles.solvers.blocks import block_of, pack_block
from particles.solvers.gas.walk import walk, walk_defines
from particles.solvers.volume import GAS_BOX, DeviceVolume

MEDIUM = block_of(
    GasLook,
    "Medium",
    color="float3",
    to_lamp="float3",
    lamp="float3",
    sky="float3",
    ground="float3",
    per_fade="float",  # 1 over the cells in which the gas fades out
    steps_per_kelvin="float",  # of the fire's table
    first_step="float",  # before which that is dark
    step="float",  # cells between a ray's samples
    levels="int",  # of the pyramid
    far_level="int",
    brick_shift="int",
    among_lit="uint",  # there are lit particles, whose shadows and fire count
)

TILE_WIDTH = 8  # so that the rays of a GPU's warp lie close together

_LEAST_RANGE = 4000.0  # kelvins that the black body's table covers
_MOST_DEPOSITS = {True: 16, False: 32}  # along a side, by `Runtime.is_cpu`
_LARGE_BRICKS_FROM = 160  # cells along the longest side
_FAR_LEVEL = 3
_LIGHT_OPERATIONS = 20_000  # for one cell


def medium_program(runtime: Runtime, name: str) -> Program:
    return program_for(runtime, name, GAS_BOX, MEDIUM, FIRE_STEPS=FIRE_STEPS, **walk_defines(runtime, TILE_WIDTH))


class Medium:
    """The grids for one size of gas. In each frame: `take`, `deposit` if there is a light grid, and `illuminate`."""

    volume: DeviceVolume
    block: Packed

    def __init__(self, runtime: Runtime, grid: GasGrid, *, live: bool) -> None:
        self._longest_step = 1.0 if live else 0.5
        self._runtime, self.grid, self._program = runtime, grid, medium_program(runtime, "medium")
        self._sizes = [_halved(grid.size)]  # of the pyramid's levels, from 1
        while max(self._sizes[-1]) > 4:
            self._sizes.append(_halved(self._sizes[-1]))
        self._brick_shift = 3 if max(grid.size) >= _LARGE_BRICKS_FROM else 2
        self._brick_counts = tuple(((cells - 1) >> self._brick_shift) + 1 for cells in grid.size)
        self.pyramid = runtime.empty(sum(map(math.prod, self._sizes)), np.uint32, 2)
        self.light = runtime.empty(math.prod(self._sizes[0]), np.uint32, 2)
        self._far_level = min(_FAR_LEVEL, len(self._sizes))
        self._far = runtime.empty(3 * math.prod(self._sizes[self._far_level - 1]), np.uint32, 2)
        self._bricks = runtime.empty(math.prod(self._brick_counts), np.uint8)
        self._fire_colors = runtime.empty(FIRE_STEPS, np.float32, 4)
        self._fire_table: NDArray[np.float32] | None = None

    @property
    def arguments(self) -> tuple[Any, ...]:
        """For GAS_PARAMETERS."""
        return self.volume.box, self.block, self._fire_colors, self.volume.scalars, self._bricks

    def take(self, volume: DeviceVolume, gas: Gas, lighting: Lighting, *, among_lit: bool) -> None:
        self.volume, self.block = volume, self._pack(gas, lighting, among_lit)
        self._walk("shrink_gas", self._sizes[0], self.block, self._fire_colors, volume.scalars, self.pyramid)
        for level, size in enumerate(self._sizes[1:], 1):
            self._walk("shrink_mip", size, level, self.pyramid)
        self._walk("find_bricks", self._brick_counts, self.block, self.pyramid, self._bricks)

    def deposit(self, light_grid: Packed, side: int, cell: float, depths: Array, sums: Array) -> None:
        """Add the gas's shadow and its fire to the shared grids. The fine one has `side` cells, of at least `cell`."""
        level = min(max(round(math.log2(cell / self.grid.cell)), 1), len(self._sizes))
        self._walk("deposit_gas_depth", (side, side, 1), level, light_grid, self.pyramid, depths)
        most = _MOST_DEPOSITS[self._runtime.is_cpu]
        level, size = next((level, size) for level, size in enumerate(self._sizes, 1) if max(size) <= most)
        self._walk("deposit_gas_surroundings", size, self.block, level, light_grid, self.pyramid, sums)

    def illuminate(self, lighting: tuple[Any, ...]) -> None:
        """`lighting` is for LIGHTING_PARAMETERS."""
        far_size = self._sizes[self._far_level - 1]
        self._walk("look_far", far_size, self.block, self.pyramid, self._far, operations=_LIGHT_OPERATIONS)
        arrays = self.pyramid, self._bricks, self._far, self.light
        self._walk("light_gas", self._sizes[0], self.block, *lighting, *arrays, operations=_LIGHT_OPERATIONS)

    def _pack(self, gas: Gas, lighting: Lighting, among_lit: bool) -> Packed:
        look, cell = gas.look, self.grid.cell
        hottest = gas.flame_heat if look.fire == "gradient" else max(gas.flame_heat, _LEAST_RANGE)
        table = (
            gradient_table(look.fire_color)
            if look.fire == "gradient"
            else black_body_table(hottest, look.temperature_scale)
        )
        if table is not self._fire_table:
            self._runtime.write(self._fire_colors, table)
            self._fire_table, self._first_step = table, int(np.argmax(table[:, 3] > 0)) - 1
        return pack_block(
            MEDIUM,
            look,
            color=linear_rgba(look.color)[:3],
            density=look.density * cell,
            flame_density=look.flame_density * cell,
            to_lamp=lighting.to_lamp,
            lamp=lighting.lamp,
            sky=np.multiply(lighting.sky, look.ambient),
            ground=np.multiply(lighting.ground, look.ambient),
            per_fade=1 / max(look.edge_fade * max(self.grid.size), 1e-3),
            steps_per_kelvin=(FIRE_STEPS - 1) / hottest,
            first_step=max(self._first_step, 0),
            step=min(max(0.5 / (look.density * cell + 1e-9), 0.5), self._longest_step),  # thick smoke has sharp edges
            levels=len(self._sizes),
            far_level=self._far_level,
            brick_shift=self._brick_shift,
            among_lit=among_lit,
        )

    def _walk(self, name: str, extent: tuple[int, ...], *arguments: object, operations: int = 2000) -> None:
        kernel = self._program[name]
        walk(self._runtime, kernel, extent, self.volume.box, *arguments, width=TILE_WIDTH, operations=operations)


def _halved(size: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(max(-(-cells // 2), 2) for cells in size)
