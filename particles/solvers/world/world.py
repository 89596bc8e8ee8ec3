"""The numbers of a scene's forces and colliders, on the device."""

import math
from functools import partial
from typing import Any

import numpy as np

from particles.compute.array import Array
from particles.compute.runtime import Runtime
from particles.compute.structs import Packed
from particles.formats.code import values_of
from particles.scene.colliders import Box, Collider, Mesh
from particles.scene.forces import Code, Curl, Force, GasFlow, Goal, VectorField
from particles.scene.geometry import basis
from particles.scene.params import Vector
from particles.scene.systems import Surroundings
from particles.solvers.base import Tick
from particles.solvers.blocks import pack_block
from particles.solvers.drivers import DRIVER_FLOATS, pack_drivers
from particles.solvers.particle_set import ParticleSet
from particles.solvers.saved import Saved, part, require
from particles.solvers.volume import GAS_BOX
from particles.solvers.world import curl
from particles.solvers.world.animated_mesh import AnimatedMesh, PoseTable
from particles.solvers.world.follow import CurveTable
from particles.solvers.world.goals import GoalTable, goal_members
from particles.solvers.world.layout import CLOCK, MASK, OWN_SLOT, POINTER, Layout, active_colliders, active_forces
from particles.solvers.world.movement import MOVEMENT, Movements, is_history, reach_of
from particles.solvers.world.tables import Table

# A float32 time stops counting steps within days. Code forces get one that wraps, and where sin(time) doesn't jump.
_TIME_WRAP = 600 * math.tau

_NO_POINTER = POINTER.pack(origin=(0, 0, 0), direction=(0, 0, 1), strength=0, radius=1)


