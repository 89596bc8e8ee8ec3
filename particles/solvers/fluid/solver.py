"""The `fluid` solver. kernels/fluid/fluid.cl has the method."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import ClassVar

import numpy as np

from particles.compute.array import Array
from particles.compute.grid import GRID, Grid
from particles.compute.readback import Readback
from particles.compute.runtime import Runtime
from particles.compute.structs import Struct
from particles.scene.colliders import Box, Collider
from particles.scene.model import Scene
from particles.solvers.base import Footprint, State, Tick
from particles.solvers.bodies import BodyPlan, BodySolver
from particles.solvers.fluid import smoothing
from particles.solvers.fluid.pace import Body, pace_of
from particles.solvers.groups import groups_origin, lay_out, planned_count, spacing_for, written_count
from particles.solvers.world.layout import Layout, active_colliders

LIQUID = Struct(
    "Liquid",
    count="uint",
    spacing="float",
    inverse_support="float",
    reach="float",  # of the neighbour lists
    dt="float",  # of a sub-step
    blending="float",  # share of the neighbours' velocity that a sub-step takes on
    clinging="float",  # the part of that which is true viscosity
    confinement="float",
    cohesion="float",
    half_swirl="float",  # the vorticity × spacing at which the look's value is a half
    most_speed="float",
    most_acceleration="float",
)

_DENSITY = 1000.0  # kg/m³; nothing but `State.mass` depends on it
_REACH = 2.1  # spacings: the support, and a margin for particles that come nearer during a round
_MOST_NEIGHBOURS = 64  # water has about 38
_MEASURERS = 4096
_GROUP = 128  # the passes over the neighbours are about 6% faster than with 256 on an H200
_CONFINEMENT = 8.0  # at a vorticity of 1, in units of the rate at which smoothing wears an eddy down
_HALF_SWIRL = 0.08  # of the speed that the load can give
_FIXED_BYTES = 2**20  # the world, the ramps and the health's sums
_DEFINES = {
    "MOST_NEIGHBOURS": _MOST_NEIGHBOURS,
    "FULL_LIST": _MOST_NEIGHBOURS - 1,
    **{name: f"{value!r}f" for name, value in vars(smoothing).items() if type(value) is float},
}


class FluidSolver(BodySolver[BodyPlan]):
    HEALTH: ClassVar[dict[str, str]] = {"density error": "%", "speed": "m/s"}
    KEPT = (*BodySolver.KEPT, "count", "pose", "posed")

    _solids: object  # the colliders and bounds of the last step

    def __init__(self, runtime: Runtime, scene: Scene, plan: BodyPlan) -> None:
        self.spacing = spacing_for(scene, scene.fluid.spacing)
        start = lay_out(scene, self.spacing)
        super().__init__(runtime, scene, plan, start)
        self.size_scale = self.spacing / scene.fluid.spacing
        self._body = Body.of(start, self.spacing)
        capacity = self.count
        self._grid = Grid(runtime, capacity)
        self._spare = [runtime.zeros(capacity, array.dtype, array.width) for array in self._columns]
        self._lists = runtime.empty(capacity, np.uint32, _MOST_NEIGHBOURS)
        self._lengths = runtime.zeros(capacity, np.uint8)
        self._densities = runtime.empty(capacity, np.float32, 2)
        self._sums = runtime.zeros(_MEASURERS, np.float32, 4)
        self._readback = Readback(runtime, self._sums)
        self._strain = np.zeros(2)  # particles at the speed limit, and with a full list, at the last measurement
        self._forget_pose()
        self._tune(scene)

    @classmethod
    def nominal_count(cls, scene: Scene) -> int:
        return written_count(scene, scene.fluid.spacing)

    @classmethod
    def footprint(cls, scene: Scene) -> Footprint:
        count = planned_count(scene, spacing_for(scene, scene.fluid.spacing))
        lists = 4 * _MOST_NEIGHBOURS * count
        return Footprint(lists + (2 * cls.BYTES + 9) * count + Grid.bytes_for(count) + _FIXED_BYTES, lists)

    @classmethod
    def origin(cls, scene: Scene) -> object:
        return groups_origin(scene), scene.fluid.spacing

    @classmethod
    def prepare(cls, runtime: Runtime, scene: Scene) -> BodyPlan:
        layout = Layout(scene, walls=True)
        solids = " ".join(_solid(*entry) for entry in active_colliders(scene, walls=True).items())
        defines = _DEFINES | {"EACH_SOLID": solids, "HAS_BOUNDS": scene.bounds is not None}
        Grid.program(runtime)
        return BodyPlan(layout, layout.program(runtime, "fluid/fluid.cl", structs=[GRID, LIQUID], defines=defines))

    def adopt(self, scene: Scene, plan: BodyPlan) -> None:
        super().adopt(scene, plan)
        self._forget_pose()

    def warm_up(self, scene_at: Callable[[float], Scene]) -> Iterator[None]:
        """Leave out the particles that start in a solid, which would otherwise burst out of it."""
        runtime, scene = self.runtime, scene_at(0.0)
        self.world.advance(Tick(scene, 0.0, 0.0))
        runtime.copy(self.pose, self.world.block)
        self.posed = True
        fits = runtime.empty(self.count, np.uint8)
        self.plan.program["fluid_fits"](
            self.count, *self.world.arguments, self.count, self.spacing, self.position, fits
        )
        kept = runtime.download(fits).astype(bool)
        self.count = int(kept.sum())
        for array in (self.position, self.velocity) if self.count else ():
            rows = runtime.download(array)[kept]
            rows[:, 3] = 0
            runtime.write(array, rows)
        runtime.finish()
        yield from ()

    def step(self, tick: Tick) -> None:
        scene, press, move = tick.scene, self.plan.program["fluid_press"], self.plan.program["fluid_move"]
        group = min(press.group_size, move.group_size, _GROUP)
        self.world.advance(tick)
        self._tune(scene)
        if not self.posed:
            self.runtime.copy(self.pose, self.world.block)
        moving = (scene.collider, scene.bounds) != self._solids
        done = 0
        for substeps in self.pace.rounds if self.count else ():
            self._begin_round(scene, substeps)
            pressed = self._spare[0]
            for _ in range(substeps):
                done += 1
                world = self._world_at(done / self.pace.substeps) if moving else self.world.arguments
                common = self.count, self._liquid, self._lists, self._lengths, *world
                press(*common, self.position, pressed, self._densities, group_size=group)
                move(*common, pressed, self._densities, self.position, self.velocity, group_size=group)
        if moving:
            self.runtime.copy(self.pose, self.world.block)
        self._solids, self.posed = (scene.collider, scene.bounds), True

    def health(self, *, wait: bool = False) -> dict[str, float]:
        """The mean of the density's excess over that at rest, and the root mean square of the speed."""
        liquid = self._liquid, self._lists, self._lengths
        if self.count:
            self.plan.program["fluid_measure"](_MEASURERS, *liquid, self.position, self.velocity, self._sums)
        if not wait:
            self._readback.request()
        sums = self.runtime.download(self._sums) if wait else self._readback.latest()
        if sums is None:
            return {}
        totals = sums.sum(axis=0, dtype=np.float64)
        self._strain = totals[2:]
        compression, square = totals[:2] / max(self.count, 1)
        return {"density error": 100 * float(compression), "speed": float(square**0.5)}

    def notices(self) -> list[str]:
        pace, (fast, crowded) = self.pace, self._strain
        sentences = {
            f"The liquid needs {pace.wanted:,} sub-steps and gets {pace.substeps:,}, so it is softer and thinner than "
            f"asked, and forces are held to {pace.most_acceleration:.3g} m/s². "
            "Shorten the step, or raise fluid.most_substeps.": pace.wanted > pace.substeps,
            f"Some of the liquid is held to {pace.most_speed:.3g} m/s. "
            "Lower fluid.compression to let it go faster.": fast > 0.001 * self.count,
            f"Some of the liquid is so crushed that particles feel only {_MOST_NEIGHBOURS - 1} of their neighbours. "
            "Give it more room, and keep groups from overlapping.": crowded > 0.001 * self.count,
            "All of the liquid starts inside a collider or outside the bounds, so there is none. "
            "Move its groups.": self.position.length and not self.count,
        }
        return [*self.start_notices, *(sentence for sentence, holds in sentences.items() if holds)]

    def read(self, time: float) -> State:
        return replace(super().read(time), mass=np.full(self.count, _DENSITY * self.spacing**3, np.float32))

    @property
    def _columns(self) -> list[Array]:
        return [self.position, self.velocity, self.identity]

    def _forget_pose(self) -> None:
        size = self.plan.layout.struct.size
        self.pose = self.runtime.zeros(size, np.uint8)  # the world's numbers as the last step left its colliders
        self.posed = False
        self._between = self.runtime.empty(size, np.uint8)
        self._solids = None

    def _tune(self, scene: Scene) -> None:
        fluid, spacing = scene.fluid, self.spacing
        self.pace = pace = pace_of(scene, self._body)
        clinging = fluid.viscosity * pace.dt / (smoothing.DIFFUSION * spacing**2)
        self._liquid = LIQUID.pack(
            count=self.count,
            spacing=spacing,
            inverse_support=1 / (smoothing.SUPPORT * spacing),
            reach=_REACH * spacing,
            dt=pace.dt,
            blending=max(fluid.smoothing, clinging),
            clinging=clinging,
            confinement=_CONFINEMENT * fluid.vorticity * fluid.smoothing * smoothing.DIFFUSION / pace.dt,
            cohesion=min(fluid.cohesion, pace.most_acceleration),
            half_swirl=_HALF_SWIRL * pace.speed,
            most_speed=pace.most_speed,
            most_acceleration=pace.most_acceleration,
        )

    def _begin_round(self, scene: Scene, substeps: int) -> None:
        """Sort the particles, list their neighbours and blend their velocities."""
        program, box = self.plan.program, (scene.bounds.min, scene.bounds.max) if scene.bounds else None
        self._grid.sort(self.count, _REACH * self.spacing, box, self._columns, self._spare)
        position, velocity, identity = self._spare
        self._spare = [self.position, velocity, self.identity]
        self.position, self.identity = position, identity
        common = self.count, self._liquid, self._lists, self._lengths
        program["fluid_list"](*common, *self._grid.arguments, position)
        program["fluid_blend"](*common, *self.world.arguments, substeps, position, velocity, self.velocity)

    def _world_at(self, share: float) -> tuple[Array, Array]:
        """WORLD_PARAMETERS with the colliders that share of the way through their move."""
        after, tables, struct = self.world.block, self.world.arguments[1], self.plan.layout.struct
        first = min((at for name, at in struct.offsets.items() if name.startswith(("collider", "walls"))), default=0)
        self.plan.program["fluid_pose"](struct.size // 4, self.pose, after, first // 4, share, self._between)
        return self._between, tables


def _solid(member: str, collider: Collider) -> str:
    """A collider's entry in EACH_SOLID, which kernels/fluid/solids.h expands."""
    container = getattr(collider, "container", False)
    if isinstance(collider, Box) and container:
        return f"ROOM({member})"
    return f"SURFACE({collider.kind}, {member}, {int(container)})"