class World:
    """Call `use` with each new layout and `advance` once a step; pass `*arguments` for WORLD_PARAMETERS.

    It remembers a little from step to step, so a solver's saved state must include what `save` returns.
    """

    layout: Layout
    block: Array  # the numbers on the device, unless the layout passes them by value
    moving: bool  # whether any collider moves, turns, grows or jumps in this step

    def __init__(self, runtime: Runtime, layout: Layout, shared: ParticleSet | None = None) -> None:
        """`shared` holds all of an interacting solver's particles."""
        self._runtime, self._shared = runtime, shared
        self.phases: dict[str, float] = {}  # of the curl forces
        self.use(layout)

    def use(self, layout: Layout) -> None:
        samples = [table.values.ravel() for table in layout.tables.values()]
        sampled = sum(map(len, samples))
        self._movements_start = sampled + -sampled % (MOVEMENT.alignment // 4)
        self._drivers_start = self._movements_start + max(len(layout.colliders), 1) * MOVEMENT.size // 4
        room = self._drivers_start - sampled + len(layout.masked) * DRIVER_FLOATS
        tables = self._runtime.upload(np.concatenate([*samples, np.zeros(room, np.float32)]))
        # A place in the list may be another collider's now, which hasn't moved there: so they are followed afresh.
        self._mesh_radii = {
            member: table.radius for member, table in layout.tables.items() if isinstance(table, Table | PoseTable)
        }
        self._movements = Movements(partial(active_colliders, walls=layout.walls), self._mesh_radii)
        self.moving = False
        self.block = self._runtime.empty(layout.struct.size, np.uint8)
        self._own: tuple[Array | Packed, Array] = layout.struct.blank() if layout.by_value else self.block, tables
        self.layout = layout
        self._gas: tuple[Array | None, ...] = (None,) * bool(layout.gas_forces)
        self._starts = dict(zip(layout.tables, np.cumsum([0, *map(len, samples)]).tolist(), strict=False))
        self._scene: Surroundings | None = None
        self._items: dict[str, Force | Collider] = {}
        self._blocks: dict[str, Packed] = {}
        self._curls: dict[str, Curl] = {}
        self._written = self._written_drivers = b""
        self._animated = {
            member: AnimatedMesh(self._runtime, table.field, tables, self._starts[member])
            for member, table in layout.tables.items()
            if isinstance(table, PoseTable)
        }

    @property
    def arguments(self) -> tuple[Any, ...]:
        """They hold only until the shared particles are next sorted."""
        if not self.layout.is_shared:
            return self._own + self._gas
        assert self._shared
        return *self._own, *self._gas, *map(self._shared.columns.get, ("id", "source", "age", "lifetime")), OWN_SLOT

    def advance(self, tick: Tick, scene: Surroundings | None = None) -> None:
        """Send the numbers for this step, if they differ from the last.

        By default they are those of the tick's system.
        """
        scene, pointer = scene or tick.system.surroundings, tick.pointer
        if scene is not self._scene:
            self._pack_changed(scene)
        movements = self._move_colliders(scene, tick) if self.layout.colliders else None
        self.moving = movements is not None
        if movements:
            self._runtime.write(self._own[1], movements, 4 * self._movements_start)
        values: dict[str, Any] = {
            "moving": self.moving,
            "movements": self._movements_start,
            "time": (tick.time + tick.dt / 2) % _TIME_WRAP if self.layout.code else 0.0,
            "pointer": _NO_POINTER,
        }
        if pointer:
            strength = pointer.pull * scene.mouse.strength
            values["pointer"] = POINTER.pack(
                origin=pointer.origin, direction=pointer.direction, strength=strength, radius=scene.mouse.radius
            )
        if self.layout.masked:
            values |= self._pack_masks(tick)
        if self.layout.is_shared:
            values["clock"] = CLOCK.pack(time=tick.time, seed=tick.system.seed)
        for member, table in self.layout.tables.items():
            if isinstance(table, GoalTable) and isinstance(goal := self._items[member], Goal):
                members = goal_members(goal, table, self._starts[member], tick.time, tick.dt)
                self._blocks[member] = pack_block(self.layout.blocks[member], goal, **members)
        for member, force in self._curls.items():
            # Summed, not speed × time, so that changing the speed doesn't make the pattern jump.
            phase = self.phases[member] = (self.phases.get(member, 0.0) + force.speed * tick.dt / curl.PERIOD) % 1
            self._blocks[member] = pack_block(self.layout.blocks[member], force, phase=phase)
        self._follow_gas(tick)
        values |= self._blocks
        block = self.layout.struct.pack_from(values)
        if self.layout.by_value:
            self._own = block, self._own[1]
        elif block != self._written:
            self._runtime.write(self.block, block)
            self._written = block

    @property
    def top_speed(self) -> float:
        """That of the fastest part of any collider, in this step."""
        return self._movements.top_speed

    def bounding_balls(self, scene: Surroundings) -> list[tuple[Vector, float]]:
        """Return the centre and radius of a ball around each collider."""
        colliders = active_colliders(scene, self.layout.walls).items()
        return [(item.position, reach_of(item, self._mesh_radii.get(member, 1.0))) for member, item in colliders]

    def container_box(self, scene: Surroundings) -> tuple[Vector, Vector] | None:
        """Return the lowest and highest corner of the first collider that holds particles in, if any does."""
        for member, item in active_colliders(scene, self.layout.walls).items():
            table = self.layout.tables.get(member)
            if isinstance(item, Mesh) and item.container and isinstance(table, Table):
                (low, high), axes = item.scale * np.array(table.solid), basis(item.rotation)
            elif isinstance(item, Box) and item.container:
                low, high, axes = -np.array(item.size) / 2, np.array(item.size) / 2, basis(item.rotation)
            else:
                continue
            middle, reach = item.position + (low + high) / 2 @ np.array(axes), (high - low) / 2 @ np.abs(axes)
            return tuple((middle - reach).tolist()), tuple((middle + reach).tolist())
        return None

    def save(self) -> Saved:
        """Return the curl forces' phases and the colliders' last poses, as values that JSON can hold."""
        return {"phases": dict(self.phases), "colliders": self._movements.save()}

    def restore(self, saved: Saved) -> None:
        """Take up what `save` returned. Snapshots of format 1 have no poses."""
        self.phases = dict(part(saved, "phases", {}))
        require(all(type(phase) is float and 0 <= phase <= 1 for phase in self.phases.values()), "phases")
        if "colliders" in saved:
            require(is_history(saved["colliders"]), "colliders")
            self._movements.restore(saved["colliders"])

    def _move_colliders(self, scene: Surroundings, tick: Tick) -> bytes | None:
        for member, mesh in self._animated.items():
            collider = self._items[member]
            assert isinstance(collider, Mesh)
            mesh.pose(collider, tick.time + tick.dt)
            self._blocks[member] = pack_block(self.layout.blocks[member], collider, lattice=mesh.lattice)
        flows = {member: mesh.flow for member, mesh in self._animated.items()}
        return self._movements.advance(scene, tick.time, tick.dt, flows, self._movements_start)

    def _follow_gas(self, tick: Tick) -> None:
        for member in self.layout.gas_forces:
            volume = tick.volume()
            self._gas = (volume.flow if volume else None,)
            box = volume.box if volume else GAS_BOX.blank()
            self._blocks[member] = pack_block(self.layout.blocks[member], self._items[member], box=box)

    def _pack_masks(self, tick: Tick) -> dict[str, Packed]:
        forces: list[Any] = [self._items[member] for member in self.layout.masked]
        drivers = pack_drivers([force.mask for force in forces], tick.time + tick.dt / 2)
        if drivers != self._written_drivers:
            self._runtime.write(self._own[1], drivers, 4 * self._drivers_start)
            self._written_drivers = drivers
        return {
            f"{member}_mask": MASK.pack(
                ages=force.ages, half_step=tick.dt / 2, driver=self._drivers_start + index * DRIVER_FLOATS
            )
            for index, (member, force) in enumerate(zip(self.layout.masked, forces, strict=True))
        }

    def _pack_changed(self, scene: Surroundings) -> None:
        items: dict[str, Force | Collider] = {**active_forces(scene), **active_colliders(scene, self.layout.walls)}
        for member, item in items.items():
            if isinstance(item, Curl):
                self._curls[member] = item
            elif item is not self._items.get(member) and not isinstance(item, Goal) and member not in self._animated:
                self._blocks[member] = pack_block(self.layout.blocks[member], item, **self._extras(member, item))
        self._scene, self._items = scene, items

    def _extras(self, member: str, item: Force | Collider) -> dict[str, Any]:
        if isinstance(item, GasFlow):
            return {"box": GAS_BOX.blank()}
        if isinstance(item, Code):
            return {f"value_{name}": value for name, value in values_of(item, self.layout.code[member]).items()}
        table = self.layout.tables.get(member)
        if isinstance(table, CurveTable):
            return table.members(self._starts[member])
        if isinstance(table, Table) and isinstance(item, VectorField | Mesh):
            low, high = table.bounds(item)
            return {"lattice": table.lattice(item, self._starts[member]), "low": low, "high": high}
        return {}
